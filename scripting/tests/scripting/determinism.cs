using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Filbert;
using static Filbert.Log;
using static System.Guid;
using static System.MathF;
using static System.Random;
using Dice = System.Random;

class Plain : Random;

class Written : Random
{
    public Written() { }

    public Written(int unused) : base() { }

    public Written(string unused) : this() { }
}

class Primary(int sides) : Dice
{
    public int Sides => sides;
}

partial class Split : ICloneable
{
    public object Clone() => this;
}

partial class Split : Random { }

class Grandchild : Plain;

// Logs one line for each way of getting a random number, in every frame.
class Draws : Entity
{
    static readonly Random s_static = new();
    readonly Random _kept = new Random();
    readonly Random _shared = Random.Shared;
    Random? _late;
    Func<Guid> _group = Guid.NewGuid;

    void OnUpdate(float delta)
    {
        _late = Shared;
        Random[] all =
        [
            s_static, _kept, _shared, _late, new(), new Random { }, new Dice(), new global::System.Random(),
            System
                .Random.Shared,
            new Plain(), new Written(), new Written(1), new Written(""), new Primary(6), new Split(), new Grandchild(),
        ];
        foreach (Random random in all) Info(random.NextInt64());
        Guid[] ids = [Guid.NewGuid(), NewGuid(), _group(), CreateVersion7(), CreateVersion7(DateTimeOffset.UnixEpoch)];
        foreach (Guid id in ids) Info(id);
        Info(string.Concat(_shared.GetItems<char>("abcd", 30)));
        Info(Rng.Value());
    }
}

class Ranges : Entity
{
    void OnCreate()
    {
        Random random = Random.Shared;
        string Seen(Func<long> draw) =>
            string.Join(",", Enumerable.Range(0, 500).Select(_ => draw()).Distinct().Order());
        Info($"{Seen(() => random.Next(3))} {Seen(() => random.Next(-1, 2))} {Seen(() => random.Next(4, 4))}");
        Info(Seen(() => Math.Sign(random.NextInt64(long.MinValue, long.MaxValue))));
        Info(Seen(() => (long)(random.NextDouble() * 2)) + " " + Seen(() => (long)(random.NextSingle() * 2)));
        var bytes = new byte[9999];
        random.NextBytes(bytes);
        Info(bytes.Distinct().Count());
        try { random.Next(-1); } catch (ArgumentOutOfRangeException) { Info("refused"); }
        Guid four = Guid.NewGuid();
        Guid seven = Guid.CreateVersion7(DateTimeOffset.FromUnixTimeMilliseconds(0xabcdef012345));
        Info($"{four.Version} {four.Variant >> 2} {seven.Variant >> 2} {seven.ToString()[..15]}");
        Info($"{new Random(42).Next()} {nameof(Random.Shared)} {nameof(Math.Sin)}");
#pragma warning disable FIL011
        Info(System.Threading.Tasks.Task.Run(() => new Random().Next(1) + Guid.NewGuid().Version).Result);
    }
}

class RngAlone : Entity
{
    void OnCreate()
    {
        _ = (Random.Shared.Next(), Guid.NewGuid());
        Info((int)(Rng.Value() * (1 << 24)));
    }
}

// Logs the bits of each function at many points, for comparison with Rust's.
class Functions : Entity
{
    static T Generic<T>(T x) where T : IFloatingPointIeee754<T> => T.Sin(x);

    void OnCreate()
    {
        Func<float, float>[] singles =
        [
            Sin, MathF.Cos, float.Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, x => Acosh(Abs(x) + 1), Atanh,
            Exp, float.Exp2, float.ExpM1, MathF.Log, float.LogP1, Log2, Log10, Cbrt,
            x => Atan2(x: 0.3f, y: x), x => Pow(1.7f, x), x => SinCos(x).Cos, Generic,
            x => Filbert.Vector2.FromAngle(x).Y,
        ];
        Func<double, double>[] doubles =
        [
            x => Math.Sin(a: x), x => Math.Cos(d: x), double.Tan, Math.Asin, Math.Acos, Math.Atan, Math.Sinh, Math.Cosh,
            Math.Tanh, Math.Asinh, x => Math.Acosh(Math.Abs(x) + 1), Math.Atanh, Math.Exp, double.Exp2, double.ExpM1,
            Math.Log, double.LogP1, Math.Log2, Math.Log10, Math.Cbrt,
            x => Math.Atan2(x, 0.3), x => double.Pow(1.7, x), x => Math.SinCos(x).Cos, Generic,
            x => Math.Sin((float)x),
        ];
        double[] points =
        [
            .. Enumerable.Range(-300, 601).Select(i => i / 97.0),
            1e30, -1e30, 1e-40, double.PositiveInfinity, double.NegativeInfinity, double.NaN,
        ];
        string Bits(double x) => double.IsNaN(x) ? "NaN" : BitConverter.DoubleToUInt64Bits(x).ToString();
        foreach (var function in singles) Info(string.Join(' ', points.Select(x => Bits(function((float)x)))));
        foreach (var function in doubles) Info(string.Join(' ', points.Select(x => Bits(function(x)))));
    }
}

class Composed : Entity
{
    void OnCreate()
    {
        Info((Math.Log(8, 2), Math.Log(2, 1), Math.Log(1, 0), Math.Log10(1000), Math.Pow(10, 2), Math.Acosh(-5000)));
        Info((float.RootN(-32, 5), double.RootN(16, -4), float.RootN(-4, 2), double.RootN(9, 2), float.RootN(8, 3)));
        Info((float.Exp10(3), double.Exp2M1(3), float.Exp10M1(2), double.Log2P1(7), float.Log10P1(99)));
        Info($"{Cos(0)} {1 + Math.Exp(0):F1} {$"{Random.Shared.Next(1),2}"} {Guid.NewGuid().Version}");
        Info((float.AsinPi(1), double.AcosPi(-1), float.AtanPi(1), double.Atan2Pi(1, 0)));
        Info((ReciprocalEstimate(4), ReciprocalSqrtEstimate(4), float.Lerp(2, 4, amount: 0.25f)));
    }
}

[Component]
struct Wave
{
    public float Height;

    [System]
    static void Roll(Span<Wave> waves, Span<Transform> transforms)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < waves.Length; i++) transforms[i].Translation.X = Sin(1) * (float)Math.Pow(1.5, 2.5);
        transforms[0].Translation.Y = GC.GetAllocatedBytesForCurrentThread() - before;
    }
}

class Surfer : Entity
{
    void OnCreate() => SetData(new Wave());
}

struct Cell(int x, string name)
{
    public float Weight { get; set; }
    public List<int>? Notes;

    public override string ToString() => $"{x} {name}";
}

record Item(string Name);

record Weapon(string Name, int Damage) : Item(Name);

class Keys : Entity
{
    void OnCreate()
    {
        HashSet<Cell> cells = [new(1, "a"), new(1, "a"), new(2, "a"), new(1, "b"), new(1, "a") { Weight = 1 }];
        HashSet<Item> items = [new("a"), new("a"), new Weapon("a", 1), new Weapon("a", 1), new Weapon("a", 2)];
        int Hashes<T>(HashSet<T> keys) => keys.Select(key => key!.GetHashCode()).Distinct().Count();
        Info((cells.Count, Hashes(cells), items.Count, Hashes(items)));
    }
}
