// Remembers the number that Rust gave a function or a field, so that no name is looked up twice.

using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Filbert.Hosting;

/// <summary>
/// A table from a name to a number. Names must be UTF-8 literals, which stay at one address while their assembly is
/// loaded, because only their addresses are compared.
/// </summary>
internal sealed unsafe class BindingCache
{
    private Entry[] _entries = new Entry[256];
    private int _count;

    /// <summary>
    /// Finds a name's number. <paramref name="scope"/> tells apart the fields of different components.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool TryGet(ReadOnlySpan<byte> name, int scope, out uint number)
    {
        ref Entry entry = ref Slot(AddressOf(name), name.Length, scope);
        number = entry.Number;
        return entry.Address != 0;
    }

    public uint Add(ReadOnlySpan<byte> name, int scope, uint number)
    {
        if (++_count * 2 > _entries.Length)
        {
            (Entry[] old, _entries) = (_entries, new Entry[_entries.Length * 2]);
            foreach (Entry entry in old)
            {
                if (entry.Address != 0)
                {
                    Slot(entry.Address, entry.Length, entry.Scope) = entry;
                }
            }
        }
        Slot(AddressOf(name), name.Length, scope) = new Entry(AddressOf(name), name.Length, scope, number);
        return number;
    }

    public void Clear()
    {
        Array.Clear(_entries);
        _count = 0;
    }

    // An empty literal may have no address, and 0 marks an unused entry.
    private static nuint AddressOf(ReadOnlySpan<byte> name) =>
        (nuint)Unsafe.AsPointer(ref MemoryMarshal.GetReference(name)) + 1;

    /// <summary>The entry that has this key, or else the unused one where it would go.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ref Entry Slot(nuint address, int length, int scope)
    {
        Entry[] entries = _entries;
        for (int index = (int)(((uint)address + (uint)scope) * 0x9E3779B1u >> 16); ; index++)
        {
            ref Entry entry = ref entries[index & (entries.Length - 1)];
            if ((entry.Address == address && entry.Length == length && entry.Scope == scope) || entry.Address == 0)
            {
                return ref entry;
            }
        }
    }

    private readonly record struct Entry(nuint Address, int Length, int Scope, uint Number);
}
