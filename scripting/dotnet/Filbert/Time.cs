// The game's clock.

using Filbert.Hosting;

namespace Filbert;

/// <summary>The game's clock, in seconds. Unlike the system's, it reads the same in a replay.</summary>
public static unsafe class Time
{
    /// <summary>The length of this frame, or of the fixed step inside <c>OnFixedUpdate</c>.</summary>
    public static float Delta => Session.Required.Frame->Delta;

    /// <summary>The length of a fixed step.</summary>
    public static float FixedStep => Session.Required.Frame->FixedStep;

    /// <summary>The time since play began.</summary>
    public static double Elapsed => Session.Required.Frame->Elapsed;

    /// <summary>How many frames have begun.</summary>
    public static long Frame => Session.Required.Frame->Number;
}
