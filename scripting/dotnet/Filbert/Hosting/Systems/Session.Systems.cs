// Runs a session's C# systems. They run on the engine's worker threads, and never at the same time as entity scripts.

using System;
using System.Collections.Generic;
using System.Linq;

namespace Filbert.Hosting;

internal sealed unsafe partial class Session
{
    private readonly Stack<SystemInvoker> _idleInvokers = [];
    private ScriptSystem[] _systems = [];

    public void RunSystem(int index, void** columns, int rows, SystemTime* time)
    {
        if (_systems[index].IsStopped)
        {
            return;
        }
        SystemInvoker? invoker;
        lock (_idleInvokers)
        {
            _idleInvokers.TryPop(out invoker);
        }
        if (invoker is null)
        {
            Watchdog.Watch(invoker = new SystemInvoker(LoopLimit));
        }
        invoker.Run(_systems[index], columns, rows, time, Faults);
        lock (_idleInvokers)
        {
            _idleInvokers.Push(invoker);
        }
    }

    /// <summary>Disables the systems that have thrown. It is called between runs.</summary>
    public void StopFailedSystems()
    {
        foreach (ScriptSystem system in _systems)
        {
            system.IsStopped = system.HasFailed;
        }
    }

    public string[] FailedSystems() => [.. _systems.Where(system => system.HasFailed).Select(system => system.Name)];

    public void StopSystem(string name) => Array.Find(_systems, system => system.Name == name)?.Fail();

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
