// The entry points that Rust calls. An exception must never escape from one, since that would abort the process.

using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Filbert.Hosting;

internal static unsafe class Exports
{
    /// <summary>Exchanges function tables with the engine. It is called once in a process.</summary>
    [UnmanagedCallersOnly]
    private static byte Start(EngineFunctions* engine, ManagedFunctions* managed)
    {
        if (engine->Version != EngineFunctions.ExpectedVersion)
        {
            return 0;
        }
        Engine.Connect(*engine);
        Determinism.Start(engine->Libm);
        Console.SetOut(new LogWriter(LogLevel.Info));
        Console.SetError(new LogWriter(LogLevel.Warning));
        ExceptionHandling.SetUnhandledExceptionHandler(FaultLog.OnUnhandled);
        *managed = new ManagedFunctions
        {
            Open = &Open,
            Capture = &Capture,
            Restore = &Restore,
            BeginSystem = &BeginSystem,
            RunSystem = &RunSystem,
            EndSystem = &EndSystem,
            Change = &Change,
            Call = &Call,
            Resume = &Resume,
            TakeFaults = &TakeFaults,
            Close = &Close,
            CountLoaded = &CountLoaded,
            HandleRequest = &HandleRequest,
            CanRestore = &CanRestore,
        };
        return 1;
    }

    /// <summary>
    /// Creates a session from an <c>OpenRequest</c>. On failure it returns 0 and replies with the reason.
    /// </summary>
    [UnmanagedCallersOnly]
    private static nint Open(Bytes request, void* reply)
    {
        try
        {
            var reader = new MessageReader(request.Span);
            return GCHandle<Session>.ToIntPtr(new GCHandle<Session>(new Session(ref reader)));
        }
        catch (Exception exception)
        {
            Engine.Reply(reply, Encoding.UTF8.GetBytes(exception.Message));
            return 0;
        }
    }

    /// <summary>Replies with the scripts' state, or with nothing if it can't be captured.</summary>
    [UnmanagedCallersOnly]
    private static void Capture(nint handle, void* reply)
    {
        Session session = Get(handle);
        try
        {
            session.Capture(reply);
        }
        catch (Exception exception)
        {
            session.Faults.Add(null, $"the scripts' state could not be captured: {exception.Message}", null);
        }
    }

    /// <summary>Returns 1 if this session can restore the state, and 0 if that needs a new session.</summary>
    [UnmanagedCallersOnly]
    private static byte CanRestore(nint handle, Bytes state) => Get(handle).CanRestore(state.Span) ? (byte)1 : (byte)0;

    /// <summary>
    /// Restores a state, and replies with the ids of the scripts that must start again. If the state is empty, it only
    /// initialises static fields.
    /// </summary>
    [UnmanagedCallersOnly]
    private static void Restore(nint handle, Frame* frame, Bytes state, byte isReload, void* reply)
    {
        Session session = Get(handle);
        using Session.Scope scope = session.Enter(frame);
        try
        {
            session.Restore(state.Span, isReload != 0);
            Engine.Reply(reply, session.Scripts.ListUnstarted());
        }
        catch (Exception exception)
        {
            session.Faults.Add(null, exception);
        }
    }

    /// <summary>Returns 1 if a system should now be run, on this many batches.</summary>
    [UnmanagedCallersOnly]
    private static byte BeginSystem(nint handle, int system, SystemRun* run, int batches) =>
        Get(handle).BeginSystem(system, run, batches) ? (byte)1 : (byte)0;

    /// <summary>Calls a system on one batch of rows. Many threads may call this at once.</summary>
    [UnmanagedCallersOnly]
    private static void RunSystem(nint handle, int system, SystemRun* run, Batch* batch, int number) =>
        Get(handle).RunSystem(system, run, batch, number);

    /// <summary>Ends a system's run, and returns 1 if it has queued commands.</summary>
    [UnmanagedCallersOnly]
    private static byte EndSystem(nint handle, int system, SystemRun* run) =>
        Get(handle).EndSystem(system, run) ? (byte)1 : (byte)0;

    /// <summary>Destroys, creates and reorders scripts.</summary>
    [UnmanagedCallersOnly]
    private static void Change(nint handle, Frame* frame, Bytes request)
    {
        Session session = Get(handle);
        using Session.Scope scope = session.Enter(frame);
        try
        {
            var reader = new MessageReader(request.Span);
            session.Scripts.Change(ref reader);
        }
        catch (Exception exception)
        {
            session.Faults.Add(null, exception);
        }
    }

    /// <summary>Calls one method on every script of one class.</summary>
    [UnmanagedCallersOnly]
    private static void Call(nint handle, Frame* frame, Callback callback, int classIndex)
    {
        Session session = Get(handle);
        using Session.Scope scope = session.Enter(frame);
        session.CallAll(session.Classes[classIndex], callback, frame->Delta);
    }

    /// <summary>Fires timers, delivers callbacks, or accesses a member by name.</summary>
    [UnmanagedCallersOnly]
    private static void HandleRequest(nint handle, Frame* frame, Request what, Bytes request, void* reply)
    {
        Session session = Get(handle);
        using Session.Scope scope = session.Enter(frame);
        try
        {
            Engine.Reply(reply, Requests.Handle(session, what, request.Span));
        }
        catch (Exception exception)
        {
            session.Faults.Add(null, exception);
        }
    }

    /// <summary>Resumes the async methods whose awaited tasks have completed.</summary>
    [UnmanagedCallersOnly]
    private static void Resume(nint handle, Frame* frame)
    {
        Session session = Get(handle);
        using Session.Scope scope = session.Enter(frame);
        session.Continuations.Run(session);
    }

    /// <summary>Replies with the faults since the last call, or with nothing if there were none.</summary>
    [UnmanagedCallersOnly]
    private static void TakeFaults(nint handle, void* reply) => Engine.Reply(reply, Get(handle).Faults.Take());

    [UnmanagedCallersOnly]
    private static void Close(nint handle)
    {
        using GCHandle<Session> owner = GCHandle<Session>.FromIntPtr(handle);
        owner.Target.Close();
    }

    [UnmanagedCallersOnly]
    private static int CountLoaded() => ScriptLoadContext.CountAlive();

    private static Session Get(nint handle) => GCHandle<Session>.FromIntPtr(handle).Target;
}
