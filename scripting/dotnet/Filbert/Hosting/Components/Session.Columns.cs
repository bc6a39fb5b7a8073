// Finds an entity's component without calling Rust, from the world's own table of entities and a cache of columns.
//
// No entity or view keeps a pointer, so none can go stale. Each access looks the entity's table and row up afresh, and
// the cache is emptied whenever Rust says that a column may have moved.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

internal sealed unsafe partial class Session
{
    // src/host/abi.rs checks the first two against the ECS.
    private const int BlockShift = 6;
    private const int BlockStride = 2;
    private const int CacheSize = 1024;
    private const int KindBits = 24;

    /// <summary>Set in the tag of a table that lacks the component.</summary>
    private const ulong Absent = 1ul << 63;

    /// <summary>How far below <see cref="_stackTop"/> the stack certainly belongs to the same thread.</summary>
    private const nuint StackWindow = 96 * 1024;

    private readonly CachedColumn[] _columnArray = GC.AllocateArray<CachedColumn>(CacheSize, pinned: true);
    private readonly List<int> _usedColumns = [];
    private readonly CachedColumn* _columns;
    private Slots _slots;
    private ulong _tick;

    /// <summary>
    /// An address in the stack of the thread that is running the scripts, or 0. Comparing it with a local's address
    /// identifies that thread several times faster than a thread-static field does.
    /// </summary>
    private nuint _stackTop;

    /// <summary>Whether the entity exists.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Contains(ulong handle)
    {
        if (!IsSurelyCurrent())
        {
            RequireCurrent();
        }
        return _slots.Locate(handle) >> Slots.RowBits < Slots.TableLimit;
    }

    /// <summary>The address of a component if the cache has it, and otherwise null.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public byte* TryRead(ulong handle, int kind) =>
        TryFind(handle, kind, out CachedColumn* column, out nuint row) ? column->Raw.At(row) : null;

    /// <summary>Like <see cref="TryRead"/>, and marks the component as changed.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public byte* TryWrite(ulong handle, int kind)
    {
        if (!TryFind(handle, kind, out CachedColumn* column, out nuint row))
        {
            return null;
        }
        MarkChanged(&column->Raw, row);
        return column->Raw.At(row);
    }

    /// <summary>Whether the entity has a component. It throws if the entity is gone.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Has(ulong handle, int kind)
    {
        if (IsSurelyCurrent())
        {
            ulong table = _slots.Locate(handle) >> Slots.RowBits;
            ulong tag = ColumnAt(table, kind)->Tag;
            if ((tag & ~Absent) == TagOf(table, kind))
            {
                return (tag & Absent) == 0;
            }
        }
        return HasUncached(handle, kind);
    }

    /// <summary>The address of a component, or null if the entity's table lacks it. It throws if the entity is gone.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public byte* Find(ulong handle, int kind, bool isWritten)
    {
        if (Fetch(handle, kind, out CachedColumn* column, out nuint row) != Storage.Column)
        {
            return null;
        }
        if (isWritten)
        {
            MarkChanged(&column->Raw, row);
        }
        return column->Raw.At(row);
    }

    private static ulong TagOf(ulong table, int kind) => table << KindBits | (uint)kind;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private CachedColumn* ColumnAt(ulong table, int kind) => _columns + (((uint)table * 17 + (uint)kind) % CacheSize);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    [SkipLocalsInit]
    private bool IsSurelyCurrent()
    {
        byte local;
        return _stackTop - (nuint)(&local) < StackWindow;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryFind(ulong handle, int kind, out CachedColumn* column, out nuint row)
    {
        if (!IsSurelyCurrent())
        {
            column = null;
            row = 0;
            return false;
        }
        // A dead entity's table is one that no tag has.
        ulong place = _slots.Locate(handle);
        row = Slots.RowOf(place);
        column = ColumnAt(place >> Slots.RowBits, kind);
        return column->Tag == TagOf(place >> Slots.RowBits, kind);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void MarkChanged(RawColumn* column, nuint row)
    {
        if (column->RowTicks != null)
        {
            ulong tick = _tick;
            column->RowTicks[row] = tick;
            column->BlockTicks[(row >> BlockShift) * BlockStride] = tick;
            *column->ColumnTick = tick;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool HasUncached(ulong handle, int kind) => Fetch(handle, kind, out _, out _) switch
    {
        Storage.Outside => BeginComponentCall(handle, kind).Send("Component.Has"u8).Get<bool>(),
        var storage => storage == Storage.Column,
    };

    /// <summary>Asks Rust where an entity's table keeps a component, and caches the answer.</summary>
    private Storage Fetch(ulong handle, int kind, out CachedColumn* column, out nuint row)
    {
        if (!Contains(handle))
        {
            throw new EntityDestroyedException();
        }
        ulong place = _slots.Locate(handle);
        ulong table = place >> Slots.RowBits;
        column = ColumnAt(table, kind);
        row = Slots.RowOf(place);
        if (Bind(kind) is not { } bound)
        {
            return Storage.Absent;
        }
        RawColumn raw = default;
        Storage storage = Engine.Functions.FindColumn(Frame->World, bound.Number, (nuint)table, &raw);
        if (storage == Storage.Column && bound.Size != 0 && raw.ItemSize != (nuint)bound.Size)
        {
            throw new InvalidOperationException($"{ComponentKind.Numbered(kind).Name} is another component's name");
        }
        if (storage != Storage.Outside)
        {
            if (column->Tag == CachedColumn.Unused)
            {
                _usedColumns.Add((int)(column - _columns));
            }
            *column = new CachedColumn { Tag = TagOf(table, kind) | (storage == Storage.Absent ? Absent : 0), Raw = raw };
        }
        return storage;
    }

    private void ForgetColumns()
    {
        foreach (int index in _usedColumns)
        {
            _columns[index].Tag = CachedColumn.Unused;
        }
        _usedColumns.Clear();
    }

    private struct CachedColumn
    {
        /// <summary>A tag that no table and kind have, with or without <see cref="Absent"/>.</summary>
        public const ulong Unused = ulong.MaxValue;

        public ulong Tag;
        public RawColumn Raw;
    }
}
