// A reference to an entity that is plain data.

using System;
using System.Text.Json.Serialization;
using Filbert.Hosting;

namespace Filbert;

/// <summary>
/// A reference to an entity that can be stored in a component struct. The default value refers to nothing.
/// </summary>
public readonly record struct EntityId
{
    private const int GenerationShift = 44;

    private readonly ulong _handle;

    /// <summary>Creates a reference to an entity, or an empty reference from null.</summary>
    public EntityId(Entity? entity) => _handle = entity?.Handle ?? 0;

    internal EntityId(ulong handle) => _handle = handle;

    /// <summary>Whether the reference is empty.</summary>
    public bool IsNone => _handle >> GenerationShift == 0;

    /// <summary>
    /// The entity, or null if the reference is empty. The entity may have been destroyed since. A system can't use this
    /// property.
    /// </summary>
    [JsonIgnore]
    public Entity? Entity => IsNone ? null : Session.Required.Api.Entity(_handle);

    internal ulong Handle => _handle;

    /// <summary>Makes the serialiser throw, where it would otherwise drop the reference.</summary>
    [JsonInclude]
    private bool Unsaved => IsNone
        ? true
        : throw new NotSupportedException("An EntityId means nothing in another run, so save the entity's Id instead.");

    /// <summary>Converts an entity, or null, to a reference.</summary>
    public static implicit operator EntityId(Entity? entity) => new(entity);

    /// <summary>Whether both refer to the same entity, or both are empty.</summary>
    public bool Equals(EntityId other) => _handle == other._handle || (IsNone && other.IsNone);

    /// <summary>Returns a hash code that is the same for equal references.</summary>
    public override int GetHashCode() => IsNone ? 0 : _handle.GetHashCode();

    /// <summary>Returns the entity's index and generation, as in "3v1", or "none".</summary>
    public override string ToString() => IsNone ? "none" : $"{(uint)_handle}v{_handle >> GenerationShift}";
}
