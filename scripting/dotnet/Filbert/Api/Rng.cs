// Deterministic random numbers.

using System.Collections.Generic;
using Filbert.Hosting;

namespace Filbert;

/// <summary>
/// Random numbers that start from the play's seed. Their state is part of snapshots, so they repeat in a replay.
/// </summary>
public static class Rng
{
    private static ref RandomStream Stream => ref Session.Required.Rng;

    /// <summary>Restarts the sequence from a seed.</summary>
    public static void Seed(long seed) => Stream = new RandomStream((ulong)seed);

    /// <summary>Returns a random number that is at least 0 and less than 1.</summary>
    public static float Value() => Stream.Value();

    /// <summary>Returns a random number between <paramref name="min"/> and <paramref name="max"/>.</summary>
    public static float Range(float min, float max) => Stream.Range(min, max);

    /// <summary>
    /// Returns a random integer that is at least <paramref name="min"/> and less than <paramref name="max"/>.
    /// It throws if there is none.
    /// </summary>
    public static int Range(int min, int max) => Stream.Range(min, max);

    /// <summary>Returns true with the given probability, from 0 to 1.</summary>
    public static bool Chance(float probability) => Stream.Chance(probability);

    /// <summary>Returns a random vector of length 1.</summary>
    public static Vector2 Direction() => Stream.Direction();

    /// <summary>Returns a point that is uniformly distributed in the circle of radius 1 around the origin.</summary>
    public static Vector2 InCircle() => Stream.InCircle();

    /// <summary>Returns a random item of a list.</summary>
    public static T Pick<T>(IReadOnlyList<T> items) => items[Range(0, items.Count)];

    /// <summary>Puts the items of a list in a random order.</summary>
    public static void Shuffle<T>(IList<T> items)
    {
        for (int last = items.Count - 1; last > 0; last--)
        {
            int other = Range(0, last + 1);
            (items[last], items[other]) = (items[other], items[last]);
        }
    }
}
