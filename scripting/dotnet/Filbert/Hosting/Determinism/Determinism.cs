// Removes the process-wide settings of .NET that would make one run differ from another.

using System;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

internal static unsafe class Determinism
{
    /// <summary>It must be the first C# that the process runs, since it changes every string's hash code.</summary>
    public static void Start(LibmFunctions* libm)
    {
        FixHashSeeds();
        Libm.Connect(libm);
        // An environment variable can turn the runtime's invariant mode off.
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.InvariantCulture;
        CultureInfo.DefaultThreadCurrentUICulture = CultureInfo.InvariantCulture;
    }

    // .NET picks these seeds at random in each process, and has no setting for them. Changing them this early is safe:
    // the JIT has not yet turned them into constants, and .NET's own tables of strings use an unseeded hash.
    private static void FixHashSeeds()
    {
        try
        {
            StringHashSeed(null) = 0;
            CombinedHashSeed(default) = 0;
        }
        catch (Exception exception) when (exception is MissingFieldException or TypeLoadException)
        {
            Engine.Log(LogLevel.Warning, "with this version of .NET, hash codes differ from one run to the next");
        }
    }

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "<DefaultSeed>k__BackingField")]
    private static extern ref ulong StringHashSeed([UnsafeAccessorType("System.Marvin")] object? owner);

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "s_seed")]
    private static extern ref uint CombinedHashSeed(HashCode owner);
}
