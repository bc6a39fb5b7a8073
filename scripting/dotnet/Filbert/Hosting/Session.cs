// A session holds the scripts of one world, from the first frame of play until play stops.

using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Filbert.Hosting;

internal sealed unsafe partial class Session : GuardContext
{
    [ThreadStatic]
    private static Session? t_current;

    private readonly ScriptLoadContext? _context;
    private readonly bool _usesAsync;
    private ulong _layoutVersion;
    private ulong _bindingVersion;
    private RandomStream* _rng;
    private volatile bool _hasWorld;
    private long _calls;
    private long _callsAtBatch;
    private ScriptClass? _batch;
    private Script? _single;

    /// <summary>Loads the scripts in an <c>OpenRequest</c> message.</summary>
    public Session(ref MessageReader request) : this()
    {
        LoopLimit = TimeSpan.FromMilliseconds(request.Read<uint>());
        _usesAsync = request.Read<bool>();
        _context = new ScriptLoadContext(Faults, ref request);
        Classes = new ScriptClass[request.Count()];
        foreach (ref ScriptClass scriptClass in Classes.AsSpan())
        {
            scriptClass = new ScriptClass(_context.Find(request.Text()));
        }
        LoadSystems(ref request);
        Watchdog.Watch(this);
    }

    private Session()
    {
        (Scripts, Call) = (new ScriptSet(this), new Call(this));
        Array.Fill(_columnArray, new CachedColumn { Tag = CachedColumn.Unused });
        _columns = (CachedColumn*)Unsafe.AsPointer(ref _columnArray[0]);
    }

    /// <summary>The placeholder session of entities that were made with <c>new</c> instead of by the engine.</summary>
    public static Session Detached { get; } = new();

    /// <summary>The session whose scripts this thread is running, if any.</summary>
    public static Session? Current => t_current;

    public static Session Required => t_current ?? throw WrongThread();

    public ScriptClass[] Classes { get; } = [];

    public ScriptSet Scripts { get; }

    public FaultLog Faults { get; } = new();

    public Continuations Continuations { get; } = new();

    public Call Call { get; }

    /// <summary>The generator behind <see cref="Filbert.Rng"/>, which is valid until the next call into Rust.</summary>
    public ref RandomStream Rng
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => ref *(_rng != null ? _rng : FindRng());
    }

    public Frame* Frame { get; private set; }

    public void* World => t_current == this ? Frame->World : throw WrongThread();

    /// <summary>A number that identifies the current call into a script, or 0 between calls from the engine.</summary>
    public override long CallId => _hasWorld ? Volatile.Read(ref _calls) : 0;

    /// <summary>The script being called.</summary>
    public Script? Running => _batch is null ? _single : _batch.Scripts[(int)(_calls - _callsAtBatch)];

    /// <summary>Gives scripts on this thread access to the world, until the returned scope is disposed of.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public Scope Enter(Frame* frame)
    {
        // Save the outer state, since a script of another world may have called a Rust function that runs this world.
        var scope = new Scope(this, t_current, t_current?._stackTop ?? 0, SynchronizationContext.Current);
        t_current?._stackTop = 0;
        // This check passes only if more than StackWindow of this thread's stack is left.
        byte local;
        _stackTop = RuntimeHelpers.TryEnsureSufficientExecutionStack() ? (nuint)(&local) : 0;
        _calls++;
        Frame = frame;
        SyncWithFrame();
        (t_current, _hasWorld) = (this, true);
        return scope;
    }

    /// <summary>Throws unless this thread is running this session's scripts.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public void RequireCurrent()
    {
        if (t_current != this)
        {
            throw this == Detached
                ? new InvalidOperationException("This script was made with 'new', so it belongs to no entity.")
                : WrongThread();
        }
    }

    /// <summary>Drops whatever a change to the world has made stale. Any call into Rust may have changed it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void SyncWithFrame()
    {
        Frame* frame = Frame;
        if (frame->BindingVersion != _bindingVersion)
        {
            _bindingVersion = frame->BindingVersion;
            ForgetBindings();
        }
        if (frame->LayoutVersion != _layoutVersion)
        {
            _layoutVersion = frame->LayoutVersion;
            ForgetColumns();
        }
        _rng = null;
        _slots = frame->Slots;
        Tick = frame->Tick;
        Call.ForgetAnswers();
    }

    /// <summary>Calls a per-frame method on each of a class's scripts.</summary>
    public void CallAll(ScriptClass scriptClass, Callback callback, float delta)
    {
        var method = (delegate*<Entity, float, void>)scriptClass.Method(callback);
        if (method == null)
        {
            return;
        }
        (_batch, _callsAtBatch) = (scriptClass, _calls + 1);
        for (int next = 0; next < scriptClass.Instances.Length;)
        {
            try
            {
                if (_usesAsync)
                {
                    CallAsyncFrom(scriptClass, next, method, delta);
                }
                else
                {
                    CallFrom(scriptClass, next, method, delta);
                }
                break;
            }
            catch (Exception exception)
            {
                Faults.Add(Running, exception);
                AbortDepth = 0;
                next = (int)(_calls - _callsAtBatch) + 1;
            }
        }
        _batch = null;
    }

    /// <summary>Runs something on behalf of one script, and stops that script if it fails.</summary>
    public void CallOne<T>(Script script, T argument, Action<Script, T> action)
    {
        if (script.IsStopped)
        {
            return;
        }
        // A script that another script has just added runs inside that script's call, and shares its time limit.
        (ScriptClass? batch, Script? outer, nuint abortDepth) = (_batch, _single, AbortDepth);
        SynchronizationContext? context = SynchronizationContext.Current;
        _calls += batch is null && outer is null ? 1 : 0;
        (_batch, _single) = (null, script);
        try
        {
            if (_usesAsync)
            {
                SynchronizationContext.SetSynchronizationContext(script.ContextFor(Continuations));
            }
            action(script, argument);
        }
        catch (Exception exception)
        {
            Faults.Add(script, exception);
        }
        (_batch, _single, AbortDepth) = (batch, outer, abortDepth);
        SynchronizationContext.SetSynchronizationContext(context);
    }

    public override void ReportAbort(string message, SourceLocation? location)
    {
        if (Running is not { } script)
        {
            return;
        }
        // Each abort takes seconds, so aborting a thousand entities one by one would still be a hang. The second abort
        // stops the class.
        bool isRepeat = ++script.Class.Aborts > 1;
        Faults.Add(script, isRepeat ? $"{message}; the whole class is now disabled" : message, location);
        if (isRepeat)
        {
            script.Class.Stop();
        }
    }

    public void Close()
    {
        Watchdog.Forget(this);
        Continuations.Close();
        Faults.Close();
        // The runtime keeps an unloading context alive, so nothing reachable from it may still refer to script types.
        Scripts.Clear();
        _api = null;
        _dataAssets = null;
        Array.Clear(Classes);
        CloseSystems();
        ForgetTypes();
        _context?.Close();
    }

    // The frame's hot loop. It is outside the try block so that its variables stay in registers.
    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    private void CallFrom(ScriptClass scriptClass, int first, delegate*<Entity, float, void> method, float delta)
    {
        _calls = _callsAtBatch + first - 1;
        foreach (Entity? instance in scriptClass.Instances[first..])
        {
            _calls++;
            if (instance is not null)
            {
                method(instance, delta);
            }
        }
    }

    /// <summary>The same for scripts that use async, which would otherwise cost the hot loop its registers.</summary>
    private void CallAsyncFrom(ScriptClass scriptClass, int first, delegate*<Entity, float, void> method, float delta)
    {
        for (int i = first; i < scriptClass.Instances.Length; i++)
        {
            if (scriptClass.Instances[i] is { } instance)
            {
                _calls = _callsAtBatch + i;
                // An async method swallows the guard's exception, and so may return while being aborted.
                AbortDepth = 0;
                SynchronizationContext.SetSynchronizationContext(scriptClass.Scripts[i].ContextFor(Continuations));
                method(instance, delta);
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private RandomStream* FindRng() => _rng = Engine.Functions.RngState(Frame->World);

    private static InvalidOperationException WrongThread() => new(
        "Entities, Input and Time can be used only on the engine's thread, while it is calling a script."
        + (SystemInvoker.Current is null
            ? ""
            : " A system takes parameters instead, such as SystemCommands, SystemInput and ComponentLookup<T>."));

    /// <summary>Covers one call from the engine, and restores the thread's previous state when it ends.</summary>
    public readonly ref struct Scope(
        Session session, Session? outer, nuint outerStackTop, SynchronizationContext? outerContext)
    {
        public void Dispose()
        {
            session._hasWorld = false;
            session.Frame = null;
            session.AbortDepth = 0;
            session._stackTop = 0;
            outer?._stackTop = outerStackTop;
            t_current = outer;
            if (session._usesAsync)
            {
                SynchronizationContext.SetSynchronizationContext(outerContext);
            }
        }
    }
}
