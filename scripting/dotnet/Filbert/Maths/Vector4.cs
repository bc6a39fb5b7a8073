// A vector of four floats.

using System;
using System.Text.Json.Serialization;

namespace Filbert;

/// <summary>A vector of four floats.</summary>
public record struct Vector4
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

    /// <summary>The W component.</summary>
    [JsonInclude]
    public float W;

    /// <summary>Creates a vector from its components.</summary>
    public Vector4(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

    /// <summary>Creates a vector whose components all have the same value.</summary>
    public Vector4(float all) => (X, Y, Z, W) = (all, all, all, all);

    /// <summary>Creates a vector from a 3D vector and a W component.</summary>
    public Vector4(Vector3 xyz, float w) => (X, Y, Z, W) = (xyz.X, xyz.Y, xyz.Z, w);

    /// <summary>The vector whose components are all 0.</summary>
    public static Vector4 Zero => default;

    /// <summary>The vector whose components are all 1.</summary>
    public static Vector4 One => new(1);

    /// <summary>The X, Y and Z components as a 3D vector. Setting it keeps W.</summary>
    [JsonIgnore]
    public Vector3 XYZ
    {
        readonly get => new(X, Y, Z);
        set => (X, Y, Z) = (value.X, value.Y, value.Z);
    }

    /// <summary>The vector scaled to length 1. The zero vector stays zero.</summary>
    [JsonIgnore]
    public readonly Vector4 Normalized => Length() is > 0 and var length ? this / length : Zero;

    /// <summary>Converts to .NET's vector.</summary>
    public static implicit operator System.Numerics.Vector4(Vector4 v) => new(v.X, v.Y, v.Z, v.W);

    /// <summary>Converts from .NET's vector.</summary>
    public static implicit operator Vector4(System.Numerics.Vector4 v) => new(v.X, v.Y, v.Z, v.W);

    /// <summary>Adds two vectors.</summary>
    public static Vector4 operator +(Vector4 a, Vector4 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z, a.W + b.W);

    /// <summary>Subtracts the second vector from the first.</summary>
    public static Vector4 operator -(Vector4 a, Vector4 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z, a.W - b.W);

    /// <summary>Negates a vector.</summary>
    public static Vector4 operator -(Vector4 a) => new(-a.X, -a.Y, -a.Z, -a.W);

    /// <summary>Multiplies two vectors component by component.</summary>
    public static Vector4 operator *(Vector4 a, Vector4 b) => new(a.X * b.X, a.Y * b.Y, a.Z * b.Z, a.W * b.W);

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector4 operator *(Vector4 a, float k) => new(a.X * k, a.Y * k, a.Z * k, a.W * k);

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector4 operator *(float k, Vector4 a) => a * k;

    /// <summary>Divides a vector by a number.</summary>
    public static Vector4 operator /(Vector4 a, float k) => new(a.X / k, a.Y / k, a.Z / k, a.W / k);

    /// <summary>Returns the dot product of two vectors.</summary>
    public static float Dot(Vector4 a, Vector4 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z + a.W * b.W;

    /// <summary>Returns the distance between two points.</summary>
    public static float Distance(Vector4 a, Vector4 b) => (a - b).Length();

    /// <summary>Interpolates linearly between two points. <paramref name="t"/> is not clamped.</summary>
    public static Vector4 Lerp(Vector4 a, Vector4 b, float t) => a + (b - a) * t;

    /// <summary>Returns the length of the vector.</summary>
    public readonly float Length() => MathF.Sqrt(LengthSquared());

    /// <summary>Returns the squared length, which is faster to compute than the length.</summary>
    public readonly float LengthSquared() => Dot(this, this);

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => $"({X}, {Y}, {Z}, {W})";
}
