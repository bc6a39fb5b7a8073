// What a coroutine waits for.

using System;
using Filbert.Hosting;

namespace Filbert;

/// <summary>What a coroutine yields to say when it should resume. The default value is the next frame.</summary>
public readonly struct WaitFor
{
    private WaitFor(WaitKind kind, double seconds = 0, long number = 0, Func<bool>? test = null) =>
        (Kind, Duration, Number, Test) = (kind, seconds, number, test);

    /// <summary>Waits until the next frame.</summary>
    public static WaitFor NextFrame => default;

    internal WaitKind Kind { get; }

    internal double Duration { get; }

    /// <summary>How many frames or steps to wait after the next one, or the number of a coroutine.</summary>
    internal long Number { get; }

    internal Func<bool>? Test { get; }

    /// <summary>Waits for some seconds of game time.</summary>
    public static WaitFor Seconds(float seconds) => float.IsFinite(seconds) && seconds >= 0
        ? new(WaitKind.Seconds, seconds)
        : throw new ArgumentOutOfRangeException(nameof(seconds), $"A coroutine can't wait for {seconds} seconds.");

    /// <summary>Waits for one or more frames.</summary>
    public static WaitFor Frames(int count)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(count, 1);
        return new(WaitKind.Frames, number: count - 1);
    }

    /// <summary>
    /// Waits for one or more fixed steps. The coroutine resumes in the last of them, before <c>OnFixedUpdate</c>.
    /// </summary>
    public static WaitFor FixedSteps(int count = 1)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(count, 1);
        return new(WaitKind.FixedSteps, number: count - 1);
    }

    /// <summary>Waits until a function returns true. It is called once a frame.</summary>
    public static WaitFor Condition(Func<bool> isMet)
    {
        ArgumentNullException.ThrowIfNull(isMet);
        return new(WaitKind.Condition, test: isMet);
    }

    /// <summary>Waits until another coroutine has ended, which is checked once a frame.</summary>
    public static WaitFor Coroutine(CoroutineId coroutine) => new(WaitKind.Coroutine, number: coroutine.Number);

    /// <summary>Converts a coroutine to a wait for its end.</summary>
    public static implicit operator WaitFor(CoroutineId coroutine) => Coroutine(coroutine);
}
