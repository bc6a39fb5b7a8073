// The handle of a script's coroutine.

using Filbert.Hosting;

namespace Filbert;

/// <summary>
/// The handle of a coroutine from <see cref="Entity.StartCoroutine"/>. The default value is a coroutine that has ended.
/// </summary>
public readonly record struct CoroutineId
{
    internal CoroutineId(long number) => Number = number;

    /// <summary>Whether the coroutine has yet to end. One that is paused counts as running.</summary>
    public bool IsRunning => Session.Required.Scripts.Coroutines.Find(Number) is not null;

    internal long Number { get; }

    /// <summary>
    /// Stops the coroutine, if it is still running, and runs its <c>finally</c> blocks. One that stops itself goes on
    /// until its next <c>yield</c>.
    /// </summary>
    public void Stop() => Session.Required.Scripts.Coroutines.Stop(Number);

    /// <summary>Returns the coroutine's number, as in "coroutine 3".</summary>
    public override string ToString() => $"coroutine {Number}";
}
