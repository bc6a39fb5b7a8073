// Messages to and from Rust, for calls that are not made every frame. src/host/wire.rs is the other half.

using System;
using System.Buffers;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Filbert.Hosting;

internal ref struct WireReader(ReadOnlySpan<byte> message)
{
    private ReadOnlySpan<byte> _rest = message;

    public unsafe T Read<T>()
        where T : unmanaged => MemoryMarshal.Read<T>(Take(sizeof(T)));

    public int Count() => Read<int>();

    public ReadOnlySpan<byte> Bytes() => Take(Count());

    public string Text() => Encoding.UTF8.GetString(Bytes());

    public ReadOnlySpan<byte> Take(int length)
    {
        ReadOnlySpan<byte> taken = _rest[..length];
        _rest = _rest[length..];
        return taken;
    }
}

internal sealed class WireWriter
{
    private readonly ArrayBufferWriter<byte> _buffer = new();

    public ReadOnlySpan<byte> Written => _buffer.WrittenSpan;

    public void Write<T>(T value)
        where T : unmanaged => _buffer.Write(MemoryMarshal.AsBytes(new ReadOnlySpan<T>(in value)));

    public void Bytes(ReadOnlySpan<byte> bytes)
    {
        Write(bytes.Length);
        _buffer.Write(bytes);
    }

    public void Text(string text) => Bytes(Encoding.UTF8.GetBytes(text));

    public void List<T>(IReadOnlyCollection<T> items, Action<T> write)
    {
        Write(items.Count);
        foreach (T item in items)
        {
            write(item);
        }
    }

    public void Location(SourceLocation? location)
    {
        Write(location is not null);
        if (location is var (file, line, column))
        {
            Text(file);
            Write(line);
            Write(column);
        }
    }
}

/// <summary>A place in a script. Lines and columns count from 1; column 0 means the whole line.</summary>
internal sealed record SourceLocation(string File, int Line, int Column = 0);
