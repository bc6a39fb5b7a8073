// An entity's component structs.

using System;
using System.Text;
using Filbert.Hosting;

namespace Filbert;

public unsafe partial class Entity
{
    /// <summary>Whether the entity has this <c>[Component]</c> struct.</summary>
    public bool HasData<T>()
        where T : unmanaged => BeginDataCall<T>().Send("Component.Has"u8).Get<bool>();

    /// <summary>
    /// Returns a copy of one of the entity's <c>[Component]</c> structs. It throws if the entity doesn't have it.
    /// </summary>
    public T GetData<T>()
        where T : unmanaged => BeginDataCall<T>().Put((long)sizeof(T)).Send("Struct.Get"u8).Get<T>();

    /// <summary>Gives the entity a <c>[Component]</c> struct, or replaces the one that it has.</summary>
    public void SetData<T>(in T value)
        where T : unmanaged => BeginDataCall<T>().Put((long)sizeof(T)).Put(value).Send("Struct.Set"u8);

    /// <summary>Removes a <c>[Component]</c> struct, if the entity has it.</summary>
    public void RemoveData<T>()
        where T : unmanaged => BeginDataCall<T>().Send("Component.Remove"u8);

    private Call BeginDataCall<T>() => Call.New.Put(this).PutUtf8(
        DataName<T>.Utf8 ?? throw new InvalidOperationException($"{typeof(T).Name} is not marked [Component]."));

    private static class DataName<T>
    {
        public static readonly byte[]? Utf8 = typeof(T).IsDefined(typeof(ComponentAttribute), inherit: false)
            ? Encoding.UTF8.GetBytes(typeof(T).FullName!)
            : null;
    }
}
