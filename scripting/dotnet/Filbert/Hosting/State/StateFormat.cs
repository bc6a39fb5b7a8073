// How a captured state stores variable-length data.
//
// A captured state is not a message: Rust only stores and hashes its bytes, and never decodes them. A game may keep
// hundreds of snapshots, so the state uses 32-bit lengths where messages use 64-bit ones.

using System;
using System.Text;

namespace Filbert.Hosting.State;

internal static class StateFormat
{
    /// <summary>Writes bytes after their 32-bit length.</summary>
    public static void Block(this MessageWriter writer, ReadOnlySpan<byte> bytes)
    {
        writer.Write(bytes.Length);
        writer.Append(bytes);
    }

    public static ReadOnlySpan<byte> Block(this scoped ref MessageReader reader) => reader.Take(reader.Read<int>());

    /// <summary>Writes the name of a type or member as a block of UTF-8.</summary>
    public static void Name(this MessageWriter writer, string name) => writer.Block(Encoding.UTF8.GetBytes(name));

    public static string Name(this ref MessageReader reader) => Encoding.UTF8.GetString(reader.Block());
}
