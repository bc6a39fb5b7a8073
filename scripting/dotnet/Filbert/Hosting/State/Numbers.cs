// Converts a captured number for a field whose type has changed since the capture.

using System;
using System.Runtime.InteropServices;

namespace Filbert.Hosting.State;

internal static class Numbers
{
    /// <summary>An integer of any width, sign-extended.</summary>
    public static long Bits(object integer) => integer is ulong big ? (long)big : Convert.ToInt64(integer);

    public static object Read(TypeCode code, ReadOnlySpan<byte> bytes) => code switch
    {
        TypeCode.Boolean => bytes[0] != 0,
        TypeCode.SByte => (sbyte)bytes[0],
        TypeCode.Byte => bytes[0],
        TypeCode.Int16 => MemoryMarshal.Read<short>(bytes),
        TypeCode.Char or TypeCode.UInt16 => MemoryMarshal.Read<ushort>(bytes),
        TypeCode.Int32 => MemoryMarshal.Read<int>(bytes),
        TypeCode.UInt32 => MemoryMarshal.Read<uint>(bytes),
        TypeCode.Int64 => MemoryMarshal.Read<long>(bytes),
        TypeCode.UInt64 => MemoryMarshal.Read<ulong>(bytes),
        TypeCode.Single => MemoryMarshal.Read<float>(bytes),
        _ => MemoryMarshal.Read<double>(bytes),
    };

    /// <summary>
    /// Converts a number, rounding it if necessary, and stores it. A number that is out of range is not stored.
    /// </summary>
    public static void Store(object number, TypeCode code, ref byte target)
    {
        try
        {
            object converted = Convert.ChangeType(number, code is TypeCode.Char ? TypeCode.UInt16 : code);
            MemoryMarshal.CreateSpan(ref Offsets.StartOf(converted), LeafField.SizeOf(code))
                .CopyTo(MemoryMarshal.CreateSpan(ref target, LeafField.SizeOf(code)));
        }
        catch (OverflowException)
        {
            // The field keeps its initial value.
        }
    }
}
