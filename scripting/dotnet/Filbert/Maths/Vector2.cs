// A vector of two floats.

using System;

namespace Filbert;

/// <summary>A point or direction in the XY plane.</summary>
public record struct Vector2
{
    /// <summary>A component.</summary>
    public float X, Y;

    /// <summary>A vector from its components.</summary>
    public Vector2(float x, float y) => (X, Y) = (x, y);

    /// <summary>A vector whose components are all the same.</summary>
    public Vector2(float all) => (X, Y) = (all, all);

    /// <summary>All zeros.</summary>
    public static Vector2 Zero => default;

    /// <summary>All ones.</summary>
    public static Vector2 One => new(1);

    /// <summary>One unit along X.</summary>
    public static Vector2 UnitX => new(1, 0);

    /// <summary>One unit along Y.</summary>
    public static Vector2 UnitY => new(0, 1);

    /// <summary>The same direction at length 1. Zero stays zero.</summary>
    public readonly Vector2 Normalized => Length() is > 0 and var length ? this / length : Zero;

    /// <summary>Its direction in radians, anticlockwise from X, within half a turn.</summary>
    public readonly float Angle => MathF.Atan2(Y, X);

    /// <summary>The vector turned a quarter anticlockwise.</summary>
    public readonly Vector2 Perpendicular => new(-Y, X);

    /// <summary>The same point at Z = 0.</summary>
    public static implicit operator Vector3(Vector2 v) => new(v, 0);

    /// <summary>The sum.</summary>
    public static Vector2 operator +(Vector2 a, Vector2 b) => new(a.X + b.X, a.Y + b.Y);

    /// <summary>The difference.</summary>
    public static Vector2 operator -(Vector2 a, Vector2 b) => new(a.X - b.X, a.Y - b.Y);

    /// <summary>The opposite.</summary>
    public static Vector2 operator -(Vector2 a) => new(-a.X, -a.Y);

    /// <summary>The product of each pair of components.</summary>
    public static Vector2 operator *(Vector2 a, Vector2 b) => new(a.X * b.X, a.Y * b.Y);

    /// <summary>The vector scaled.</summary>
    public static Vector2 operator *(Vector2 a, float k) => new(a.X * k, a.Y * k);

    /// <summary>The vector scaled.</summary>
    public static Vector2 operator *(float k, Vector2 a) => a * k;

    /// <summary>The vector scaled down.</summary>
    public static Vector2 operator /(Vector2 a, float k) => new(a.X / k, a.Y / k);

    /// <summary>The dot product.</summary>
    public static float Dot(Vector2 a, Vector2 b) => a.X * b.X + a.Y * b.Y;

    /// <summary>The distance between two points.</summary>
    public static float Distance(Vector2 a, Vector2 b) => (a - b).Length();

    /// <summary>The point a fraction <paramref name="t"/> of the way from one to the other.</summary>
    public static Vector2 Lerp(Vector2 a, Vector2 b, float t) => a + (b - a) * t;

    /// <summary>The vector of length 1 at this angle.</summary>
    public static Vector2 FromAngle(float radians) => new(MathF.Cos(radians), MathF.Sin(radians));

    /// <summary>Positive if <paramref name="b"/> is anticlockwise of <paramref name="a"/>.</summary>
    public static float Cross(Vector2 a, Vector2 b) => a.X * b.Y - a.Y * b.X;

    /// <summary>Each component kept within those of two corners.</summary>
    public static Vector2 Clamp(Vector2 v, Vector2 min, Vector2 max) =>
        new(Math.Clamp(v.X, min.X, max.X), Math.Clamp(v.Y, min.Y, max.Y));

    /// <summary>Moves towards a target by at most <paramref name="step"/>, and never past it.</summary>
    public static Vector2 MoveTowards(Vector2 from, Vector2 to, float step) =>
        Distance(from, to) <= step ? to : from + (to - from).Normalized * step;

    /// <summary>Closes half the gap to a target every <paramref name="halfLife"/> seconds, at any frame rate.</summary>
    public static Vector2 Damp(Vector2 from, Vector2 to, float halfLife, float delta) =>
        Lerp(from, to, Maths.Closed(halfLife, delta));

    /// <summary>The vector bounced off a surface whose normal has length 1.</summary>
    public static Vector2 Reflect(Vector2 v, Vector2 normal) => v - normal * (2 * Dot(v, normal));

    /// <summary>The same direction, at no more than this length.</summary>
    public readonly Vector2 Limited(float length) => Length() > length ? Normalized * length : this;

    /// <summary>The vector turned anticlockwise.</summary>
    public readonly Vector2 Rotated(float radians) => this * MathF.Cos(radians) + Perpendicular * MathF.Sin(radians);

    /// <summary>The length.</summary>
    public readonly float Length() => MathF.Sqrt(LengthSquared());

    /// <summary>The length squared, which is quicker to find.</summary>
    public readonly float LengthSquared() => Dot(this, this);

    /// <inheritdoc/>
    public override readonly string ToString() => $"({X}, {Y})";
}
