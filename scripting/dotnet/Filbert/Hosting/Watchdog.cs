// A thread that notices when one call into a script has gone on too long.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Filbert.Hosting;

/// <summary>A call that has run past its limit.</summary>
/// <param name="Call">Which call it is, so that a late alarm can't stop the next one.</param>
/// <param name="Limit">The limit.</param>
/// <param name="PastLoops">Whether loops have had their turn to stop it. They know the more telling line.</param>
internal sealed record Overrun(long Call, TimeSpan Limit, bool PastLoops)
{
    public override string ToString() => $"it was stopped after {Limit.TotalSeconds} s";
}

internal static class Watchdog
{
    private static readonly TimeSpan s_period = TimeSpan.FromMilliseconds(50);
    private static readonly List<Watched> s_watched = [];
    private static bool s_running;

    public static void Watch(Guarded guarded)
    {
        lock (s_watched)
        {
            s_watched.Add(new Watched(guarded));
            if (!s_running)
            {
                s_running = true;
                new Thread(Run) { IsBackground = true, Name = "script watchdog" }.UnsafeStart();
            }
        }
    }

    public static void Forget(Guarded guarded)
    {
        lock (s_watched)
        {
            s_watched.RemoveAll(watched => watched.Guarded == guarded);
        }
    }

    private static void Run()
    {
        do
        {
            Thread.Sleep(s_period);
        }
        while (Patrol());
    }

    private static bool Patrol()
    {
        lock (s_watched)
        {
            bool alarm = false;
            foreach (Watched watched in s_watched)
            {
                alarm |= watched.HasOverrun();
            }
            Guard.Alarm = alarm;
            return s_running = s_watched.Count > 0;
        }
    }

    private sealed class Watched(Guarded guarded)
    {
        private long _call;
        private TimeSpan _spent;

        public Guarded Guarded => guarded;

        public bool HasOverrun()
        {
            // Counting patrols rather than reading a clock forgives a process that was suspended.
            long call = guarded.Call;
            _spent = call != 0 && call == _call && !Debugger.IsAttached ? _spent + s_period : TimeSpan.Zero;
            _call = call;
            guarded.Overrun = _spent > guarded.LoopLimit
                ? new Overrun(call, guarded.LoopLimit, PastLoops: _spent > guarded.LoopLimit + 10 * s_period)
                : null;
            return guarded.Overrun is not null;
        }
    }
}
