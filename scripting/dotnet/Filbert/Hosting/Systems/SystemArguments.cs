// Makes the argument for each kind of parameter that a system can take. SystemThunk calls these by name.

using System;

namespace Filbert.Hosting;

/// <summary>Each method's <c>slot</c> says which of the system's spans, look-ups, grids or ports is meant.</summary>
internal static unsafe class SystemArguments
{
    public static float Delta(SystemInvoker call, int slot) => call.Run->Time.Delta;

    public static SystemTime Time(SystemInvoker call, int slot) => call.Run->Time;

    public static Span<T> Column<T>(SystemInvoker call, int slot)
        where T : unmanaged =>
            call.Batch->Columns[slot] is not 0 and var start ? new((T*)start, (int)call.Batch->Rows) : [];

    public static ReadOnlySpan<T> ReadOnlyColumn<T>(SystemInvoker call, int slot)
        where T : unmanaged => Column<T>(call, slot);

    public static ref T ResourceValue<T>(SystemInvoker call, int slot)
        where T : unmanaged => ref Resource<T>.Stored[0];

    public static Span<T> ResourceItems<T>(SystemInvoker call, int slot)
        where T : unmanaged => Resource<T>.Stored;

    public static ReadOnlySpan<T> ReadOnlyResourceItems<T>(SystemInvoker call, int slot)
        where T : unmanaged => Resource<T>.Stored;

    public static ComponentLookup<T> Lookup<T>(SystemInvoker call, int slot)
        where T : unmanaged => new(call.Run->Slots, call.Run->Lookups[slot]);

    public static Neighbours<T> Grid<T>(SystemInvoker call, int slot) =>
        new(call.Run->Grids[slot], call.System.Radii[slot]);

    public static EventReader<T> Reader<T>(SystemInvoker call, int slot)
        where T : unmanaged => ((EventPort<T>)call.System.Ports[slot]).Reader();

    public static EventWriter<T> Writer<T>(SystemInvoker call, int slot)
        where T : unmanaged => ((EventPort<T>)call.System.Ports[slot]).Writer(call.BatchNumber);

    public static SystemCommands Commands(SystemInvoker call, int slot) => new(call.System.Lanes[call.BatchNumber]);

    public static SystemRandom Random(SystemInvoker call, int slot)
    {
        // The fixed steps of one frame differ in their elapsed time, and the frames of a pause in their number.
        ulong key = RandomStream.Mix(call.Run->Seed ^ call.System.NameHash);
        key = RandomStream.Mix(key ^ BitConverter.DoubleToUInt64Bits(call.Run->Time.Elapsed));
        return new SystemRandom(RandomStream.Mix(key ^ (ulong)call.Run->Time.Frame));
    }

    /// <summary>A feature's parameter, which holds nothing: its methods find the running system themselves.</summary>
    public static T Feature<T>(SystemInvoker call, int slot)
        where T : struct => default;
}
