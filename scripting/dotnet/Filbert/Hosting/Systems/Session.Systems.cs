// Runs a session's C# systems. They run on the engine's worker threads, and never at the same time as entity scripts.

using System;
using System.Collections.Generic;
using System.Linq;

namespace Filbert.Hosting;

internal sealed unsafe partial class Session
{
    private readonly Stack<SystemInvoker> _idleInvokers = [];
    private ScriptSystem[] _systems = [];

    /// <summary>
    /// Returns whether a system runs now. If it does, <see cref="EndSystem"/> must follow its batches.
    /// </summary>
    public bool BeginSystem(int index, SystemRun* run, int batches)
    {
        ScriptSystem system = _systems[index];
        if (system.HasFailed || batches == 0 || (system.Condition is not null && !Invoke(system, run, null, 0)))
        {
            system.Close(run->Time.Frame);
            return false;
        }
        system.Open(batches);
        return true;
    }

    public void RunSystem(int index, SystemRun* run, Batch* batch, int number)
    {
        if (!_systems[index].IsAborted)
        {
            Invoke(_systems[index], run, batch, number);
        }
    }

    /// <summary>Delivers a system's events, and returns whether it has queued commands.</summary>
    public bool EndSystem(int index, SystemRun* run) => _systems[index].Close(run->Time.Frame);

    /// <summary>Carries out a system's commands. If the scripts have been reloaded since, there are none.</summary>
    public void ApplyCommands(int index) => (index < _systems.Length ? _systems[index] : null)?.ApplyCommands(this);

    public string[] FailedSystems() => [.. _systems.Where(system => system.HasFailed).Select(system => system.Name)];

    public void StopSystem(string name) => Array.Find(_systems, system => system.Name == name)?.Fail();

    private bool Invoke(ScriptSystem system, SystemRun* run, Batch* batch, int number)
    {
        SystemInvoker? invoker;
        lock (_idleInvokers)
        {
            _idleInvokers.TryPop(out invoker);
        }
        if (invoker is null)
        {
            Watchdog.Watch(invoker = new SystemInvoker(LoopLimit));
        }
        bool result = invoker.Invoke(system, run, batch, number, Faults);
        lock (_idleInvokers)
        {
            _idleInvokers.Push(invoker);
        }
        return result;
    }

    private void LoadSystems(ref MessageReader request)
    {
        _systems = new ScriptSystem[request.Count()];
        foreach (ref ScriptSystem system in _systems.AsSpan())
        {
            system = new ScriptSystem(_context!, ref request);
        }
    }

    private void CloseSystems()
    {
        _systems = [];
        while (_idleInvokers.TryPop(out SystemInvoker? invoker))
        {
            Watchdog.Forget(invoker);
        }
    }
}
