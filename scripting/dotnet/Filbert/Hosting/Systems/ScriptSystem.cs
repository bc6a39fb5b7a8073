// A C# system: a static method that is called on batches of entities, and what its batches send and queue.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;

namespace Filbert.Hosting;

internal sealed class ScriptSystem
{
    private const BindingFlags Statics =
        BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private int _hasFailed;
    private int _usedLanes;

    /// <summary>Finds the methods that a <c>SystemBinding</c> message names.</summary>
    public ScriptSystem(ScriptLoadContext context, ref MessageReader request)
    {
        (Type owner, string name) = (context.Find(request.Text()), request.Text());
        Name = $"{owner}.{name}";
        NameHash = Name.Aggregate(0ul, (hash, letter) => RandomStream.Mix(hash + letter));
        var thunks = new SystemThunk(this);
        Call = thunks.Create<Action<SystemInvoker>>(
            owner.GetMethods(Statics).Single(it => it.Name == name && it.IsDefined(typeof(SystemAttribute))));
        if (request.Read<bool>())
        {
            Condition = thunks.Create<Func<SystemInvoker, bool>>(
                context.Find(request.Text()).GetMethod(request.Text(), Statics)!);
        }
        _ = request.Count();
        foreach (Type item in thunks.Items)
        {
            if (State.Offsets.SizeOf(item) != request.Read<int>())
            {
                throw new TypeLoadException($"{item} is not laid out as the compiler expected");
            }
        }
    }

    public string Name { get; }

    public ulong NameHash { get; }

    public Action<SystemInvoker> Call { get; }

    public Func<SystemInvoker, bool>? Condition { get; }

    /// <summary>The radius of each of its grids.</summary>
    public List<float> Radii { get; } = [];

    public List<EventPort> Ports { get; } = [];

    public bool HasCommands { get; set; }

    /// <summary>The commands of each batch.</summary>
    public List<CommandLane> Lanes { get; } = [];

    /// <summary>
    /// Whether a batch has thrown. The other batches of that run still execute, so that results don't depend on timing.
    /// </summary>
    public bool HasFailed => _hasFailed != 0;

    /// <summary>Whether the guard has aborted a batch, in which case the others are skipped.</summary>
    public bool IsAborted { get; set; }

    /// <summary>Marks the system as failed. Returns true for the first failure only.</summary>
    public bool Fail() => Interlocked.Exchange(ref _hasFailed, 1) == 0;

    /// <summary>Forgets a failure, and commands that were meant for a state that is gone.</summary>
    public void Reset()
    {
        (_hasFailed, IsAborted) = (0, false);
        ClearCommands();
    }

    /// <summary>Makes it a reader or a writer of an event, and returns the index of that event's port.</summary>
    public int Connect(Type item, bool isWriter)
    {
        Type type = typeof(EventPort<>).MakeGenericType(item);
        if (!Ports.Exists(type.IsInstanceOfType))
        {
            Ports.Add((EventPort)Activator.CreateInstance(type, Name)!);
        }
        int index = Ports.FindIndex(type.IsInstanceOfType);
        Ports[index].IsWriter |= isWriter;
        if (!isWriter)
        {
            Ports[index].AddReader();
        }
        return index;
    }

    /// <summary>Gives each batch of the coming run somewhere to send events and queue commands.</summary>
    public void Open(int batches)
    {
        ClearCommands();
        _usedLanes = HasCommands ? batches : 0;
        while (Lanes.Count < _usedLanes)
        {
            Lanes.Add(new CommandLane());
        }
        foreach (EventPort port in Ports)
        {
            port.Open(batches);
        }
    }

    /// <summary>Ends the system's turn, whether or not it ran. Returns whether it has queued commands.</summary>
    public bool Close(long frame)
    {
        foreach (EventPort port in Ports)
        {
            port.Close(frame);
        }
        return Lanes.FindIndex(0, _usedLanes, static lane => !lane.IsEmpty) >= 0;
    }

    public void ApplyCommands(Session session)
    {
        try
        {
            foreach (CommandLane lane in CollectionsMarshal.AsSpan(Lanes)[.._usedLanes])
            {
                lane.Apply(session);
            }
        }
        catch (Exception exception)
        {
            if (Fail())
            {
                session.Faults.AddForSystem(this, exception);
            }
        }
        ClearCommands();
    }

    private void ClearCommands()
    {
        foreach (CommandLane lane in CollectionsMarshal.AsSpan(Lanes)[.._usedLanes])
        {
            lane.Clear();
        }
        _usedLanes = 0;
    }
}
