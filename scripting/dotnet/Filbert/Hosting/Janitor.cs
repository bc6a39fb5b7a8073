// Sees that unloaded scripts leave memory. A game that allocates nothing would otherwise never collect them.

using System;
using System.Collections.Generic;
using System.Threading;

namespace Filbert.Hosting;

internal static class Janitor
{
    /// <summary>Unloading takes a few collections: each finaliser lets go of the next object.</summary>
    private const int MostRounds = 10;

    private static readonly TimeSpan s_period = TimeSpan.FromMilliseconds(300);
    private static readonly List<(WeakReference Context, long LastRound)> s_unloading = [];
    private static long s_round;

    public static void Watch(ScriptLoadContext context)
    {
        lock (s_unloading)
        {
            s_unloading.Add((new WeakReference(context, trackResurrection: true), s_round + MostRounds));
            if (s_unloading.Count == 1)
            {
                new Thread(Run) { IsBackground = true, Name = "script janitor" }.UnsafeStart();
            }
        }
    }

    private static void Run()
    {
        do
        {
            Thread.Sleep(s_period);
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: false);
        }
        while (Sweep());
    }

    private static bool Sweep()
    {
        lock (s_unloading)
        {
            s_round++;
            s_unloading.RemoveAll(unloading => !unloading.Context.IsAlive);
            if (s_unloading.RemoveAll(unloading => unloading.LastRound < s_round) > 0)
            {
                Engine.Log(
                    LogLevel.Warning,
                    "an earlier copy of the scripts is still in memory, "
                    + "held by a thread, timer or event subscription of theirs");
            }
            return s_unloading.Count > 0;
        }
    }
}
