// Every kind of function, loop and catch, which must mean the same once guards are added.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Filbert;

interface IShape
{
    int Sides { get; }
    int Corners => Sides;
    static abstract int Zero();
}

record Box(int Sides = 4) : IShape
{
    public static int Zero()=>0;
    public static Box operator +(Box a, Box b) => new(a.Sides + b.Sides);
    public static implicit operator int(Box box) => box.Sides;
    public int this[int i] => i * Sides;
    public int Doubled { get => field * 2; init => field = value; } = 1;
}

class Holder(Box box)
{
    public Holder() : this(new Box(7)) => Count++;
    ~Holder() => Count--;
    public static int Count;
    public Box Inner { get; } = box;
    public Box[] More = [new(1), new() { Doubled = 2 }, new Box(3) with { }];
    public int Chained = new Box(9).Sides;
    public event Action Changed { add => Count += 10; remove { } }
    int _cell;
    public ref int Cell => ref _cell;
    public int Never => throw new NotSupportedException();
}

class Sub() : Holder(new Box(8));

readonly ref struct Window(Span<int> cells)
{
    readonly Span<int> _cells = cells;
    public ref int At(int i) => ref _cells[i];
}

static class Extensions
{
    extension(int number)
    {
        public int Squared => number * number;
    }
}

partial class Syntax : Entity
{
    partial void OnStart();

    partial void OnStart() => Log.Info("partial");

    [MethodImpl(MethodImplOptions.NoInlining)]
    void OnUpdate(float delta) => Log.Info("attribute");

    static async Task Nothing() => await Task.CompletedTask;

    static async ValueTask<int> Five() => await Task.FromResult(5);

    static IEnumerable<int> Naturals()
    {
        for (int i = 0; ; i++) yield return i;
    }

    static int Pick(int n)
    {
        switch (n)
        {
            case 0: goto case 1;
            case 1: goto default;
            default: break;
        }
        while (true) if (n++ > 2) return n; else continue;
    }

    static string Catch(Exception thrown)
    {
        string result;
        try { throw thrown; }
        catch (ArgumentException e) when (e.Message is { Length: > 0 } text) { result = text; }
        catch (FormatException) { result = "format"; }
        catch (Exception) when (thrown != null) { result = "other"; }
        finally { thrown.Data.Clear(); }
        string suffix;
        try { } finally { suffix = ""; }
        return result + suffix;
    }

    static int Run(Action action) { action(); return -1; }

    static int Run(Func<int> function) => function();

    void OnCreate()
    {
        var holder = new Holder();
        holder.Changed += null!;
        holder.Cell = 3;
        Log.Info($"{holder.Inner + new Box()} {holder.More[1].Doubled} {holder.Chained} {holder.Cell} {new Sub().Inner[2]}");

        int total = 0;
        foreach (var (a, b) in new[] { (1, 2), (3, 4) }) for (int i = 0; i < a; i++) do total += b; while (false);
        foreach (int n in Naturals().Take(3))
#if FILBERT
            total += n;
#else
            total -= n;
#endif
        int Local(int n) => n.Squared;
        Func<int, Func<int, int>> add = a=>b=>a+b;
        Func<Task> wait = async () => await Nothing();
        var old = delegate (int n) { return n + 1; };
        Expression<Func<int, Func<int>>> tree = n => () => n + 1;
        new Window(stackalloc int[1]).At(0) = 1;
        Log.Info($"{total} {Local(3)} {add(1)(2)} {old(1)} {wait().IsCompleted} {Five().Result} {tree} {Pick(0)}");
        Log.Info($"{Run(() => total++)} {Run(() => Console.Write(""))} {(from n in Naturals() where n > 4 select n * 2).First()}");
        Log.Info($"{Catch(new ArgumentException("a"))} {Catch(new FormatException())} {Catch(new Exception())}");
    }
}
