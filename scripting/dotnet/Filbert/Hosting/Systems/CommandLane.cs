// The commands that one batch of a system has queued, and the code that carries them out.

using System;
using System.Collections.Generic;

namespace Filbert.Hosting;

/// <summary>An entity that exists, or else the one that the lane creates at this index.</summary>
internal readonly record struct CommandTarget(ulong Handle, int Pending)
{
    public static CommandTarget Of(EntityId entity) => new(entity.Handle, Pending: -1);
}

/// <summary>
/// Each command is the address of the function that carries it out, followed by that function's data.
/// </summary>
internal sealed unsafe class CommandLane
{
    private readonly MessageWriter _commands = new();
    private readonly List<string> _names = [];
    private readonly List<ulong> _created = [];
    private int _pending;

    /// <summary>Stands for each entity in turn, so that carrying out a command allocates nothing.</summary>
    private Entity? _cursor;

    public bool IsEmpty => _commands.Written.IsEmpty;

    public CommandTarget Spawn(Vector3 at, string name)
    {
        Push(&ApplySpawn, (at, _names.Count));
        _names.Add(name);
        return new CommandTarget(0, _pending++);
    }

    public CommandTarget Instantiate(Prefab prefab, Vector3? at, EntityId parent)
    {
        if (prefab.IsNone)
        {
            // Throwing now lets the fault name the system's line.
            throw new InvalidOperationException("The Prefab has not been set.");
        }
        Push(&ApplyInstantiate, (prefab, at.HasValue, at.GetValueOrDefault(), parent));
        return new CommandTarget(0, _pending++);
    }

    public void Destroy(CommandTarget target) => Push(&ApplyDestroy, target);

    public void Add(CommandTarget target, int kind) => Push(&ApplyAdd, (target, kind));

    public void Remove(CommandTarget target, int kind) => Push(&ApplyRemove, (target, kind));

    public void Set<T>(CommandTarget target, in T value)
        where T : unmanaged
    {
        // A type that is no component throws here, where the fault can name the system's line.
        _ = ComponentKind<T>.Required;
        Push(&ApplySet<T>, target);
        _commands.Write(value);
    }

    public void Apply(Session session)
    {
        _cursor ??= new Entity(session, 0);
        var commands = new MessageReader(_commands.Written);
        while (!commands.Rest.IsEmpty)
        {
            ((delegate*<CommandLane, ref MessageReader, void>)commands.Read<nint>())(this, ref commands);
        }
    }

    public void Clear()
    {
        _commands.Clear();
        _names.Clear();
        _created.Clear();
        _pending = 0;
    }

    private static void ApplySpawn(CommandLane lane, ref MessageReader data)
    {
        (Vector3 at, int name) = data.Read<(Vector3, int)>();
        lane._created.Add(Call.New.Put(lane._names[name]).Send("Entity.Spawn"u8).Get<ulong>());
        lane.Find(new CommandTarget(lane._created[^1], Pending: -1))?.Translation = at;
    }

    private static void ApplyInstantiate(CommandLane lane, ref MessageReader data)
    {
        (Prefab prefab, bool isPlaced, Vector3 at, EntityId parent) = data.Read<(Prefab, bool, Vector3, EntityId)>();
        Entity? above = lane.Find(CommandTarget.Of(parent));
        (ulong root, bool mayHaveScripts) = above is null && !parent.IsNone
            ? default
            : Entity.CopyPrefab(Session.Required, prefab, isPlaced ? at : null, above);
        lane._created.Add(root);
        if (mayHaveScripts && lane.Find(new CommandTarget(root, Pending: -1)) is { } instance)
        {
            instance.Session.Scripts.CreateAdded(instance);
        }
    }

    private static void ApplyDestroy(CommandLane lane, ref MessageReader data) =>
        lane.Find(data.Read<CommandTarget>())?.Destroy();

    private static void ApplyAdd(CommandLane lane, ref MessageReader data)
    {
        (CommandTarget target, int kind) = data.Read<(CommandTarget, int)>();
        lane.Find(target)?.AddKind(kind);
    }

    private static void ApplyRemove(CommandLane lane, ref MessageReader data)
    {
        (CommandTarget target, int kind) = data.Read<(CommandTarget, int)>();
        lane.Find(target)?.RemoveKind(kind);
    }

    private static void ApplySet<T>(CommandLane lane, ref MessageReader data)
        where T : unmanaged
    {
        (CommandTarget target, T value) = (data.Read<CommandTarget>(), data.Read<T>());
        lane.Find(target)?.SetData(value);
    }

    private void Push<T>(delegate*<CommandLane, ref MessageReader, void> apply, T data)
        where T : unmanaged
    {
        _commands.Write((nint)apply);
        _commands.Write(data);
    }

    /// <summary>The target, or null if it is gone. The result is valid until the next call.</summary>
    private Entity? Find(CommandTarget target)
    {
        _cursor!.Bind(_cursor.Session, target.Pending < 0 ? target.Handle : _created[target.Pending]);
        return _cursor.IsAlive ? _cursor : null;
    }
}
