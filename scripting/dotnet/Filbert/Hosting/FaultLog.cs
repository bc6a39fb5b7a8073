// Turns a script's failure into one report with a file and line, and stops that script.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Filbert.Hosting;

internal sealed class FaultLog
{
    private const int MaxMessageLength = 2000;

    private static readonly ConditionalWeakTable<Exception, Tuple<SourceLocation, int>> s_notedLines = [];

    // Only text is stored, since an exception or a type would keep the scripts' assembly loaded.
    private readonly List<(string Class, ulong? Entity, string Message, SourceLocation? Location)> _faults = [];
    private readonly HashSet<(string, SourceLocation?)> _reportedWithoutEntity = [];
    private bool _closed;

    /// <summary>Handles what a script's own threads, timers and finalisers throw.</summary>
    public static bool OnUnhandled(Exception exception)
    {
        (MethodBase? method, SourceLocation? location) = Origin(exception);
        if (ContextOf(method) is { } context)
        {
            context.Faults.Add(ClassName(method!), null, Describe(exception), location);
        }
        else
        {
            Engine.Log(LogLevel.Error, $"a script's thread failed: {Describe(exception)}");
        }
        return true;
    }

    /// <summary>
    /// Records the line that really threw, for when the stack trace only gives the function's first line. The innermost
    /// function's line is kept.
    /// </summary>
    public static void NoteLine(Exception exception, string file, int firstLine, int line)
    {
        if (!s_notedLines.TryGetValue(exception, out _))
        {
            s_notedLines.TryAdd(exception, new(new SourceLocation(file, firstLine), line));
        }
    }

    /// <summary>The innermost line of script code in a trace.</summary>
    public static (MethodBase? Method, SourceLocation? Location) Innermost(StackTrace trace)
    {
        foreach (StackFrame frame in trace.GetFrames())
        {
            if (ContextOf(frame.GetMethod()) is not null && frame.GetFileName() is { } file)
            {
                return (frame.GetMethod(), new SourceLocation(file, frame.GetFileLineNumber()));
            }
        }
        return default;
    }

    /// <summary>Formats an exception and its location as one line.</summary>
    public static string Report(Exception exception) =>
        (Origin(exception).Location is { } at ? $"{at.File}:{at.Line}: " : "") + Describe(exception);

    public void Add(Script? script, Exception exception)
    {
        // If the script is already stopped, the guard has reported its abort. Skipping the exception also avoids
        // walking a stack of a million frames.
        if (script is not { IsStopped: true })
        {
            Add(script, Describe(exception), Origin(exception).Location);
        }
    }

    public void Add(Script? script, string message, SourceLocation? location)
    {
        if (script is not { IsStopped: true })
        {
            script?.Stop();
            Add(script?.Class.Type.FullName ?? "", script?.Handle, message, location);
        }
    }

    public void AddForSystem(ScriptSystem system, Exception exception) =>
        Add(null, $"system {system.Name} is disabled: {Describe(exception)}", Origin(exception).Location);

    /// <summary>
    /// Returns the faults since the last call as a list of <c>FaultReport</c> messages, or no bytes if there were none.
    /// </summary>
    public ReadOnlySpan<byte> Take()
    {
        lock (_faults)
        {
            return _faults.Count == 0 ? [] : Drain();
        }
    }

    /// <summary>Forgets all faults, so that one that happens again after a rewind is reported again.</summary>
    public void Forget()
    {
        lock (_faults)
        {
            _faults.Clear();
            _reportedWithoutEntity.Clear();
        }
    }

    public void Close()
    {
        lock (_faults)
        {
            _closed = true;
        }
    }

    private static ScriptLoadContext? ContextOf(MethodBase? method) =>
        method is null ? null : AssemblyLoadContext.GetLoadContext(method.Module.Assembly) as ScriptLoadContext;

    /// <summary>The class that the user wrote, rather than one that the compiler nested in it.</summary>
    private static string ClassName(MethodBase method) => method.DeclaringType?.FullName?.Split("+<")[0] ?? "";

    private static (MethodBase? Method, SourceLocation? Location) Origin(Exception exception)
    {
        if (exception is AbortException abort)
        {
            return (new StackTrace(exception).GetFrame(1)?.GetMethod(), abort.Location);
        }
        if (Unwrap(exception) is var cause && cause != exception && Origin(cause) is (_, not null) inner)
        {
            return inner;
        }
        (MethodBase? method, SourceLocation? traced) = Innermost(new StackTrace(exception, fNeedFileInfo: true));
        return s_notedLines.TryGetValue(exception, out var noted) && noted.Item1 == traced
            ? (method, traced with { Line = noted.Item2 })
            : (method, traced);
    }

    private static Exception Unwrap(Exception exception) =>
        exception is TypeInitializationException or TargetInvocationException or AggregateException
        && exception.InnerException is { } inner ? Unwrap(inner) : exception;

    private static string Describe(Exception exception)
    {
        Exception cause = Unwrap(exception);
        string name = cause.GetType().Name;
        try
        {
            string message = cause is AbortException ? cause.Message : $"{name}: {cause.Message}";
            if (cause is FileNotFoundException { FileName: { } file }
                && file.StartsWith("System.", StringComparison.Ordinal))
            {
                message = $"{message.TrimEnd()} If the export left it out, set export.whole_runtime in the project.";
            }
            return message.Length > MaxMessageLength ? message[..MaxMessageLength] + "..." : message;
        }
        catch (Exception)
        {
            // Message is virtual, so it may be script code that fails too.
            return name;
        }
    }

    private void Add(string className, ulong? entity, string message, SourceLocation? location)
    {
        lock (_faults)
        {
            // A fault on another thread stops no script, so a timer could repeat it forever. Report each such fault
            // once.
            if (!_closed && (entity is not null || _reportedWithoutEntity.Add((message, location))))
            {
                _faults.Add((className, entity, message, location));
            }
        }
    }

    private ReadOnlySpan<byte> Drain()
    {
        var writer = new MessageWriter();
        writer.List(_faults, fault =>
        {
            writer.Text(fault.Class);
            writer.Write(fault.Entity is not null);
            if (fault.Entity is { } handle)
            {
                writer.Write(handle);
            }
            writer.Text(fault.Message);
            SourceLocation.Write(writer, fault.Location);
        });
        _faults.Clear();
        return writer.Written;
    }
}
