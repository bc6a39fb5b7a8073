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
    private ulong _handle;

    // A snapshot leaves the rest out. A restore sets the session, and the next use fills in the others.
    [Transient]
    private Session _session = Session.Detached;

    [Transient]
    private CachedRow _row;

    [Transient]
    private int _kind;

    /// <summary>The entity that has the component.</summary>
    public Entity Entity => Bound().Api.Entity(_handle);

    /// <summary>The next view of the same entity.</summary>
    [field: Transient]
    internal Component? Next { get; set; }

    internal int Kind => _kind;

    internal ref readonly CachedRow Row => ref _row;

    internal static T Create<T>(Session session, ulong handle)
        where T : Component, new()
    {
        Component view = new T();
        (view._session, view._handle, view._kind) = (session, handle, ComponentKind<T>.Number);
        return (T)view;
    }

    internal void Restore(Session session) => _session = session;

    /// <summary>The component's plain fields, for generated code to read.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    protected ref readonly T Read_<T>()
        where T : unmanaged
    {
        if (!_session.IsValid(_row))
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
        return ref *(T*)_row.Write(_session.Tick);
    }

    /// <summary>The entity that a field refers to, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Entity Entity_(EntityId id) => Bound().Api.Entity(id.Handle);

    /// <summary>Fetches a field that is not plain, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Reply ReadField(ReadOnlySpan<byte> field) => WriteField(field).Send("Component.Get"u8);

    /// <summary>Starts the call that sets a field that is not plain, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Call WriteField(ReadOnlySpan<byte> field) =>
        (_kind == ComponentKind.None ? Bound() : _session).BeginFieldCall(_handle, _kind, field);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Locate()
    {
        Session session = _kind == ComponentKind.None ? Bound() : _session;
        if (!session.Refresh(_handle, _kind, ref _row))
        {
            throw Entity.Lacks(ComponentKind.Numbered(_kind).Name);
        }
    }

    /// <summary>Returns the session. It throws unless this thread may use it.</summary>
    private Session Bound()
    {
        if (_handle == 0)
        {
            throw new InvalidOperationException(
                $"This {GetType().Name} was made with 'new'. Use AddComponent instead.");
        }
        _session.RequireCurrent();
        _kind = _kind == ComponentKind.None ? _session.KindOf(GetType()) : _kind;
        return _session;
    }
}
