// Numeric helpers that games need and MathF lacks.

using System;
using Filbert.Hosting;

namespace Filbert;

/// <summary>Functions that interpolate and wrap numbers. Angles are in radians.</summary>
public static class Maths
{
    /// <summary>One degree in radians. For a right angle, write <c>90 * Maths.Degrees</c>.</summary>
    public const float Degrees = MathF.PI / 180;

    /// <summary>
    /// Interpolates linearly. <paramref name="t"/> is 0 at <paramref name="a"/> and 1 at <paramref name="b"/>, and is
    /// not clamped.
    /// </summary>
    public static float Lerp(float a, float b, float t) => a + (b - a) * t;

    /// <summary>
    /// Returns the fraction of the way from <paramref name="a"/> to <paramref name="b"/> at which a value lies, clamped
    /// to between 0 and 1.
    /// </summary>
    public static float InverseLerp(float a, float b, float value) =>
        a == b ? 0 : Math.Clamp((value - a) / (b - a), 0, 1);

    /// <summary>Works like <see cref="InverseLerp"/>, but eases in and out at the ends.</summary>
    public static float SmoothStep(float a, float b, float value) =>
        InverseLerp(a, b, value) is var t ? t * t * (3 - 2 * t) : 0;

    /// <summary>Moves a number towards a target by at most <paramref name="step"/>, without overshooting.</summary>
    public static float MoveTowards(float from, float to, float step) =>
        MathF.Abs(to - from) <= step ? to : from + MathF.CopySign(step, to - from);

    /// <summary>
    /// Moves a number smoothly towards a target, halving the gap every <paramref name="halfLife"/> seconds at any frame
    /// rate. Pass the frame's duration as <paramref name="delta"/>.
    /// </summary>
    public static float Damp(float from, float to, float halfLife, float delta) =>
        Lerp(from, to, DampFactor(halfLife, delta));

    /// <summary>
    /// Wraps a value into the range from 0 to <paramref name="length"/>. Unlike <c>%</c>, it also wraps negative
    /// values.
    /// </summary>
    public static float Wrap(float value, float length) => value - MathF.Floor(value / length) * length;

    /// <summary>
    /// Returns a number that goes back and forth between 0 and <paramref name="length"/> as the value grows.
    /// </summary>
    public static float PingPong(float value, float length) => length - MathF.Abs(Wrap(value, 2 * length) - length);

    /// <summary>Returns the shortest signed turn from one angle to another, between -π and π.</summary>
    public static float DeltaAngle(float from, float to) => Wrap(to - from + MathF.PI, MathF.Tau) - MathF.PI;

    internal static float DampFactor(float halfLife, float delta) =>
        halfLife > 0 ? 1 - PortableMath<float>.Exp2(-delta / halfLife) : 1;
}
