// Enemies follow a target and keep apart, shots hit them, and the dead of both are replaced. horde.rs is the same in Rust.

using System;
using Filbert;

[Component] public struct Enemy { public int Health; }

[Component] public struct Shot { public Vector2 Velocity; }

[Resource] public struct Arena { public Vector2 Target; public uint Spawned; }

[Event] public struct Died { public bool IsShot; }

public static class Horde
{
    const float Side = 200, Spacing = 1, HitRadius = 0.25f;
    const int Enemies = 50_000, Shots = 5_000;

    [System]
    static void Aim(ref Arena arena, float delta) => arena.Target.X += 4 * delta;

    [System, With<Enemy>]
    static void Chase(Span<Transform> transforms, in Arena arena, [Radius(Spacing)] Neighbours<Enemy> others, float delta)
    {
        foreach (ref Transform transform in transforms)
        {
            Vector2 position = transform.Translation.XY, push = Vector2.Zero;
            foreach (NearbyEntity other in others.Around(position))
            {
                push -= other.Offset * (Spacing * Spacing - other.DistanceSquared);
            }
            Vector2 toTarget = arena.Target - position;
            transform.Translation.XY = position + (toTarget * (2 / (toTarget.Length() + 1)) + push * 4) * delta;
        }
    }

    [System]
    static void Fly(
        ReadOnlySpan<EntityId> ids, Span<Transform> transforms, ReadOnlySpan<Shot> shots,
        [Radius(HitRadius)] Neighbours<Enemy> enemies, SystemCommands commands, EventWriter<Died> died, float delta)
    {
        for (int i = 0; i < ids.Length; i++)
        {
            transforms[i].Translation.XY += shots[i].Velocity * delta;
            if (enemies.Nearest(transforms[i].Translation.XY) is not null)
            {
                commands.Destroy(ids[i]);
                died.Send(new Died { IsShot = true });
            }
        }
    }

    [System]
    static void Suffer(
        ReadOnlySpan<EntityId> ids, ReadOnlySpan<Transform> transforms, Span<Enemy> enemies,
        [Radius(HitRadius)] Neighbours<Shot> shots, SystemCommands commands, EventWriter<Died> died)
    {
        for (int i = 0; i < ids.Length; i++)
        {
            foreach (NearbyEntity _ in shots.Around(transforms[i].Translation.XY))
            {
                enemies[i].Health--;
            }
            if (enemies[i].Health <= 0)
            {
                commands.Destroy(ids[i]);
                died.Send(new Died());
            }
        }
    }

    [System]
    static void Replace(EventReader<Died> deaths, ref Arena arena, SystemCommands commands)
    {
        while (arena.Spawned < Enemies + Shots)
        {
            Spawn(arena.Spawned >= Enemies, ref arena, commands);
        }
        foreach (Died death in deaths)
        {
            Spawn(death.IsShot, ref arena, commands);
        }
    }

    static void Spawn(bool isShot, ref Arena arena, SystemCommands commands)
    {
        uint number = arena.Spawned++;
        var place = new Vector2(Scatter(2 * number), Scatter(2 * number + 1));
        PendingEntity entity = commands.Spawn(place * Side);
        _ = isShot ? entity.Add(new Shot { Velocity = place * -40 }) : entity.Add(new Enemy { Health = 1 + (int)(number % 4) });
    }

    /// <summary>A number from -0.5 to 0.5 that looks random.</summary>
    static float Scatter(uint bits)
    {
        bits = (bits ^ (bits >> 16)) * 0x7FEB352D;
        bits = (bits ^ (bits >> 15)) * 0x846CA68B;
        return (bits >> 8) / 16777216f - 0.5f;
    }
}
