// The state that the guards and the watchdog keep for a thread's calls into scripts.

using System;

namespace Filbert.Hosting;

internal abstract class GuardContext
{
    /// <summary>The session or system invoker that is running scripts on this thread, if any.</summary>
    public static GuardContext? OnThisThread => (GuardContext?)SystemInvoker.Current ?? Session.Current;

    public TimeSpan LoopLimit { get; protected init; }

    /// <summary>A number that identifies the current call into a script, or 0 if there is none.</summary>
    public abstract long CallId { get; }

    /// <summary>The call that the watchdog found to have run too long.</summary>
    public TimedOutCall? TimedOut { get; set; }

    /// <summary>The stack address at which the guard began to abort the current call, or 0.</summary>
    public nuint AbortDepth { get; set; }

    /// <summary>Called once for each abort, before the stack unwinds.</summary>
    public abstract void ReportAbort(string message, SourceLocation? location);
}
