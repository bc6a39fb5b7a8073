// Calls Rust's libm crate, whose results are the same on every platform.

using System.Runtime.CompilerServices;

#pragma warning disable CS0649 // Rust fills these fields in.

namespace Filbert.Hosting;

/// <summary>The functions of one argument, in the order of src/bindings/maths.rs.</summary>
internal enum Unary
{
    Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    Exp, Exp2, ExpM1, Log, LogP1, Log2, Log10, Cbrt,
    Count,
}

/// <summary>The functions of two arguments, which follow the others in the table.</summary>
internal enum Binary { Atan2 = Unary.Count, Pow, End }

/// <summary>The addresses of the functions of one precision.</summary>
[InlineArray((int)Binary.End)]
internal struct LibmFunctions
{
    private nint _first;
}

internal static unsafe class Libm
{
    private static LibmFunctions s_float;
    private static LibmFunctions s_double;

    /// <summary>Takes the table for <c>float</c>, and the one for <c>double</c> that follows it.</summary>
    public static void Connect(LibmFunctions* tables) => (s_float, s_double) = (tables[0], tables[1]);

    /// <summary>
    /// Whether there are functions for this type. There are none when a game's unit tests load the API by themselves.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool Has<T>() => (typeof(T) == typeof(float) || typeof(T) == typeof(double)) && s_float[0] != 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static T Call<T>(Unary function, T x) => typeof(T) == typeof(float)
        ? Unsafe.BitCast<float, T>(Call(s_float[(int)function], Unsafe.BitCast<T, float>(x)))
        : Unsafe.BitCast<double, T>(Call(s_double[(int)function], Unsafe.BitCast<T, double>(x)));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static T Call<T>(Binary function, T x, T y) => typeof(T) == typeof(float)
        ? Unsafe.BitCast<float, T>(
            Call(s_float[(int)function], Unsafe.BitCast<T, float>(x), Unsafe.BitCast<T, float>(y)))
        : Unsafe.BitCast<double, T>(
            Call(s_double[(int)function], Unsafe.BitCast<T, double>(x), Unsafe.BitCast<T, double>(y)));

    // The functions are brief and never block, so the garbage collector need not be told of these calls.
    private static float Call(nint function, float x) =>
        ((delegate* unmanaged[SuppressGCTransition]<float, float>)function)(x);

    private static double Call(nint function, double x) =>
        ((delegate* unmanaged[SuppressGCTransition]<double, double>)function)(x);

    private static float Call(nint function, float x, float y) =>
        ((delegate* unmanaged[SuppressGCTransition]<float, float, float>)function)(x, y);

    private static double Call(nint function, double x, double y) =>
        ((delegate* unmanaged[SuppressGCTransition]<double, double, double>)function)(x, y);
}
