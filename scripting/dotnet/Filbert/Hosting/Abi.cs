// The structs shared with Rust. They must match src/host/abi.rs: change both files, and the version number in each.

using System;
using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Filbert.Compiler")]

#pragma warning disable CS0649 // Rust fills these fields in.

namespace Filbert.Hosting;

/// <summary>The Rust functions that C# calls. No entity's handle is 0, so 0 means none.</summary>
internal unsafe struct EngineFunctions
{
    public const uint ExpectedVersion = 4;

    public uint Version;
    public delegate* unmanaged<void*, Bytes, void> Append;
    public delegate* unmanaged<LogLevel, Bytes, void> Log;
    public delegate* unmanaged<void*, ulong, byte> IsAlive;
    public delegate* unmanaged<void*, ulong, TransformRow*, byte> FindTransform;
    public delegate* unmanaged<void*, ulong, ulong> StableId;
    public delegate* unmanaged<void*, ulong, Bytes*, void> Name;
    public delegate* unmanaged<void*, Bytes, ulong> Find;
    public delegate* unmanaged<Frame*, Bytes, Bytes, Bytes*, CallStatus> Call;
    public delegate* unmanaged<Frame*, ulong, int, Bytes*, CallStatus> CreateAdded;
}

/// <summary>The C# functions that Rust calls. <see cref="Exports"/> implements them.</summary>
internal unsafe struct ManagedFunctions
{
    public delegate* unmanaged<Bytes, void*, nint> Open;
    public delegate* unmanaged<nint, void*, void> Capture;
    public delegate* unmanaged<nint, Frame*, Bytes, byte, void*, void> Restore;
    public delegate* unmanaged<nint, int, void**, int, SystemTime*, void> RunSystem;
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
    public long Number;
    public double Elapsed;
    public float Delta;
    public float FixedStep;
    public ulong Tick;
    public fixed byte Keys[KeyCount];
}

/// <summary>
/// Pointers to an entity's transform and its change ticks. They are valid until the world's layout changes.
/// </summary>
internal unsafe struct TransformRow
{
    public Transform* Value;
    public ulong* RowTick;
    public ulong* BlockTick;
    public ulong* ColumnTick;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly void MarkChanged(ulong tick)
    {
        if (RowTick != null)
        {
            *RowTick = tick;
            *BlockTick = tick;
            *ColumnTick = tick;
        }
    }
}

internal enum LogLevel { Info, Warning, Error }
