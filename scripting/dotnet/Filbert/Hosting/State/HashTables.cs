// Dictionaries and sets are captured entry by entry, including free entries, since those decide the order of later
// additions. Hash codes can differ between objects and processes, so a restore computes them again.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Filbert.Hosting.State;

internal static class HashTables
{
    private const BindingFlags Any =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.IgnoreCase;

    /// <summary>Whether a field of a table or of its entries can be recomputed from the keys.</summary>
    public static bool IsDerived(FieldInfo field) => IsTable(field.DeclaringType)
        ? field.Name is "_buckets" or "_keys" or "_values"
        : IsEntry(field.DeclaringType!) && field.Name is "hashCode" or "HashCode";

    public static bool IsLink(FieldInfo field) => IsEntry(field.DeclaringType!) && field.Name is "next" or "Next";

    /// <summary>
    /// Whether an entry with this link is in use. A free entry's link encodes its place in the free list, as a number
    /// below -1.
    /// </summary>
    public static bool IsLive(int link) => link >= -1;

    /// <summary>Returns a function that rebuilds a table's buckets, or null if the type is not a hash table.</summary>
    public static Action<object>? RehasherOf(Type type) =>
        Capturable.TypeAndBases(type).FirstOrDefault(IsTable) is { } table
        ? (Action<object>)typeof(HashTables).GetMethod(nameof(Rehasher), BindingFlags.NonPublic | BindingFlags.Static)!
            .MakeGenericMethod(table.GenericTypeArguments[0]).Invoke(null, [table])!
        : null;

    private static bool IsTable(Type? type) =>
        type is { IsGenericType: true } && type.GetGenericTypeDefinition() is var definition
        && (definition == typeof(Dictionary<,>) || definition == typeof(HashSet<>));

    private static bool IsEntry(Type type) => type.Name == "Entry" && IsTable(type.DeclaringType);

    private static Action<object> Rehasher<TKey>(Type table)
    {
        static FieldInfo Field(Type owner, string name) =>
            owner.GetField(name, Any) ?? throw new MissingFieldException(owner.Name, name);

        Type entry = Field(table, "_entries").FieldType.GetElementType()!;
        int stride = Offsets.SizeOf(entry);
        int[] at = Offsets.Of(
        [
            Field(table, "_entries"), Field(table, "_count"), Field(table, "_comparer"), Field(table, "_buckets"),
            Field(entry, "next"), Field(entry, "hashCode"), entry.GetField("key", Any) ?? Field(entry, "value"),
        ]);
        return instance =>
        {
            ref byte fields = ref Offsets.StartOf(instance);
            var entries = Offsets.At<Array?>(ref fields, at[0]);
            var comparer = Offsets.At<IEqualityComparer<TKey>?>(ref fields, at[2]) ?? EqualityComparer<TKey>.Default;
            int[]? buckets = Offsets.At<int[]?>(ref fields, at[3]) = entries is null ? null : new int[entries.Length];
            int count = Math.Min(Offsets.At<int>(ref fields, at[1]), entries?.Length ?? 0);
            for (int i = 0; i < count; i++)
            {
                ref byte item = ref Offsets.At<byte>(ref Offsets.StartOf(entries!), (nint)i * stride);
                ref int link = ref Offsets.At<int>(ref item, at[4]);
                if (IsLive(link))
                {
                    int hash = Offsets.At<TKey>(ref item, at[6]) is { } key ? comparer.GetHashCode(key) : 0;
                    Offsets.At<int>(ref item, at[5]) = hash;
                    // A bucket holds the index of its first entry plus 1, so that 0 means empty.
                    ref int bucket = ref buckets![(uint)hash % (uint)buckets.Length];
                    (link, bucket) = (bucket - 1, i + 1);
                }
            }
        };
    }
}
