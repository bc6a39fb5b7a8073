// Typed wrappers around the Rust functions in EngineFunctions.

using System;
using System.Text;

namespace Filbert.Hosting;

internal static unsafe class Engine
{
    private static EngineFunctions s_functions;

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

    public static bool IsAlive(void* world, ulong entity) => s_functions.IsAlive(world, entity) != 0;

    public static bool FindTransform(void* world, ulong entity, out TransformRow row)
    {
        TransformRow found = default;
        bool exists = s_functions.FindTransform(world, entity, &found) != 0;
        row = found;
        return exists;
    }

    public static ulong StableId(void* world, ulong entity) => s_functions.StableId(world, entity);

    public static ReadOnlySpan<byte> Name(void* world, ulong entity)
    {
        Bytes name = default;
        s_functions.Name(world, entity, &name);
        return name.Span;
    }

    public static ulong Find(void* world, ReadOnlySpan<byte> name)
    {
        fixed (byte* start = name)
        {
            return s_functions.Find(world, new Bytes(start, name.Length));
        }
    }

    public static CallStatus Call(
        Frame* frame, ReadOnlySpan<byte> function, ReadOnlySpan<byte> arguments, out ReadOnlySpan<byte> reply)
    {
        Bytes bytes = default;
        fixed (byte* name = function, start = arguments)
        {
            CallStatus status =
                s_functions.Call(frame, new Bytes(name, function.Length), new Bytes(start, arguments.Length), &bytes);
            reply = bytes.Span;
            return status;
        }
    }

    public static CallStatus CreateAdded(Frame* frame, ulong root, int removedClass, out ReadOnlySpan<byte> reply)
    {
        Bytes bytes = default;
        CallStatus status = s_functions.CreateAdded(frame, root, removedClass, &bytes);
        reply = bytes.Span;
        return status;
    }
}
