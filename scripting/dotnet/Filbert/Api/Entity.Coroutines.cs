// Starting and stopping a script's coroutines.

using System;
using System.Collections;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>
    /// Runs an iterator up to its first <c>yield</c>, and resumes it each time that what it yielded has happened.
    /// </summary>
    /// <remarks>
    /// The coroutine pauses while this script is disabled, is inactive or has failed, and ends with it. Snapshots
    /// capture it. A hot reload that adds or removes one of its yields or variables ends it with a warning.
    /// </remarks>
    /// <param name="routine">
    /// An iterator that yields a <see cref="WaitFor"/>, null for the next frame, a <see cref="CoroutineId"/>, or
    /// another iterator to run to its end. An <c>IEnumerator&lt;WaitFor&gt;</c> yields without allocating.
    /// </param>
    public CoroutineId StartCoroutine(IEnumerator routine)
    {
        ArgumentNullException.ThrowIfNull(routine);
        ScriptSet scripts = Session.Required.Scripts;
        return scripts.Coroutines.Start(scripts.RequireScript(this), routine);
    }

    /// <summary>Stops a coroutine, as <see cref="CoroutineId.Stop"/> does.</summary>
    public void StopCoroutine(CoroutineId coroutine) => coroutine.Stop();

    /// <summary>Stops all of this script's coroutines.</summary>
    public void StopAllCoroutines()
    {
        ScriptSet scripts = Session.Required.Scripts;
        scripts.Coroutines.StopAll(scripts.RequireScript(this));
    }
}
