// Scripts that other scripts add, and the names that Rust knows scripts by.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

internal sealed partial class ScriptSet
{
    private const int DeepestNesting = 1000;

    /// <summary>Those that have had OnCreate. They get OnStart with the next change.</summary>
    private readonly List<Script> _admitted = [];
    private int _nesting;

    public IReadOnlyList<Script> Admitted => _admitted;

    /// <summary>Notes, for a restore, that a script still waits for OnStart.</summary>
    public void Readmit(Script script) => _admitted.Add(script);

    public Script? FirstOn(ulong handle) => _firstOnEntity.GetValueOrDefault(handle);

    /// <summary>Starts a call with a script's address, as in src/api/builtin/slots.rs.</summary>
    public Call CallAbout(Entity instance)
    {
        uint nth = 0;
        for (Script? script = FirstOn(instance.Handle); script is not null; script = script.Next)
        {
            if (ReferenceEquals(script.Instance, instance))
            {
                return Call.New.Put(instance).Put(script.Class.Name).Put(script.IsRemoved ? uint.MaxValue : nth);
            }
            nth += script.Class.Type == instance.GetType() && !script.IsRemoved ? 1u : 0;
        }
        throw !instance.IsAlive ? new EntityDestroyedException() : new InvalidOperationException(
            "This needs a script that is on an entity, from OnCreate on. Use GetScript to get one from an entity.");
    }

    /// <summary>Creates the scripts that an entity and its descendants have just been given.</summary>
    /// <param name="root">The entity.</param>
    /// <param name="removed">The class whose first slot it has just lost, if any.</param>
    public unsafe void Admit(Entity root, ScriptClass? removed = null)
    {
        // OnCreate has no guard of its own, since only the engine calls it.
        if (_nesting >= DeepestNesting || !RuntimeHelpers.TryEnsureSufficientExecutionStack())
        {
            // Its whole class stops, or each script on the way back up could start the descent again.
            session.Running?.Class.Aborts += 1;
            Guard.AbortNesting();
        }
        int removedClass = removed is null ? -1 : Array.IndexOf(session.Classes, removed);
        CallStatus status = Engine.Admit(session.Frame, root.Handle, removedClass, out ReadOnlySpan<byte> reply);
        // It is copied because constructors may make calls of their own.
        if (Call.Check(session, status, reply).Rest.ToArray() is not [] and var message)
        {
            var request = new WireReader(message);
            for (int left = request.Count(); left > 0; left--)
            {
                _byId[request.Read<int>()]!.Status |= ScriptStatus.Removed;
            }
            _nesting++;
            Destroy(ref request);
            Script[] created = Create(ref request);
            SetFields(ref request);
            _admitted.AddRange(created);
            CallEach(created, Callback.OnCreate);
            _nesting--;
        }
    }

    private Script[] TakeAdmitted()
    {
        Script[] scripts = [.. _admitted];
        _admitted.Clear();
        return scripts;
    }
}
