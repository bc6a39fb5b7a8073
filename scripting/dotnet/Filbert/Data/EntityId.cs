// A reference to an entity that is plain data.

using Filbert.Hosting;

namespace Filbert;

/// <summary>Refers to an entity from a component struct, or to none. The default is none.</summary>
public readonly record struct EntityId
{
    private const int GenerationShift = 44;

    private readonly ulong _handle;

    /// <summary>Refers to this entity.</summary>
    public EntityId(Entity? entity) => _handle = entity?.Handle ?? 0;

    internal EntityId(ulong handle) => _handle = handle;

    /// <summary>Whether it refers to nothing.</summary>
    public bool IsNone => _handle >> GenerationShift == 0;

    /// <summary>The entity, which may since have been destroyed, or null. A system can't use this.</summary>
    public Entity? Entity => IsNone ? null : Session.Required.Api.Entity(_handle);

    /// <summary>Refers to this entity.</summary>
    public static implicit operator EntityId(Entity? entity) => new(entity);

    /// <summary>Whether both refer to the same entity, or both to none.</summary>
    public bool Equals(EntityId other) => _handle == other._handle || (IsNone && other.IsNone);

    /// <inheritdoc/>
    public override int GetHashCode() => IsNone ? 0 : _handle.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => IsNone ? "none" : $"{(uint)_handle}v{_handle >> GenerationShift}";
}
