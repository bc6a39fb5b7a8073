// A vector of two floats.

using System;
using System.Text.Json.Serialization;
using static Filbert.Hosting.PortableMath<float>;

namespace Filbert;

/// <summary>A point or direction in the XY plane.</summary>
public record struct Vector2
{
    /// <summary>The X component.</summary>
    [JsonInclude]
    public float X;

    /// <summary>The Y component.</summary>
    [JsonInclude]
    public float Y;

    /// <summary>Creates a vector from its components.</summary>
    public Vector2(float x, float y) => (X, Y) = (x, y);

    /// <summary>Creates a vector whose components all have the same value.</summary>
    public Vector2(float all) => (X, Y) = (all, all);

    /// <summary>The vector whose components are all 0.</summary>
    public static Vector2 Zero => default;

    /// <summary>The vector whose components are all 1.</summary>
    public static Vector2 One => new(1);

    /// <summary>The vector of length 1 along the X axis.</summary>
    public static Vector2 UnitX => new(1, 0);

    /// <summary>The vector of length 1 along the Y axis.</summary>
    public static Vector2 UnitY => new(0, 1);

    /// <summary>The vector scaled to length 1. The zero vector stays zero.</summary>
    [JsonIgnore]
    public readonly Vector2 Normalized => Length() is > 0 and var length ? this / length : Zero;

    /// <summary>The direction in radians, anticlockwise from the X axis, between -π and π.</summary>
    [JsonIgnore]
    public readonly float Angle => Atan2(Y, X);

    /// <summary>The vector rotated by a quarter turn anticlockwise.</summary>
    [JsonIgnore]
    public readonly Vector2 Perpendicular => new(-Y, X);

    /// <summary>Converts to a 3D vector whose Z is 0.</summary>
    public static implicit operator Vector3(Vector2 v) => new(v, 0);

    /// <summary>Converts to .NET's vector.</summary>
    public static implicit operator System.Numerics.Vector2(Vector2 v) => new(v.X, v.Y);

    /// <summary>Converts from .NET's vector.</summary>
    public static implicit operator Vector2(System.Numerics.Vector2 v) => new(v.X, v.Y);

    /// <summary>Adds two vectors.</summary>
    public static Vector2 operator +(Vector2 a, Vector2 b) => new(a.X + b.X, a.Y + b.Y);

    /// <summary>Subtracts the second vector from the first.</summary>
    public static Vector2 operator -(Vector2 a, Vector2 b) => new(a.X - b.X, a.Y - b.Y);

    /// <summary>Negates a vector.</summary>
    public static Vector2 operator -(Vector2 a) => new(-a.X, -a.Y);

    /// <summary>Multiplies two vectors component by component.</summary>
    public static Vector2 operator *(Vector2 a, Vector2 b) => new(a.X * b.X, a.Y * b.Y);

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector2 operator *(Vector2 a, float k) => new(a.X * k, a.Y * k);

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector2 operator *(float k, Vector2 a) => a * k;

    /// <summary>Divides a vector by a number.</summary>
    public static Vector2 operator /(Vector2 a, float k) => new(a.X / k, a.Y / k);

    /// <summary>Returns the dot product of two vectors.</summary>
    public static float Dot(Vector2 a, Vector2 b) => a.X * b.X + a.Y * b.Y;

    /// <summary>Returns the distance between two points.</summary>
    public static float Distance(Vector2 a, Vector2 b) => (a - b).Length();

    /// <summary>Interpolates linearly between two points. <paramref name="t"/> is not clamped.</summary>
    public static Vector2 Lerp(Vector2 a, Vector2 b, float t) => a + (b - a) * t;

    /// <summary>Creates a vector of length 1 that points at an angle anticlockwise from the X axis.</summary>
    public static Vector2 FromAngle(float radians) => new(Cos(radians), Sin(radians));

    /// <summary>
    /// Returns the Z of the cross product. It is positive if <paramref name="b"/> points anticlockwise from <paramref
    /// name="a"/>.
    /// </summary>
    public static float Cross(Vector2 a, Vector2 b) => a.X * b.Y - a.Y * b.X;

    /// <summary>Clamps each component between those of <paramref name="min"/> and <paramref name="max"/>.</summary>
    public static Vector2 Clamp(Vector2 v, Vector2 min, Vector2 max) =>
        new(Math.Clamp(v.X, min.X, max.X), Math.Clamp(v.Y, min.Y, max.Y));

    /// <summary>Moves a point towards a target by at most <paramref name="step"/>, without overshooting.</summary>
    public static Vector2 MoveTowards(Vector2 from, Vector2 to, float step) =>
        Distance(from, to) <= step ? to : from + (to - from).Normalized * step;

    /// <summary>Moves a point smoothly towards a target, as <see cref="Maths.Damp"/> does for a number.</summary>
    public static Vector2 Damp(Vector2 from, Vector2 to, float halfLife, float delta) =>
        Lerp(from, to, Maths.DampFactor(halfLife, delta));

    /// <summary>Reflects a vector off a surface. The normal must have length 1.</summary>
    public static Vector2 Reflect(Vector2 v, Vector2 normal) => v - normal * (2 * Dot(v, normal));

    /// <summary>Returns the vector, shortened if necessary so that it is at most this long.</summary>
    public readonly Vector2 Limited(float length) => Length() > length ? Normalized * length : this;

    /// <summary>Returns the vector rotated anticlockwise by an angle.</summary>
    public readonly Vector2 Rotated(float radians) => this * Cos(radians) + Perpendicular * Sin(radians);

    /// <summary>Returns the length of the vector.</summary>
    public readonly float Length() => MathF.Sqrt(LengthSquared());

    /// <summary>Returns the squared length, which is faster to compute than the length.</summary>
    public readonly float LengthSquared() => Dot(this, this);

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => $"({X}, {Y})";
}
