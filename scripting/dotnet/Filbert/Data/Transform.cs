// The engine's transform, as systems see it.

using System.Runtime.InteropServices;

namespace Filbert;

/// <summary>An entity's place relative to its parent. A system takes a span of these.</summary>
// The engine aligns the rotation for SIMD.
[StructLayout(LayoutKind.Explicit, Size = 48)]
public struct Transform
{
    /// <summary>The position.</summary>
    [FieldOffset(0)]
    public Vector3 Translation;

    /// <summary>The rotation.</summary>
    [FieldOffset(16)]
    public Quaternion Rotation;

    /// <summary>The scale along each of the entity's own axes.</summary>
    [FieldOffset(32)]
    public Vector3 Scale;
}
