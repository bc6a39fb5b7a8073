// Capturing a session's state for snapshots, hashes and reloads, and bringing it back.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Filbert.Hosting.State;

namespace Filbert.Hosting;

internal sealed unsafe partial class Session
{
    private readonly Lock _capturing = new();
    private Dictionary<Type, ScriptClass> _classesByType = [];
    private Catalog? _catalog;
    private StateWriter? _writer;

    public ScriptClass? ClassOf(Type type) => _classesByType.GetValueOrDefault(type);

    /// <summary>It runs no script code. Threads that share the world may ask at once.</summary>
    public void Capture(void* reply)
    {
        lock (_capturing)
        {
            Engine.Reply(reply, _writer!.Capture());
        }
    }

    /// <summary>This is the first thing done to a new session, with an empty state if it has no past.</summary>
    public void Restore(ReadOnlySpan<byte> state, bool isReload)
    {
        if (_catalog is null)
        {
            _classesByType = Classes.ToDictionary(scriptClass => scriptClass.Type);
            _catalog = new Catalog(_context!.Loaded, _context.GameTypes());
            _writer = new StateWriter(this, _catalog);
            _catalog.InitialiseStatics(afterEach: () => (_calls, AbortDepth) = (_calls + 1, 0));
        }
        if (!state.IsEmpty)
        {
            Faults.Forget();
            Array.ForEach(_systems, system => system.Revive());
            new StateReader(this, _catalog, state, isReload).Restore();
        }
    }

    private void ForgetTypes() => (_classesByType, _catalog, _writer) = ([], null, null);
}
