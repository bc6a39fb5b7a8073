// Tells an entity whether the pointers that it keeps into the world may be used, here and now.

using System;
using System.Threading;

namespace Filbert.Hosting;

/// <summary>
/// Numbers each layout of each world. A thread has that of the world which is lent to it, or 0, so one comparison
/// rules out moved rows, other worlds and other threads.
/// </summary>
internal static class Epoch
{
    /// <summary>That of an entity that has no pointers yet. No thread has it.</summary>
    public const long None = -1;

    [ThreadStatic]
    public static long Current;

    private static long s_last;

    public static long Next() => Interlocked.Increment(ref s_last);
}
