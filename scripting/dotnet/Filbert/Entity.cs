// The base class of scripts, which is also the handle to any entity.

using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

/// <summary>An entity in the scene, and the base class of scripts.</summary>
/// <remarks>
/// A script is an entity, so these members work on <c>this</c> and on any other entity. The engine calls a script's
/// callbacks, such as <c>void OnUpdate(float delta)</c>, by name, whether they are private or public.
/// </remarks>
public unsafe partial class Entity : IEquatable<Entity>
{
    // These fields must not have initialisers, because the engine sets them before it runs a script's constructor.
    private Session _session;
    private CachedRow _transform;

    /// <summary>The first of the entity's views so far.</summary>
    private Component? _views;

    /// <summary>
    /// The constructor that the engine calls when it creates a script. Use <see cref="Spawn"/> or <see
    /// cref="AddScript"/> instead of <c>new</c>.
    /// </summary>
    protected Entity() => Bind(_session ?? Session.Detached, Handle);

    internal Entity(Session session, ulong handle) => Bind(session, handle);

    /// <summary>Whether the entity still exists. Once it is gone, its other members throw.</summary>
    /// <remarks>
    /// After <see cref="Destroy"/>, this stays true until <c>OnDestroy</c> has run. If Rust code despawns the entity
    /// directly, it is already false in <c>OnDestroy</c>.
    /// </remarks>
    public bool IsAlive => _session != Session.Detached && _session.Contains(Handle);

    /// <summary>The id that the entity has in scene files, or 0 if it has none.</summary>
    public ulong Id => Engine.StableId(WorldWhileAlive, Handle);

    /// <summary>The name shown in the hierarchy, or an empty string.</summary>
    public string Name
    {
        get => _session.Api.Text(Engine.Name(WorldWhileAlive, Handle));
        set => Call.New.Put(this).Put(value).Send("Entity.SetName"u8);
    }

    /// <summary>The position, relative to the parent.</summary>
    public Vector3 Translation
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => Read()->Translation;
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        set => Write(Transform.TranslationOffset, value);
    }

    /// <summary>The rotation, relative to the parent.</summary>
    public Quaternion Rotation
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => Read()->Rotation;
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        set => Write(Transform.RotationOffset, value);
    }

    /// <summary>The scale along each of the entity's own axes.</summary>
    public Vector3 Scale
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => Read()->Scale;
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        set => Write(Transform.ScaleOffset, value);
    }

    internal ulong Handle { get; private set; }

    internal Session Session => _session;

    internal ulong BoundHandle => _session != Session.Detached ? Handle : throw Unusable();

    private void* WorldWhileAlive => IsAlive ? _session.World : throw Unusable();

    /// <summary>Whether both refer to the same entity. Two scripts on one entity are equal.</summary>
    public static bool operator ==(Entity? a, Entity? b) => a is null ? b is null : a.Equals(b);

    /// <summary>Whether they refer to different entities.</summary>
    public static bool operator !=(Entity? a, Entity? b) => !(a == b);

    /// <summary>Whether the other object refers to the same entity.</summary>
    public bool Equals(Entity? other) => other is not null && Handle == other.Handle && _session == other._session;

    /// <summary>Whether the object is an <c>Entity</c> that refers to the same entity.</summary>
    public override bool Equals(object? obj) => Equals(obj as Entity);

    /// <summary>Returns a hash code that is the same for all references to one entity.</summary>
    public override int GetHashCode() => Handle.GetHashCode();

    /// <summary>Returns the entity's name, or "(destroyed entity)".</summary>
    public override string ToString() => IsAlive ? Name : "(destroyed entity)";

    [MemberNotNull(nameof(_session))]
    internal void Bind(Session session, ulong handle)
    {
        _session = session;
        Handle = handle;
        _transform = default;
    }

    /// <summary>Looks up where one of the entity's components is. It throws if the entity doesn't have it.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Locate(int kind, ref CachedRow row)
    {
        if (!_session.Refresh(Handle, kind, ref row))
        {
            throw Lacks(ComponentKind.Numbered(kind).Name);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Transform* Read()
    {
        if (!_session.IsValid(_transform))
        {
            Locate(ComponentKind.Transform, ref _transform);
        }
        return (Transform*)_transform.Value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Write<T>(int offset, T value)
        where T : unmanaged
    {
        // The slow path takes the value along. If it only returned, the value would be saved and reloaded on both
        // paths.
        if (_session.IsValid(_transform))
        {
            *(T*)(_transform.Write(_session.Tick) + offset) = value;
        }
        else
        {
            LocateAndWrite(offset, value);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void LocateAndWrite<T>(int offset, T value)
        where T : unmanaged
    {
        Locate(ComponentKind.Transform, ref _transform);
        *(T*)(_transform.Write(_session.Tick) + offset) = value;
    }

    internal InvalidOperationException Lacks(string component) => new($"The entity \"{Name}\" has no {component}.");

    private Exception Unusable() => _session == Session.Detached
        ? new InvalidOperationException($"This {GetType().Name} was made with 'new', so it belongs to no entity.")
        : new EntityDestroyedException();
}

/// <summary>Thrown when a script uses an entity that no longer exists.</summary>
public sealed class EntityDestroyedException()
    : InvalidOperationException("The entity was destroyed. Check IsAlive before using one that may be gone.");
