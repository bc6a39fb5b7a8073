// Rotations.

using System;
using System.Text.Json.Serialization;
using static Filbert.Hosting.PortableMath<float>;

namespace Filbert;

/// <summary>A rotation. Angles are in radians, anticlockwise as seen from the tip of the axis.</summary>
public record struct Quaternion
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

    /// <summary>Creates a quaternion from its components. A rotation must have length 1.</summary>
    public Quaternion(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

    /// <summary>The rotation that changes nothing.</summary>
    public static Quaternion Identity => new(0, 0, 0, 1);

    /// <summary>The rotation that undoes this one.</summary>
    [JsonIgnore]
    public readonly Quaternion Inverse => new(-X, -Y, -Z, W);

    /// <summary>The same rotation scaled to length 1. Use it to correct the drift from many multiplications.</summary>
    [JsonIgnore]
    public readonly Quaternion Normalized =>
        new Vector4(X, Y, Z, W).Normalized is var v && v != Vector4.Zero ? new(v.X, v.Y, v.Z, v.W) : Identity;

    /// <summary>The direction that something with this rotation faces: its own -Z.</summary>
    [JsonIgnore]
    public readonly Vector3 Forward => this * Vector3.Forward;

    /// <summary>The direction to which this rotation turns +X.</summary>
    [JsonIgnore]
    public readonly Vector3 Right => this * Vector3.Right;

    /// <summary>The direction to which this rotation turns +Y.</summary>
    [JsonIgnore]
    public readonly Vector3 Up => this * Vector3.Up;

    /// <summary>
    /// The angles about the fixed X, Y and Z axes, from which <c>FromEuler</c> makes this rotation. Y is between -π/2
    /// and π/2, and the others are between -π and π.
    /// </summary>
    [JsonIgnore]
    public readonly Vector3 EulerAngles
    {
        get
        {
            // These point at half of X - Z and half of X + Z, and their lengths give Y. Unlike an arcsine, that stays
            // accurate when Y is near a quarter turn.
            Vector2 difference = new(W + Y, X - Z), sum = new(W - Y, X + Z);
            (float a, float b) = (difference.Length(), sum.Length());
            // At a quarter turn, X and Z turn about the same axis and one of the two vanishes. Z is then taken as 0.
            const float Vanished = 1e-6f;
            float halfDifference = (a < Vanished ? sum : difference).Angle;
            float halfSum = (b < Vanished ? difference : sum).Angle;
            return new(
                WithinHalfTurn(halfSum + halfDifference),
                2 * Atan2(a - b, a + b),
                WithinHalfTurn(halfSum - halfDifference));
        }
    }

    private readonly Vector3 Axis => new(X, Y, Z);

    /// <summary>Converts to .NET's quaternion.</summary>
    public static implicit operator System.Numerics.Quaternion(Quaternion q) => new(q.X, q.Y, q.Z, q.W);

    /// <summary>Converts from .NET's quaternion.</summary>
    public static implicit operator Quaternion(System.Numerics.Quaternion q) => new(q.X, q.Y, q.Z, q.W);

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
        (float sin, float cos) = SinCos(angle / 2);
        Vector3 v = axis.Normalized * sin;
        return v == Vector3.Zero ? Identity : new(v.X, v.Y, v.Z, cos);
    }

    /// <summary>Creates a rotation about the fixed X, Y and Z axes, in that order.</summary>
    public static Quaternion FromEuler(float x, float y, float z) =>
        FromAxisAngle(Vector3.UnitZ, z) * FromAxisAngle(Vector3.UnitY, y) * FromAxisAngle(Vector3.UnitX, x);

    /// <summary>Creates a rotation from its <see cref="EulerAngles"/>.</summary>
    public static Quaternion FromEuler(Vector3 angles) => FromEuler(angles.X, angles.Y, angles.Z);

    /// <summary>
    /// Creates a rotation that points -Z, the way a camera looks, in a direction. Y stays as close to up as possible.
    /// </summary>
    public static Quaternion LookTowards(Vector3 direction) => FromEuler(
        Atan2(direction.Y, new Vector2(direction.X, direction.Z).Length()),
        direction is { X: 0, Z: 0 } ? 0 : Atan2(-direction.X, -direction.Z),
        0);

    /// <summary>
    /// Creates a rotation that points -Z in a direction, with Y as close to <paramref name="up"/> as possible.
    /// </summary>
    public static Quaternion LookTowards(Vector3 direction, Vector3 up)
    {
        // Rolling about the direction keeps it exact, even when up is parallel to it.
        Quaternion level = LookTowards(direction);
        Vector2 top = (level.Inverse * up.Normalized).XY;
        return top.LengthSquared() < 1e-10f ? level : level * FromAxisAngle(Vector3.UnitZ, Atan2(-top.X, top.Y));
    }

    /// <summary>
    /// Interpolates between two rotations along the shortest arc. <paramref name="t"/> is 0 at <paramref name="a"/> and
    /// 1 at <paramref name="b"/>.
    /// </summary>
    public static Quaternion Slerp(Quaternion a, Quaternion b, float t)
    {
        Quaternion turn = b * a.Inverse;
        float angle = 2 * Atan2(turn.Axis.Length(), MathF.Abs(turn.W));
        return FromAxisAngle(turn.W < 0 ? -turn.Axis : turn.Axis, angle * t) * a;
    }

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => $"({X}, {Y}, {Z}, {W})";

    /// <summary>The rotation that turns the X, Y and Z axes to these perpendicular vectors of length 1.</summary>
    internal static Quaternion FromAxes(Vector3 x, Vector3 y, Vector3 z)
    {
        // Each case is the quaternion times one of its own components. Choosing a large one avoids cancellation.
        float trace = x.X + y.Y + z.Z;
        Quaternion scaled = trace > 0 ? new(y.Z - z.Y, z.X - x.Z, x.Y - y.X, 1 + trace)
            : x.X >= y.Y && x.X >= z.Z ? new(1 + 2 * x.X - trace, x.Y + y.X, x.Z + z.X, y.Z - z.Y)
            : y.Y >= z.Z ? new(x.Y + y.X, 1 + 2 * y.Y - trace, y.Z + z.Y, z.X - x.Z)
            : new(x.Z + z.X, y.Z + z.Y, 1 + 2 * z.Z - trace, x.Y - y.X);
        return scaled.Normalized;
    }

    private static float WithinHalfTurn(float angle) =>
        MathF.Abs(angle) > MathF.PI ? angle - MathF.CopySign(MathF.Tau, angle) : angle;
}
