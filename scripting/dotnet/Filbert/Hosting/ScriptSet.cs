// All of a session's scripts. The SlotTracker in src/tracker/ keeps them in sync with the world's script slots.

using System;
using System.Collections.Generic;

namespace Filbert.Hosting;

internal sealed partial class ScriptSet(Session session)
{
    private readonly Dictionary<ulong, Script> _firstOnEntity = [];
    private readonly List<Script?> _byId = [];

    public Coroutines Coroutines { get; } = new(session);

    /// <summary>
    /// Returns an entity's first script of this type. A script that is being removed is returned only if there is no
    /// other.
    /// </summary>
    public Entity? Find(ulong handle, Type type)
    {
        Entity? removed = null;
        for (Script? script = _firstOnEntity.GetValueOrDefault(handle); script is not null; script = script.Next)
        {
            if (type.IsInstanceOfType(script.Instance))
            {
                if (!script.IsRemoved)
                {
                    return script.Instance;
                }
                removed ??= script.Instance;
            }
        }
        return removed;
    }

    /// <summary>Applies a <c>Changes</c> message and the update orders after it, then starts the new scripts.</summary>
    public void Change(ref MessageReader request)
    {
        Script[] created = Apply(ref request);
        SetOrders(ref request);
        Start(created);
    }

    public void Clear()
    {
        _firstOnEntity.Clear();
        _byId.Clear();
        _awaitingStart.Clear();
        Coroutines.Replace(0, []);
    }

    /// <summary>
    /// Applies a <c>Changes</c> message, and returns the new scripts. Each step finishes for all scripts before the
    /// next begins, so that saved references can find their scripts, and OnCreate sees every script's saved values.
    /// </summary>
    private Script[] Apply(ref MessageReader request)
    {
        for (int left = request.Count(); left > 0; left--)
        {
            _byId[request.Read<int>()]!.Status |= ScriptStatus.Removed;
        }
        Destroy(ref request);
        Script[] created = Create(ref request);
        SetFields(ref request);
        return created;
    }

    private void Destroy(ref MessageReader request)
    {
        var scripts = new Script[request.Count()];
        foreach (ref Script script in scripts.AsSpan())
        {
            int id = request.Read<int>();
            (script, _byId[id]) = (_byId[id]!, null);
        }
        CallEach(scripts, Callback.OnDestroy);
        foreach (Script script in scripts)
        {
            Coroutines.StopAll(script);
        }
        foreach (Script script in scripts)
        {
            Coroutines.Abandon(script);
            script.Stop();
            Unlink(script);
        }
    }

    private Script[] Create(ref MessageReader request)
    {
        var created = new Script[request.Count()];
        foreach (ref Script script in created.AsSpan())
        {
            int id = request.Read<int>();
            script = new Script(session.Classes[request.Read<int>()], request.Read<ulong>(), id);
            while (_byId.Count <= id)
            {
                _byId.Add(null);
            }
            _byId[id] = script;
            Link(script);
        }
        // Constructing in a separate pass allocates the objects next to each other in memory, in update order.
        foreach (Script script in created)
        {
            session.CallOne(script, session, static (s, session) => s.Instance = s.Class.Construct(session, s.Handle));
        }
        return created;
    }

    private void SetFields(ref MessageReader request)
    {
        for (int left = request.Count(); left > 0; left--)
        {
            Script script = _byId[request.Read<int>()]!;
            session.CallOne(script, request.Bytes().ToArray(), static (s, values) => FieldValues.Apply(s, values));
        }
    }

    /// <summary>
    /// Reads a list of <c>Order</c> messages, one for each class. Each has the new length and the entries that
    /// changed.
    /// </summary>
    private void SetOrders(ref MessageReader request)
    {
        foreach (ScriptClass scriptClass in session.Classes.AsSpan(0, request.Count()))
        {
            scriptClass.Resize(request.Read<int>());
            for (int left = request.Count(); left > 0; left--)
            {
                scriptClass.Place(request.Read<int>(), _byId[request.Read<int>()]!);
            }
        }
    }

    private void CallEach(Script[] scripts, Callback callback)
    {
        foreach (Script script in scripts)
        {
            session.CallOne(script, callback, static (s, callback) => s.Call(callback));
        }
    }

    private void Link(Script script)
    {
        if (!_firstOnEntity.TryAdd(script.Handle, script))
        {
            Script last = _firstOnEntity[script.Handle];
            while (last.Next is not null)
            {
                last = last.Next;
            }
            last.Next = script;
        }
    }

    private void Unlink(Script script)
    {
        Script before = _firstOnEntity[script.Handle];
        if (before != script)
        {
            while (before.Next != script)
            {
                before = before.Next!;
            }
            before.Next = script.Next;
        }
        else if (script.Next is null)
        {
            _firstOnEntity.Remove(script.Handle);
        }
        else
        {
            _firstOnEntity[script.Handle] = script.Next;
        }
    }
}
