// Restores the running coroutines, and ends those that the present code can't resume.

using System;
using System.Collections;
using System.Collections.Generic;

namespace Filbert.Hosting.State;

internal ref partial struct StateReader
{
    private void ReadCoroutines(Coroutines coroutines)
    {
        long started = _reader.Read<long>();
        var restored = new List<RunningCoroutine>();
        while (_reader.Read<long>() is not 0 and var number)
        {
            // The script is null if its class is gone. The rest is read even then, to get past it.
            Script? script = _scripts[_reader.Read<int>()];
            var coroutine = new RunningCoroutine(number, script!)
            {
                Kind = _reader.Read<WaitKind>(),
                DueTime = _reader.Read<double>(),
                Count = _reader.Read<long>(),
                Condition = ReadReference(null) as Func<bool>,
            };
            string? problem = ReadStack(coroutine.Stack);
            problem ??= coroutine is { Kind: WaitKind.Condition, Condition: null } ? "its condition is gone" : null;
            if (script is not null && problem is not null)
            {
                typeCache.WarnOnce($"a coroutine of {script.Class.Type} has ended, since {problem}");
            }
            // A script that failed to start begins again from OnCreate, and so starts its coroutines again.
            else if (script is not null && (!isReload || script.Status.HasFlag(ScriptStatus.Started)))
            {
                restored.Add(coroutine);
            }
        }
        coroutines.Replace(started, restored);
    }

    /// <summary>Reads a coroutine's iterators. Returns why it can't be resumed, or null if it can.</summary>
    private string? ReadStack(List<IEnumerator> stack)
    {
        string? problem = null;
        for (int left = _reader.Read<int>(); left > 0; left--)
        {
            uint shape = _reader.Read<uint>();
            if (ReadReference(null) is not IEnumerator iterator)
            {
                problem = "its iterator is gone";
            }
            else if (typeCache.ShapeOf(iterator.GetType()) != shape)
            {
                problem = $"the yields or variables of {RunningCoroutine.NameOf(iterator)} have changed";
            }
            else
            {
                stack.Add(iterator);
            }
        }
        return problem;
    }
}
