// A vector of three floats.

using System;
using System.Text.Json.Serialization;

namespace Filbert;

/// <summary>A point or direction in space. Y is up, and a camera looks along -Z.</summary>
public record struct Vector3
{
    /// <summary>The X component.</summary>
    [JsonInclude]
    public float X;

    /// <summary>The Y component.</summary>
    [JsonInclude]
    public float Y;

    /// <summary>The Z component.</summary>
    [JsonInclude]
    public float Z;

    /// <summary>Creates a vector from its components.</summary>
    public Vector3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

    /// <summary>Creates a vector whose components all have the same value.</summary>
    public Vector3(float all) => (X, Y, Z) = (all, all, all);

    /// <summary>Creates a vector from a 2D vector and a Z component.</summary>
    public Vector3(Vector2 xy, float z) => (X, Y, Z) = (xy.X, xy.Y, z);

    /// <summary>The vector whose components are all 0.</summary>
    public static Vector3 Zero => default;

    /// <summary>The vector whose components are all 1.</summary>
    public static Vector3 One => new(1);

    /// <summary>The vector of length 1 along the X axis.</summary>
    public static Vector3 UnitX => new(1, 0, 0);

    /// <summary>The vector of length 1 along the Y axis.</summary>
    public static Vector3 UnitY => new(0, 1, 0);

    /// <summary>The vector of length 1 along the Z axis.</summary>
    public static Vector3 UnitZ => new(0, 0, 1);

    /// <summary>The direction that an unrotated entity or camera faces: -Z.</summary>
    public static Vector3 Forward => new(0, 0, -1);

    /// <summary>The right of an unrotated entity: +X.</summary>
    public static Vector3 Right => UnitX;

    /// <summary>The top of an unrotated entity: +Y.</summary>
    public static Vector3 Up => UnitY;

    /// <summary>The X and Y components as a 2D vector. Setting it keeps Z.</summary>
    [JsonIgnore]
    public Vector2 XY
    {
        readonly get => new(X, Y);
        set => (X, Y) = (value.X, value.Y);
    }

    /// <summary>The vector scaled to length 1. The zero vector stays zero.</summary>
    [JsonIgnore]
    public readonly Vector3 Normalized => Length() is > 0 and var length ? this / length : Zero;

    /// <summary>Converts to .NET's vector.</summary>
    public static implicit operator System.Numerics.Vector3(Vector3 v) => new(v.X, v.Y, v.Z);

    /// <summary>Converts from .NET's vector.</summary>
    public static implicit operator Vector3(System.Numerics.Vector3 v) => new(v.X, v.Y, v.Z);

    /// <summary>Adds two vectors.</summary>
    public static Vector3 operator +(Vector3 a, Vector3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

    /// <summary>Subtracts the second vector from the first.</summary>
    public static Vector3 operator -(Vector3 a, Vector3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

    /// <summary>Negates a vector.</summary>
    public static Vector3 operator -(Vector3 a) => new(-a.X, -a.Y, -a.Z);

    /// <summary>Multiplies two vectors component by component.</summary>
    public static Vector3 operator *(Vector3 a, Vector3 b) => new(a.X * b.X, a.Y * b.Y, a.Z * b.Z);

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector3 operator *(Vector3 a, float k) => new(a.X * k, a.Y * k, a.Z * k);

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector3 operator *(float k, Vector3 a) => a * k;

    /// <summary>Divides a vector by a number.</summary>
    public static Vector3 operator /(Vector3 a, float k) => new(a.X / k, a.Y / k, a.Z / k);

    /// <summary>Returns the dot product of two vectors.</summary>
    public static float Dot(Vector3 a, Vector3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

    /// <summary>Returns the cross product, by the right-hand rule.</summary>
    public static Vector3 Cross(Vector3 a, Vector3 b) =>
        new(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

    /// <summary>Returns the distance between two points.</summary>
    public static float Distance(Vector3 a, Vector3 b) => (a - b).Length();

    /// <summary>Interpolates linearly between two points. <paramref name="t"/> is not clamped.</summary>
    public static Vector3 Lerp(Vector3 a, Vector3 b, float t) => a + (b - a) * t;

    /// <summary>Moves a point towards a target by at most <paramref name="step"/>, without overshooting.</summary>
    public static Vector3 MoveTowards(Vector3 from, Vector3 to, float step) =>
        Distance(from, to) <= step ? to : from + (to - from).Normalized * step;

    /// <summary>Moves a point smoothly towards a target, as <see cref="Maths.Damp"/> does for a number.</summary>
    public static Vector3 Damp(Vector3 from, Vector3 to, float halfLife, float delta) =>
        Lerp(from, to, Maths.DampFactor(halfLife, delta));

    /// <summary>Reflects a vector off a surface. The normal must have length 1.</summary>
    public static Vector3 Reflect(Vector3 v, Vector3 normal) => v - normal * (2 * Dot(v, normal));

    /// <summary>Returns the vector, shortened if necessary so that it is at most this long.</summary>
    public readonly Vector3 Limited(float length) => Length() > length ? Normalized * length : this;

    /// <summary>Returns the length of the vector.</summary>
    public readonly float Length() => MathF.Sqrt(LengthSquared());

    /// <summary>Returns the squared length, which is faster to compute than the length.</summary>
    public readonly float LengthSquared() => Dot(this, this);

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => $"({X}, {Y}, {Z})";
}
