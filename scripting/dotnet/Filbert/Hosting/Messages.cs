// Reads and writes the binary format of Rust's reflection, which every message between Rust and C# uses.
//
// A struct is its fields in order, little-endian and without padding. A list or string starts with a 64-bit length, an
// option with a bool, and an enum with the 32-bit index of its variant. src/messages.rs declares most of the messages.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Unicode;

namespace Filbert.Hosting;

/// <summary>The byte that starts an encoded <c>Value</c>, Rust's dynamically typed value.</summary>
internal enum ValueTag : byte { Bool, Int, UInt, F32, F64, String, Entity, Asset, Option, List, Struct, Variant }

/// <summary>The counterpart of Rust's <c>Decoder</c>.</summary>
internal ref struct MessageReader(ReadOnlySpan<byte> message)
{
    private ReadOnlySpan<byte> _rest = message;

    /// <summary>The bytes that have not been read yet.</summary>
    public readonly ReadOnlySpan<byte> Rest => _rest;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public unsafe T Read<T>()
        where T : unmanaged => MemoryMarshal.Read<T>(Take(sizeof(T)));

    /// <summary>Reads the length of a list.</summary>
    public int Count() => checked((int)Read<long>());

    /// <summary>Reads a list of bytes.</summary>
    public ReadOnlySpan<byte> Bytes() => Take(Count());

    public string Text() => Encoding.UTF8.GetString(Bytes());

    /// <summary>Reads bytes that have no length before them.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ReadOnlySpan<byte> Take(int length)
    {
        ReadOnlySpan<byte> taken = _rest[..length];
        _rest = _rest[length..];
        return taken;
    }
}

/// <summary>The counterpart of Rust's <c>Encoder</c>.</summary>
internal sealed class MessageWriter
{
    // A plain array rather than an ArrayBufferWriter, whose checks are not inlined: snapshots write a field at a time.
    private byte[] _bytes = [];
    private int _length;

    public ReadOnlySpan<byte> Written => _bytes.AsSpan(0, _length);

    /// <summary>Empties the message, and keeps its memory.</summary>
    public void Clear() => _length = 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public unsafe void Write<T>(T value)
        where T : unmanaged => Unsafe.WriteUnaligned(ref MemoryMarshal.GetReference(Extend(sizeof(T))), value);

    /// <summary>Writes the length of a list.</summary>
    public void Count(int count) => Write((long)count);

    /// <summary>Writes a list of bytes.</summary>
    public void Bytes(ReadOnlySpan<byte> bytes)
    {
        Count(bytes.Length);
        Append(bytes);
    }

    /// <summary>Writes a string. Null is written as an empty one.</summary>
    public void Text(string? text)
    {
        // One UTF-16 unit takes at most three bytes. The room that is left over is given back.
        Span<byte> room = Extend(checked(sizeof(long) + 3 * text.AsSpan().Length));
        Utf8.FromUtf16(text, room[sizeof(long)..], out _, out int length);
        MemoryMarshal.Write(room, (long)length);
        _length -= room.Length - sizeof(long) - length;
    }

    public void List<T>(IReadOnlyCollection<T> items, Action<T> write)
    {
        Count(items.Count);
        foreach (T item in items)
        {
            write(item);
        }
    }

    public void Optional<T>(T? value, Action<T> write)
        where T : class
    {
        Write(value is not null);
        if (value is not null)
        {
            write(value);
        }
    }

    /// <summary>Writes bytes with no length before them.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Append(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Extend(bytes.Length));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Span<byte> Extend(int size)
    {
        (byte[] bytes, int start) = (_bytes, _length);
        if (bytes.Length - start < size)
        {
            bytes = Grow(size);
        }
        _length = start + size;
        return MemoryMarshal.CreateSpan(ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(bytes), start), size);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private byte[] Grow(int size)
    {
        Array.Resize(ref _bytes, Math.Max(256, checked(2 * (_length + size))));
        return _bytes;
    }
}
