// Changes to the set of entities and their components, which a system queues for later.

using Filbert.Hosting;

namespace Filbert;

/// <summary>Queues changes to entities, as a parameter of a system.</summary>
/// <remarks>
/// They are made after the stage's systems, in the order of the systems and of their rows. A change to an entity that
/// is gone by then is skipped.
/// </remarks>
public readonly ref struct SystemCommands
{
    private readonly CommandLane _lane;

    internal SystemCommands(CommandLane lane) => _lane = lane;

    /// <summary>Creates an entity that has only a name and a transform.</summary>
    public PendingEntity Spawn(Vector3 at = default, string name = "") => new(_lane, _lane.Spawn(at, name));

    /// <summary>
    /// Creates an instance of a prefab, as <see cref="Entity.Instantiate(Prefab, Vector3?, Entity)"/> does.
    /// </summary>
    public PendingEntity Instantiate(Prefab prefab, Vector3? at = null, EntityId parent = default) =>
        new(_lane, _lane.Instantiate(prefab, at, parent));

    /// <summary>Destroys an entity and its descendants. Their scripts get <c>OnDestroy</c>.</summary>
    public void Destroy(EntityId entity) => _lane.Destroy(CommandTarget.Of(entity));

    /// <summary>Gives an entity a struct that a <c>Span</c> could hold, or replaces the one that it has.</summary>
    public void Add<T>(EntityId entity, in T value)
        where T : unmanaged => _lane.Set(CommandTarget.Of(entity), value);

    /// <summary>Gives an entity any component or flag with its default value, unless it has it.</summary>
    public void Add<T>(EntityId entity) => _lane.Add(CommandTarget.Of(entity), ComponentKind<T>.Required);

    /// <summary>Removes any component or flag, if the entity has it.</summary>
    public void Remove<T>(EntityId entity) => _lane.Remove(CommandTarget.Of(entity), ComponentKind<T>.Required);
}

/// <summary>An entity that a system has asked for, and that doesn't exist yet.</summary>
public readonly ref struct PendingEntity
{
    private readonly CommandLane _lane;
    private readonly CommandTarget _target;

    internal PendingEntity(CommandLane lane, CommandTarget target) => (_lane, _target) = (lane, target);

    /// <summary>Gives it a struct that a <c>Span</c> could hold, or replaces the one that it has.</summary>
    public PendingEntity Add<T>(in T value)
        where T : unmanaged
    {
        _lane.Set(_target, value);
        return this;
    }

    /// <summary>Gives it any component or flag with its default value, unless it has it.</summary>
    public PendingEntity Add<T>()
    {
        _lane.Add(_target, ComponentKind<T>.Required);
        return this;
    }
}
