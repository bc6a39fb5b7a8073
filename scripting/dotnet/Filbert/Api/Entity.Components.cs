// An entity's components.

using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>
    /// Clears a list and fills it with the active entities that have a component. It searches the whole scene.
    /// </summary>
    public static void FindAllWith<T>(List<Entity> found)
        where T : Component, new()
    {
        Reply reply = Call.New.PutUtf8(Prototype<T>.View.RustName).Send("Component.FindAll"u8);
        reply.Refill(found, static (ref Reply r) => r.Entity());
    }

    /// <summary>Whether the entity has this component.</summary>
    public bool HasComponent<T>()
        where T : Component, new() => View<T>().BeginCall().Send("Component.Has"u8).Get<bool>();

    /// <summary>Returns one of the entity's components. It throws if the entity doesn't have it.</summary>
    public T GetComponent<T>()
        where T : Component, new() => TryGetComponent(out T? component)
        ? component
        : throw new InvalidOperationException($"The entity \"{Name}\" has no {typeof(T).Name}.");

    /// <summary>Gets a component and returns true, or returns false if the entity doesn't have it.</summary>
    public bool TryGetComponent<T>([NotNullWhen(true)] out T? component)
        where T : Component, new() => (component = HasComponent<T>() ? View<T>() : null) is not null;

    /// <summary>
    /// Adds a component with its default values, immediately, and returns it. If the entity already has one, that one
    /// is kept and returned.
    /// </summary>
    public T AddComponent<T>()
        where T : Component, new()
    {
        T component = View<T>();
        component.BeginCall().Send("Component.Add"u8);
        return component;
    }

    /// <summary>Removes a component immediately, if the entity has it.</summary>
    public void RemoveComponent<T>()
        where T : Component, new() => View<T>().BeginCall().Send("Component.Remove"u8);

    /// <summary>
    /// Clears a list and fills it with the entities that link to this one by a relationship, in the order that they were
    /// linked. It throws if the component is not a relationship.
    /// </summary>
    public void GetSources<T>(List<Entity> sources)
        where T : Component, new()
    {
        Reply reply = View<T>().BeginCall().Send("Component.Sources"u8);
        reply.Refill(sources, static (ref Reply r) => r.Entity());
    }

    private T View<T>()
        where T : Component, new() => Session.Required.Api.View<T>(BoundHandle);

    private static class Prototype<T>
        where T : Component, new()
    {
        public static readonly T View = new();
    }
}
