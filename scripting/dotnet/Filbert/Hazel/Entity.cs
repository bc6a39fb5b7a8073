// Hazel's entity class, so that scripts written for Hazel compile unchanged.

using Filbert.Hosting;

namespace Hazel;

/// <summary>The base class of Hazel's scripts. It also has every member of <see cref="Filbert.Entity"/>.</summary>
public class Entity : Filbert.Entity
{
    /// <summary>The constructor that the engine calls when it creates a script.</summary>
    protected Entity() { }

    internal Entity(Session session, ulong handle) : base(session, handle) { }

    /// <summary>The id that the entity has in scene files.</summary>
    public ulong ID => Id;

    /// <summary>The position, relative to the parent. Setting it also moves a rigid body.</summary>
    public new Vector3 Translation
    {
        get => base.Translation;
        set => base.Translation = value;
    }

    /// <summary>Returns one of the entity's components, or null if the entity doesn't have it.</summary>
    public new T? GetComponent<T>()
        where T : Filbert.Component, new() => TryGetComponent(out T? component) ? component : null;

    /// <summary>Returns the first entity with this name, or null.</summary>
    public Entity? FindEntityByName(string name) =>
        Find(name) is { } found ? Session.Required.Api.HazelEntity(found.Handle) : null;

    /// <summary>Returns this entity's script of class <typeparamref name="T"/>, or null.</summary>
    public T? As<T>()
        where T : Entity => GetScript<T>();
}
