// A session's systems, which run on the engine's workers while no object script does.

using System;
using System.Collections.Generic;
using System.Linq;

namespace Filbert.Hosting;

internal sealed unsafe partial class Session
{
    private readonly Stack<Lane> _idleLanes = [];
    private ScriptSystem[] _systems = [];

    public void RunSystem(int index, void** columns, int rows, SystemTime* time)
    {
        if (_systems[index].IsStopped)
        {
            return;
        }
        Lane? lane;
        lock (_idleLanes)
        {
            _idleLanes.TryPop(out lane);
        }
        if (lane is null)
        {
            Watchdog.Watch(lane = new Lane(LoopLimit));
        }
        lane.Run(_systems[index], columns, rows, time, Faults);
        lock (_idleLanes)
        {
            _idleLanes.Push(lane);
        }
    }

    /// <summary>Called between runs.</summary>
    public void StopFailedSystems()
    {
        foreach (ScriptSystem system in _systems)
        {
            system.IsStopped = system.HasFailed;
        }
    }

    public string[] FailedSystems() => [.. _systems.Where(system => system.HasFailed).Select(system => system.Name)];

    public void StopSystem(string name) => Array.Find(_systems, system => system.Name == name)?.Fail();

    private void LoadSystems(ref WireReader request)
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
        while (_idleLanes.TryPop(out Lane? lane))
        {
            Watchdog.Forget(lane);
        }
    }
}
