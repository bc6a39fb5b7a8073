// Brings async methods back to the engine's thread after an await, where their failures can be caught.

using System.Collections.Concurrent;
using System.Threading;

namespace Filbert.Hosting;

internal sealed class Continuations
{
    private readonly ConcurrentQueue<(Script Script, SendOrPostCallback Callback, object? State)> _ready = new();
    private volatile bool _closed;

    public Context CreateContext(Script script) => new(this, script);

    /// <summary>Runs the continuations that are ready now. Any that these queue wait for the next frame.</summary>
    public void Run(Session session)
    {
        for (int left = _ready.Count; left > 0 && _ready.TryDequeue(out var next); left--)
        {
            session.CallOne(next.Script, next, static (_, next) => next.Callback(next.State));
        }
    }

    public void Close()
    {
        _closed = true;
        _ready.Clear();
    }

    public sealed class Context : SynchronizationContext
    {
        private const int WaitSliceMilliseconds = 20;

        private readonly Continuations _queue;
        private readonly Script _script;
        private int _unfinished;

        public Context(Continuations queue, Script script)
        {
            (_queue, _script) = (queue, script);
            SetWaitNotificationRequired();
        }

        public int Unfinished => _unfinished;

        public override void OperationStarted() => Interlocked.Increment(ref _unfinished);

        public override void OperationCompleted() => Interlocked.Decrement(ref _unfinished);

        public override SynchronizationContext CreateCopy() => this;

        public override void Post(SendOrPostCallback d, object? state)
        {
            if (!_queue._closed)
            {
                _queue._ready.Enqueue((_script, d, state));
            }
        }

        // A script that blocks on a task which needs this thread would deadlock. Waiting in slices lets the guard abort
        // it.
        public override int Wait(nint[] waitHandles, bool waitAll, int millisecondsTimeout)
        {
            if (millisecondsTimeout != Timeout.Infinite)
            {
                return base.Wait(waitHandles, waitAll, millisecondsTimeout);
            }
            int result;
            while ((result = base.Wait(waitHandles, waitAll, WaitSliceMilliseconds)) == WaitHandle.WaitTimeout)
            {
                Guard.Waiting();
            }
            return result;
        }
    }
}
