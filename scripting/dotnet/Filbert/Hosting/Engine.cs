// Typed wrappers around the Rust functions in EngineFunctions.

using System;
using System.Text;

namespace Filbert.Hosting;

internal static unsafe class Engine
{
    private static EngineFunctions s_functions;

    public static ref readonly EngineFunctions Functions => ref s_functions;

    public static void Connect(in EngineFunctions functions) => s_functions = functions;

    /// <summary>Appends bytes to the buffer that Rust passed for a call's reply.</summary>
    public static void Reply(void* reply, ReadOnlySpan<byte> bytes)
    {
        fixed (byte* start = bytes)
        {
            s_functions.Append(reply, new Bytes(start, bytes.Length));
        }
    }

    public static void Log(LogLevel level, string message)
    {
        byte[] text = Encoding.UTF8.GetBytes(message);
        fixed (byte* start = text)
        {
            s_functions.Log(level, new Bytes(start, text.Length));
        }
    }

    public static ulong StableId(void* world, ulong entity) => s_functions.StableId(world, entity);

    public static ReadOnlySpan<byte> Name(void* world, ulong entity)
    {
        Bytes name = default;
        s_functions.Name(world, entity, &name);
        return name.Span;
    }

    public static ReadOnlySpan<byte> CreateAdded(Frame* frame, ulong root, int removedClass)
    {
        Bytes reply = default;
        CallStatus status = s_functions.CreateAdded(frame, root, removedClass, &reply);
        return Call.Check(status, reply).Span;
    }
}
