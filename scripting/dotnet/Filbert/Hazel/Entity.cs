// Hazel's entity and input, so that scripts written for it compile unchanged.

using Filbert.Hosting;

namespace Hazel;

/// <summary>Hazel's <see cref="Filbert.Entity"/>.</summary>
public class Entity : Filbert.Entity
{
    /// <summary>Called when the engine creates a script.</summary>
    protected Entity() { }

    internal Entity(Session session, ulong handle) : base(session, handle) { }

    /// <summary>The id that the entity has in scene files.</summary>
    public ulong ID => Id;

    /// <summary>The position, relative to the parent.</summary>
    public new Vector3 Translation
    {
        get => base.Translation;
        set => base.Translation = value;
    }

    /// <summary>A view of this component, or null if the entity lacks it.</summary>
    public new T? GetComponent<T>()
        where T : Filbert.Component, new() => TryGetComponent(out T? component) ? component : null;

    /// <summary>The first entity with this name, or null.</summary>
    public Entity? FindEntityByName(string name) =>
        Find(name) is { } found ? Session.Required.Api.HazelEntity(found.Handle) : null;

    /// <summary>This entity's script of class <typeparamref name="T"/>, or null.</summary>
    public T? As<T>()
        where T : Entity => GetScript<T>();
}

/// <summary>Hazel's <see cref="Filbert.Input"/>.</summary>
public static class Input
{
    /// <summary>Whether the key is held.</summary>
    public static bool IsKeyDown(KeyCode keycode) => Filbert.Input.IsKeyDown((Filbert.KeyCode)keycode);
}
