// The changes that a restore or a hot reload makes to the set of scripts.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Filbert.Hosting;

internal sealed partial class ScriptSet
{
    /// <summary>
    /// Scripts that failed to start before a reload. They are started again in the next call to <see cref="Change"/>.
    /// </summary>
    private readonly List<Script> _unstarted = [];

    public ReadOnlySpan<Script?> ById => CollectionsMarshal.AsSpan(_byId);

    /// <summary>Returns the running script that owns this object, or null.</summary>
    public Script? ScriptOf(Entity instance)
    {
        Script? script = _firstOnEntity.GetValueOrDefault(instance.Handle);
        while (script is not null && !ReferenceEquals(script.Instance, instance))
        {
            script = script.Next;
        }
        return script;
    }

    /// <summary>
    /// Replaces all scripts without calling any of them. The old scripts' async methods never resume.
    /// </summary>
    /// <param name="scripts">The new scripts, indexed by id.</param>
    /// <param name="next">
    /// For each id, the id of the next script on the same entity, or -1. That script may no longer exist.
    /// </param>
    public void Replace(Script?[] scripts, int[] next)
    {
        _byId.ForEach(script => script?.Stop());
        Clear();
        _unstarted.Clear();
        _byId.AddRange(scripts);
        var isFollower = new bool[scripts.Length];
        foreach (Script? script in scripts)
        {
            int id = script is null ? -1 : next[script.Id];
            while (id >= 0 && scripts[id] is null)
            {
                id = next[id];
            }
            if (id >= 0)
            {
                (script!.Next, isFollower[id]) = (scripts[id], true);
            }
        }
        foreach (Script? script in scripts)
        {
            if (script is not null && !isFollower[script.Id])
            {
                _firstOnEntity[script.Handle] = script;
            }
        }
    }

    public void StartIfNeeded(Script script)
    {
        if (!script.Status.HasFlag(ScriptStatus.Started))
        {
            _unstarted.Add(script);
        }
    }

    public ReadOnlySpan<byte> ListUnstarted()
    {
        var writer = new MessageWriter();
        writer.List(_unstarted, script => writer.Write(script.Id));
        return writer.Written;
    }

    private void Start(Script[] created)
    {
        if (_unstarted.Count > 0)
        {
            created = [.. _unstarted, .. created];
            _unstarted.Clear();
        }
        Script[] awaitingStart = TakeAwaitingStart();
        CallEach(created, Callback.OnCreate);
        created = [.. awaitingStart, .. created];
        CallEach(created, Callback.OnStart);
        foreach (Script script in created)
        {
            script.Status |= script.IsStopped ? 0 : ScriptStatus.Started;
        }
    }
}
