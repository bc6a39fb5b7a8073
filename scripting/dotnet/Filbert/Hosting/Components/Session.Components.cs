// Binds the names of components and fields to a world's numbers for them, for the calls that go to Rust.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

internal sealed partial class Session
{
    private readonly BindingCache _fields = new();
    private readonly Dictionary<Type, int> _kindsByType = [];
    private BoundComponent?[] _boundKinds = [];

    /// <summary>The number of the <see cref="ComponentKind"/> that a type stands for.</summary>
    public int KindOf(Type type) =>
        _kindsByType.TryGetValue(type, out int kind) ? kind : _kindsByType[type] = ComponentKind.NumberOf(type);

    /// <summary>The world's number for a component. It throws if the world has none.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public uint NumberOf(int kind) =>
        IsSurelyCurrent() && kind < _boundKinds.Length && _boundKinds[kind] is { } bound
            ? bound.Number : BindOrThrow(kind);

    /// <summary>Starts a call whose first arguments are an entity and a component.</summary>
    public Call BeginComponentCall(ulong handle, int kind)
    {
        uint component = NumberOf(kind);
        return Call.Cleared().Put(handle).Put(component);
    }

    /// <summary>Like <see cref="BeginComponentCall"/>, and adds a field, whose name must be a literal.</summary>
    public Call BeginFieldCall(ulong handle, int kind, ReadOnlySpan<byte> name)
    {
        uint component = NumberOf(kind);
        if (!_fields.TryGet(name, kind, out uint field))
        {
            field = Call.Cleared().Put(component).PutUtf8(name).Send("Component.BindField"u8).Get<uint>();
            _fields.Add(name, kind, field);
        }
        return Call.Cleared().Put(handle).Put(component).Put(field);
    }

    private uint BindOrThrow(int kind) => Bind(kind)?.Number
        ?? throw new InvalidOperationException(kind == ComponentKind.None
            ? "This class stands for no component."
            : $"this world has no component named {ComponentKind.Numbered(kind).Name}");

    private BoundComponent? Bind(int kind)
    {
        if (!IsSurelyCurrent())
        {
            RequireCurrent();
        }
        if (kind >= _boundKinds.Length)
        {
            Array.Resize(ref _boundKinds, 2 * kind + 1);
        }
        if (_boundKinds[kind] is null && kind != ComponentKind.None)
        {
            ComponentKind wanted = ComponentKind.Numbered(kind);
            Reply reply =
                Call.Cleared().Put(wanted.Name).Put(wanted.IsStruct).Put(wanted.LayoutHash).Send("Component.Bind"u8);
            _boundKinds[kind] = reply.Get<bool>() ? new BoundComponent(reply.Get<uint>(), wanted.Size) : null;
        }
        return _boundKinds[kind];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void ForgetBindings()
    {
        Call.ForgetFunctions();
        _fields.Clear();
        Array.Clear(_boundKinds);
        ForgetColumns();
    }

    private readonly record struct BoundComponent(uint Number, int Size);
}
