// Scripts that fail. A comment with a class's name marks the line that its fault must report.

using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Filbert;

class Healthy : Entity
{
    void OnUpdate(float delta) => Translation += Vector3.UnitX;
}

class Sometimes : Entity
{
    void OnUpdate(float delta)
    {
        Translation += Vector3.UnitX;
        if (Name == "bad" && Translation.X == 2) throw new Exception("no");
    }
}

class Throws : Entity
{
    void OnUpdate(float delta)
    {
        Fail();
    }

    static void Fail() => throw new InvalidOperationException("out of biscuits"); // Throws
}

class Null : Entity
{
    List<int>? _list;

    void OnUpdate(float delta)
    {
        float x = Translation.X + delta;
        x += _list!.Count; // Null
        Translation = new Vector3(x);
    }
}

class NullEntity : Entity
{
    public Entity? Target;

    void OnUpdate(float delta)
    {
        Vector3 here = Translation;
        Vector3 there = Target!.Translation; // NullEntity
        Translation = here + there;
    }
}

class Divides : Entity
{
    public int Zero;

    void OnCreate()
    {
        Log.Info(1 / Zero); // Divides
    }
}

class OutOfRange : Entity
{
    readonly int[] _cells = [1, 2];

    void OnUpdate(float delta)
    {
        int sum = _cells[0];
        for (int i = 0; i < 3; i++)
            if (sum > 0)
                sum += _cells[i]; // OutOfRange
        Log.Info(_cells[sum]);
    }
}

class Overflows : Entity
{
    public int Large = int.MaxValue;

    void OnCreate()
    {
        int n = checked(Large - 2);
        while (checked(n + 1) > 0) // Overflows
        {
            n++;
        }
    }
}

class InConstructor : Entity
{
    readonly int _number = int.Parse("x"); // InConstructor

    void OnUpdate(float delta) => Log.Info(_number);
}

class InStatics : Entity
{
    static InStatics() => throw new Exception("too early"); // InStatics
}

class MadeWithNew : Entity
{
    void OnUpdate(float delta) => new Healthy().Translation = Vector3.One; // MadeWithNew
}

class AsyncVoid : Entity
{
    async void OnCreate()
    {
        await Task.Yield();
        throw new Exception("after a wait"); // AsyncVoid
    }
}

class FromAThread : Entity
{
    void OnUpdate(float delta) => Task.Run(() => Name).GetAwaiter().GetResult(); // FromAThread
}

class BadMessage : Entity
{
    void OnCreate() => throw new Odd(); // BadMessage

    class Odd : Exception
    {
        public override string Message => throw new Exception();
    }
}

class Recurses : Entity
{
    void OnUpdate(float delta) => OnUpdate(delta); // Recurses
}

class RecursiveProperty : Entity
{
    int Health => Health; // RecursiveProperty

    void OnCreate() => Log.Info(Health);
}

class RecursiveLambda : Entity
{
    void OnCreate()
    {
        Func<int, int>? f = null;
        f = n => f!(n + 1) + 1; // RecursiveLambda
        f(0);
    }
}

class RecursiveField : Entity
{
    readonly Node _node = new();

    class Node { public Node Next = new(); } // RecursiveField
}

class RecursiveRethrow : Entity
{
    void OnCreate() => Down();

    void Down()
    {
        try // RecursiveRethrow
        {
            using var tidy = new Tidy();
            Down();
        }
        catch (Exception inner)
        {
            throw new Exception("on the way down", inner);
        }
    }

    class Tidy : IDisposable
    {
        public void Dispose() { }
    }
}

class RecursiveFinally : Entity
{
    void OnCreate() => Down();

    void Down() { try { Down(); } finally { Down(); } } // RecursiveFinally
}

class RecursiveAsync : Entity
{
    async void OnCreate() => await Down();

    async Task Down() => await Down(); // RecursiveAsync
}

class RecursiveRecord : Entity
{
    void OnCreate()
    {
        var room = new Room();
        room.Next = room;
        new HashSet<Room>().Add(room);
    }

    record Room { public Room? Next; } // RecursiveRecord
}

class FailsAsItGoes : Entity
{
    void OnStart() => Destroy();

    void OnDestroy() => throw new Exception("last words"); // FailsAsItGoes
}

class MakesAComponent : Entity
{
    void OnCreate() => new Hazel.TextComponent().Kerning = 1; // MakesAComponent
}

class Breeds : Entity
{
    void OnCreate()
    {
        Clone(); // Breeds
        Clone();
    }
}

class AddsItself : Entity
{
    void OnCreate() => AddScript<AddsItself>(); // AddsItself
}

class Loops : Entity
{
    void OnUpdate(float delta)
    {
        while (Translation.X < 1) // Loops
        {
            Idle();
        }
    }

    void Idle() { }
}

class LoopsAndCatches : Entity
{
    void OnUpdate(float delta)
    {
        try { for (;;) ; } catch { Log.Info("swallowed"); } // LoopsAndCatches
    }
}

class Jumps : Entity
{
    void OnCreate()
    {
        again: goto again; // Jumps
    }
}

class Explodes : Entity
{
    static long Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2); // Explodes

    void OnCreate() => Fibonacci(200);
}

class Deadlocks : Entity
{
    static async Task Later() => await Task.Yield();

    void OnCreate() => Later().Wait(); // Deadlocks
}

class Dawdles : Entity
{
    void OnUpdate(float delta)
    {
        for (int i = 0; i < 2; i++) Thread.Sleep(5);
    }
}

class Stalker : Entity
{
    Entity? _prey;

    void OnCreate() => _prey = Find("prey");

    void OnUpdate(float delta)
    {
        Log.Info(_prey!.IsAlive);
        _prey.Translation = Vector3.One; // Stalker
    }
}

class OwnThread : Entity
{
    void OnCreate()
    {
        var thread = new Thread(() => Log.Info(((string?)null)!.Length)); // OwnThread
        thread.Start();
        thread.Join();
    }
}

class UpsetsTheLogger : Entity
{
    void OnCreate()
    {
        Log.Info("panic in the logger");
        Log.Info("still here");
    }
}

// These three look like code that needs no guard.
class StepsBack : Entity
{
    void OnUpdate(float delta)
    {
        var items = new int[2];
        for (int i = 0; i < items.Length; i++) i--; // StepsBack
    }
}

class ManyPasses : Entity
{
    void OnUpdate(float delta)
    {
        var items = new int[1_000_000];
        for (int i = 0; i < items.Length; i++) // ManyPasses
            foreach (int item in items) items[i] += item;
    }
}

class RecursiveText : Entity
{
    void OnUpdate(float delta) => ToString();

    public override string ToString() => "a" + this; // RecursiveText
}
