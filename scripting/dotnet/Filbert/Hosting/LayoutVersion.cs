// Lets an entity check cheaply whether its cached pointers into the world are still valid.

using System;
using System.Threading;

namespace Filbert.Hosting;

/// <summary>
/// Gives each memory layout of each world a unique number. While a thread runs scripts, <see cref="Current"/> is the
/// number of their world's layout; otherwise it is 0. One comparison therefore detects moved rows, a different world
/// and a wrong thread.
/// </summary>
internal static class LayoutVersion
{
    /// <summary>
    /// The version of an entity that has cached no pointers yet. It never equals <see cref="Current"/>.
    /// </summary>
    public const long None = -1;

    [ThreadStatic]
    public static long Current;

    private static long s_last;

    public static long Next() => Interlocked.Increment(ref s_last);
}
