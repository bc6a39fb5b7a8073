using System;
using System.Collections.Generic;
using System.Threading;
using Filbert;

[Component]
public struct Ballast
{
    public long Weight;
}

public class Writer : Entity
{
    void OnCreate()
    {
        Gauge gauge = GetComponent<Gauge>();
        Log.Info($"{gauge.Level} {gauge.IsOn} {gauge.Mode} {gauge.Dial.Step} {gauge.Dial.Mode} {gauge.Capped} {gauge.Peer == this}");
        (gauge.Level, gauge.IsOn, gauge.Mode, gauge.Capped) = (-7, false, Mode.Fast, 99);
        gauge.Dial = new Dial { Step = 2, Mode = Mode.Slow, At = new Vector2(3, 4) };
        try { gauge.Dial = new Dial { Step = 9, Mode = (Mode)3 }; }
        catch (InvalidOperationException error) { Log.Info(error.Message); }
        try { gauge.Mode = (Mode)256; }
        catch (InvalidOperationException error) { Log.Info(error.Message); }
        try { SetData(new Gauge.Data()); }
        catch (InvalidOperationException error) { Log.Info(error.Message); }
        SetData(new Sprite.Data { FlipY = true });
    }
}

public class Toucher : Entity
{
    public bool Writes;

    void OnUpdate(float delta)
    {
        Gauge gauge = GetComponent<Gauge>();
        long level = gauge.Level + GetData<Gauge.Data>().Level;
        if (Writes) gauge.Level = level;
    }
}

public class Threaded : Entity
{
    void OnCreate()
    {
        Gauge gauge = GetComponent<Gauge>();
        gauge.Level = 1;
        var thread = new Thread(() =>
        {
            try { gauge.Level = 2; }
            catch (InvalidOperationException) { _refused = true; }
        });
        thread.Start();
        thread.Join();
        Log.Info($"{_refused} {gauge.Level} {Deep(gauge, 300)}");
    }

    bool _refused;

    // Far down the stack, the engine tells its thread by other means.
    static long Deep(Gauge gauge, int depth)
    {
        Span<byte> padding = stackalloc byte[1000];
        return depth == 0 ? gauge.Level += 4 : Deep(gauge, depth - 1) + padding[depth];
    }
}

/// <summary>Keeps views while it changes the world at random, and checks each use against a model.</summary>
public class Fuzzer : Entity
{
    public int Seed;

    class Kept
    {
        public Entity Entity = null!;
        public Gauge View = null!;
        public bool IsAlive = true;
        public long? Level, Weight;
    }

    readonly List<Kept> _kept = [];
    Random _random = null!;
    int _followed, _threw;

    void OnCreate() => _random = new Random(Seed);

    void OnUpdate(float delta)
    {
        for (int step = 0; step < 200; step++)
        {
            if (_kept.Count < 40 || _random.Next(30) == 0) Add();
            Kept kept = _kept[_random.Next(_kept.Count)];
            if (kept.IsAlive) Change(kept);
            Check(_kept[_random.Next(_kept.Count)]);
            Check(kept);
        }
    }

    void Add()
    {
        Entity entity = Spawn();
        _kept.Add(new Kept { Entity = entity, View = entity.AddComponent<Gauge>(), Level = 0 });
    }

    void Change(Kept kept)
    {
        switch (_random.Next(24))
        {
            case 0: Test.Despawn(kept.Entity); (kept.IsAlive, kept.Level, kept.Weight) = (false, null, null); break;
            case < 3: kept.Entity.RemoveComponent<Gauge>(); kept.Level = null; break;
            case < 6: kept.Entity.AddComponent<Gauge>(); kept.Level ??= 0; break;
            case < 9: kept.Weight = _random.Next(); kept.Entity.SetData(new Ballast { Weight = kept.Weight.Value }); break;
            case < 11: kept.Entity.RemoveData<Ballast>(); kept.Weight = null; break;
            case 11: Test.Crowd(kept.Entity, _random.Next(200)); break;
            case > 11 when kept.Level is not null: kept.Level = kept.View.Level = _random.Next(); break;
        }
    }

    void Check(Kept kept)
    {
        long? level = null, weight = null;
        try { level = kept.View.Level; _followed++; }
        catch (InvalidOperationException error) when (error is EntityDestroyedException != kept.IsAlive) { _threw++; }
        if (kept.IsAlive && kept.Entity.HasData<Ballast>()) weight = kept.Entity.GetData<Ballast>().Weight;
        if ((level, weight, kept.Entity.IsAlive) != (kept.Level, kept.Weight, kept.IsAlive)
            || (kept.IsAlive && (Test.Level(kept.Entity), kept.Entity.HasComponent<Gauge>()) != (level, level is not null)))
        {
            throw new Exception($"found {level} and {weight}, not {kept.Level} and {kept.Weight}");
        }
    }
}
