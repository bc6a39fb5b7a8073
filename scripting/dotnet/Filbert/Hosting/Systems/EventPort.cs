// Connects one system to the events of one type.

using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Filbert.Hosting;

internal abstract class EventPort
{
    public abstract void AddReader();

    /// <summary>Gives each batch of the coming run a list to send to.</summary>
    public abstract void Open(int batches);

    /// <summary>Ends the system's turn: drops the events that it was given, and delivers those that it sent.</summary>
    public abstract void Close(long frame);

    public bool IsWriter { get; set; }
}

internal sealed class EventPort<T>(string system) : EventPort
    where T : unmanaged
{
    private readonly List<List<T>> _lanes = [];
    private bool _isReader;
    private int _batches;

    public EventReader<T> Reader() => new(CollectionsMarshal.AsSpan(Events<T>.InboxOf(system)));

    public EventWriter<T> Writer(int batch) => new(_lanes[batch]);

    public override void AddReader()
    {
        if (!_isReader)
        {
            _isReader = true;
            Events<T>.AddReader(system);
        }
    }

    public override void Open(int batches)
    {
        _batches = IsWriter ? batches : 0;
        while (_lanes.Count < _batches)
        {
            _lanes.Add([]);
        }
    }

    public override void Close(long frame)
    {
        if (_isReader)
        {
            Events<T>.InboxOf(system)?.Clear();
        }
        foreach (List<T> lane in CollectionsMarshal.AsSpan(_lanes)[.._batches])
        {
            if (lane.Count > 0)
            {
                Events<T>.Deliver(CollectionsMarshal.AsSpan(lane), frame);
                lane.Clear();
            }
        }
        _batches = 0;
    }
}
