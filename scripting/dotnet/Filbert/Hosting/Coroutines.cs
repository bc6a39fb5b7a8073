// Starts, resumes and stops a session's coroutines. src/play/ asks for a pass in each frame and fixed step, but only
// while there are any.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Filbert.Hosting;

internal sealed class Coroutines(Session session)
{
    /// <summary>How deeply coroutines may start or stop one another.</summary>
    private const int MaxNesting = 1000;

    /// <summary>In the order that they were started. Those that have ended are removed once a frame.</summary>
    private readonly List<RunningCoroutine> _all = [];
    private int _nesting;

    /// <summary>If this is false, no coroutine is waiting for a fixed step, so steps skip their pass.</summary>
    private bool _mayAwaitStep;

    /// <summary>How many coroutines have been started, which is also the number of the latest.</summary>
    public long Started { get; private set; }

    public ReadOnlySpan<RunningCoroutine> All => CollectionsMarshal.AsSpan(_all);

    public CoroutineId Start(Script script, IEnumerator routine)
    {
        if (_all.Count == 0)
        {
            SetAnyRunning(true);
        }
        var coroutine = new RunningCoroutine(++Started, script);
        coroutine.Stack.Add(routine);
        coroutine.BeginWait(WaitFor.NextFrame);
        Add(coroutine);
        RunNested(coroutine, static (coroutines, coroutine) => coroutines.Advance(coroutine));
        return new CoroutineId(coroutine.Number);
    }

    /// <summary>Returns the coroutine with this number, unless it has ended.</summary>
    public RunningCoroutine? Find(long number) =>
        All.BinarySearch(new ByNumber(number)) is >= 0 and var index && !_all[index].HasEnded ? _all[index] : null;

    public void Stop(long number)
    {
        if (Find(number) is { } coroutine)
        {
            Stop(coroutine);
        }
    }

    /// <summary>Stops a script's coroutines, except any that their <c>finally</c> blocks start.</summary>
    public void StopAll(Script script)
    {
        long last = Started;
        while (script.Coroutines?.First?.Value is { } coroutine && coroutine.Number <= last)
        {
            Stop(coroutine);
        }
    }

    /// <summary>Ends a script's coroutines without running any of their code.</summary>
    public static void Abandon(Script script)
    {
        while (script.Coroutines?.First?.Value is { } coroutine)
        {
            End(coroutine);
        }
    }

    /// <summary>Replaces all coroutines without running any of their code, for a restore.</summary>
    public void Replace(long started, List<RunningCoroutine> coroutines)
    {
        _all.ForEach(End);
        _all.Clear();
        coroutines.ForEach(Add);
        (Started, _mayAwaitStep) = (started, true);
    }

    /// <summary>Resumes the coroutines whose waits end in this frame. Any that these start wait for the next.</summary>
    public void RunFrame()
    {
        (long frame, double elapsed, float delta) = (Time.Frame, Time.Elapsed, Time.Delta);
        for (int i = 0, count = _all.Count; i < count; i++)
        {
            RunningCoroutine coroutine = _all[i];
            if (coroutine.HasEnded || coroutine.Kind == WaitKind.FixedSteps)
            {
                continue;
            }
            if (!coroutine.Script.IsCalled)
            {
                coroutine.Postpone(delta);
            }
            else if (coroutine.Kind switch
            {
                WaitKind.Condition => true,
                WaitKind.Coroutine => Find(coroutine.Count) is null,
                _ => coroutine.IsDue(frame, elapsed),
            })
            {
                Resume(coroutine);
            }
        }
        _all.RemoveAll(static coroutine => coroutine.HasEnded);
        if (_all.Count == 0)
        {
            SetAnyRunning(false);
        }
    }

    /// <summary>Resumes the coroutines whose waits end in this fixed step.</summary>
    public void RunFixedStep()
    {
        int count = _mayAwaitStep ? _all.Count : 0;
        _mayAwaitStep = false;
        for (int i = 0; i < count; i++)
        {
            RunningCoroutine coroutine = _all[i];
            if (coroutine is not { HasEnded: false, Kind: WaitKind.FixedSteps })
            {
                continue;
            }
            _mayAwaitStep = true;
            if (coroutine.Script.IsCalled && coroutine.Count > 0)
            {
                coroutine.Count--;
            }
            else if (coroutine.Script.IsCalled)
            {
                Resume(coroutine);
            }
        }
    }

    private static void SetAnyRunning(bool isAnyRunning) =>
        Call.New.Put(isAnyRunning).Send("Coroutine.SetAnyRunning"u8);

    private static void End(RunningCoroutine coroutine)
    {
        coroutine.Node?.List!.Remove(coroutine.Node);
        coroutine.Node = null;
    }

    private void Add(RunningCoroutine coroutine)
    {
        coroutine.Node = (coroutine.Script.Coroutines ??= new()).AddLast(coroutine);
        _all.Add(coroutine);
    }

    private void Stop(RunningCoroutine coroutine)
    {
        End(coroutine);
        if (!coroutine.IsExecuting)
        {
            RunNested(coroutine, static (_, coroutine) => coroutine.Unwind());
        }
    }

    private void Resume(RunningCoroutine coroutine)
    {
        // An earlier script may have destroyed or deactivated the entity in this stage.
        if (Call.New.Put(true).Put(coroutine.Script.Handle).Send("Entity.IsListening"u8).Get<bool>())
        {
            session.CallOne(coroutine.Script, (Coroutines: this, Coroutine: coroutine), static (_, call) =>
                call.Coroutines.Advance(call.Coroutine));
        }
    }

    /// <summary>Runs a coroutine up to its next wait, unless its condition is unmet. A failure ends it.</summary>
    private void Advance(RunningCoroutine coroutine)
    {
        bool isWaiting = false;
        try
        {
            isWaiting = coroutine.Condition?.Invoke() == false || coroutine.Advance();
        }
        finally
        {
            if (!isWaiting)
            {
                End(coroutine);
            }
        }
        _mayAwaitStep |= coroutine.Kind == WaitKind.FixedSteps;
        if (!isWaiting)
        {
            coroutine.Unwind();
        }
    }

    /// <summary>
    /// Runs a coroutine's code at a script's request. If it is the script's own, a failure reaches the caller as any
    /// exception does. Otherwise it stops the coroutine's script.
    /// </summary>
    private void RunNested(RunningCoroutine coroutine, Action<Coroutines, RunningCoroutine> action)
    {
        if (_nesting >= MaxNesting || !RuntimeHelpers.TryEnsureSufficientExecutionStack())
        {
            End(coroutine);
            throw new InvalidOperationException("Coroutines start or stop one another without end.");
        }
        _nesting++;
        try
        {
            if (session.Running == coroutine.Script)
            {
                action(this, coroutine);
            }
            else
            {
                session.CallOne(coroutine.Script, (Coroutines: this, Coroutine: coroutine, Action: action),
                    static (_, call) => call.Action(call.Coroutines, call.Coroutine));
            }
        }
        finally
        {
            _nesting--;
        }
    }

    private readonly struct ByNumber(long number) : IComparable<RunningCoroutine>
    {
        public int CompareTo(RunningCoroutine? other) => number.CompareTo(other!.Number);
    }
}
