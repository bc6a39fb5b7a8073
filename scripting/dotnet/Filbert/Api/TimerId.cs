// The handle of a script's timer.

using Filbert.Hosting;

#pragma warning disable CS0649 // The engine fills it in.

namespace Filbert;

/// <summary>
/// The handle of a timer from <see cref="Entity.After"/> or <see cref="Entity.Every"/>. The default value is a timer
/// that has ended.
/// </summary>
public readonly record struct TimerId
{
    private readonly ulong _id;

    /// <summary>Whether the timer will still fire.</summary>
    public bool IsRunning => Left is not null;

    /// <summary>The seconds until the timer next fires, or 0 if it has ended.</summary>
    public float Remaining => Left ?? 0;

    private float? Left => Call.New.Put(_id).Send("Timer.Remaining"u8).Nullable(static (ref Reply r) => r.Get<float>());

    /// <summary>Stops the timer, if it is still running.</summary>
    public void Cancel() => Call.New.Put(_id).Send("Timer.Cancel"u8);
}
