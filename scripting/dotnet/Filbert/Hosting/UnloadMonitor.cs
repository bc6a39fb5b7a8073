// Forces garbage collections until unloaded scripts have left memory. A game that allocates nothing would never trigger
// one.

using System;
using System.Collections.Generic;
using System.Threading;

namespace Filbert.Hosting;

internal static class UnloadMonitor
{
    /// <summary>
    /// Unloading takes several collections, because each finaliser releases the next object in a chain.
    /// </summary>
    private const int MaxRounds = 10;

    private static readonly TimeSpan s_period = TimeSpan.FromMilliseconds(300);
    private static readonly List<(WeakReference Context, long LastRound)> s_unloading = [];
    private static long s_round;

    public static void Watch(ScriptLoadContext context)
    {
        lock (s_unloading)
        {
            s_unloading.Add((new WeakReference(context, trackResurrection: true), s_round + MaxRounds));
            if (s_unloading.Count == 1)
            {
                new Thread(Run) { IsBackground = true, Name = "script unload monitor" }.UnsafeStart();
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
        while (CheckPending());
    }

    private static bool CheckPending()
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
