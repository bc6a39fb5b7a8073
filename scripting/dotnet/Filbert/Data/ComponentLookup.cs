// Reads a component of any entity, from a system.

using System;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

/// <summary>Reads one component of any entity, inactive ones included, as a parameter of a system.</summary>
/// <remarks>
/// <c>[With]</c> and <c>[Without]</c> on the parameter limit the entities that it sees. If the system also writes the
/// component, they must rule out the system's own entities.
/// </remarks>
/// <typeparam name="T">A struct that a span could hold.</typeparam>
public readonly unsafe ref struct ComponentLookup<T>
    where T : unmanaged
{
    private readonly Slots _slots;
    private readonly LookupTable _tables;

    internal ComponentLookup(Slots slots, LookupTable tables)
    {
        _slots = slots;
        _tables = tables;
    }

    /// <summary>An entity's component. It throws if the entity is gone, or doesn't have it.</summary>
    public ref readonly T this[EntityId entity]
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get
        {
            T* value = Find(entity);
            return ref *(value != null ? value : throw Missing(entity));
        }
    }

    /// <summary>Whether the entity exists, and has the component.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Has(EntityId entity) => Find(entity) != null;

    /// <summary>
    /// Gets an entity's component and returns true, or returns false if it is gone or doesn't have it.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool TryGet(EntityId entity, out T value)
    {
        T* found = Find(entity);
        value = found != null ? *found : default;
        return found != null;
    }

    private static InvalidOperationException Missing(EntityId entity) =>
        new($"The entity {entity} is gone, or has no {typeof(T).DeclaringType?.Name ?? typeof(T).Name}. Use TryGet.");

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private T* Find(EntityId entity)
    {
        ulong place = _slots.Locate(entity.Handle);
        ulong table = place >> Slots.RowBits;
        T* start = table < _tables.Length ? (T*)_tables.Starts[table] : null;
        return start != null ? start + Slots.RowOf(place) : null;
    }
}
