// The game's clock.

using Filbert.Hosting;

namespace Filbert;

/// <summary>The game's clock, in seconds. Unlike the system clock, it gives the same values in a replay.</summary>
public static unsafe class Time
{
    /// <summary>
    /// The duration of this frame. Inside <c>OnFixedUpdate</c>, it is the duration of the fixed step.
    /// </summary>
    public static float Delta => Session.Required.Frame->Delta;

    /// <summary>The duration of one fixed step.</summary>
    public static float FixedStep => Session.Required.Frame->FixedStep;

    /// <summary>The time since play began.</summary>
    public static double Elapsed => Session.Required.Frame->Elapsed;

    /// <summary>The number of frames that have begun.</summary>
    public static long Frame => Session.Required.Frame->Number;
}
