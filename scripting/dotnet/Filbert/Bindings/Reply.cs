// Reads the result of a call to a Rust function.

using System;
using System.Collections.Generic;
using System.ComponentModel;

#pragma warning disable CS1591 // It is public only for generated code.

namespace Filbert.Hosting;

/// <summary>
/// The result of a <see cref="Call"/>. This adds entities and cached strings to <see cref="MessageReader"/>, for
/// generated code. It is not meant for use by hand.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public ref struct Reply
{
    /// <summary>It is null in a system.</summary>
    private readonly Session? _session;
    private MessageReader _message;

    internal Reply(Session? session, ReadOnlySpan<byte> bytes)
    {
        _session = session;
        _message = new MessageReader(bytes);
    }

    public delegate T Reader<T>(ref Reply reply);

    internal readonly ReadOnlySpan<byte> Rest => _message.Rest;

    public T Get<T>()
        where T : unmanaged => _message.Read<T>();

    public string Text() => _session is null ? _message.Text() : _session.Api.Text(Bytes());

    public Entity Entity() => _session!.Api.Entity(Get<ulong>());

    public T Reflected<T>()
        where T : IReflected<T> => T.Read(ref this);

    public T? Nullable<T>(Reader<T> read)
        where T : struct => Get<bool>() ? read(ref this) : null;

    public T? Optional<T>(Reader<T> read)
        where T : class => Get<bool>() ? read(ref this) : null;

    public T[] List<T>(Reader<T> read) => Array(Count(), read);

    public T[] Array<T>(int count, Reader<T> read)
    {
        T[] items = count == 0 ? [] : new T[count];
        for (int i = 0; i < count; i++)
        {
            items[i] = read(ref this);
        }
        return items;
    }

    public void Refill<T>(List<T> items, Reader<T> read)
    {
        items.Clear();
        for (int left = Count(); left > 0; left--)
        {
            items.Add(read(ref this));
        }
    }

    /// <summary>Reads a list into a span, as far as it fits, and returns the list's length.</summary>
    public int Fill<T>(Span<T> items, Reader<T> read)
    {
        int count = Count();
        for (int i = 0; i < count; i++)
        {
            T item = read(ref this);
            if (i < items.Length)
            {
                items[i] = item;
            }
        }
        return count;
    }

    internal Entity? OptionalEntity() => Get<bool>() ? Entity() : null;

    internal int Count() => _message.Count();

    internal ReadOnlySpan<byte> Bytes() => _message.Bytes();
}
