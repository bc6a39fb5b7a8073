// What games need of numbers beyond MathF.

using System;

namespace Filbert;

/// <summary>Easing and wrapping of numbers. Angles are in radians.</summary>
public static class Maths
{
    /// <summary>One degree: write <c>90 * Maths.Degrees</c>.</summary>
    public const float Degrees = MathF.PI / 180;

    /// <summary>The number a fraction <paramref name="t"/> of the way from one to the other.</summary>
    public static float Lerp(float a, float b, float t) => a + (b - a) * t;

    /// <summary>How far a value is from one number to the other, within 0 to 1.</summary>
    public static float InverseLerp(float a, float b, float value) => a == b ? 0 : Math.Clamp((value - a) / (b - a), 0, 1);

    /// <summary>Like <see cref="InverseLerp"/>, but it starts and ends gently.</summary>
    public static float SmoothStep(float a, float b, float value) =>
        InverseLerp(a, b, value) is var t ? t * t * (3 - 2 * t) : 0;

    /// <summary>Moves towards a target by at most <paramref name="step"/>, and never past it.</summary>
    public static float MoveTowards(float from, float to, float step) =>
        MathF.Abs(to - from) <= step ? to : from + MathF.CopySign(step, to - from);

    /// <summary>Closes half the gap to a target every <paramref name="halfLife"/> seconds, at any frame rate.</summary>
    public static float Damp(float from, float to, float halfLife, float delta) => Lerp(from, to, Closed(halfLife, delta));

    /// <summary>The value brought within 0 to <paramref name="length"/> by whole lengths.</summary>
    public static float Wrap(float value, float length) => value - MathF.Floor(value / length) * length;

    /// <summary>Goes from 0 to <paramref name="length"/> and back, again and again, as the value grows.</summary>
    public static float PingPong(float value, float length) => length - MathF.Abs(Wrap(value, 2 * length) - length);

    /// <summary>The shortest turn from one angle to another.</summary>
    public static float DeltaAngle(float from, float to) => Wrap(to - from + MathF.PI, MathF.Tau) - MathF.PI;

    internal static float Closed(float halfLife, float delta) => halfLife > 0 ? 1 - float.Exp2(-delta / halfLife) : 1;
}
