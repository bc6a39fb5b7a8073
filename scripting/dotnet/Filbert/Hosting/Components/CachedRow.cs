// Remembers where one entity's component is, for as long as no row of the world moves.

using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

/// <summary>
/// The addresses of a component and of its change ticks, or of a spare word if its changes aren't tracked. The default
/// value is valid for no session.
/// </summary>
internal unsafe struct CachedRow
{
    public ulong LayoutVersion;
    public byte* Value;
    public ulong* RowTick;
    public ulong* BlockTick;
    public ulong* ColumnTick;

    /// <summary>Marks the component as changed, and returns its address.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly byte* Write(ulong tick)
    {
        // Load every address before the first store, since a load may have to wait for each store before it.
        byte* value = Value;
        ulong* row = RowTick, block = BlockTick, column = ColumnTick;
        *row = tick;
        *block = tick;
        *column = tick;
        return value;
    }
}
