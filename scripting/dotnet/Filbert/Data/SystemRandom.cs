// Random numbers for systems, which don't depend on threads or on the order of rows.

using System;
using System.Runtime.CompilerServices;

namespace Filbert;

/// <summary>The source of random numbers, as a parameter of a system.</summary>
/// <remarks>
/// A stream depends only on the play's seed, the system's name, the frame or fixed step, and its key. Asking twice for
/// one key gives the same numbers, so keep the stream in a variable to draw several.
/// </remarks>
public readonly struct SystemRandom
{
    private readonly ulong _key;

    internal SystemRandom(ulong key) => _key = key;

    /// <summary>An entity's numbers.</summary>
    public RandomStream For(EntityId entity) => new(RandomStream.Mix(_key ^ RandomStream.Mix(entity.Handle)));

    /// <summary>The numbers for a key of your own, in a system that has no entity to go by.</summary>
    public RandomStream For(long key = 0) => new(RandomStream.Mix(~_key ^ RandomStream.Mix((ulong)key)));
}

/// <summary>
/// A sequence of random numbers, with the methods of <see cref="Rng"/>. It is a SplitMix64 generator.
/// </summary>
public struct RandomStream
{
    private ulong _state;

    internal RandomStream(ulong state) => _state = state;

    /// <summary>Returns a random number that is at least 0 and less than 1.</summary>
    public float Value() => (Next() >> 40) / (float)(1 << 24);

    /// <summary>Returns a random number between <paramref name="min"/> and <paramref name="max"/>.</summary>
    public float Range(float min, float max) => min + (max - min) * Value();

    /// <summary>
    /// Returns a random integer that is at least <paramref name="min"/> and less than <paramref name="max"/>.
    /// It throws if there is none.
    /// </summary>
    public int Range(int min, int max)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(min, max);
        return (int)(min + (long)Math.BigMul(Next(), (ulong)((long)max - min), out _));
    }

    /// <summary>Returns true with the given probability, from 0 to 1.</summary>
    public bool Chance(float probability) => Value() < probability;

    /// <summary>Returns a random vector of length 1.</summary>
    public Vector2 Direction() => Vector2.FromAngle(Value() * MathF.Tau);

    /// <summary>Returns a point that is uniformly distributed in the circle of radius 1 around the origin.</summary>
    public Vector2 InCircle() => Direction() * MathF.Sqrt(Value());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static ulong Mix(ulong bits)
    {
        bits = (bits ^ (bits >> 30)) * 0xBF58_476D_1CE4_E5B9;
        bits = (bits ^ (bits >> 27)) * 0x94D0_49BB_1331_11EB;
        return bits ^ (bits >> 31);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ulong Next() => Mix(_state += 0x9E37_79B9_7F4A_7C15);
}
