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
    private ulong _apiVersion;

    public SystemInvoker(TimeSpan loopLimit) => (LoopLimit, Call) = (loopLimit, new Call(this));

    public static SystemInvoker? Current => t_current;

    public static SystemInvoker Required =>
        t_current ?? throw new InvalidOperationException("A system's parameter can be used only while it runs.");

    public override long CallId => Volatile.Read(ref _running) is null ? 0 : Volatile.Read(ref _calls);

    public Call Call { get; }

    public ScriptSystem System => _running!;

    public SystemRun* Run { get; private set; }

    public Batch* Batch { get; private set; }

    public int BatchNumber { get; private set; }

    // Stop the whole system, since waiting for each remaining batch to time out would take too long.
    public override void ReportAbort(string message, SourceLocation? location) => _running!.IsAborted = true;

    /// <summary>
    /// Calls a system on a batch, or its condition if there is no batch. Returns false if it threw, or if the condition
    /// is false.
    /// </summary>
    public bool Invoke(ScriptSystem system, SystemRun* run, Batch* batch, int number, FaultLog faults)
    {
        if (_apiVersion != run->ApiVersion)
        {
            _apiVersion = run->ApiVersion;
            Call.ForgetFunctions();
        }
        Call.ForgetAnswers();
        _calls++;
        Run = run;
        Batch = batch;
        (BatchNumber, _running, t_current) = (number, system, this);
        bool result = true;
        try
        {
            if (batch == null)
            {
                result = system.Condition!(this);
            }
            else
            {
                system.Call(this);
            }
        }
        catch (Exception exception)
        {
            result = false;
            if (system.Fail())
            {
                faults.AddForSystem(system, exception);
            }
        }
        (_running, t_current, AbortDepth) = (null, null, 0);
        return result;
    }
}
