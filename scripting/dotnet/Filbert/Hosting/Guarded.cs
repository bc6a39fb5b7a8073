// What the guards and the watchdog know of a thread's calls into scripts.

using System;

namespace Filbert.Hosting;

internal abstract class Guarded
{
    /// <summary>What is calling scripts on this thread, if anything.</summary>
    public static Guarded? OnThisThread => (Guarded?)Lane.Current ?? Session.Current;

    public TimeSpan LoopLimit { get; protected init; }

    /// <summary>A number for the call into a script that is under way, or 0 if there is none.</summary>
    public abstract long Call { get; }

    /// <summary>The call that the watchdog found to have run too long.</summary>
    public Overrun? Overrun { get; set; }

    /// <summary>How deep the stack was when the guard began to abort this call, or 0.</summary>
    public nuint AbortDepth { get; set; }

    /// <summary>Called once for each abort, before the stack unwinds.</summary>
    public abstract void ReportAbort(string message, SourceLocation? location);
}
