// The structs shared with Rust. They must match src/host/abi.rs: change both files, and the version number in each.

using System;
using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Filbert.Compiler")]

#pragma warning disable CS0649 // Rust fills these fields in.

namespace Filbert.Hosting;

/// <summary>The Rust functions that C# calls. No entity's handle is 0, so 0 means none.</summary>
internal unsafe struct EngineFunctions
{
    public const uint ExpectedVersion = 5;

    public uint Version;
    public delegate* unmanaged<void*, Bytes, void> Append;
    public delegate* unmanaged<LogLevel, Bytes, void> Log;

    // These three are short and call nothing, so the garbage collector can wait for them.
    public delegate* unmanaged[SuppressGCTransition]<void*, uint, nuint, RawColumn*, Storage> FindColumn;
    public delegate* unmanaged[SuppressGCTransition]<void*, float, float, CandidateRows*, void> FindCandidates;
    public delegate* unmanaged[SuppressGCTransition]<void*, RandomStream*> RngState;

    public delegate* unmanaged<void*, ulong, ulong> StableId;
    public delegate* unmanaged<void*, ulong, Bytes*, void> Name;
    public delegate* unmanaged<void*, Bytes, Bytes*, CallStatus> Bind;
    public delegate* unmanaged<Frame*, uint, Bytes, Bytes*, CallStatus> Call;
    public delegate* unmanaged<SystemRun*, uint, Bytes, Bytes*, CallStatus> CallInSystem;
    public delegate* unmanaged<Frame*, ulong, int, Bytes*, CallStatus> CreateAdded;
    public LibmFunctions* Libm;
}

/// <summary>The C# functions that Rust calls. <see cref="Exports"/> implements them.</summary>
internal unsafe struct ManagedFunctions
{
    public delegate* unmanaged<Bytes, void*, nint> Open;
    public delegate* unmanaged<nint, void*, void> Capture;
    public delegate* unmanaged<nint, Frame*, Bytes, byte, void*, void> Restore;
    public delegate* unmanaged<nint, int, SystemRun*, int, byte> BeginSystem;
    public delegate* unmanaged<nint, int, SystemRun*, Batch*, int, void> RunSystem;
    public delegate* unmanaged<nint, int, SystemRun*, byte> EndSystem;
    public delegate* unmanaged<nint, Frame*, Bytes, void> Change;
    public delegate* unmanaged<nint, Frame*, Callback, int, void> Call;
    public delegate* unmanaged<nint, Frame*, void> Resume;
    public delegate* unmanaged<nint, void*, void> TakeFaults;
    public delegate* unmanaged<nint, void> Close;
    public delegate* unmanaged<int> CountLoaded;
    public delegate* unmanaged<nint, Frame*, Request, Bytes, void*, void> HandleRequest;
    public delegate* unmanaged<nint, Bytes, byte> CanRestore;
}

/// <summary>Borrowed bytes, valid until the call returns.</summary>
internal readonly unsafe struct Bytes(byte* start, int length)
{
    private readonly byte* _start = start;
    private readonly nint _length = length;

    public ReadOnlySpan<byte> Span => new(_start, checked((int)_length));
}

/// <summary>
/// The world, its clock and the state of the keys. It is valid for the duration of one call from the engine.
/// </summary>
internal unsafe struct Frame
{
    public const int KeyCount = 352;

    public void* World;
    public ulong LayoutVersion;
    public ulong BindingVersion;
    public Slots Slots;
    public long Number;
    public double Elapsed;
    public float Delta;
    public float FixedStep;
    public ulong Tick;
    public fixed byte Keys[KeyCount];

    /// <summary>The start of Rust's registry of functions, of which only the address is used.</summary>
    public nint Api;
}

/// <summary>The table in which the world looks up its entities: the ECS's <c>RawSlots</c>.</summary>
internal readonly unsafe struct Slots
{
    public const int RowBits = 28;
    public const ulong TableLimit = ushort.MaxValue;

    private readonly ulong* _start;
    private readonly nuint _length;

    public static nuint RowOf(ulong place) => (uint)place & ((1u << RowBits) - 1);

    /// <summary>An entity's table and row. If it is gone, its table is at least <see cref="TableLimit"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ulong Locate(ulong handle) => (uint)handle < _length ? _start[(uint)handle] ^ handle : ulong.MaxValue;
}

/// <summary>One component's values in one table. The ticks are null if its changes aren't tracked.</summary>
internal unsafe struct RawColumn
{
    public byte* Values;
    public nuint ItemSize;
    public ulong* RowTicks;
    public ulong* BlockTicks;
    public ulong* ColumnTick;

    public readonly byte* At(nuint row) => Values + row * ItemSize;
}

internal enum Storage : byte { Absent, Column, Outside }

/// <summary>What all the batches of one run of a system share.</summary>
internal unsafe struct SystemRun
{
    public SystemTime Time;
    public ulong Seed;
    public Slots Slots;
    public LookupTable* Lookups;
    public void** Grids;
    public ulong ApiVersion;
    public void* Api;
}

/// <summary>The rows of one call of a system. An optional span's column may be 0.</summary>
internal unsafe struct Batch
{
    public const int MaxColumns = 16;

    public nuint Rows;
    public fixed ulong Columns[MaxColumns];
}

/// <summary>The start of a component's values in each table, by the table's number, or null.</summary>
internal unsafe struct LookupTable
{
    public void** Starts;
    public nuint Length;
}

/// <summary>Some of the entities among which a search looks for neighbours.</summary>
internal unsafe struct Candidates
{
    public float* Xs;
    public float* Ys;
    public ulong* Entities;
    public nuint Length;
}

internal struct CandidateRows
{
    public Candidates First, Second, Third;
}

internal enum LogLevel { Info, Warning, Error }
