using System;
using System.Collections.Generic;
using Filbert;

public class Singleton<T> : Entity
{
    public static int Score;
    public static T? Instance { get; protected set; }

    public static class Inner
    {
        public static int Count;
    }

    protected void Tick() => Every(0, () => Inner.Count += 100);
}

public static partial class Pool<T>
{
    public static readonly List<T?> Items = [];
}

public static partial class Pool<T>
{
    public static event Action? Grew;

    public static int Grow()
    {
        Grew?.Invoke();
        Items.Add(default);
        return Items.Count;
    }
}

public struct Tally<T>
{
    public static int Count = 10;
}

public interface ICounts
{
    int Count<T>();
}

public class Counts : ICounts
{
    public int Count<T>() => ++Tally<T>.Count;
}

public static class Ids
{
    public static int Next;
}

public static class Id<T>
{
    public static readonly int Value = ++Ids.Next;
    public static int Uses;

    public static int Use() => 100 * Value + ++Uses;
}

file static class Hidden
{
    public static int Count;
}

/// Changes one kind of static in each frame, chosen by its entity's name, and logs the result.
public class Changer : Singleton<Changer>
{
    static readonly (List<int> List, int Limit) s_pair = ([], 3);
    static readonly Func<int> s_counter = Counter();
    static readonly Lazy<List<int>> s_lazy = new(() => []);
    static Func<int>? s_generic;

    static Func<int> Counter()
    {
        int count = 0;
        return () => ++count;
    }

    static int Through<T>() => Deeper<List<T>>();

    static int Deeper<T>() => Pool<T[]>.Grow();

    static int Endless<T>(int depth) => depth == 0 ? ++Tally<T>.Count : Endless<List<T>>(depth - 1);

    static int Grown(List<int> list)
    {
        list.Add(0);
        return list.Count;
    }

    void OnCreate()
    {
        if (Name == "timer") Tick();
    }

    void OnUpdate(float delta) => Log.Info(Time.Frame < 3 ? 0 : Name switch
    {
        "base" => ++Score + 10 * (Singleton<int>.Score += 2),
        "nested" => ++Singleton<string>.Inner.Count,
        "method" => Through<byte>(),
        "virtual" => ((ICounts)new Counts()).Count<char>(),
        "endless" => Endless<int>(7),
        "reflection" => (int)typeof(Id<>).MakeGenericType(GetType()).GetMethod("Use")!.Invoke(null, null)!,
        "file" => ++Hidden.Count,
        "pair" => Grown(s_pair.List),
        "closure" => s_counter(),
        "lazy" => Grown(s_lazy.Value),
        "delegate" => (s_generic ??= Through<long>)(),
        _ => Inner.Count,
    });
}

public class Roller : Entity
{
    static readonly int s_luck = Rng.Range(0, 1 << 30);

    [Transient] readonly int _noise = Rng.Range(0, 9);

    void OnUpdate(float delta) => Log.Info($"{s_luck} {Rng.Range(0, 1 << 30)} {_noise < 9}");
}
