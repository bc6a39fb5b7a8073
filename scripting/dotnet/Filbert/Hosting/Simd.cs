// Lets the compiler do a loop's Vector3 arithmetic with .NET's own vector, which the JIT keeps in one register.

using System.ComponentModel;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

/// <summary>Called by code that the compiler adds to scripts. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static class Simd
{
    /// <summary>A vector in memory, to assign to.</summary>
    public static ref System.Numerics.Vector3 At(ref Vector3 vector) =>
        ref Unsafe.As<Vector3, System.Numerics.Vector3>(ref vector);

    /// <summary>Loads a vector from memory.</summary>
    public static System.Numerics.Vector3 Load(in Vector3 vector) => At(ref Unsafe.AsRef(in vector));

    /// <summary>Gathers a vector whose components may be in registers.</summary>
    public static System.Numerics.Vector3 Of(Vector3 vector) => vector;
}
