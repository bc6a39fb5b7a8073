// One script on one entity.

using System;
using System.Collections.Generic;
using System.Threading;

namespace Filbert.Hosting;

[Flags]
internal enum ScriptStatus : byte
{
    /// <summary>Used only in a captured state, for an id that no script has.</summary>
    Absent = 0,
    Present = 1,
    Constructed = 2,

    /// <summary>The script has completed OnCreate and OnStart.</summary>
    Started = 4,
    Stopped = 8,

    /// <summary>The script's slot has been removed, so the script is destroyed when the stage ends.</summary>
    Removed = 16,
}

internal sealed class Script(ScriptClass scriptClass, ulong handle, int id)
{
    private Continuations.Context? _context;

    public ScriptClass Class => scriptClass;

    public ulong Handle => handle;

    public int Id => id;

    public ScriptStatus Status
    {
        get => Instance is null ? field & ~ScriptStatus.Constructed : field | ScriptStatus.Constructed;
        set;
    } = ScriptStatus.Present;

    /// <summary>Whether one of the script's async void methods is still running.</summary>
    public bool IsAwaiting => _context is { Unfinished: > 0 };

    /// <summary>The user's object, once its constructor has returned.</summary>
    public Entity? Instance { get; set; }

    /// <summary>The next script on the same entity.</summary>
    public Script? Next { get; set; }

    /// <summary>The script's last index in its class's update order.</summary>
    public int Position { get; set; }

    /// <summary>Whether it failed or was destroyed, and so is never called again.</summary>
    public bool IsStopped => (Status & ScriptStatus.Stopped) != 0 || Class.IsStopped;

    public bool IsRemoved => (Status & ScriptStatus.Removed) != 0;

    /// <summary>Whether the engine calls it: it is enabled and active, and has not failed or been removed.</summary>
    public bool IsCalled => !IsStopped && !IsRemoved && Class.Calls(this);

    /// <summary>Its running coroutines, in the order that they were started. It is null until it starts one.</summary>
    public LinkedList<RunningCoroutine>? Coroutines { get; set; }

    public void Stop()
    {
        Status |= ScriptStatus.Stopped;
        Class.Skip(this);
    }

    /// <summary>Calls a callback that takes no argument, if the class has it.</summary>
    public unsafe void Call(Callback callback)
    {
        var method = (delegate*<Entity, void>)Class.Method(callback);
        if (method != null)
        {
            method(Instance!);
        }
    }

    public SynchronizationContext ContextFor(Continuations queue) => _context ??= queue.CreateContext(this);
}
