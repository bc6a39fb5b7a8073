// Replacements for the parts of Random and Guid that would draw from the operating system.

using System;
using System.Buffers.Binary;
using System.ComponentModel;
using System.Runtime.CompilerServices;

#pragma warning disable CS1591 // Each member does what .NET's member of the same name does.

namespace Filbert.Hosting;

/// <summary>
/// Random numbers that follow from the play's seed. The compiler redirects a script's calls here. It is not meant for
/// use by hand.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public sealed class PlayRandom : Random
{
    private PlayRandom() { }

    // The generator is in the world, so this object has no state. Skipping its constructor makes it the same as the
    // copies that restoring a snapshot creates.
    public static new Random Shared { get; } = (Random)RuntimeHelpers.GetUninitializedObject(typeof(PlayRandom));

    /// <summary>The seed for a <c>new Random()</c>.</summary>
    public static int NextSeed() => (int)(NextBits() >> 33);

    public static Guid NewGuid() => CreateGuid(version: 4, NextBits());

    // The timestamp is the game's clock, as if play had begun in 1970.
    public static Guid CreateVersion7() => CreateVersion7(
        Session.Current is null ? DateTimeOffset.UtcNow : DateTimeOffset.UnixEpoch.AddSeconds(Time.Elapsed));

    public static Guid CreateVersion7(DateTimeOffset timestamp)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(timestamp, DateTimeOffset.UnixEpoch);
        return CreateGuid(version: 7, (ulong)timestamp.ToUnixTimeMilliseconds() << 16 | NextBits() >> 48);
    }

    public override int Next() => (int)NextInt64(int.MaxValue);

    public override int Next(int maxValue) => (int)NextInt64(maxValue);

    public override int Next(int minValue, int maxValue) => (int)NextInt64(minValue, maxValue);

    public override long NextInt64() => NextInt64(long.MaxValue);

    public override long NextInt64(long maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(maxValue);
        return (long)NextBelow((ulong)maxValue);
    }

    public override long NextInt64(long minValue, long maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(minValue, maxValue);
        return minValue + (long)NextBelow((ulong)(maxValue - minValue));
    }

    public override float NextSingle() => (NextBits() >> 40) / (float)(1 << 24);

    public override double NextDouble() => (NextBits() >> 11) / (double)(1L << 53);

    public override void NextBytes(byte[] buffer)
    {
        ArgumentNullException.ThrowIfNull(buffer);
        NextBytes(buffer.AsSpan());
    }

    public override void NextBytes(Span<byte> buffer)
    {
        ulong bits = 0;
        for (int i = 0; i < buffer.Length; i++)
        {
            bits = i % sizeof(ulong) == 0 ? NextBits() : bits >> 8;
            buffer[i] = (byte)bits;
        }
    }

    protected override double Sample() => NextDouble();

    /// <summary>Lemire's method: it redraws the few products that would favour some results over others.</summary>
    private static ulong NextBelow(ulong limit)
    {
        ulong result, fraction;
        do
        {
            result = Math.BigMul(NextBits(), limit, out fraction);
        }
        while (fraction < limit && fraction < (0 - limit) % limit);
        return result;
    }

    /// <summary>Adds a random second half to a GUID's first, and sets the bits that RFC 9562 reserves.</summary>
    private static Guid CreateGuid(ulong version, ulong firstHalf)
    {
        Span<byte> bytes = stackalloc byte[16];
        BinaryPrimitives.WriteUInt64BigEndian(bytes, firstHalf & ~0xF000UL | version << 12);
        BinaryPrimitives.WriteUInt64BigEndian(bytes[8..], NextBits() >> 2 | 1UL << 63);
        return new Guid(bytes, bigEndian: true);
    }

    private static ulong NextBits() => GuardContext.OnThisThread switch
    {
        Session => Call.New.Send("Random.Next"u8).Get<ulong>(),
        // A script's own thread can't reach the world, and its timing differs in each run anyway.
        null => (ulong)Random.Shared.NextInt64() << 1 ^ (ulong)Random.Shared.NextInt64(),
        _ => throw new InvalidOperationException(
            "A system runs on many threads, so it can't use Random or Guid. Take a SystemRandom parameter instead."),
    };
}
