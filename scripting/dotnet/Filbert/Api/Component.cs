// The base of the classes that are generated for components.

using System;
using System.ComponentModel;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

/// <summary>The base class of the engine's components.</summary>
/// <remarks>
/// A component object is a view: its properties read and write the engine's own data, so a script can keep it in a
/// field.
/// </remarks>
public abstract unsafe class Component
{
    // A snapshot leaves these out, and the first use after a restore fills them in again.
    [Transient]
    private Session? _session;

    [Transient]
    private CachedRow _row;

    [Transient]
    private int _kind;

    /// <summary>The entity that has the component.</summary>
    public Entity Entity { get; private set; } = null!;

    /// <summary>The next view of the same entity.</summary>
    [field: Transient]
    internal Component? Next { get; set; }

    internal int Kind => _kind;

    internal ref readonly CachedRow Row => ref _row;

    internal static T Create<T>(Entity entity)
        where T : Component, new()
    {
        Component view = new T { Entity = entity };
        (view._session, view._kind) = (entity.Session, ComponentKind<T>.Number);
        return (T)view;
    }

    /// <summary>The component's plain fields, for generated code to read.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    protected ref readonly T Read_<T>()
        where T : unmanaged
    {
        if (_session is null || !_session.IsValid(_row))
        {
            Locate();
        }
        return ref *(T*)_row.Value;
    }

    /// <summary>The component's plain fields, for generated code to write. It marks them as changed.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    protected ref T Write_<T>()
        where T : unmanaged
    {
        _ = ref Read_<T>();
        return ref *(T*)_row.Write(_session!.Tick);
    }

    /// <summary>The entity that a field refers to, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Entity Entity_(EntityId id) => Bound().Api.Entity(id.Handle);

    /// <summary>Fetches a field that is not plain, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Reply ReadField(ReadOnlySpan<byte> field) => WriteField(field).Send("Component.Get"u8);

    /// <summary>Starts the call that sets a field that is not plain, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Call WriteField(ReadOnlySpan<byte> field) => Bound().BeginFieldCall(Entity.Handle, _kind, field);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Locate()
    {
        _ = Bound();
        Entity.Locate(_kind, ref _row);
    }

    private Session Bound()
    {
        if (_session is null)
        {
            Session session = Entity?.Session
                ?? throw new InvalidOperationException($"This {GetType().Name} was made with 'new'. Use AddComponent instead.");
            session.RequireCurrent();
            (_kind, _session) = (session.KindOf(GetType()), session);
        }
        return _session;
    }
}
