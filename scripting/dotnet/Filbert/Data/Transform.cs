// The engine's transform, as systems see it.

using System.Runtime.InteropServices;
using System.Text.Json.Serialization;

namespace Filbert;

/// <summary>An entity's position, rotation and scale relative to its parent, as systems see them.</summary>
// The offsets match the Rust struct, which aligns the rotation for SIMD.
[Hosting.ComponentLayout("Transform", hash: 0, size: 48, isReplaceable: true)]
[StructLayout(LayoutKind.Explicit, Size = 48)]
public partial struct Transform
{
    internal const int TranslationOffset = 0, RotationOffset = 16, ScaleOffset = 32;

    /// <summary>The position, relative to the parent.</summary>
    [FieldOffset(TranslationOffset), JsonInclude]
    public Vector3 Translation;

    /// <summary>The rotation, relative to the parent.</summary>
    [FieldOffset(RotationOffset), JsonInclude]
    public Quaternion Rotation;

    /// <summary>The scale along each of the entity's own axes.</summary>
    [FieldOffset(ScaleOffset), JsonInclude]
    public Vector3 Scale;

    /// <summary>Creates the transform that changes nothing: no rotation, and a scale of 1.</summary>
    public Transform() => (Rotation, Scale) = (Quaternion.Identity, Vector3.One);
}
