using System;
using Filbert;

namespace Swarm
{
    [Resource] public struct Score() { public int Kills; public int Lives = 3; public bool IsPaused; public ulong Order; }

    [Resource(4)] public struct Heat { public int Visits; }

    [Event] public record struct Died(EntityId Who, int Number);

    [Component] public struct Bug { public int Number; public float Health; public int Near; public EntityId Prey; }

    [Component] public struct Shell { public float Thickness; }

    [Component] public struct Food { public float Roll; }

    public static class Bugs
    {
        static bool IsRunning(in Score score) => !score.IsPaused;

        [System, After(nameof(Hurt))]
        static void Die(ReadOnlySpan<EntityId> ids, ReadOnlySpan<Bug> bugs, SystemCommands commands, EventWriter<Died> died)
        {
            for (int i = 0; i < bugs.Length; i++)
            {
                if (bugs[i].Health > 0) continue;
                commands.Destroy(ids[i]);
                commands.Add(ids[i], new Shell());
                died.Send(new Died(ids[i], bugs[i].Number));
            }
        }

        [System, RunIf(nameof(IsRunning))]
        static void Hurt(Span<Bug> bugs, ReadOnlySpan<Shell> shells = default)
        {
            for (int i = 0; i < bugs.Length; i++) bugs[i].Health -= shells.IsEmpty ? 1 : 1 - shells[i].Thickness;
        }

        [System, After(nameof(Die))]
        static void Count(EventReader<Died> deaths, ref Score score, SystemCommands commands, SystemRandom random)
        {
            foreach (Died death in deaths)
            {
                (score.Kills, score.Order) = (score.Kills + 1, score.Order * 31 + (ulong)death.Number);
                commands.Spawn(new Vector3(death.Number, 0, 0), "food")
                    .Add(new Food { Roll = random.For(death.Who).Value() })
                    .Add(new Sprite.Data { FlipX = true })
                    .Add<Circle>();
            }
        }

        [System]
        static void Visit(ReadOnlySpan<Bug> bugs, Span<Heat> heat)
        {
            foreach (Bug bug in bugs) heat[bug.Number % heat.Length].Visits++;
        }

        [System, Before(nameof(Hurt))]
        static void Chase(
            Span<Transform> transforms, Span<Bug> bugs, [Without<Bug>] ComponentLookup<Transform> others,
            [Radius(1.5f)] Neighbours<Bug> near)
        {
            for (int i = 0; i < bugs.Length; i++)
            {
                bugs[i].Near = 0;
                foreach (NearbyEntity other in near.Around(transforms[i].Translation.XY)) bugs[i].Near++;
                if (others.TryGet(bugs[i].Prey, out Transform prey)) transforms[i].Translation = prey.Translation;
            }
        }

        [System(Stage.LateUpdate), With<Food>]
        static void Fade(ReadOnlySpan<EntityId> ids, Span<Sprite.Data> sprites, SystemCommands commands)
        {
            for (int i = 0; i < sprites.Length; i++)
            {
                sprites[i].Color.A /= 2;
                sprites[i].Blend = Blend.Additive;
                commands.Remove<Circle>(ids[i]);
            }
        }
    }

    public class Hud : Entity
    {
        void OnUpdate(float delta)
        {
            Score score = Resource<Score>.Value;
            Log.Info($"{score.Kills} {score.Lives} {Events<Died>.LastFrame.Length} {Resource<Heat>.Items[1].Visits}");
        }

        static void Pause(bool isPaused) => Resource<Score>.Value.IsPaused = isPaused;

        static ulong Order() => Resource<Score>.Value.Order;

        static void Kill() => Events<Died>.Send(new Died(default, 0));
    }

    public class Meter : Entity
    {
        long _allocated;

        void OnUpdate(float delta)
        {
            long now = GC.GetAllocatedBytesForCurrentThread();
            (Translation, _allocated) = (new Vector3(now - _allocated, 0, 0), now);
        }
    }

    [Component]
    public struct Probe
    {
        public EntityId Map, Ground;
        public float Distance, Steer, Action;
        public int Tile, Overlaps;
    }

    public static class Probes
    {
        [System(Stage.LateUpdate)]
        static void Sense(Span<Probe> probes, SystemPhysics physics, SystemTiles tiles, SystemInput input)
        {
            Span<EntityId> bodies = stackalloc EntityId[1];
            foreach (ref Probe probe in probes)
            {
                if (physics.RayCast(Vector2.Zero, -Vector2.UnitY, 10) is { } hit) (probe.Ground, probe.Distance) = (hit.Entity, hit.Distance);
                probe.Overlaps = physics.OverlapCircle(Vector2.Zero, 20, bodies);
                probe.Tile = (int)(tiles.GetTile(probe.Map, tiles.CellAt(probe.Map, new Vector2(12.5f, -1.5f)))?.Index ?? 0);
                (probe.Steer, probe.Action) = (input.Axis(KeyCode.A, KeyCode.D), input.Value("walk"));
            }
        }
    }
}
