// All of a session's scripts, kept in step with the world's script slots by src/roster/.

using System;
using System.Collections.Generic;

namespace Filbert.Hosting;

internal sealed partial class ScriptSet(Session session)
{
    private readonly Dictionary<ulong, Script> _firstOnEntity = [];
    private readonly List<Script?> _byId = [];

    /// <summary>The first script on an entity that is of this type. One that is being removed comes last.</summary>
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

    /// <summary>
    /// Each step finishes for all scripts before the next begins, so saved references find their scripts, and
    /// OnCreate sees every script's saved values.
    /// </summary>
    public void Change(ref WireReader request)
    {
        Destroy(ref request);
        Script[] created = Create(ref request);
        SetFields(ref request);
        SetOrders(ref request);
        Start(created);
    }

    public void Clear()
    {
        _firstOnEntity.Clear();
        _byId.Clear();
        _admitted.Clear();
    }

    private void Destroy(ref WireReader request)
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
            script.Stop();
            Unlink(script);
        }
    }

    private Script[] Create(ref WireReader request)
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
        // A pass of their own puts the objects side by side in memory, in calling order.
        foreach (Script script in created)
        {
            session.CallOne(script, session, static (s, session) => s.Instance = s.Class.Construct(session, s.Handle));
        }
        return created;
    }

    private void SetFields(ref WireReader request)
    {
        for (int left = request.Count(); left > 0; left--)
        {
            Script script = _byId[request.Read<int>()]!;
            session.CallOne(script, request.Bytes().ToArray(), static (s, values) => FieldValues.Apply(s, values));
        }
    }

    /// <summary>For each class, the message has the length of its order and the places that differ.</summary>
    private void SetOrders(ref WireReader request)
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
