// A thread that notices when one call into a script has gone on too long.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Filbert.Hosting;

/// <summary>A call that has exceeded its time limit.</summary>
/// <param name="CallId">Identifies the call, so that a late timeout can't stop the next one.</param>
/// <param name="Limit">The time limit.</param>
/// <param name="IsPastGracePeriod">
/// Whether function guards may abort it too. Loop guards get the first chance, since their line is more useful.
/// </param>
internal sealed record TimedOutCall(long CallId, TimeSpan Limit, bool IsPastGracePeriod)
{
    public override string ToString() => $"it was stopped after {Limit.TotalSeconds} s";
}

internal static class Watchdog
{
    private static readonly TimeSpan s_period = TimeSpan.FromMilliseconds(50);
    private static readonly List<WatchEntry> s_entries = [];
    private static bool s_running;

    public static void Watch(GuardContext context)
    {
        lock (s_entries)
        {
            s_entries.Add(new WatchEntry(context));
            if (!s_running)
            {
                s_running = true;
                new Thread(Run) { IsBackground = true, Name = "script watchdog" }.UnsafeStart();
            }
        }
    }

    public static void Forget(GuardContext context)
    {
        lock (s_entries)
        {
            s_entries.RemoveAll(entry => entry.Context == context);
        }
    }

    private static void Run()
    {
        do
        {
            Thread.Sleep(s_period);
        }
        while (Poll());
    }

    private static bool Poll()
    {
        lock (s_entries)
        {
            bool anyTimedOut = false;
            foreach (WatchEntry entry in s_entries)
            {
                anyTimedOut |= entry.HasTimedOut();
            }
            Guard.AnyTimedOut = anyTimedOut;
            return s_running = s_entries.Count > 0;
        }
    }

    private sealed class WatchEntry(GuardContext context)
    {
        private long _call;
        private TimeSpan _spent;

        public GuardContext Context => context;

        public bool HasTimedOut()
        {
            // Counting polls instead of reading a clock means that time spent suspended doesn't count.
            long call = context.CallId;
            _spent = call != 0 && call == _call && !Debugger.IsAttached ? _spent + s_period : TimeSpan.Zero;
            _call = call;
            bool isPastGracePeriod = _spent > context.LoopLimit + 10 * s_period;
            context.TimedOut = _spent > context.LoopLimit
                ? new TimedOutCall(call, context.LoopLimit, isPastGracePeriod)
                : null;
            return context.TimedOut is not null;
        }
    }
}
