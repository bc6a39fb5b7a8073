// Replacements for the functions of Math, MathF, float and double whose last bits depend on the platform.

using System.ComponentModel;
using System.Numerics;

#pragma warning disable CS1591 // Each member does what .NET's member of the same name does.

namespace Filbert.Hosting;

/// <summary>
/// The compiler redirects a script's calls to the method of the same name here. It is not meant for use by hand.
/// Functions that IEEE 754 defines exactly, such as <c>Sqrt</c> and <c>Floor</c>, need no replacement.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static class PortableMath<T>
    where T : IFloatingPointIeee754<T>
{
    public static T Sin(T x) => Libm.Has<T>() ? Libm.Call(Unary.Sin, x) : T.Sin(x);

    public static T Cos(T x) => Libm.Has<T>() ? Libm.Call(Unary.Cos, x) : T.Cos(x);

    public static T Tan(T x) => Libm.Has<T>() ? Libm.Call(Unary.Tan, x) : T.Tan(x);

    public static T Asin(T x) => Libm.Has<T>() ? Libm.Call(Unary.Asin, x) : T.Asin(x);

    public static T Acos(T x) => Libm.Has<T>() ? Libm.Call(Unary.Acos, x) : T.Acos(x);

    public static T Atan(T x) => Libm.Has<T>() ? Libm.Call(Unary.Atan, x) : T.Atan(x);

    public static T Sinh(T x) => Libm.Has<T>() ? Libm.Call(Unary.Sinh, x) : T.Sinh(x);

    public static T Cosh(T x) => Libm.Has<T>() ? Libm.Call(Unary.Cosh, x) : T.Cosh(x);

    public static T Tanh(T x) => Libm.Has<T>() ? Libm.Call(Unary.Tanh, x) : T.Tanh(x);

    public static T Asinh(T x) => Libm.Has<T>() ? Libm.Call(Unary.Asinh, x) : T.Asinh(x);

    // libm's function misses some negative arguments, which have no result.
    public static T Acosh(T x) => x < T.One ? T.NaN : Libm.Has<T>() ? Libm.Call(Unary.Acosh, x) : T.Acosh(x);

    public static T Atanh(T x) => Libm.Has<T>() ? Libm.Call(Unary.Atanh, x) : T.Atanh(x);

    // The library is one bit off for 1, where anyone can see it.
    public static T Exp(T x) => x == T.One ? T.E : Libm.Has<T>() ? Libm.Call(Unary.Exp, x) : T.Exp(x);

    public static T Exp2(T x) => Libm.Has<T>() ? Libm.Call(Unary.Exp2, x) : T.Exp2(x);

    public static T ExpM1(T x) => Libm.Has<T>() ? Libm.Call(Unary.ExpM1, x) : T.ExpM1(x);

    public static T Log(T x) => Libm.Has<T>() ? Libm.Call(Unary.Log, x) : T.Log(x);

    public static T LogP1(T x) => Libm.Has<T>() ? Libm.Call(Unary.LogP1, x) : T.LogP1(x);

    public static T Log2(T x) => Libm.Has<T>() ? Libm.Call(Unary.Log2, x) : T.Log2(x);

    public static T Log10(T x) => Libm.Has<T>() ? Libm.Call(Unary.Log10, x) : T.Log10(x);

    public static T Cbrt(T x) => Libm.Has<T>() ? Libm.Call(Unary.Cbrt, x) : T.Cbrt(x);

    public static T Atan2(T y, T x) => Libm.Has<T>() ? Libm.Call(Binary.Atan2, y, x) : T.Atan2(y, x);

    public static T Pow(T x, T y) => Libm.Has<T>() ? Libm.Call(Binary.Pow, x, y) : T.Pow(x, y);

    public static (T Sin, T Cos) SinCos(T x) => (Sin(x), Cos(x));

    public static T AsinPi(T x) => Asin(x) / T.Pi;

    public static T AcosPi(T x) => Acos(x) / T.Pi;

    public static T AtanPi(T x) => Atan(x) / T.Pi;

    public static T Atan2Pi(T y, T x) => Atan2(y, x) / T.Pi;

    public static T Exp10(T x) => Pow(T.CreateTruncating(10), x);

    public static T Exp2M1(T x) => Exp2(x) - T.One;

    public static T Exp10M1(T x) => Exp10(x) - T.One;

    public static T Log2P1(T x) => Log2(x + T.One);

    public static T Log10P1(T x) => Log10(x + T.One);

    public static T Log(T x, T newBase) =>
        newBase == T.One || (x != T.One && (T.IsZero(newBase) || T.IsPositiveInfinity(newBase)))
            ? T.NaN
            : Log(x) / Log(newBase);

    public static T RootN(T x, int n)
    {
        bool isEven = n % 2 == 0;
        if (n == 0 || (isEven && x < T.Zero))
        {
            return T.NaN;
        }
        T root = n switch
        {
            2 => T.Sqrt(T.Abs(x)),
            3 => Cbrt(x),
            _ => T.CreateTruncating(PortableMath<double>.Pow(double.CreateTruncating(T.Abs(x)), 1.0 / n)),
        };
        return isEven ? root : T.CopySign(root, x);
    }

    // .NET computes the rest with whichever instructions the CPU has. These versions are exact.
    public static T ReciprocalEstimate(T x) => T.One / x;

    public static T ReciprocalSqrtEstimate(T x) => T.One / T.Sqrt(x);

    public static T MultiplyAddEstimate(T left, T right, T addend) => T.FusedMultiplyAdd(left, right, addend);

    public static T Lerp(T from, T to, T amount) => T.FusedMultiplyAdd(from, T.One - amount, to * amount);
}
