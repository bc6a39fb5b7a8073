using System;
using Filbert;

namespace Game;

public enum Team { Red, Blue }

[Component]
public struct Velocity
{
    public Vector3 Value;
}

[Component]
public struct Unit()
{
    public bool Awake = true;
    /// <summary>What it can take.</summary>
    [Range(0, 100)] public double Health = 50;
    public Team Team = Team.Blue;
    public EntityId Self;
    short _frames;

    public void Age() => _frames++;
}

[Component]
public struct Frozen;

[RustComponent("Heat")]
public struct Heat
{
    public float Degrees;
    public uint Batch;
}

public static class Motion
{
    [System, Without<Frozen>]
    static void Move(Span<Transform> transforms, ReadOnlySpan<Velocity> velocities, float delta)
    {
        for (int i = 0; i < transforms.Length; i++)
        {
            transforms[i].Translation += velocities[i].Value * delta;
        }
    }

    [System(Stage.LateUpdate)]
    static void Age(ReadOnlySpan<EntityId> entities, Span<Unit> units, SystemTime time)
    {
        for (int i = 0; i < units.Length; i++)
        {
            units[i].Age();
            (units[i].Self, units[i].Health) = (entities[i], time.Frame);
        }
    }

    [System, With<Velocity>]
    static void Warm(Span<Heat> heats)
    {
        // It depends on how the rows were cut into batches, which must not vary.
        foreach (ref Heat heat in heats)
        {
            (heat.Degrees, heat.Batch) = (heat.Degrees + 1, (uint)heats.Length);
        }
    }
}

[Component]
public struct Fuse
{
    public int Kind;
}

public static class Faulty
{
    [System]
    static void Burn(Span<Fuse> fuses, Span<Transform> transforms)
    {
        foreach (ref Transform transform in transforms) transform.Scale.X++;
        int kind = fuses[0].Kind;
        if (kind == 1) throw new InvalidOperationException("bang"); // 1
        if (kind == 2) fuses[0].Kind = Nothing(kind)!.Length; // 2
        if (kind == 3) Deeper(0);
        if (kind == 4) while (fuses[0].Kind == 4) { } // 4
        if (kind == 5) Entity.Find("anything"); // 5
        if (kind == 6) fuses[fuses.Length].Kind = 0; // 6
    }

    static string? Nothing(int kind) => kind > 9 ? "" : null;

    static int Deeper(int depth) => Deeper(depth + 1) + 1; // 3
}

[Component]
public struct Gun
{
    public byte Rounds;
    public Prefab Shot;
}

public class Armourer : Entity
{
    public Prefab Shot;

    void OnCreate()
    {
        SetData(new Velocity { Value = new Vector3(60, 0, 0) });
        SetData(new Gun { Rounds = 6, Shot = Shot });
    }

    void OnLateUpdate(float delta)
    {
        Log.Info($"{HasData<Velocity>()} {GetData<Gun>().Rounds}");
        SetData(GetData<Gun>() with { Rounds = 5 });
        RemoveData<Velocity>();
    }
}
