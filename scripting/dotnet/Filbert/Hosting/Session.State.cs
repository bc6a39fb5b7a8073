// Captures a session's state for snapshots, hashes and hot reloads, and restores it.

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
    private TypeCache? _typeCache;
    private StaticFields? _statics;
    private StateWriter? _writer;

    /// <summary>The session's types. The first <see cref="Restore"/> creates this, before any script runs.</summary>
    public TypeCache TypeCache => _typeCache!;

    public ScriptClass? ClassOf(Type type) => _classesByType.GetValueOrDefault(type);

    /// <summary>
    /// Replies with the scripts' state, running no script code. Threads that share the world may call this
    /// concurrently.
    /// </summary>
    public void Capture(void* reply)
    {
        lock (_capturing)
        {
            Engine.Reply(reply, _writer!.Capture());
        }
    }

    /// <summary>
    /// Whether this session can restore a state. It can't if a static initialiser has run since the state was captured,
    /// because that can't be undone.
    /// </summary>
    public bool CanRestore(ReadOnlySpan<byte> state)
    {
        lock (_capturing)
        {
            _statics?.AddNewInstantiations();
            var reader = new MessageReader(state);
            int count = state.IsEmpty ? -1 : reader.Read<int>();
            foreach (Type type in _statics?.Late ?? [])
            {
                string name = TypeCache.Names.Of(type);
                if (count-- <= 0 || !MemoryMarshal.Cast<byte, char>(reader.Block()).SequenceEqual(name))
                {
                    return false;
                }
            }
            return !state.IsEmpty;
        }
    }

    /// <summary>
    /// Restores a captured state. It must be the first call on a new session, with an empty state if there is nothing
    /// to restore.
    /// </summary>
    public void Restore(ReadOnlySpan<byte> state, bool isReload)
    {
        if (_typeCache is null)
        {
            _classesByType = Classes.ToDictionary(scriptClass => scriptClass.Type);
            _typeCache = new TypeCache(_context!.Loaded, new StableNames(_context.GameTypes()));
            _statics = new StaticFields(_context);
            _writer = new StateWriter(this, _typeCache, _statics);
            _statics.Initialise(afterEach: () => (_calls, AbortDepth) = (_calls + 1, 0));
        }
        if (!state.IsEmpty)
        {
            Faults.Forget();
            Array.ForEach(_systems, system => system.Reset());
            new StateReader(this, _typeCache, _statics!, state, isReload).Restore();
        }
    }

    private void ForgetTypes()
    {
        (_classesByType, _typeCache, _statics, _writer) = ([], null, null, null);
        _kindsByType.Clear();
    }
}
