// Restores a session to a captured state, which may have been captured with older code.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Filbert.Hosting.State;

/// <summary>Reads one captured state into a session.</summary>
/// <param name="session">The session, whose scripts are replaced.</param>
/// <param name="typeCache">The session's types.</param>
/// <param name="statics">Its static fields.</param>
/// <param name="state">What <see cref="StateWriter"/> wrote.</param>
/// <param name="isReload">Whether the code has changed, in which case failed scripts are enabled again.</param>
internal ref partial struct StateReader(
    Session session, TypeCache typeCache, StaticFields statics, ReadOnlySpan<byte> state, bool isReload)
{
    /// <summary>Represents a reference that can't be restored. Its field is left unchanged.</summary>
    private static readonly object s_unrestorable = new();

    private readonly List<Migration> _types = [];
    private readonly List<(object Value, Migration Type, int Count)> _objects = [];
    private MessageReader _reader = new(state);
    private Script?[] _scripts = [];

    public void Restore()
    {
        foreach (Type type in ReadTypeNames().OfType<Type>())
        {
            statics.AddLate(type);
        }
        Migration?[] bodies = ReadScripts();
        while (ReadText() is not "" and var system)
        {
            if (!isReload)
            {
                session.StopSystem(system);
            }
        }
        ReadDataAssets();
        ReadStatics();
        ReadCoroutines(session.Scripts.Coroutines);
        for (int id = 0; id < bodies.Length; id++)
        {
            if (bodies[id] is { } type)
            {
                ReadFields(_scripts[id]?.Instance ?? s_unrestorable, type, 1);
            }
        }
        for (int i = 0; i < _objects.Count; i++)
        {
            ReadFields(_objects[i].Value, _objects[i].Type, _objects[i].Count);
        }
        // Rehash in reverse order, so that a table inside a key is ready before that key is hashed.
        for (int i = _objects.Count - 1; i >= 0; i--)
        {
            if (_objects[i].Value != s_unrestorable)
            {
                _objects[i].Type.Target!.Rehash?.Invoke(_objects[i].Value);
            }
        }
    }

    /// <summary>
    /// Reads and replaces the session's scripts. Returns, by id, the type of each script whose fields were captured.
    /// </summary>
    private Migration?[] ReadScripts()
    {
        _scripts = new Script?[_reader.Read<int>()];
        var (bodies, next) = (new Migration?[_scripts.Length], new int[_scripts.Length]);
        ReadOnlySpan<Script?> present = session.Scripts.ById;
        for (int id = 0; id < _scripts.Length; id++)
        {
            if (_reader.Read<ScriptStatus>() is not ScriptStatus.Absent and var status)
            {
                Migration type = ReadType();
                (ulong handle, next[id]) = (_reader.Read<ulong>(), _reader.Read<int>());
                bodies[id] = status.HasFlag(ScriptStatus.Constructed) ? type : null;
                if (type.Target is { } layout && session.ClassOf(layout.Type) is { } scriptClass)
                {
                    scriptClass.Layout = layout;
                    _scripts[id] = new Script(scriptClass, handle, id) { Status = status };
                    Script? old = id < present.Length ? present[id] : null;
                    bool isSame = bodies[id] is not null && old?.Class == scriptClass && old.Handle == handle;
                    _scripts[id]!.Instance = isSame ? old!.Instance : null;
                }
            }
        }
        session.Scripts.Replace(_scripts, next);
        for (int left = _reader.Read<int>(); left > 0; left--)
        {
            // After a reload, a script that was waiting for OnStart begins again from OnCreate instead.
            if (_scripts[_reader.Read<int>()] is { } awaitingStart && !isReload)
            {
                session.Scripts.AddAwaitingStart(awaitingStart);
            }
        }
        Array.ForEach(session.Classes, scriptClass => scriptClass.Reset(aborts: 0));
        while (ReadText() is not "" and var name)
        {
            int aborts = _reader.Read<int>();
            if (!isReload && typeCache.Resolve(name) is { } type)
            {
                session.ClassOf(type)?.Reset(aborts);
            }
        }
        for (int id = 0; id < _scripts.Length; id++)
        {
            if (_scripts[id] is { } script)
            {
                MakeInstance(script, wasConstructed: bodies[id] is not null);
            }
        }
        return bodies;
    }

    private readonly void MakeInstance(Script script, bool wasConstructed)
    {
        if (isReload)
        {
            script.Status &= ~ScriptStatus.Stopped;
            session.Scripts.StartIfNeeded(script);
        }
        if (script.Instance is not null || !(wasConstructed || isReload))
        {
            return;
        }
        // A constructor may have side effects, so it runs only if there may be fields that the captured state doesn't
        // fill.
        if (isReload || script.Class.Layout!.HasUncapturedFields)
        {
            session.CallOne(script, session, static (s, session) => s.Instance = s.Class.Construct(session, s.Handle));
        }
        script.Instance ??= wasConstructed ? script.Class.Allocate(session, script.Handle) : null;
    }

    private void ReadStatics()
    {
        for (int i = 0, count = _reader.Read<int>(); i < count; i++)
        {
            FieldInfo? field = FindStatic(ReadText(), i)?.Field;
            object? value = ReadReference(field is { IsInitOnly: true } ? field.GetValue(null) : null);
            if (field is { IsInitOnly: false } && Fits(value, field.FieldType))
            {
                field.SetValue(null, value);
            }
        }
    }

    private readonly StaticField? FindStatic(string name, int likely) =>
        likely < statics.All.Length && statics.All[likely].Names[0] == name
            ? statics.All[likely]
            : Array.Find(statics.All, field => field.Names.Contains(name));

    private static bool Fits(object? value, Type type) =>
        value is null ? !type.IsValueType || Nullable.GetUnderlyingType(type) is not null
        : value != s_unrestorable && type.IsInstanceOfType(value);

    /// <summary>
    /// Reads an object's fields. If <paramref name="refills"/> is true, the objects that it refers to are overwritten
    /// in place.
    /// </summary>
    private void ReadFields(object value, Migration type, int count, bool refills = false)
    {
        ref byte start = ref Offsets.StartOf(value);
        bool isKept = value != s_unrestorable;
        int stride = type.Target?.Stride ?? 0;
        if (isKept && type.IsSame && type.Target!.IsPlainArray)
        {
            _reader.Take(count * stride).CopyTo(MemoryMarshal.CreateSpan(ref start, count * stride));
            return;
        }
        for (nint item = 0; item < count; item++)
        {
            foreach (Migration.Step step in type.Steps)
            {
                LeafField? leaf = isKept ? step.Target : null;
                if (step.Code == TypeCode.Object)
                {
                    object? existing = refills && leaf is not null ? Offsets.At<object?>(ref start, leaf.Offset) : null;
                    // The store below is unchecked, so it is only safe because Fits has checked the value's type.
                    if (ReadReference(existing) is var target && leaf is not null && Fits(target, leaf.Type))
                    {
                        Offsets.At<object?>(ref start, item * stride + leaf.Offset) = target;
                    }
                    continue;
                }
                ReadOnlySpan<byte> bytes = _reader.Take(step.Size);
                if (leaf is null)
                {
                    continue;
                }
                ref byte field = ref Unsafe.Add(ref start, item * stride + leaf.Offset);
                if (step.IsCopy)
                {
                    bytes.CopyTo(MemoryMarshal.CreateSpan(ref field, step.Size));
                }
                else
                {
                    step.Convert(bytes, ref field);
                }
            }
        }
    }

    /// <summary>
    /// Reads a reference. If <paramref name="existing"/> has the right type, it is overwritten instead of allocating a
    /// new object.
    /// </summary>
    private object? ReadReference(object? existing)
    {
        ReferenceTag tag = _reader.Read<ReferenceTag>();
        switch (tag)
        {
            case ReferenceTag.Null:
                return null;
            case ReferenceTag.Text:
                return ReadText();
            case ReferenceTag.Type:
                return typeCache.Resolve(ReadText()) ?? s_unrestorable;
            case ReferenceTag.Delegate:
                return ReadDelegate(existing as Delegate);
            case ReferenceTag.Script:
                return _scripts[_reader.Read<int>()]?.Instance ?? s_unrestorable;
            case ReferenceTag.BackReference:
                return _objects[_reader.Read<int>()].Value;
            case ReferenceTag.New or ReferenceTag.Copy:
                Migration type = ReadType();
                // An existing struct is a boxed copy here, but the objects that it refers to are the real ones.
                bool isStruct = existing is ValueType && type.Rank == 0;
                object value = Allocate(type, tag == ReferenceTag.New || isStruct ? existing : null, out int count);
                if (tag == ReferenceTag.New)
                {
                    _objects.Add((value, type, count));
                }
                else
                {
                    ReadFields(value, type, count, refills: value == existing);
                }
                return value;
            default:
                return s_unrestorable;
        }
    }

    private object Allocate(Migration type, object? existing, out int count)
    {
        ulong handle = type.IsEntity ? _reader.Read<ulong>() : 0;
        int[] lengths = type.Rank == 0 ? [] : new int[type.Rank];
        count = 1;
        foreach (ref int length in lengths.AsSpan())
        {
            count *= length = _reader.Read<int>();
        }
        if (type.Target is not { } layout)
        {
            return s_unrestorable;
        }
        if (existing?.GetType() == layout.Type && (existing is not Array array || array.Length == count))
        {
            return existing;
        }
        if (type.Rank > 0)
        {
            return Array.CreateInstanceFromArrayType(layout.Type, lengths);
        }
        object value = RuntimeHelpers.GetUninitializedObject(layout.Type);
        (value as Entity)?.Bind(handle == 0 ? Session.Detached : session, handle);
        if ((!type.IsSame || layout.HasUncapturedFields) && !layout.IsEntity && Capturable.IsScriptType(layout.Type))
        {
            RunConstructor(value);
        }
        (value as Component)?.Restore(session);
        return value;
    }

    /// <summary>
    /// Runs the parameterless constructor, if there is one, to initialise fields that are new or were not captured.
    /// </summary>
    private readonly void RunConstructor(object value)
    {
        const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        try
        {
            value.GetType().GetConstructor(Any, Type.EmptyTypes)?.Invoke(value, null);
        }
        catch (TargetInvocationException exception)
        {
            session.Faults.Add(null, exception);
        }
    }

    private object? ReadDelegate(Delegate? existing)
    {
        Delegate[] existingParts = existing?.GetInvocationList() ?? [];
        Type? type = typeCache.Resolve(ReadText());
        Delegate? whole = null;
        for (int i = 0; ReadText() is not "" and var owner; i++)
        {
            (string name, string signature, Type?[] arguments) = (ReadText(), ReadText(), ReadTypeNames());
            object? target = ReadReference(existingParts.ElementAtOrDefault(i)?.Target);
            MethodInfo? method = typeCache.Resolve(owner, name, signature, arguments);
            Delegate? part = type is not null && target != s_unrestorable && method is not null
                ? Delegate.CreateDelegate(type, target, method, throwOnBindFailure: false)
                : null;
            if (part is null)
            {
                typeCache.WarnOnce($"a delegate was dropped, since {owner} no longer has {name}");
            }
            whole = Delegate.Combine(whole, part);
        }
        return whole ?? s_unrestorable;
    }

    /// <summary>Reads a list of types. A type that no longer exists is returned as null.</summary>
    private Type?[] ReadTypeNames()
    {
        int count = _reader.Read<int>();
        Type?[] types = count == 0 ? [] : new Type?[count];
        foreach (ref Type? type in types.AsSpan())
        {
            type = typeCache.Resolve(ReadText());
        }
        return types;
    }

    private Migration ReadType()
    {
        int index = _reader.Read<int>();
        if (index == _types.Count)
        {
            _types.Add(typeCache.MigrationOf(_reader.Block()));
        }
        return _types[index];
    }

    private string ReadText() => new(MemoryMarshal.Cast<byte, char>(_reader.Block()));
}
