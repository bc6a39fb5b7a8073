// Captures scripts' objects as plain bytes. The bytes keep no .NET object alive, and equal states give equal bytes.

using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Filbert.Hosting.State;

internal sealed partial class StateWriter(Session session, TypeCache typeCache, StaticFields statics)
{
    private readonly Dictionary<object, int> _objectIndices = new(ReferenceEqualityComparer.Instance);
    private readonly List<(object Value, Layout Layout)> _objects = [];
    private readonly Dictionary<MethodInfo, (string Owner, string Name, string Signature)> _methodNames = [];
    private readonly MessageWriter _output = new();
    private int _types;
    private long _capture;

    /// <summary>Captures the state for <see cref="StateReader"/>. The bytes are valid until the next capture.</summary>
    public ReadOnlySpan<byte> Capture()
    {
        _output.Clear();
        _types = 0;
        _capture++;
        try
        {
            statics.AddNewInstantiations();
            WriteTypeNames(statics.Late);
            ReadOnlySpan<Script?> scripts = session.Scripts.ById;
            WriteScripts(scripts);
            Array.ForEach(session.FailedSystems(), WriteText);
            WriteText("");
            WriteDataAssets();
            WriteStatics();
            WriteCoroutines(session.Scripts.Coroutines);
            foreach (Script? script in scripts)
            {
                if (script?.Instance is { } instance)
                {
                    WriteFields(instance, script.Class.Layout!);
                }
            }
            // The list grows during this loop. Recursing instead would overflow the stack on a long chain of objects.
            for (int i = 0; i < _objects.Count; i++)
            {
                WriteFields(_objects[i].Value, _objects[i].Layout);
            }
            return _output.Written;
        }
        finally
        {
            _objectIndices.Clear();
            _objects.Clear();
        }
    }

    private void WriteScripts(ReadOnlySpan<Script?> scripts)
    {
        Write(scripts.Length);
        foreach (Script? script in scripts)
        {
            Write(script?.Status ?? ScriptStatus.Absent);
            if (script is not null)
            {
                WriteType(script.Class.Layout ??= typeCache.LayoutOf(script.Class.Type)!);
                Write(script.Handle);
                Write(script.Next?.Id ?? -1);
                if (script.IsAwaiting)
                {
                    typeCache.WarnOnce(
                        $"{script.Class.Type} is waiting in an async method, which a rewind or reload ends");
                }
            }
        }
        Write(session.Scripts.AwaitingStart.Count);
        foreach (Script script in session.Scripts.AwaitingStart)
        {
            Write(script.Id);
        }
        foreach (ScriptClass scriptClass in session.Classes)
        {
            if (scriptClass.Aborts > 0)
            {
                WriteText(scriptClass.Type.ToString());
                Write(scriptClass.Aborts);
            }
        }
        WriteText("");
    }

    private void WriteStatics()
    {
        Write(statics.All.Length);
        foreach ((string[] names, FieldInfo field) in statics.All)
        {
            WriteText(names[0]);
            object? value = field.GetValue(null);
            // A read-only field survives a rewind and is recreated by a reload. So it gets a warning only if it holds a
            // collection, whose contents can be lost.
            if (!TryWriteReference(value) && (!field.IsInitOnly || Capturable.IsMutableCollection(value!)))
            {
                WarnUncapturable(names[0], value!);
            }
        }
    }

    private void WriteFields(object value, Layout layout)
    {
        ref byte start = ref Offsets.StartOf(value);
        int count = layout.Stride == 0 ? 1 : Unsafe.As<Array>(value).Length;
        if (layout.IsPlainArray)
        {
            WriteBytes(MemoryMarshal.CreateSpan(ref start, checked(count * layout.Stride)));
            return;
        }
        for (int i = 0; i < count; i++)
        {
            foreach (LeafField leaf in layout.Leaves)
            {
                ref byte field = ref Unsafe.Add(ref start, (nint)i * layout.Stride + leaf.Offset);
                switch (leaf.Code)
                {
                    case TypeCode.Single:
                        float single = Unsafe.As<byte, float>(ref field);
                        Write(float.IsNaN(single) ? float.NaN : single);
                        break;
                    case TypeCode.Double:
                        double number = Unsafe.As<byte, double>(ref field);
                        Write(double.IsNaN(number) ? double.NaN : number);
                        break;
                    case LeafField.Link:
                        int link = Unsafe.As<byte, int>(ref field);
                        Write(HashTables.IsLive(link) ? -1 : link);
                        break;
                    case TypeCode.Object:
                        if (Unsafe.As<byte, object?>(ref field) is var target && !TryWriteReference(target))
                        {
                            layout.HasUncapturedFields = true;
                            WarnUncapturable(
                                layout.Stride == 0 ? $"{layout.Type}.{leaf.Path}" : $"a {layout.Type}", target!);
                        }
                        break;
                    default:
                        WriteBytes(MemoryMarshal.CreateSpan(ref field, LeafField.SizeOf(leaf.Code)));
                        break;
                }
            }
        }
    }

    private void WarnUncapturable(string holder, object value) => typeCache.WarnOnce(
        $"{holder} holds a {value.GetType().Name}, which snapshots and reloads can't capture; "
        + "mark it [Transient] if that is fine");

    /// <summary>
    /// Writes a reference. If the object can't be captured, this writes <see cref="ReferenceTag.Uncapturable"/>
    /// and returns false.
    /// </summary>
    private bool TryWriteReference(object? value)
    {
        switch (value)
        {
            case null:
                Write(ReferenceTag.Null);
                return true;
            case string text:
                Write(ReferenceTag.Text);
                WriteText(text);
                return true;
            case Entity entity when session.Scripts.ScriptOf(entity) is { } script:
                Write(ReferenceTag.Script);
                Write(script.Id);
                return true;
            case Type type:
                Write(ReferenceTag.Type);
                WriteText(typeCache.Names.Of(type));
                return true;
            case Delegate function when IsCapturable(function):
                WriteDelegate(function);
                return true;
        }
        if (typeCache.LayoutOf(value.GetType()) is not { } layout)
        {
            Write(ReferenceTag.Uncapturable);
            return false;
        }
        // An empty array is captured by value too, since .NET shares one empty array of each type.
        if (layout.IsByValue || value is Array { Length: 0 })
        {
            WriteHeader(ReferenceTag.Copy, value, layout);
            WriteFields(value, layout);
        }
        else if (_objectIndices.TryAdd(value, _objects.Count))
        {
            _objects.Add((value, layout));
            WriteHeader(ReferenceTag.New, value, layout);
        }
        else
        {
            Write(ReferenceTag.BackReference);
            Write(_objectIndices[value]);
        }
        return true;
    }

    /// <summary>Writes what the reader needs in order to allocate the object.</summary>
    private void WriteHeader(ReferenceTag tag, object value, Layout layout)
    {
        Write(tag);
        WriteType(layout);
        if (layout.IsEntity)
        {
            Write(Unsafe.As<Entity>(value).Handle);
        }
        for (int dimension = 0; value is Array array && dimension < array.Rank; dimension++)
        {
            Write(array.GetLength(dimension));
        }
    }

    private bool IsCapturable(Delegate function)
    {
        foreach (Delegate part in Delegate.EnumerateInvocationList(function))
        {
            if (part.Method.DeclaringType is null
                || (part.Target is { } target and not string && typeCache.LayoutOf(target.GetType()) is null))
            {
                return false;
            }
        }
        return true;
    }

    private void WriteDelegate(Delegate function)
    {
        Write(ReferenceTag.Delegate);
        WriteText(typeCache.Names.Of(function.GetType()));
        foreach (Delegate part in Delegate.EnumerateInvocationList(function))
        {
            if (!_methodNames.TryGetValue(part.Method, out var name))
            {
                MethodInfo declared =
                    part.Method.IsGenericMethod ? part.Method.GetGenericMethodDefinition() : part.Method;
                _methodNames[part.Method] = name = (
                    typeCache.Names.Of(declared.DeclaringType!),
                    typeCache.Names.Of(declared),
                    StableNames.SignatureOf(declared));
            }
            WriteText(name.Owner);
            WriteText(name.Name);
            WriteText(name.Signature);
            WriteTypeNames(part.Method.IsGenericMethod ? part.Method.GetGenericArguments() : []);
            TryWriteReference(part.Target);
        }
        WriteText("");
    }

    private void WriteTypeNames(IReadOnlyList<Type> types)
    {
        Write(types.Count);
        for (int i = 0; i < types.Count; i++)
        {
            WriteText(typeCache.Names.Of(types[i]));
        }
    }

    private void WriteType(Layout layout)
    {
        bool isNew = layout.Capture != _capture;
        if (isNew)
        {
            (layout.Capture, layout.Index) = (_capture, _types++);
        }
        Write(layout.Index);
        if (isNew)
        {
            _output.Block(layout.Description);
        }
    }

    // Text stays in UTF-16, since a string may hold an unpaired surrogate, which UTF-8 can't represent.
    private void WriteText(string text) => _output.Block(MemoryMarshal.AsBytes(text.AsSpan()));

    private void WriteBytes(ReadOnlySpan<byte> bytes) => _output.Append(bytes);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Write<T>(T value)
        where T : unmanaged => _output.Write(value);
}
