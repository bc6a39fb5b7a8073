// Finds the entities near a point, from a system. src/neighbours.rs sorts them into cells.

using System;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

/// <summary>Says how far a <see cref="Neighbours{T}"/> parameter reaches.</summary>
/// <param name="radius">The distance in metres.</param>
[AttributeUsage(AttributeTargets.Parameter)]
public sealed class RadiusAttribute(float radius) : Attribute
{
    /// <summary>The distance in metres.</summary>
    public float Radius { get; } = radius;
}

/// <summary>An entity that a search of <see cref="Neighbours{T}"/> found.</summary>
/// <param name="Entity">The entity.</param>
/// <param name="Offset">The vector from the centre of the search to the entity.</param>
/// <param name="DistanceSquared">The squared length of the offset.</param>
public readonly record struct NearbyEntity(EntityId Entity, Vector2 Offset, float DistanceSquared);

/// <summary>
/// Finds the active entities that are within a <c>[Radius]</c> of a point in the XY plane, as a parameter of a system.
/// </summary>
/// <remarks>
/// It holds copies of their positions from just before the system runs, so the system may move them. A child is placed
/// by where the last frame left its parent.
/// </remarks>
/// <typeparam name="T">The component that the entities must have.</typeparam>
public readonly unsafe ref struct Neighbours<T>
{
    private readonly void* _grid;
    private readonly float _radius;

    internal Neighbours(void* grid, float radius)
    {
        _grid = grid;
        _radius = radius;
    }

    /// <summary>The entities that are nearer to a point than the radius, including one at the point itself.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public NeighbourSearch Around(Vector2 point) => new(_grid, point, _radius);

    /// <summary>The nearest entity within the radius, other than <paramref name="except"/>, or null.</summary>
    public NearbyEntity? Nearest(Vector2 point, EntityId except = default)
    {
        NearbyEntity? nearest = null;
        foreach (NearbyEntity other in Around(point))
        {
            if (other.Entity != except && (nearest is not { } best || other.DistanceSquared < best.DistanceSquared))
            {
                nearest = other;
            }
        }
        return nearest;
    }
}

/// <summary>The result of a search for neighbours, for <c>foreach</c>. Its order is the same in every run.</summary>
public unsafe ref struct NeighbourSearch
{
    private readonly Vector2 _centre;
    private readonly float _radiusSquared;

    // The cells around the centre lie in three rows. Plain fields, unlike an array, can stay in registers.
    private Candidates _row, _second, _third;
    private nuint _next;
    private Vector2 _offset;
    private float _distanceSquared;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal NeighbourSearch(void* grid, Vector2 centre, float radius)
    {
        CandidateRows rows = default;
        if (grid != null)
        {
            Engine.Functions.FindCandidates(grid, centre.X, centre.Y, &rows);
        }
        _row = rows.First;
        _second = rows.Second;
        _third = rows.Third;
        _centre = centre;
        _radiusSquared = radius * radius;
    }

    /// <summary>The entity that the search has reached.</summary>
    public readonly NearbyEntity Current
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => new(new EntityId(_next != 0 ? _row.Entities[_next - 1] : 0), _offset, _distanceSquared);
    }

    /// <summary>Lets <c>foreach</c> visit the entities.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly NeighbourSearch GetEnumerator() => this;

    /// <summary>Moves to the next entity, and returns false if there is none.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool MoveNext()
    {
        while (true)
        {
            while (_next < _row.Length)
            {
                float x = _row.Xs[_next] - _centre.X;
                float y = _row.Ys[_next] - _centre.Y;
                _next++;
                _distanceSquared = x * x + y * y;
                if (_distanceSquared < _radiusSquared)
                {
                    _offset.X = x;
                    _offset.Y = y;
                    return true;
                }
            }
            if ((_second.Length | _third.Length) == 0)
            {
                return false;
            }
            _row = _second;
            _second = _third;
            _third.Length = 0;
            _next = 0;
        }
    }
}
