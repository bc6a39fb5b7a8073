// Hazel's vectors. They convert to and from Filbert's without a cast.

using System;
using System.Text.Json.Serialization;

namespace Hazel;

/// <summary>Hazel's 2D vector. It converts to and from <see cref="Filbert.Vector2"/> without a cast.</summary>
public struct Vector2(float x, float y)
{
    /// <summary>The X component.</summary>
    [JsonInclude]
    public float X = x;

    /// <summary>The Y component.</summary>
    [JsonInclude]
    public float Y = y;

    /// <summary>Creates a vector whose components all have the same value.</summary>
    public Vector2(float scalar) : this(scalar, scalar) { }

    /// <summary>The vector whose components are all 0.</summary>
    public static Vector2 Zero => default;

    /// <summary>Converts to Filbert's vector.</summary>
    public static implicit operator Filbert.Vector2(Vector2 v) => new(v.X, v.Y);

    /// <summary>Converts from Filbert's vector.</summary>
    public static implicit operator Vector2(Filbert.Vector2 v) => new(v.X, v.Y);

    /// <summary>Adds two vectors.</summary>
    public static Vector2 operator +(Vector2 a, Vector2 b) => (Filbert.Vector2)a + (Filbert.Vector2)b;

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector2 operator *(Vector2 vector, float scalar) => (Filbert.Vector2)vector * scalar;

    /// <summary>Returns the length of the vector.</summary>
    public readonly float Length() => MathF.Sqrt(LengthSquared());

    /// <summary>Returns the squared length of the vector.</summary>
    public readonly float LengthSquared() => X * X + Y * Y;

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => ((Filbert.Vector2)this).ToString();
}

/// <summary>Hazel's 3D vector. It converts to and from <see cref="Filbert.Vector3"/> without a cast.</summary>
public struct Vector3(float x, float y, float z)
{
    /// <summary>The X component.</summary>
    [JsonInclude]
    public float X = x;

    /// <summary>The Y component.</summary>
    [JsonInclude]
    public float Y = y;

    /// <summary>The Z component.</summary>
    [JsonInclude]
    public float Z = z;

    /// <summary>Creates a vector whose components all have the same value.</summary>
    public Vector3(float scalar) : this(scalar, scalar, scalar) { }

    /// <summary>Creates a vector from a 2D vector and a Z component.</summary>
    public Vector3(Vector2 xy, float z) : this(xy.X, xy.Y, z) { }

    /// <summary>The vector whose components are all 0.</summary>
    public static Vector3 Zero => default;

    /// <summary>The X and Y components as a 2D vector. Setting it keeps the other components.</summary>
    [JsonIgnore]
    public Vector2 XY
    {
        readonly get => new(X, Y);
        set => (X, Y) = (value.X, value.Y);
    }

    /// <summary>Converts to Filbert's vector.</summary>
    public static implicit operator Filbert.Vector3(Vector3 v) => new(v.X, v.Y, v.Z);

    /// <summary>Converts from Filbert's vector.</summary>
    public static implicit operator Vector3(Filbert.Vector3 v) => new(v.X, v.Y, v.Z);

    /// <summary>Adds two vectors.</summary>
    public static Vector3 operator +(Vector3 a, Vector3 b) => (Filbert.Vector3)a + (Filbert.Vector3)b;

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector3 operator *(Vector3 vector, float scalar) => (Filbert.Vector3)vector * scalar;

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => ((Filbert.Vector3)this).ToString();
}

/// <summary>Hazel's 4D vector. It converts to and from <see cref="Filbert.Vector4"/> without a cast.</summary>
public struct Vector4(float x, float y, float z, float w)
{
    /// <summary>The X component.</summary>
    [JsonInclude]
    public float X = x;

    /// <summary>The Y component.</summary>
    [JsonInclude]
    public float Y = y;

    /// <summary>The Z component.</summary>
    [JsonInclude]
    public float Z = z;

    /// <summary>The W component.</summary>
    [JsonInclude]
    public float W = w;

    /// <summary>Creates a vector whose components all have the same value.</summary>
    public Vector4(float scalar) : this(scalar, scalar, scalar, scalar) { }

    /// <summary>Creates a vector from a 3D vector and a W component.</summary>
    public Vector4(Vector3 xyz, float w) : this(xyz.X, xyz.Y, xyz.Z, w) { }

    /// <summary>The vector whose components are all 0.</summary>
    public static Vector4 Zero => default;

    /// <summary>The X and Y components as a 2D vector. Setting it keeps the other components.</summary>
    [JsonIgnore]
    public Vector2 XY
    {
        readonly get => new(X, Y);
        set => (X, Y) = (value.X, value.Y);
    }

    /// <summary>The X, Y and Z components as a 3D vector. Setting it keeps W.</summary>
    [JsonIgnore]
    public Vector3 XYZ
    {
        readonly get => new(X, Y, Z);
        set => (X, Y, Z) = (value.X, value.Y, value.Z);
    }

    /// <summary>Converts to Filbert's vector.</summary>
    public static implicit operator Filbert.Vector4(Vector4 v) => new(v.X, v.Y, v.Z, v.W);

    /// <summary>Converts from Filbert's vector.</summary>
    public static implicit operator Vector4(Filbert.Vector4 v) => new(v.X, v.Y, v.Z, v.W);

    /// <summary>Adds two vectors.</summary>
    public static Vector4 operator +(Vector4 a, Vector4 b) => (Filbert.Vector4)a + (Filbert.Vector4)b;

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector4 operator *(Vector4 vector, float scalar) => (Filbert.Vector4)vector * scalar;

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => ((Filbert.Vector4)this).ToString();
}
