// Creates the scripts that other scripts add in the middle of a stage, and identifies scripts to Rust.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

internal sealed partial class ScriptSet
{
    private const int MaxNesting = 1000;

    /// <summary>
    /// Scripts that were added mid-stage and have had OnCreate. They get OnStart in the next call to <see
    /// cref="Change"/>.
    /// </summary>
    private readonly List<Script> _awaitingStart = [];
    private int _nesting;

    public IReadOnlyList<Script> AwaitingStart => _awaitingStart;

    /// <summary>Records, during a restore, that a script is still waiting for OnStart.</summary>
    public void AddAwaitingStart(Script script) => _awaitingStart.Add(script);

    public Script? FirstOn(ulong handle) => _firstOnEntity.GetValueOrDefault(handle);

    /// <summary>
    /// Starts a call whose first argument identifies a script: <c>SlotAddress</c> in src/bindings/slots.rs.
    /// </summary>
    public Call BeginScriptCall(Entity instance)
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
        throw NotAScript(instance);
    }

    /// <summary>Returns the running script that owns this object. It throws if there is none.</summary>
    public Script RequireScript(Entity instance) => ScriptOf(instance) ?? throw NotAScript(instance);

    /// <summary>Creates the scripts that an entity and its descendants have just been given.</summary>
    /// <param name="root">The entity.</param>
    /// <param name="removed">If the root has just lost a script slot, that slot's class.</param>
    public unsafe void CreateAdded(Entity root, ScriptClass? removed = null)
    {
        // The compiler puts no recursion guard in OnCreate, since only the engine calls it, so the check is made here.
        if (_nesting >= MaxNesting || !RuntimeHelpers.TryEnsureSufficientExecutionStack())
        {
            // Count an extra abort to stop the whole class. Otherwise each script on the stack could restart the
            // recursion.
            session.Running?.Class.Aborts += 1;
            Guard.AbortNesting();
        }
        int removedClass = removed is null ? -1 : Array.IndexOf(session.Classes, removed);
        // The reply is copied because the scripts' constructors may make calls, which overwrite it.
        if (Engine.CreateAdded(session.Frame, root.Handle, removedClass).ToArray() is not [] and var message)
        {
            var request = new MessageReader(message);
            _nesting++;
            Script[] created = Apply(ref request);
            _awaitingStart.AddRange(created);
            CallEach(created, Callback.OnCreate);
            _nesting--;
        }
    }

    private static InvalidOperationException NotAScript(Entity instance) => instance.IsAlive
        ? new InvalidOperationException(
            "This needs a script that is on an entity, from OnCreate on. Use GetScript to get one from an entity.")
        : new EntityDestroyedException();

    private Script[] TakeAwaitingStart()
    {
        Script[] scripts = [.. _awaitingStart];
        _awaitingStart.Clear();
        return scripts;
    }
}
