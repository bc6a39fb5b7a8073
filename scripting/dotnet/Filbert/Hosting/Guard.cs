// The checks that the compiler adds to scripts, because .NET survives neither a stack overflow nor a hang.

using System;
using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

/// <summary>Called by code that the compiler adds to scripts. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static unsafe class Guard
{
    /// <summary>How much deeper finally blocks may go during an abort. .NET's own check leaves 128 KiB.</summary>
    private const nuint CleanupStack = 64 * 1024;

    private static volatile bool s_alarm;

    /// <summary>False while the script is being aborted, so that its catch blocks can't keep it going.</summary>
    public static bool MayCatch => Guarded.OnThisThread is not { AbortDepth: not 0 };

    /// <summary>False once finally blocks have used up the stack that an abort leaves them.</summary>
    public static bool MayCleanUp
    {
        get
        {
            byte depth;
            return MayCatch || IsCleaningUp(&depth);
        }
    }

    /// <summary>Whether any session has overrun. One flag for all keeps the usual check to a single load.</summary>
    internal static bool Alarm
    {
        set => s_alarm = value;
    }

    /// <summary>Begins each turn of a loop.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Loop([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (s_alarm)
        {
            CheckLoop(file, line);
        }
    }

    /// <summary>Begins each function. It returns true, so that it also fits in an expression.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool Enter([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (s_alarm || !RuntimeHelpers.TryEnsureSufficientExecutionStack())
        {
            // Giving away a local's address also rules out tail calls, which would hide the caller from traces.
            byte depth;
            CheckCall(&depth, file, line);
        }
        return true;
    }

    /// <summary>
    /// Takes what is about to be awaited. During an abort it throws afresh: awaiting a failed task copies its whole
    /// trace, which down a full stack of async calls would take minutes.
    /// </summary>
    public static T Awaited<T>(T awaitable) => MayCatch ? awaitable : throw new AbortException("it was stopped", null);

    /// <summary>Notes the line that a function had reached when an exception left it. It catches nothing.</summary>
    public static bool Note(Exception exception, int firstLine, int line, [CallerFilePath] string file = "")
    {
        FaultLog.NoteLine(exception, file, firstLine, line);
        return false;
    }

    /// <summary>Called now and then while a script blocks.</summary>
    internal static void Waiting()
    {
        if (Overdue() is { } overrun && MayCatch)
        {
            SourceLocation? location = FaultLog.Innermost(new StackTrace(fNeedFileInfo: true)).Location;
            Abort($"{overrun} of waiting; use await instead of blocking", location);
        }
    }

    /// <summary>Stops a script that is too deep among scripts that create others as they are created.</summary>
    internal static void AbortNesting() => Abort(
        "it creates scripts from OnCreate in what looks like endless recursion",
        FaultLog.Innermost(new StackTrace(fNeedFileInfo: true)).Location);

    // Finally blocks run on top of the full stack, and each exception thrown there would add to it.
    private static bool IsCleaningUp(byte* depth) =>
        Guarded.OnThisThread is { AbortDepth: not 0 and var abortDepth } && (nuint)depth + CleanupStack > abortDepth;

    private static Overrun? Overdue() =>
        Guarded.OnThisThread is { Overrun: { } overrun } guarded && overrun.Call == guarded.Call ? overrun : null;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CheckLoop(string file, int line)
    {
        if (Overdue() is { } overrun)
        {
            Abort($"{overrun} in what looks like an endless loop", new SourceLocation(file, line));
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CheckCall(byte* depth, string file, int line)
    {
        if (IsCleaningUp(depth))
        {
            return;
        }
        if (!RuntimeHelpers.TryEnsureSufficientExecutionStack())
        {
            Abort("it ran out of stack in what looks like endless recursion", new SourceLocation(file, line));
        }
        if (Overdue() is { PastLoops: true } overrun)
        {
            Abort($"{overrun} without returning", new SourceLocation(file, line));
        }
    }

    private static void Abort(string message, SourceLocation? location)
    {
        if (Guarded.OnThisThread is { AbortDepth: 0 } guarded)
        {
            byte depth;
            guarded.AbortDepth = (nuint)(&depth);
            guarded.ReportAbort(message, location);
        }
        throw new AbortException(message, location);
    }
}

/// <summary>Unwinds a script that the guard has stopped.</summary>
internal sealed class AbortException(string message, SourceLocation? location) : Exception(message)
{
    public SourceLocation? Location => location;
}
