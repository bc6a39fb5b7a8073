// The directions, angles and matrix of a transform.

using System.Text.Json.Serialization;

namespace Filbert;

public partial struct Transform
{
    /// <summary>The direction that it faces in its parent's space: its own -Z.</summary>
    [JsonIgnore]
    public readonly Vector3 Forward => Rotation.Forward;

    /// <summary>The direction of its own X in its parent's space.</summary>
    [JsonIgnore]
    public readonly Vector3 Right => Rotation.Right;

    /// <summary>The direction of its own Y in its parent's space.</summary>
    [JsonIgnore]
    public readonly Vector3 Up => Rotation.Up;

    /// <summary>The rotation as the angles of <see cref="Quaternion.EulerAngles"/>.</summary>
    [JsonIgnore]
    public Vector3 EulerAngles
    {
        readonly get => Rotation.EulerAngles;
        set => Rotation = Quaternion.FromEuler(value);
    }

    /// <summary>The matrix from its own space to its parent's.</summary>
    [JsonIgnore]
    public readonly Matrix4 Matrix => Matrix4.FromTransform(Translation, Rotation, Scale);

    /// <summary>Turns to face a point in its parent's space. A point at its own position changes nothing.</summary>
    /// <param name="target">The point.</param>
    /// <param name="up">The direction that its own Y stays close to. The default is +Y.</param>
    public void LookAt(Vector3 target, Vector3? up = null)
    {
        if (target != Translation)
        {
            Rotation = Quaternion.LookTowards(target - Translation, up ?? Vector3.Up);
        }
    }
}
