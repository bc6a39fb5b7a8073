// An entity's components.

using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>Whether the entity has this component.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool HasComponent<T>()
        where T : Component, new() => Session.Has(Handle, ComponentKind<T>.Number);

    /// <summary>Returns one of the entity's components. It throws if the entity doesn't have it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public T GetComponent<T>()
        where T : Component, new() => FindComponent<T>() ?? throw Lacks(typeof(T).Name);

    /// <summary>Gets a component and returns true, or returns false if the entity doesn't have it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool TryGetComponent<T>([NotNullWhen(true)] out T? component)
        where T : Component, new() => (component = FindComponent<T>()) is not null;

    /// <summary>
    /// Adds a component with its default values, immediately, and returns it. If the entity already has one, that one
    /// is kept and returned.
    /// </summary>
    public T AddComponent<T>()
        where T : Component, new()
    {
        AddKind(ComponentKind<T>.Number);
        return View<T>();
    }

    /// <summary>Removes a component immediately, if the entity has it.</summary>
    public void RemoveComponent<T>()
        where T : Component, new() => RemoveKind(ComponentKind<T>.Number);

    /// <summary>
    /// Clears a list and fills it with the entities that link to this one by a relationship, in the order that they
    /// were linked. It throws if the component is not a relationship.
    /// </summary>
    public void GetSources<T>(List<Entity> sources)
        where T : Component, new()
    {
        Reply reply = Session.BeginComponentCall(Handle, ComponentKind<T>.Number).Send("Component.Sources"u8);
        reply.Refill(sources, static (ref Reply r) => r.Entity());
    }

    internal void AddKind(int kind) => Session.BeginComponentCall(Handle, kind).Send("Component.Add"u8);

    internal void RemoveKind(int kind) => Session.BeginComponentCall(Handle, kind).Send("Component.Remove"u8);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private T? FindComponent<T>()
        where T : Component, new()
    {
        for (Component? view = _views; view is not null; view = view.Next)
        {
            if (view is T wanted)
            {
                return _session.IsValid(view.Row) || HasView(view) ? wanted : null;
            }
        }
        return HasComponent<T>() ? View<T>() : null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool HasView(Component view) => _session.Has(Handle, view.Kind);

    /// <summary>Returns the entity's view of a component. All the objects for one entity share their views.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private T View<T>()
        where T : Component, new()
    {
        ref Component? first = ref _session.Api.ViewsOf(Handle);
        (Component? view, Component? last) = (first, null);
        while (view is not (null or T))
        {
            (view, last) = (view.Next, view);
        }
        if (view is null)
        {
            view = Component.Create<T>(_session, Handle);
            _ = last is null ? first = view : last.Next = view;
        }
        _views = first;
        return (T)view;
    }
}
