// Hazel's vectors. They convert to and from Filbert's without a cast.

using System;

namespace Hazel;

/// <summary>Hazel's <see cref="Filbert.Vector2"/>.</summary>
public struct Vector2(float x, float y)
{
    /// <summary>A component.</summary>
    public float X = x, Y = y;

    /// <summary>A vector whose components are all the same.</summary>
    public Vector2(float scalar) : this(scalar, scalar) { }

    /// <summary>All zeros.</summary>
    public static Vector2 Zero => default;

    /// <summary>Filbert's vector.</summary>
    public static implicit operator Filbert.Vector2(Vector2 v) => new(v.X, v.Y);

    /// <summary>Hazel's vector.</summary>
    public static implicit operator Vector2(Filbert.Vector2 v) => new(v.X, v.Y);

    /// <summary>The sum.</summary>
    public static Vector2 operator +(Vector2 a, Vector2 b) => (Filbert.Vector2)a + (Filbert.Vector2)b;

    /// <summary>The vector scaled.</summary>
    public static Vector2 operator *(Vector2 vector, float scalar) => (Filbert.Vector2)vector * scalar;

    /// <summary>The length.</summary>
    public readonly float Length() => MathF.Sqrt(LengthSquared());

    /// <summary>The length squared.</summary>
    public readonly float LengthSquared() => X * X + Y * Y;

    /// <inheritdoc/>
    public override readonly string ToString() => ((Filbert.Vector2)this).ToString();
}

/// <summary>Hazel's <see cref="Filbert.Vector3"/>.</summary>
public struct Vector3(float x, float y, float z)
{
    /// <summary>A component.</summary>
    public float X = x, Y = y, Z = z;

    /// <summary>A vector whose components are all the same.</summary>
    public Vector3(float scalar) : this(scalar, scalar, scalar) { }

    /// <summary>A vector with one more component.</summary>
    public Vector3(Vector2 xy, float z) : this(xy.X, xy.Y, z) { }

    /// <summary>All zeros.</summary>
    public static Vector3 Zero => default;

    /// <summary>The first two components.</summary>
    public Vector2 XY
    {
        readonly get => new(X, Y);
        set => (X, Y) = (value.X, value.Y);
    }

    /// <summary>Filbert's vector.</summary>
    public static implicit operator Filbert.Vector3(Vector3 v) => new(v.X, v.Y, v.Z);

    /// <summary>Hazel's vector.</summary>
    public static implicit operator Vector3(Filbert.Vector3 v) => new(v.X, v.Y, v.Z);

    /// <summary>The sum.</summary>
    public static Vector3 operator +(Vector3 a, Vector3 b) => (Filbert.Vector3)a + (Filbert.Vector3)b;

    /// <summary>The vector scaled.</summary>
    public static Vector3 operator *(Vector3 vector, float scalar) => (Filbert.Vector3)vector * scalar;

    /// <inheritdoc/>
    public override readonly string ToString() => ((Filbert.Vector3)this).ToString();
}

/// <summary>Hazel's <see cref="Filbert.Vector4"/>.</summary>
public struct Vector4(float x, float y, float z, float w)
{
    /// <summary>A component.</summary>
    public float X = x, Y = y, Z = z, W = w;

    /// <summary>A vector whose components are all the same.</summary>
    public Vector4(float scalar) : this(scalar, scalar, scalar, scalar) { }

    /// <summary>A vector with one more component.</summary>
    public Vector4(Vector3 xyz, float w) : this(xyz.X, xyz.Y, xyz.Z, w) { }

    /// <summary>All zeros.</summary>
    public static Vector4 Zero => default;

    /// <summary>The first two components.</summary>
    public Vector2 XY
    {
        readonly get => new(X, Y);
        set => (X, Y) = (value.X, value.Y);
    }

    /// <summary>The first three components.</summary>
    public Vector3 XYZ
    {
        readonly get => new(X, Y, Z);
        set => (X, Y, Z) = (value.X, value.Y, value.Z);
    }

    /// <summary>Filbert's vector.</summary>
    public static implicit operator Filbert.Vector4(Vector4 v) => new(v.X, v.Y, v.Z, v.W);

    /// <summary>Hazel's vector.</summary>
    public static implicit operator Vector4(Filbert.Vector4 v) => new(v.X, v.Y, v.Z, v.W);

    /// <summary>The sum.</summary>
    public static Vector4 operator +(Vector4 a, Vector4 b) => (Filbert.Vector4)a + (Filbert.Vector4)b;

    /// <summary>The vector scaled.</summary>
    public static Vector4 operator *(Vector4 vector, float scalar) => (Filbert.Vector4)vector * scalar;

    /// <inheritdoc/>
    public override readonly string ToString() => ((Filbert.Vector4)this).ToString();
}
