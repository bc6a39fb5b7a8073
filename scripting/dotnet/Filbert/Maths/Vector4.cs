// A vector of four floats.

using System;

namespace Filbert;

/// <summary>A vector of four floats.</summary>
public record struct Vector4
{
    /// <summary>A component.</summary>
    public float X, Y, Z, W;

    /// <summary>A vector from its components.</summary>
    public Vector4(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

    /// <summary>A vector whose components are all the same.</summary>
    public Vector4(float all) => (X, Y, Z, W) = (all, all, all, all);

    /// <summary>A vector with one more component.</summary>
    public Vector4(Vector3 xyz, float w) => (X, Y, Z, W) = (xyz.X, xyz.Y, xyz.Z, w);

    /// <summary>All zeros.</summary>
    public static Vector4 Zero => default;

    /// <summary>All ones.</summary>
    public static Vector4 One => new(1);

    /// <summary>All components but the last.</summary>
    public Vector3 XYZ
    {
        readonly get => new(X, Y, Z);
        set => (X, Y, Z) = (value.X, value.Y, value.Z);
    }

    /// <summary>The same direction at length 1. Zero stays zero.</summary>
    public readonly Vector4 Normalized => Length() is > 0 and var length ? this / length : Zero;

    /// <summary>The sum.</summary>
    public static Vector4 operator +(Vector4 a, Vector4 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z, a.W + b.W);

    /// <summary>The difference.</summary>
    public static Vector4 operator -(Vector4 a, Vector4 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z, a.W - b.W);

    /// <summary>The opposite.</summary>
    public static Vector4 operator -(Vector4 a) => new(-a.X, -a.Y, -a.Z, -a.W);

    /// <summary>The product of each pair of components.</summary>
    public static Vector4 operator *(Vector4 a, Vector4 b) => new(a.X * b.X, a.Y * b.Y, a.Z * b.Z, a.W * b.W);

    /// <summary>The vector scaled.</summary>
    public static Vector4 operator *(Vector4 a, float k) => new(a.X * k, a.Y * k, a.Z * k, a.W * k);

    /// <summary>The vector scaled.</summary>
    public static Vector4 operator *(float k, Vector4 a) => a * k;

    /// <summary>The vector scaled down.</summary>
    public static Vector4 operator /(Vector4 a, float k) => new(a.X / k, a.Y / k, a.Z / k, a.W / k);

    /// <summary>The dot product.</summary>
    public static float Dot(Vector4 a, Vector4 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z + a.W * b.W;

    /// <summary>The distance between two points.</summary>
    public static float Distance(Vector4 a, Vector4 b) => (a - b).Length();

    /// <summary>The point a fraction <paramref name="t"/> of the way from one to the other.</summary>
    public static Vector4 Lerp(Vector4 a, Vector4 b, float t) => a + (b - a) * t;

    /// <summary>The length.</summary>
    public readonly float Length() => MathF.Sqrt(LengthSquared());

    /// <summary>The length squared, which is quicker to find.</summary>
    public readonly float LengthSquared() => Dot(this, this);

    /// <inheritdoc/>
    public override readonly string ToString() => $"({X}, {Y}, {Z}, {W})";
}
