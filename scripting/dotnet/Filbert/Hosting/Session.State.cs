// Capturing a session's state for snapshots, hashes and reloads, and bringing it back.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using Filbert.Hosting.State;

namespace Filbert.Hosting;

internal sealed unsafe partial class Session
{
    private readonly Lock _capturing = new();
    private Dictionary<Type, ScriptClass> _classesByType = [];
    private Catalog? _catalog;
    private StaticFields? _statics;
    private StateWriter? _writer;

    /// <summary>It is there from the first restore, before which no script runs.</summary>
    public Catalog Catalog => _catalog!;

    public ScriptClass? ClassOf(Type type) => _classesByType.GetValueOrDefault(type);

    /// <summary>It runs no script code. Threads that share the world may ask at once.</summary>
    public void Capture(void* reply)
    {
        lock (_capturing)
        {
            Engine.Reply(reply, _writer!.Capture());
        }
    }

    /// <summary>False if a static initialiser has run since that state was captured, which can't be undone.</summary>
    public bool CanRestore(ReadOnlySpan<byte> state)
    {
        lock (_capturing)
        {
            _statics?.CatchUp();
            var reader = new WireReader(state);
            int count = state.IsEmpty ? -1 : reader.Count();
            foreach (Type type in _statics?.Late ?? [])
            {
                string name = Catalog.Names.Of(type);
                if (count-- <= 0 || !MemoryMarshal.Cast<byte, char>(reader.Bytes()).SequenceEqual(name))
                {
                    return false;
                }
            }
            return !state.IsEmpty;
        }
    }

    /// <summary>This is the first thing done to a new session, with an empty state if it has no past.</summary>
    public void Restore(ReadOnlySpan<byte> state, bool isReload)
    {
        if (_catalog is null)
        {
            _classesByType = Classes.ToDictionary(scriptClass => scriptClass.Type);
            _catalog = new Catalog(_context!.Loaded, new StableNames(_context.GameTypes()));
            _statics = new StaticFields(_context);
            _writer = new StateWriter(this, _catalog, _statics);
            _statics.Initialise(afterEach: () => (_calls, AbortDepth) = (_calls + 1, 0));
        }
        if (!state.IsEmpty)
        {
            Faults.Forget();
            Array.ForEach(_systems, system => system.Revive());
            new StateReader(this, _catalog, _statics!, state, isReload).Restore();
        }
    }

    private void ForgetTypes() => (_classesByType, _catalog, _statics, _writer) = ([], null, null, null);
}
