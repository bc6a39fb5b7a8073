// Finds the memory offsets of fields, so that they can be copied without reflection's boxing.

using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Filbert.Hosting.State;

internal static unsafe class Offsets
{
    /// <summary>The first field of an object, or the first item of an array.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref byte StartOf(object value) => ref value is Array array
        ? ref MemoryMarshal.GetArrayDataReference(array)
        : ref Unsafe.As<RawObject>(value).First;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref T At<T>(ref byte start, nint offset) => ref Unsafe.As<byte, T>(ref Unsafe.Add(ref start, offset));

    /// <summary>The bytes that a field or an array's item of this type takes.</summary>
    public static int SizeOf(Type type) => RuntimeHelpers.SizeOf(type.TypeHandle);

    /// <summary>Returns each field's byte offset from <see cref="StartOf"/>.</summary>
    public static int[] Of(FieldInfo[] fields)
    {
        var offsets = new int[fields.Length];
        if (fields.Length == 0)
        {
            return offsets;
        }
        Type[] parameters = [typeof(nint), typeof(int[])];
        var method = new DynamicMethod("Measure", null, parameters, restrictedSkipVisibility: true);
        ILGenerator code = method.GetILGenerator();
        for (int i = 0; i < fields.Length; i++)
        {
            // Only addresses are taken, so any readable address can stand in for a value of the type.
            code.Emit(OpCodes.Ldarg_1);
            code.Emit(OpCodes.Ldc_I4, i);
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldflda, fields[i]);
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Sub);
            code.Emit(OpCodes.Conv_I4);
            // An object's fields follow the pointer to its type.
            code.Emit(OpCodes.Ldc_I4, fields[i].DeclaringType!.IsValueType ? 0 : nint.Size);
            code.Emit(OpCodes.Sub);
            code.Emit(OpCodes.Stelem_I4);
        }
        code.Emit(OpCodes.Ret);
        long standIn = 0;
        method.CreateDelegate<Action<nint, int[]>>()((nint)(&standIn), offsets);
        return offsets;
    }

    private sealed class RawObject
    {
        public byte First;
    }
}
