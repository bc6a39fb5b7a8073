// A vector of three floats.

using System;

namespace Filbert;

/// <summary>A point or direction in space. Y is up, and a camera looks along -Z.</summary>
public record struct Vector3
{
    /// <summary>A component.</summary>
    public float X, Y, Z;

    /// <summary>A vector from its components.</summary>
    public Vector3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

    /// <summary>A vector whose components are all the same.</summary>
    public Vector3(float all) => (X, Y, Z) = (all, all, all);

    /// <summary>A vector with one more component.</summary>
    public Vector3(Vector2 xy, float z) => (X, Y, Z) = (xy.X, xy.Y, z);

    /// <summary>All zeros.</summary>
    public static Vector3 Zero => default;

    /// <summary>All ones.</summary>
    public static Vector3 One => new(1);

    /// <summary>One unit along X.</summary>
    public static Vector3 UnitX => new(1, 0, 0);

    /// <summary>One unit along Y.</summary>
    public static Vector3 UnitY => new(0, 1, 0);

    /// <summary>One unit along Z.</summary>
    public static Vector3 UnitZ => new(0, 0, 1);

    /// <summary>All components but the last.</summary>
    public Vector2 XY
    {
        readonly get => new(X, Y);
        set => (X, Y) = (value.X, value.Y);
    }

    /// <summary>The same direction at length 1. Zero stays zero.</summary>
    public readonly Vector3 Normalized => Length() is > 0 and var length ? this / length : Zero;

    /// <summary>The sum.</summary>
    public static Vector3 operator +(Vector3 a, Vector3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

    /// <summary>The difference.</summary>
    public static Vector3 operator -(Vector3 a, Vector3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

    /// <summary>The opposite.</summary>
    public static Vector3 operator -(Vector3 a) => new(-a.X, -a.Y, -a.Z);

    /// <summary>The product of each pair of components.</summary>
    public static Vector3 operator *(Vector3 a, Vector3 b) => new(a.X * b.X, a.Y * b.Y, a.Z * b.Z);

    /// <summary>The vector scaled.</summary>
    public static Vector3 operator *(Vector3 a, float k) => new(a.X * k, a.Y * k, a.Z * k);

    /// <summary>The vector scaled.</summary>
    public static Vector3 operator *(float k, Vector3 a) => a * k;

    /// <summary>The vector scaled down.</summary>
    public static Vector3 operator /(Vector3 a, float k) => new(a.X / k, a.Y / k, a.Z / k);

    /// <summary>The dot product.</summary>
    public static float Dot(Vector3 a, Vector3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

    /// <summary>The cross product, by the right-hand rule.</summary>
    public static Vector3 Cross(Vector3 a, Vector3 b) =>
        new(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

    /// <summary>The distance between two points.</summary>
    public static float Distance(Vector3 a, Vector3 b) => (a - b).Length();

    /// <summary>The point a fraction <paramref name="t"/> of the way from one to the other.</summary>
    public static Vector3 Lerp(Vector3 a, Vector3 b, float t) => a + (b - a) * t;

    /// <summary>Moves towards a target by at most <paramref name="step"/>, and never past it.</summary>
    public static Vector3 MoveTowards(Vector3 from, Vector3 to, float step) =>
        Distance(from, to) <= step ? to : from + (to - from).Normalized * step;

    /// <summary>Closes half the gap to a target every <paramref name="halfLife"/> seconds, at any frame rate.</summary>
    public static Vector3 Damp(Vector3 from, Vector3 to, float halfLife, float delta) =>
        Lerp(from, to, Maths.Closed(halfLife, delta));

    /// <summary>The vector bounced off a surface whose normal has length 1.</summary>
    public static Vector3 Reflect(Vector3 v, Vector3 normal) => v - normal * (2 * Dot(v, normal));

    /// <summary>The same direction, at no more than this length.</summary>
    public readonly Vector3 Limited(float length) => Length() > length ? Normalized * length : this;

    /// <summary>The length.</summary>
    public readonly float Length() => MathF.Sqrt(LengthSquared());

    /// <summary>The length squared, which is quicker to find.</summary>
    public readonly float LengthSquared() => Dot(this, this);

    /// <inheritdoc/>
    public override readonly string ToString() => $"({X}, {Y}, {Z})";
}
