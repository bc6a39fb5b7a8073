// Captures scripts' objects as plain bytes, which hold nothing in memory and are the same for the same state.

using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Filbert.Hosting.State;

internal sealed class StateWriter(Session session, Catalog catalog, StaticFields statics)
{
    private readonly Dictionary<object, int> _numbers = new(ReferenceEqualityComparer.Instance);
    private readonly List<(object Value, Layout Layout)> _met = [];
    private readonly Dictionary<MethodInfo, (string Owner, string Name, string Signature)> _methodNames = [];
    private byte[] _bytes = new byte[4096];
    private int _length;
    private int _types;
    private long _capture;

    /// <summary>The bytes are good until the next capture. <see cref="StateReader"/> reads them.</summary>
    public ReadOnlySpan<byte> Capture()
    {
        (_length, _types) = (0, 0);
        _capture++;
        try
        {
            statics.CatchUp();
            WriteTypeNames(statics.Late);
            ReadOnlySpan<Script?> scripts = session.Scripts.ById;
            WriteScripts(scripts);
            Array.ForEach(session.FailedSystems(), WriteText);
            WriteText("");
            WriteStatics();
            foreach (Script? script in scripts)
            {
                if (script?.Instance is { } instance)
                {
                    WriteFields(instance, script.Class.Layout!);
                }
            }
            // The list grows meanwhile. Recursion would overflow the stack on a long chain of objects.
            for (int i = 0; i < _met.Count; i++)
            {
                WriteFields(_met[i].Value, _met[i].Layout);
            }
            return _bytes.AsSpan(0, _length);
        }
        finally
        {
            _numbers.Clear();
            _met.Clear();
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
                WriteType(script.Class.Layout ??= catalog.LayoutOf(script.Class.Type)!);
                Write(script.Handle);
                Write(script.Next?.Id ?? -1);
                if (script.IsAwaiting)
                {
                    catalog.WarnOnce(
                        $"{script.Class.Type} is waiting in an async method, which a rewind or reload ends");
                }
            }
        }
        Write(session.Scripts.Admitted.Count);
        foreach (Script script in session.Scripts.Admitted)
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
            // A read-only field outlasts a rewind and is made again by a reload, so only contents can go missing.
            if (!TryWriteReference(value) && (!field.IsInitOnly || Capturable.IsMutableCollection(value!)))
            {
                WarnOfLoss(names[0], value!);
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
            foreach (Leaf leaf in layout.Leaves)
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
                    case Leaf.Link:
                        int link = Unsafe.As<byte, int>(ref field);
                        Write(HashTables.IsLive(link) ? -1 : link);
                        break;
                    case TypeCode.Object:
                        if (Unsafe.As<byte, object?>(ref field) is var target && !TryWriteReference(target))
                        {
                            layout.HasGaps = true;
                            WarnOfLoss(layout.Stride == 0 ? $"{layout.Type}.{leaf.Path}" : $"a {layout.Type}", target!);
                        }
                        break;
                    default:
                        WriteBytes(MemoryMarshal.CreateSpan(ref field, Leaf.SizeOf(leaf.Code)));
                        break;
                }
            }
        }
    }

    private void WarnOfLoss(string holder, object value) => catalog.WarnOnce(
        $"{holder} holds a {value.GetType().Name}, which snapshots and reloads can't capture; "
        + "mark it [Transient] if that is fine");

    /// <summary>Writes <see cref="Tag.Lost"/>, and returns false, for what can't be captured.</summary>
    private bool TryWriteReference(object? value)
    {
        switch (value)
        {
            case null:
                Write(Tag.Null);
                return true;
            case string text:
                Write(Tag.Text);
                WriteText(text);
                return true;
            case Entity entity when session.Scripts.ScriptOf(entity) is { } script:
                Write(Tag.Script);
                Write(script.Id);
                return true;
            case Type type:
                Write(Tag.Type);
                WriteText(catalog.Names.Of(type));
                return true;
            case Delegate function when IsCapturable(function):
                WriteDelegate(function);
                return true;
        }
        if (catalog.LayoutOf(value.GetType()) is not { } layout)
        {
            Write(Tag.Lost);
            return false;
        }
        // .NET shares one empty array of each type.
        if (layout.IsByValue || value is Array { Length: 0 })
        {
            WriteHeader(Tag.Copy, value, layout);
            WriteFields(value, layout);
        }
        else if (_numbers.TryAdd(value, _met.Count))
        {
            _met.Add((value, layout));
            WriteHeader(Tag.New, value, layout);
        }
        else
        {
            Write(Tag.Known);
            Write(_numbers[value]);
        }
        return true;
    }

    /// <summary>What it takes to allocate an object.</summary>
    private void WriteHeader(Tag tag, object value, Layout layout)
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
                || (part.Target is { } target and not string && catalog.LayoutOf(target.GetType()) is null))
            {
                return false;
            }
        }
        return true;
    }

    private void WriteDelegate(Delegate function)
    {
        Write(Tag.Delegate);
        WriteText(catalog.Names.Of(function.GetType()));
        foreach (Delegate part in Delegate.EnumerateInvocationList(function))
        {
            if (!_methodNames.TryGetValue(part.Method, out var name))
            {
                MethodInfo declared =
                    part.Method.IsGenericMethod ? part.Method.GetGenericMethodDefinition() : part.Method;
                _methodNames[part.Method] = name = (
                    catalog.Names.Of(declared.DeclaringType!),
                    catalog.Names.Of(declared),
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
            WriteText(catalog.Names.Of(types[i]));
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
            Write(layout.Description.Length);
            WriteBytes(layout.Description);
        }
    }

    // Text stays UTF-16, since a string may hold half of a pair.
    private void WriteText(string text)
    {
        Write(text.Length * sizeof(char));
        WriteBytes(MemoryMarshal.AsBytes(text.AsSpan()));
    }

    private void WriteBytes(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Room(bytes.Length));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private unsafe void Write<T>(T value)
        where T : unmanaged => MemoryMarshal.Write(Room(sizeof(T)), value);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Span<byte> Room(int size)
    {
        if (_bytes.Length - _length < size)
        {
            Array.Resize(ref _bytes, checked(2 * (_length + size)));
        }
        _length += size;
        return _bytes.AsSpan(_length - size, size);
    }
}
