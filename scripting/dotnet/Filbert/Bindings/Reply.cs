// Values from Rust, in the binary form of its reflection.

using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Runtime.InteropServices;

#pragma warning disable CS1591 // It is public only for generated code.

namespace Filbert.Hosting;

/// <summary>What a <see cref="Call"/> gave. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public ref struct Reply
{
    private readonly Session _session;
    private ReadOnlySpan<byte> _rest;

    internal Reply(Session session, ReadOnlySpan<byte> bytes)
    {
        _session = session;
        _rest = bytes;
    }

    public delegate T Reader<T>(ref Reply reply);

    internal readonly ReadOnlySpan<byte> Rest => _rest;

    public unsafe T Get<T>()
        where T : unmanaged => MemoryMarshal.Read<T>(Take(sizeof(T)));

    public string Text() => _session.Api.Text(Bytes());

    public Entity Entity() => _session.Api.Entity(Get<ulong>());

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

    internal Entity? OptionalEntity() => Get<bool>() ? Entity() : null;

    internal int Count() => checked((int)Get<long>());

    internal ReadOnlySpan<byte> Bytes() => Take(Count());

    private ReadOnlySpan<byte> Take(int length)
    {
        ReadOnlySpan<byte> taken = _rest[..length];
        _rest = _rest[length..];
        return taken;
    }
}
