// An entity's component structs.

using System;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

public unsafe partial class Entity
{
    /// <summary>Whether the entity has this <c>[Component]</c> struct.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool HasData<T>()
        where T : unmanaged => Session.Has(Handle, ComponentKind<T>.Required);

    /// <summary>
    /// Returns a copy of one of the entity's <c>[Component]</c> structs. It throws if the entity doesn't have it.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public T GetData<T>()
        where T : unmanaged
    {
        byte* value = _session.TryRead(Handle, ComponentKind<T>.Number);
        return *(T*)(value != null ? value : Locate(ComponentKind<T>.Required));
    }

    /// <summary>Gives the entity a <c>[Component]</c> struct, or replaces the one that it has.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void SetData<T>(in T value)
        where T : unmanaged
    {
        byte* target = _session.TryWrite(Handle, ComponentKind<T>.Replaceable);
        if (target != null)
        {
            *(T*)target = value;
        }
        else
        {
            AddData(value);
        }
    }

    /// <summary>Removes a <c>[Component]</c> struct, if the entity has it.</summary>
    public void RemoveData<T>()
        where T : unmanaged => RemoveKind(ComponentKind<T>.Required);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void AddData<T>(T value)
        where T : unmanaged
    {
        int kind = ComponentKind<T>.Required;
        if (ComponentKind<T>.Replaceable != kind)
        {
            throw new InvalidOperationException(
                $"{ComponentKind.Numbered(kind).Name} is not all plain data, so set its properties instead.");
        }
        if (!Session.Has(Handle, kind))
        {
            AddKind(kind);
        }
        // A hook may have removed the component again, or despawned the entity.
        CachedRow row = default;
        if (IsAlive && _session.Refresh(Handle, kind, ref row))
        {
            *(T*)row.Write(_session.Tick) = value;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private byte* Locate(int kind)
    {
        CachedRow row = default;
        Locate(kind, ref row);
        return row.Value;
    }
}
