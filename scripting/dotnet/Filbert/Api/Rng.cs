// Random numbers that replay.

using System;
using System.Collections.Generic;
using Filbert.Hosting;

namespace Filbert;

/// <summary>Random numbers that are part of the game's state. Every play starts from seed 0.</summary>
public static class Rng
{
    /// <summary>Starts the sequence that belongs to a seed.</summary>
    public static void Seed(long seed) => Call.New.Put(seed).Send("Rng.Seed"u8);

    /// <summary>From 0 up to, but not including, 1.</summary>
    public static float Value() => (Next() >> 40) / (float)(1 << 24);

    /// <summary>From <paramref name="min"/> up to <paramref name="max"/>.</summary>
    public static float Range(float min, float max) => min + (max - min) * Value();

    /// <summary>From <paramref name="min"/> up to, but not including, <paramref name="max"/>.</summary>
    public static int Range(int min, int max)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(min, max);
        return (int)(min + (long)Math.BigMul(Next(), (ulong)((long)max - min), out _));
    }

    /// <summary>True with this probability, from 0 to 1.</summary>
    public static bool Chance(float probability) => Value() < probability;

    /// <summary>A vector of length 1.</summary>
    public static Vector2 Direction() => Vector2.FromAngle(Value() * MathF.Tau);

    /// <summary>A point within 1 of the origin, with every part of the disc as likely.</summary>
    public static Vector2 InCircle() => Direction() * MathF.Sqrt(Value());

    /// <summary>One of the items.</summary>
    public static T Pick<T>(IReadOnlyList<T> items) => items[Range(0, items.Count)];

    /// <summary>Puts the items in a random order.</summary>
    public static void Shuffle<T>(IList<T> items)
    {
        for (int last = items.Count - 1; last > 0; last--)
        {
            int other = Range(0, last + 1);
            (items[last], items[other]) = (items[other], items[last]);
        }
    }

    private static ulong Next() => Call.New.Send("Rng.Next"u8).Get<ulong>();
}
