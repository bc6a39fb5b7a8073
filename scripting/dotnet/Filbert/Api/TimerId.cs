// A script's wait.

using Filbert.Hosting;

#pragma warning disable CS0649 // The engine fills it in.

namespace Filbert;

/// <summary>A timer from <see cref="Entity.After"/> or <see cref="Entity.Every"/>. The default is one that has ended.</summary>
public readonly record struct TimerId
{
    private readonly ulong _id;

    /// <summary>Whether it will fire.</summary>
    public bool IsRunning => Left is not null;

    /// <summary>The seconds until it next fires, or 0 if it has ended.</summary>
    public float Remaining => Left ?? 0;

    private float? Left => Call.New.Put(_id).Send("Timer.Remaining"u8).Nullable(static (ref Reply r) => r.Get<float>());

    /// <summary>Ends it, if it hasn't ended already.</summary>
    public void Cancel() => Call.New.Put(_id).Send("Timer.Cancel"u8);
}
