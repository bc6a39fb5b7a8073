// The replacement for LINQ's Shuffle. It is in the global namespace, so that no script needs a 'using' for it.

using System.Collections.Generic;
using System.ComponentModel;
using Filbert.Hosting;

/// <summary>Called by code that the compiler adds to scripts. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static class FilbertSequences
{
    /// <summary>The items in an order that follows the play's seed. Each enumeration shuffles them again.</summary>
    public static IEnumerable<TSource> SeededShuffle<TSource>(this IEnumerable<TSource> source)
    {
        TSource[] items = [.. source];
        PlayRandom.Shared.Shuffle(items);
        foreach (TSource item in items)
        {
            yield return item;
        }
    }
}
