// One thread's turn at running a system. It lends no world, so a system can reach only its parameters.

using System;
using System.Threading;

namespace Filbert.Hosting;

internal sealed unsafe class Lane : Guarded
{
    [ThreadStatic]
    private static Lane? t_current;

    private long _calls;
    private ScriptSystem? _running;

    public Lane(TimeSpan loopLimit) => LoopLimit = loopLimit;

    public static Lane? Current => t_current;

    public override long Call => Volatile.Read(ref _running) is null ? 0 : Volatile.Read(ref _calls);

    // Waiting for each of the other batches to hang as well would take too long.
    public override void ReportAbort(string message, SourceLocation? location) => _running!.IsStopped = true;

    public void Run(ScriptSystem system, void** columns, int rows, SystemTime* time, FaultLog faults)
    {
        _calls++;
        (_running, t_current) = (system, this);
        try
        {
            system.Call((nint)columns, rows, (nint)time);
        }
        catch (Exception exception)
        {
            if (system.Fail())
            {
                faults.AddOf(system, exception);
            }
        }
        (_running, t_current, AbortDepth) = (null, null, 0);
    }
}
