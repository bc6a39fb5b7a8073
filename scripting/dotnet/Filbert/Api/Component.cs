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
    // These repeat what the entity and the class say, to save a step in each access. A snapshot leaves them out, and
    // the first use after a restore fills them in again.
    [Transient]
    private Session? _session;

    [Transient]
    private ulong _handle;

    [Transient]
    private int _kind;

    /// <summary>The entity that has the component.</summary>
    public Entity Entity { get; private set; } = null!;

    /// <summary>The next view of the same entity.</summary>
    [field: Transient]
    internal Component? Next { get; set; }

    internal int Kind => _kind;

    internal static T Create<T>(Entity entity)
        where T : Component, new()
    {
        Component view = new T { Entity = entity };
        (view._session, view._handle, view._kind) = (entity.Session, entity.Handle, ComponentKind<T>.Number);
        return (T)view;
    }

    /// <summary>The component's plain fields, for generated code to read.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    protected ref readonly T Read_<T>()
        where T : unmanaged
    {
        byte* value = _session is { } session ? session.TryRead(_handle, _kind) : null;
        return ref *(T*)(value != null ? value : Find(isWritten: false));
    }

    /// <summary>The component's plain fields, for generated code to write. It marks them as changed.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    protected ref T Write_<T>()
        where T : unmanaged
    {
        byte* value = _session is { } session ? session.TryWrite(_handle, _kind) : null;
        return ref *(T*)(value != null ? value : Find(isWritten: true));
    }

    /// <summary>The entity that a field refers to, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Entity Entity_(EntityId id) => Bound().Api.Entity(id.Handle);

    /// <summary>Fetches a field that is not plain, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Reply ReadField(ReadOnlySpan<byte> field) => WriteField(field).Send("Component.Get"u8);

    /// <summary>Starts the call that sets a field that is not plain, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Call WriteField(ReadOnlySpan<byte> field) => Bound().BeginFieldCall(_handle, _kind, field);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private byte* Find(bool isWritten)
    {
        Session session = Bound();
        return Entity.Require(session.Find(_handle, _kind, isWritten), _kind);
    }

    private Session Bound()
    {
        if (_session is null)
        {
            Session session = Entity?.Session
                ?? throw new InvalidOperationException($"This {GetType().Name} was made with 'new'. Use AddComponent instead.");
            session.RequireCurrent();
            (_handle, _kind) = (Entity.Handle, session.KindOf(GetType()));
            _session = session;
        }
        return _session;
    }
}
