// Events that systems and scripts send to each other.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Filbert.Hosting;

namespace Filbert;

/// <summary>Makes an unmanaged struct an event.</summary>
/// <remarks>
/// A system takes an <see cref="EventWriter{T}"/> or an <see cref="EventReader{T}"/>. Scripts use <see
/// cref="Events{T}"/>.
/// </remarks>
[AttributeUsage(AttributeTargets.Struct)]
public sealed class EventAttribute : Attribute;

/// <summary>Sends events, as a parameter of a system. They arrive in the order of the system's rows.</summary>
/// <typeparam name="T">A struct marked <c>[Event]</c>.</typeparam>
public readonly ref struct EventWriter<T>
    where T : unmanaged
{
    private readonly List<T> _lane;

    internal EventWriter(List<T> lane) => _lane = lane;

    /// <summary>Sends an event. Readers get it once this run of the system has ended.</summary>
    public void Send(in T value) => _lane.Add(value);
}

/// <summary>
/// The events that have been sent since a system last ran or was skipped, as a parameter of it. Every batch gets all of
/// them.
/// </summary>
/// <typeparam name="T">A struct marked <c>[Event]</c>.</typeparam>
public readonly ref struct EventReader<T>
    where T : unmanaged
{
    private readonly ReadOnlySpan<T> _events;

    internal EventReader(ReadOnlySpan<T> events) => _events = events;

    /// <summary>How many there are.</summary>
    public int Count => _events.Length;

    /// <summary>One of the events, counted from the oldest.</summary>
    public ref readonly T this[int index] => ref _events[index];

    /// <summary>Lets <c>foreach</c> visit the events, oldest first.</summary>
    public ReadOnlySpan<T>.Enumerator GetEnumerator() => _events.GetEnumerator();
}

/// <summary>The events of one type, as scripts see them.</summary>
/// <typeparam name="T">A struct marked <c>[Event]</c>.</typeparam>
public static unsafe class Events<T>
    where T : unmanaged
{
    // Each session loads its own T, and so has its own copy of these fields. StaticFields captures them.

    /// <summary>The events that each system has yet to read, by the system's name.</summary>
    private static Dictionary<string, List<T>> s_inboxes = [];

    /// <summary>The events of frame <see cref="s_frame"/>, and those of the frame before it.</summary>
    private static List<T> s_latest = [], s_earlier = [];
    private static long s_frame;

    [Transient]
    private static readonly List<string> s_readers = [];

    private static readonly bool s_isEvent = typeof(T).IsDefined(typeof(EventAttribute), inherit: false);

    /// <summary>
    /// The events that were sent in the previous frame. A script that reads them in each <c>OnUpdate</c> sees each
    /// once.
    /// </summary>
    public static ReadOnlySpan<T> LastFrame => CollectionsMarshal.AsSpan((CurrentFrame - s_frame) switch
    {
        0 => s_earlier,
        1 => s_latest,
        _ => null,
    });

    private static long CurrentFrame => s_isEvent
        ? Session.Required.Frame->Number
        : throw new InvalidOperationException($"{typeof(T).Name} is not marked [Event].");

    /// <summary>Sends an event.</summary>
    public static void Send(in T value) => Deliver(new ReadOnlySpan<T>(in value), CurrentFrame);

    internal static void AddReader(string system) => s_readers.Add(system);

    internal static List<T>? InboxOf(string system) => s_inboxes.GetValueOrDefault(system);

    internal static void Deliver(ReadOnlySpan<T> events, long frame)
    {
        if (frame != s_frame)
        {
            if (frame != s_frame + 1)
            {
                s_latest.Clear();
            }
            (s_latest, s_earlier, s_frame) = (s_earlier, s_latest, frame);
            s_latest.Clear();
        }
        s_latest.AddRange(events);
        foreach (string reader in s_readers)
        {
            (CollectionsMarshal.GetValueRefOrAddDefault(s_inboxes, reader, out _) ??= []).AddRange(events);
        }
    }
}
