// Captures the running coroutines.

using System.Collections;

namespace Filbert.Hosting.State;

internal sealed partial class StateWriter
{
    /// <summary>Writes each coroutine after its number, and then a 0.</summary>
    private void WriteCoroutines(Coroutines coroutines)
    {
        Write(coroutines.Started);
        foreach (RunningCoroutine coroutine in coroutines.All)
        {
            if (coroutine.HasEnded)
            {
                continue;
            }
            Write(coroutine.Number);
            Write(coroutine.Script.Id);
            Write(coroutine.Kind);
            Write(coroutine.DueTime);
            Write(coroutine.Count);
            WriteHeldByCoroutine(coroutine.Condition);
            Write(coroutine.Stack.Count);
            foreach (IEnumerator iterator in coroutine.Stack)
            {
                Write(typeCache.ShapeOf(iterator.GetType()));
                WriteHeldByCoroutine(iterator);
            }
        }
        Write(0L);
    }

    private void WriteHeldByCoroutine(object? value)
    {
        if (!TryWriteReference(value))
        {
            typeCache.WarnOnce(
                $"a coroutine holds a {value!.GetType().Name}, which can't be captured, so a rewind or reload ends it");
        }
    }
}
