// Rotations.

using System;

namespace Filbert;

/// <summary>A rotation. Angles are in radians, anticlockwise as seen from the tip of the axis.</summary>
public record struct Quaternion
{
    /// <summary>A component.</summary>
    public float X, Y, Z, W;

    /// <summary>A quaternion from its components, whose length should be 1.</summary>
    public Quaternion(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

    /// <summary>No rotation.</summary>
    public static Quaternion Identity => new(0, 0, 0, 1);

    /// <summary>The rotation that undoes this one.</summary>
    public readonly Quaternion Inverse => new(-X, -Y, -Z, W);

    /// <summary>The same rotation at length 1, which many multiplications drift away from.</summary>
    public readonly Quaternion Normalized =>
        new Vector4(X, Y, Z, W).Normalized is var v && v != Vector4.Zero ? new(v.X, v.Y, v.Z, v.W) : Identity;

    private readonly Vector3 Axis => new(X, Y, Z);

    /// <summary>Rotates by <paramref name="b"/> and then by <paramref name="a"/>.</summary>
    public static Quaternion operator *(Quaternion a, Quaternion b)
    {
        Vector3 axis = b.Axis * a.W + a.Axis * b.W + Vector3.Cross(a.Axis, b.Axis);
        return new(axis.X, axis.Y, axis.Z, a.W * b.W - Vector3.Dot(a.Axis, b.Axis));
    }

    /// <summary>The vector rotated.</summary>
    public static Vector3 operator *(Quaternion q, Vector3 v)
    {
        Vector3 twice = 2 * Vector3.Cross(q.Axis, v);
        return v + twice * q.W + Vector3.Cross(q.Axis, twice);
    }

    /// <summary>A rotation about an axis of any length.</summary>
    public static Quaternion FromAxisAngle(Vector3 axis, float angle)
    {
        (float sin, float cos) = MathF.SinCos(angle / 2);
        Vector3 v = axis.Normalized * sin;
        return v == Vector3.Zero ? Identity : new(v.X, v.Y, v.Z, cos);
    }

    /// <summary>Rotates about X, then Y, then Z, all fixed axes.</summary>
    public static Quaternion FromEuler(float x, float y, float z) =>
        FromAxisAngle(Vector3.UnitZ, z) * FromAxisAngle(Vector3.UnitY, y) * FromAxisAngle(Vector3.UnitX, x);

    /// <summary>Points -Z, as a camera looks, in a direction, with Y as near to up as it can be.</summary>
    public static Quaternion LookTowards(Vector3 direction) => FromEuler(
        MathF.Atan2(direction.Y, new Vector2(direction.X, direction.Z).Length()),
        direction is { X: 0, Z: 0 } ? 0 : MathF.Atan2(-direction.X, -direction.Z),
        0);

    /// <summary>The rotation a fraction <paramref name="t"/> of the shortest way from one to the other.</summary>
    public static Quaternion Slerp(Quaternion a, Quaternion b, float t)
    {
        Quaternion turn = b * a.Inverse;
        float angle = 2 * MathF.Atan2(turn.Axis.Length(), MathF.Abs(turn.W));
        return FromAxisAngle(turn.W < 0 ? -turn.Axis : turn.Axis, angle * t) * a;
    }

    /// <inheritdoc/>
    public override readonly string ToString() => $"({X}, {Y}, {Z}, {W})";
}
