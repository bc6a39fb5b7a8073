// Calls a system on one thread, under the guards. It gives no access to the world, so a system can use only its
// parameters.

using System;
using System.Threading;

namespace Filbert.Hosting;

internal sealed unsafe class SystemInvoker : GuardContext
{
    [ThreadStatic]
    private static SystemInvoker? t_current;

    private long _calls;
    private ScriptSystem? _running;

    public SystemInvoker(TimeSpan loopLimit) => LoopLimit = loopLimit;

    public static SystemInvoker? Current => t_current;

    public override long CallId => Volatile.Read(ref _running) is null ? 0 : Volatile.Read(ref _calls);

    // Stop the whole system, since waiting for each remaining batch to time out would take too long.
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
                faults.AddForSystem(system, exception);
            }
        }
        (_running, t_current, AbortDepth) = (null, null, 0);
    }
}
