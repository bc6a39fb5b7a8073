// One running coroutine: its iterators, and what it is waiting for.

using System;
using System.Collections;
using System.Collections.Generic;

namespace Filbert.Hosting;

internal enum WaitKind : byte { Frames, Seconds, FixedSteps, Condition, Coroutine }

internal sealed class RunningCoroutine(long number, Script script)
{
    /// <summary>How deeply iterators may yield other iterators.</summary>
    private const int MaxDepth = 1000;

    /// <summary>A wait ends this many seconds early, as a timer does, so that <c>0.1f</c> takes six frames.</summary>
    private const double Tolerance = 1e-5;

    public long Number => number;

    public Script Script => script;

    /// <summary>The iterator that was started, followed by each one that the one before it has yielded.</summary>
    public List<IEnumerator> Stack { get; } = new(1);

    public WaitKind Kind { get; set; }

    /// <summary>In a wait for seconds, the game time at which it ends.</summary>
    public double DueTime { get; set; }

    /// <summary>
    /// By the kind of wait: the frame in which it ends, the steps that are left to skip, or the other coroutine.
    /// </summary>
    public long Count { get; set; }

    public Func<bool>? Condition { get; set; }

    /// <summary>Its place among its script's coroutines, or null once it has ended.</summary>
    public LinkedListNode<RunningCoroutine>? Node { get; set; }

    public bool HasEnded => Node is null;

    /// <summary>Whether its code is on the call stack, in which case its iterators can't be disposed of yet.</summary>
    public bool IsExecuting { get; private set; }

    /// <summary>Whether a wait for frames or for seconds is over.</summary>
    public bool IsDue(long frame, double elapsed) =>
        Kind == WaitKind.Frames ? Count <= frame : DueTime <= elapsed + Tolerance;

    /// <summary>Leaves a frame of this duration out of the wait, because the script is paused.</summary>
    public void Postpone(float delta)
    {
        Count += Kind == WaitKind.Frames ? 1 : 0;
        DueTime += Kind == WaitKind.Seconds ? delta : 0;
    }

    /// <summary>Runs the coroutine until it next waits. Returns false if it has ended instead.</summary>
    public bool Advance()
    {
        IsExecuting = true;
        try
        {
            while (Stack.Count > 0 && !HasEnded)
            {
                IEnumerator top = Stack[^1];
                if (!top.MoveNext())
                {
                    Pop();
                }
                else if (Accept(top))
                {
                    return !HasEnded;
                }
            }
            return false;
        }
        finally
        {
            IsExecuting = false;
        }
    }

    /// <summary>Disposes of the iterators from the innermost out, which runs their <c>finally</c> blocks.</summary>
    public void Unwind()
    {
        while (Stack.Count > 0)
        {
            Pop();
        }
    }

    public void BeginWait(WaitFor wait)
    {
        (Kind, Condition) = (wait.Kind, wait.Test);
        DueTime = Kind == WaitKind.Seconds ? Time.Elapsed + wait.Duration : 0;
        Count = Kind == WaitKind.Frames ? Time.Frame + 1 + wait.Number : wait.Number;
    }

    private void Pop()
    {
        IEnumerator top = Stack[^1];
        Stack.RemoveAt(Stack.Count - 1);
        (top as IDisposable)?.Dispose();
    }

    /// <summary>Takes what an iterator has yielded. Returns true for a wait, and false for another iterator.</summary>
    private bool Accept(IEnumerator iterator)
    {
        // The typed property avoids a box.
        if (iterator is IEnumerator<WaitFor> typed)
        {
            BeginWait(typed.Current);
            return true;
        }
        object? yielded = iterator.Current;
        if (yielded is IEnumerator inner)
        {
            // An iterator method that returns IEnumerable gives an enumerator too, which is empty until it is asked.
            Stack.Add(Stack.Count < MaxDepth
                ? (inner as IEnumerable)?.GetEnumerator() ?? inner
                : throw new InvalidOperationException($"A coroutine's iterators are nested over {MaxDepth} deep."));
            return false;
        }
        BeginWait(yielded switch
        {
            null => WaitFor.NextFrame,
            WaitFor wait => wait,
            CoroutineId other => WaitFor.Coroutine(other),
            _ => throw new InvalidOperationException(
                $"The coroutine {NameOf(iterator)} can't wait for a {yielded.GetType().Name}. "
                + "Yield a WaitFor, a CoroutineId, another iterator, or null for the next frame."),
        });
        return true;
    }

    /// <summary>The name of an iterator's method. The compiler names the class for method M &lt;M&gt;d__N.</summary>
    public static string NameOf(IEnumerator iterator) => iterator.GetType().Name.TrimStart('<').Split('>')[0];
}
