// Finds an entity's component without calling Rust, from the world's own table of entities and a cache of columns.
//
// The cache is emptied whenever Rust says that a row may have moved, and every CachedRow then counts as stale.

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

    /// <summary>The cache, and then one entry that takes the ticks of untracked components.</summary>
    private readonly CachedColumn[] _columnArray = GC.AllocateArray<CachedColumn>(CacheSize + 1, pinned: true);
    private readonly List<int> _usedColumns = [];
    private readonly CachedColumn* _columns;
    private Slots _slots;

    /// <summary>
    /// An address in the stack of the thread that is running the scripts, or 0. Comparing it with a local's address
    /// identifies that thread several times faster than a thread-static field does.
    /// </summary>
    private nuint _stackTop;

    /// <summary>The change tick that setters write to the rows that they modify.</summary>
    public ulong Tick { get; private set; }

    /// <summary>
    /// Whether this thread may use a row's addresses. If not, <see cref="Refresh"/> finds them or throws.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool IsValid(in CachedRow row) => IsSurelyCurrent() && row.LayoutVersion == _layoutVersion;

    /// <summary>Looks a row's addresses up again. Returns false if the entity's table lacks the component.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Refresh(ulong handle, int kind, ref CachedRow cached)
    {
        if (!TryFind(handle, kind, out CachedColumn* column, out nuint row))
        {
            return RefreshUncached(handle, kind, ref cached);
        }
        cached = RowOf(&column->Raw, row);
        return true;
    }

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
    public byte* TryWrite(ulong handle, int kind) =>
        TryFind(handle, kind, out CachedColumn* column, out nuint row) ? RowOf(&column->Raw, row).Write(Tick) : null;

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
    private CachedRow RowOf(RawColumn* column, nuint row)
    {
        bool isTracked = column->RowTicks != null;
        ulong* spare = &_columns[CacheSize].Tag;
        return new CachedRow
        {
            LayoutVersion = _layoutVersion,
            Value = column->At(row),
            RowTick = isTracked ? column->RowTicks + row : spare,
            BlockTick = isTracked ? column->BlockTicks + (row >> BlockShift) * BlockStride : spare,
            ColumnTick = isTracked ? column->ColumnTick : spare,
        };
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool RefreshUncached(ulong handle, int kind, ref CachedRow cached)
    {
        bool isThere = Fetch(handle, kind, out CachedColumn* column, out nuint row) == Storage.Column;
        cached = isThere ? RowOf(&column->Raw, row) : default;
        return isThere;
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
            *column =
                new CachedColumn { Tag = TagOf(table, kind) | (storage == Storage.Absent ? Absent : 0), Raw = raw };
        }
        return storage;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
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
