// The checks that the compiler adds to scripts, because .NET can't recover from a stack overflow or interrupt a hang.

using System;
using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

/// <summary>Called by code that the compiler adds to scripts. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static unsafe class Guard
{
    /// <summary>
    /// How much more stack finally blocks may use during an abort. .NET's own stack check leaves 128 KiB free.
    /// </summary>
    private const nuint CleanupStack = 64 * 1024;

    private static volatile bool s_anyTimedOut;

    /// <summary>False while the script is being aborted, so that its catch blocks can't keep it going.</summary>
    public static bool MayCatch => GuardContext.OnThisThread is not { AbortDepth: not 0 };

    /// <summary>False once finally blocks have used up the stack that an abort leaves them.</summary>
    public static bool MayCleanUp
    {
        get
        {
            byte depth;
            return MayCatch || IsCleaningUp(&depth);
        }
    }

    /// <summary>
    /// Whether any call in the process has timed out. One shared flag keeps the usual check to a single load.
    /// </summary>
    internal static bool AnyTimedOut
    {
        set => s_anyTimedOut = value;
    }

    /// <summary>Called at the start of each iteration of a loop.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Loop([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (s_anyTimedOut)
        {
            CheckLoop(file, line);
        }
    }

    /// <summary>
    /// Called at the start of each function. It returns true, so that it can also be used in an expression.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool Enter([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (s_anyTimedOut || !RuntimeHelpers.TryEnsureSufficientExecutionStack())
        {
            // Taking a local's address also prevents tail calls, which would hide the caller from stack traces.
            byte depth;
            CheckCall(&depth, file, line);
        }
        return true;
    }

    /// <summary>
    /// Wraps each awaited expression. During an abort it throws a new exception, because awaiting a failed task copies
    /// its whole stack trace, and doing that at every level of a deep recursion would take minutes.
    /// </summary>
    public static T Awaited<T>(T awaitable) => MayCatch ? awaitable : throw new AbortException("it was stopped", null);

    /// <summary>
    /// An exception filter that records the line which a function had reached. It returns false, so it catches nothing.
    /// </summary>
    public static bool Note(Exception exception, int firstLine, int line, [CallerFilePath] string file = "")
    {
        FaultLog.NoteLine(exception, file, firstLine, line);
        return false;
    }

    /// <summary>Called periodically while a script is blocked on a wait handle.</summary>
    internal static void Waiting()
    {
        if (CurrentTimeout() is { } timedOut && MayCatch)
        {
            SourceLocation? location = FaultLog.Innermost(new StackTrace(fNeedFileInfo: true)).Location;
            Abort($"{timedOut} of waiting; use await instead of blocking", location);
        }
    }

    /// <summary>Aborts a script when scripts that create other scripts in OnCreate have nested too deeply.</summary>
    internal static void AbortNesting() => Abort(
        "it creates scripts from OnCreate in what looks like endless recursion",
        FaultLog.Innermost(new StackTrace(fNeedFileInfo: true)).Location);

    // Whether an abort is running finally blocks, and they still have stack to use. They run on top of the nearly full
    // stack, and each exception thrown from one uses more of it.
    private static bool IsCleaningUp(byte* depth) =>
        GuardContext.OnThisThread is { AbortDepth: not 0 and var abortDepth }
        && (nuint)depth + CleanupStack > abortDepth;

    private static TimedOutCall? CurrentTimeout() =>
        GuardContext.OnThisThread is { TimedOut: { } timedOut } context && timedOut.CallId == context.CallId
            ? timedOut
            : null;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CheckLoop(string file, int line)
    {
        if (CurrentTimeout() is { } timedOut)
        {
            Abort($"{timedOut} in what looks like an endless loop", new SourceLocation(file, line));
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
        if (CurrentTimeout() is { IsPastGracePeriod: true } timedOut)
        {
            Abort($"{timedOut} without returning", new SourceLocation(file, line));
        }
    }

    private static void Abort(string message, SourceLocation? location)
    {
        if (GuardContext.OnThisThread is { AbortDepth: 0 } context)
        {
            byte depth;
            context.AbortDepth = (nuint)(&depth);
            context.ReportAbort(message, location);
        }
        throw new AbortException(message, location);
    }
}

/// <summary>Unwinds a script that the guard has stopped.</summary>
internal sealed class AbortException(string message, SourceLocation? location) : Exception(message)
{
    public SourceLocation? Location => location;
}
