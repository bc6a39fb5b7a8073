// Rotations.

using System;

namespace Filbert;

/// <summary>A rotation. Angles are in radians, anticlockwise as seen from the tip of the axis.</summary>
public record struct Quaternion
{
    /// <summary>The X component.</summary>
    public float X;

    /// <summary>The Y component.</summary>
    public float Y;

    /// <summary>The Z component.</summary>
    public float Z;

    /// <summary>The W component.</summary>
    public float W;

    /// <summary>Creates a quaternion from its components. A rotation must have length 1.</summary>
    public Quaternion(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

    /// <summary>The rotation that changes nothing.</summary>
    public static Quaternion Identity => new(0, 0, 0, 1);

    /// <summary>The rotation that undoes this one.</summary>
    public readonly Quaternion Inverse => new(-X, -Y, -Z, W);

    /// <summary>The same rotation scaled to length 1. Use it to correct the drift from many multiplications.</summary>
    public readonly Quaternion Normalized =>
        new Vector4(X, Y, Z, W).Normalized is var v && v != Vector4.Zero ? new(v.X, v.Y, v.Z, v.W) : Identity;

    private readonly Vector3 Axis => new(X, Y, Z);

    /// <summary>
    /// Combines two rotations. The result rotates by <paramref name="b"/> and then by <paramref name="a"/>.
    /// </summary>
    public static Quaternion operator *(Quaternion a, Quaternion b)
    {
        Vector3 axis = b.Axis * a.W + a.Axis * b.W + Vector3.Cross(a.Axis, b.Axis);
        return new(axis.X, axis.Y, axis.Z, a.W * b.W - Vector3.Dot(a.Axis, b.Axis));
    }

    /// <summary>Rotates a vector.</summary>
    public static Vector3 operator *(Quaternion q, Vector3 v)
    {
        Vector3 twice = 2 * Vector3.Cross(q.Axis, v);
        return v + twice * q.W + Vector3.Cross(q.Axis, twice);
    }

    /// <summary>Creates a rotation about an axis. The axis need not be normalised.</summary>
    public static Quaternion FromAxisAngle(Vector3 axis, float angle)
    {
        (float sin, float cos) = MathF.SinCos(angle / 2);
        Vector3 v = axis.Normalized * sin;
        return v == Vector3.Zero ? Identity : new(v.X, v.Y, v.Z, cos);
    }

    /// <summary>Creates a rotation about the fixed X, Y and Z axes, in that order.</summary>
    public static Quaternion FromEuler(float x, float y, float z) =>
        FromAxisAngle(Vector3.UnitZ, z) * FromAxisAngle(Vector3.UnitY, y) * FromAxisAngle(Vector3.UnitX, x);

    /// <summary>
    /// Creates a rotation that points -Z, the way a camera looks, in a direction. Y stays as close to up as possible.
    /// </summary>
    public static Quaternion LookTowards(Vector3 direction) => FromEuler(
        MathF.Atan2(direction.Y, new Vector2(direction.X, direction.Z).Length()),
        direction is { X: 0, Z: 0 } ? 0 : MathF.Atan2(-direction.X, -direction.Z),
        0);

    /// <summary>
    /// Interpolates between two rotations along the shortest arc. <paramref name="t"/> is 0 at <paramref name="a"/> and
    /// 1 at <paramref name="b"/>.
    /// </summary>
    public static Quaternion Slerp(Quaternion a, Quaternion b, float t)
    {
        Quaternion turn = b * a.Inverse;
        float angle = 2 * MathF.Atan2(turn.Axis.Length(), MathF.Abs(turn.W));
        return FromAxisAngle(turn.W < 0 ? -turn.Axis : turn.Axis, angle * t) * a;
    }

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => $"({X}, {Y}, {Z}, {W})";
}
