using System;
using Filbert;

namespace Storm;

/// <summary>Spawns its bullets over its first second, spread out as if it had always been firing. <see cref="Bullets"/> does the rest.</summary>
public class Cannon : Entity
{
    public Prefab Bullet;

    [Range(0, 1_000_000)]
    public int Count = 10_000;

    [Range(1, 64)]
    public int Barrels = 6;

    /// <summary>Units a second.</summary>
    [Range(0.1, 20)]
    public float Speed = 2;

    /// <summary>How far its bullets go.</summary>
    [Range(1, 100)]
    public float Range = 20;

    /// <summary>Radians a second.</summary>
    public float Spin = 0.3f;

    /// <summary>How far its barrels swing to and fro, in radians.</summary>
    public float Sway;

    /// <summary>The colours at the middle and at the edges of each stream.</summary>
    public Color Inner = Color.White, Outer = Color.White;

    const int BulletsPerFrame = 1000;

    int _spawned;
    float _seconds;

    void OnUpdate(float delta)
    {
        for (int end = Math.Min(_spawned + BulletsPerFrame, Count); _spawned < end; _spawned++)
        {
            Fire(Instantiate(Bullet), barrel: _spawned % Barrels);
        }
        _seconds += delta;
    }

    void Fire(Entity bullet, int barrel)
    {
        float lifetime = Range / Speed, age = Rng.Range(0, lifetime), firedAt = _seconds - age;
        float stray = MathF.Pow(Rng.Value(), 3);
        float angle = MathF.Tau * barrel / Barrels + Spin * firedAt + stray * Rng.Range(-0.2f, 0.2f);
        angle += Sway * MathF.Sin(2 * MathF.Tau * firedAt / lifetime);

        bullet.GetComponent<Sprite>().Color = Color.Lerp(Inner, Outer, MathF.Sqrt(stray));
        bullet.SetData(new Flight { Distance = age * Speed, Range = Range, Speed = Speed });
        bullet.SetData(new Aim { Origin = Position, Heading = Vector2.FromAngle(angle), Turn = Vector2.FromAngle(Spin * lifetime) });
    }
}
