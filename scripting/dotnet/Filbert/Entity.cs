// The base class of scripts, which is also the handle to any entity.

using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

/// <summary>An entity in the scene. Derive from it to write a script.</summary>
/// <remarks>
/// The engine calls these methods if a script has them, private or public: <c>void OnCreate()</c>,
/// <c>void OnStart()</c>, <c>void OnFixedUpdate(float step)</c>, <c>void OnUpdate(float delta)</c>,
/// <c>void OnLateUpdate(float delta)</c> and <c>void OnDestroy()</c>; <c>OnCollisionEnter</c> and <c>OnCollisionExit</c>
/// with a <c>Collision</c>; <c>OnTriggerEnter</c> and <c>OnTriggerExit</c> with an <c>Entity</c>;
/// <c>OnClick</c>, <c>OnFocus</c>, <c>OnButtonClick</c> with an <c>Entity</c>, <c>OnTweenEnd</c> with a string; and
/// <c>OnAnimationFrame</c>, <c>OnAnimationLoop</c> and <c>OnAnimationEnd</c> with an <c>AnimationCue</c>.
/// </remarks>
public unsafe partial class Entity : IEquatable<Entity>
{
    // No field has an initialiser, because the engine binds a script before running its constructor.
    private Session _session;
    private TransformRow _row;
    private long _rowEpoch;

    /// <summary>Called when the engine creates a script.</summary>
    protected Entity() => Bind(_session ?? Session.Detached, Handle);

    internal Entity(Session session, ulong handle) => Bind(session, handle);

    /// <summary>Whether the entity still exists. Once it is gone, its other members throw.</summary>
    public bool IsAlive => _session != Session.Detached && Engine.IsAlive(_session.World, Handle);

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
        get => Read()->Translation;
        set => Write()->Translation = value;
    }

    /// <summary>The rotation, relative to the parent.</summary>
    public Quaternion Rotation
    {
        get => Read()->Rotation;
        set => Write()->Rotation = value;
    }

    /// <summary>The scale along each of the entity's own axes.</summary>
    public Vector3 Scale
    {
        get => Read()->Scale;
        set => Write()->Scale = value;
    }

    internal ulong Handle { get; private set; }

    internal ulong BoundHandle => _session != Session.Detached ? Handle : throw Unusable();

    private void* WorldWhileAlive => IsAlive ? _session.World : throw Unusable();

    /// <summary>Whether both stand for the same entity, as two scripts on one entity do.</summary>
    public static bool operator ==(Entity? a, Entity? b) => a is null ? b is null : a.Equals(b);

    /// <summary>Whether they stand for different entities.</summary>
    public static bool operator !=(Entity? a, Entity? b) => !(a == b);

    /// <summary>The first entity with this name, or null. It searches the scene, so keep the result.</summary>
    public static Entity? Find(string name)
    {
        Session session = Session.Required;
        ReadOnlySpan<byte> utf8 = Call.New.Put(name).Written[sizeof(long)..];
        return Engine.Find(session.World, utf8) is not 0 and var handle ? session.Api.Entity(handle) : null;
    }

    /// <inheritdoc/>
    public bool Equals(Entity? other) => other is not null && Handle == other.Handle && _session == other._session;

    /// <inheritdoc/>
    public override bool Equals(object? obj) => Equals(obj as Entity);

    /// <inheritdoc/>
    public override int GetHashCode() => Handle.GetHashCode();

    /// <summary>The entity's name.</summary>
    public override string ToString() => IsAlive ? Name : "(destroyed entity)";

    [MemberNotNull(nameof(_session))]
    internal void Bind(Session session, ulong handle)
    {
        _session = session;
        Handle = handle;
        _rowEpoch = Epoch.None;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Transform* Read()
    {
        if (_rowEpoch != Epoch.Current)
        {
            Locate();
        }
        return _row.Value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Transform* Write()
    {
        Transform* value = Read();
        _row.Stamp(_session.Tick);
        return value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Locate()
    {
        if (_session == Session.Detached || !Engine.Locate(_session.World, Handle, out TransformRow row))
        {
            throw IsAlive ? new InvalidOperationException($"The entity \"{Name}\" has no Transform.") : Unusable();
        }
        (_row, _rowEpoch) = (row, Epoch.Current);
    }

    private Exception Unusable() => _session == Session.Detached
        ? new InvalidOperationException($"This {GetType().Name} was made with 'new', so it belongs to no entity.")
        : new EntityDestroyedException();
}

/// <summary>Thrown when a script uses an entity that no longer exists.</summary>
public sealed class EntityDestroyedException()
    : InvalidOperationException("The entity was destroyed. Check IsAlive before using one that may be gone.");
