// Transformation matrices.

using System.Text.Json.Serialization;

namespace Filbert;

/// <summary>
/// A 4×4 matrix that transforms column vectors, so <c>a * b</c> applies <c>b</c> first. It is stored as four columns.
/// </summary>
public record struct Matrix4
{
    /// <summary>The first column: where the X axis goes.</summary>
    [JsonInclude]
    public Vector4 XAxis;

    /// <summary>The second column: where the Y axis goes.</summary>
    [JsonInclude]
    public Vector4 YAxis;

    /// <summary>The third column: where the Z axis goes.</summary>
    [JsonInclude]
    public Vector4 ZAxis;

    /// <summary>The fourth column: where the origin goes.</summary>
    [JsonInclude]
    public Vector4 WAxis;

    /// <summary>Creates a matrix from its columns.</summary>
    public Matrix4(Vector4 xAxis, Vector4 yAxis, Vector4 zAxis, Vector4 wAxis) =>
        (XAxis, YAxis, ZAxis, WAxis) = (xAxis, yAxis, zAxis, wAxis);

    /// <summary>The matrix that changes nothing.</summary>
    public static Matrix4 Identity => FromScale(Vector3.One);

    /// <summary>Where the matrix moves the origin to.</summary>
    [JsonIgnore]
    public readonly Vector3 Translation => WAxis.XYZ;

    /// <summary>The scale along each axis. If the matrix mirrors, X is negative.</summary>
    [JsonIgnore]
    public readonly Vector3 Scale =>
        new(Determinant < 0 ? -XAxis.XYZ.Length() : XAxis.XYZ.Length(), YAxis.XYZ.Length(), ZAxis.XYZ.Length());

    /// <summary>The rotation of a matrix that has no shear and no scale of 0.</summary>
    [JsonIgnore]
    public readonly Quaternion Rotation => Quaternion.FromAxes(
        (Determinant < 0 ? -XAxis : XAxis).XYZ.Normalized, YAxis.XYZ.Normalized, ZAxis.XYZ.Normalized);

    /// <summary>The matrix with its rows and columns exchanged.</summary>
    [JsonIgnore]
    public readonly Matrix4 Transposed => new(
        new(XAxis.X, YAxis.X, ZAxis.X, WAxis.X),
        new(XAxis.Y, YAxis.Y, ZAxis.Y, WAxis.Y),
        new(XAxis.Z, YAxis.Z, ZAxis.Z, WAxis.Z),
        new(XAxis.W, YAxis.W, ZAxis.W, WAxis.W));

    /// <summary>The factor by which the matrix scales volumes. It is 0 if the matrix has no inverse.</summary>
    [JsonIgnore]
    public readonly float Determinant => Vector4.Dot(XAxis, Cross(YAxis, ZAxis, WAxis));

    /// <summary>The matrix that undoes this one. If there is none, its numbers are not finite.</summary>
    [JsonIgnore]
    public readonly Matrix4 Inverse
    {
        get
        {
            // Each row of the inverse is perpendicular to three of this matrix's columns.
            float determinant = Determinant;
            return new Matrix4(
                Cross(YAxis, ZAxis, WAxis) / determinant,
                Cross(ZAxis, XAxis, WAxis) / determinant,
                Cross(XAxis, YAxis, WAxis) / determinant,
                Cross(YAxis, XAxis, ZAxis) / determinant).Transposed;
        }
    }

    /// <summary>Converts to .NET's matrix for the same transformation, which multiplies in the other order.</summary>
    public static implicit operator System.Numerics.Matrix4x4(Matrix4 m) =>
        System.Numerics.Matrix4x4.Create(m.XAxis, m.YAxis, m.ZAxis, m.WAxis);

    /// <summary>Converts from .NET's matrix for the same transformation.</summary>
    public static implicit operator Matrix4(System.Numerics.Matrix4x4 m) => new(m.X, m.Y, m.Z, m.W);

    /// <summary>Combines two matrices. The result applies <paramref name="b"/> and then <paramref name="a"/>.</summary>
    public static Matrix4 operator *(Matrix4 a, Matrix4 b) => new(a * b.XAxis, a * b.YAxis, a * b.ZAxis, a * b.WAxis);

    /// <summary>Transforms a vector.</summary>
    public static Vector4 operator *(Matrix4 m, Vector4 v) =>
        m.XAxis * v.X + m.YAxis * v.Y + m.ZAxis * v.Z + m.WAxis * v.W;

    /// <summary>Creates a matrix that scales, then rotates, and then translates, as a transform does.</summary>
    public static Matrix4 FromTransform(Vector3 translation, Quaternion rotation, Vector3 scale) => new(
        new(rotation * Vector3.UnitX * scale.X, 0),
        new(rotation * Vector3.UnitY * scale.Y, 0),
        new(rotation * Vector3.UnitZ * scale.Z, 0),
        new(translation, 1));

    /// <summary>Creates a matrix that only translates.</summary>
    public static Matrix4 FromTranslation(Vector3 translation) => Identity with { WAxis = new(translation, 1) };

    /// <summary>Creates a matrix that only rotates.</summary>
    public static Matrix4 FromRotation(Quaternion rotation) => FromTransform(Vector3.Zero, rotation, Vector3.One);

    /// <summary>Creates a matrix that only scales.</summary>
    public static Matrix4 FromScale(Vector3 scale) =>
        new(new(scale.X, 0, 0, 0), new(0, scale.Y, 0, 0), new(0, 0, scale.Z, 0), new(0, 0, 0, 1));

    /// <summary>Transforms a point. If the matrix is a projection, this divides by W.</summary>
    public readonly Vector3 TransformPoint(Vector3 point)
    {
        Vector4 result = this * new Vector4(point, 1);
        return result.XYZ / result.W;
    }

    /// <summary>Transforms a direction or an offset, which translation doesn't affect.</summary>
    public readonly Vector3 TransformVector(Vector3 vector) => (this * new Vector4(vector, 0)).XYZ;

    /// <summary>Formats the four columns in parentheses, separated by commas.</summary>
    public override readonly string ToString() => $"({XAxis}, {YAxis}, {ZAxis}, {WAxis})";

    /// <summary>The vector whose dot product with any v is the determinant of the columns v, a, b and c.</summary>
    private static Vector4 Cross(Vector4 a, Vector4 b, Vector4 c)
    {
        Vector3 bc = Vector3.Cross(b.XYZ, c.XYZ);
        Vector3 xyz = bc * a.W + Vector3.Cross(c.XYZ, a.XYZ) * b.W + Vector3.Cross(a.XYZ, b.XYZ) * c.W;
        return new(xyz, -Vector3.Dot(a.XYZ, bc));
    }
}
