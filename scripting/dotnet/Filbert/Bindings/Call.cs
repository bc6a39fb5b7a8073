// Builds the arguments of a call to a Rust function.

using System;
using System.ComponentModel;
using System.Runtime.CompilerServices;

#pragma warning disable CS1591 // It is public only for generated code.

namespace Filbert.Hosting;

/// <summary>
/// The arguments of a call to Rust. This adds entities and chaining to <see cref="MessageWriter"/>, for generated code.
/// It is not meant for use by hand.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public sealed partial class Call
{
    /// <summary>The handle that stands for no entity.</summary>
    internal const ulong Dangling = uint.MaxValue;

    private readonly MessageWriter _message = new();

    internal Call() { }

    internal ReadOnlySpan<byte> Written => _message.Written;

    /// <summary>Throws unless an enum's value is one of its members, as Rust requires.</summary>
    public static void CheckVariant(uint value, uint count)
    {
        if (value >= count)
        {
            throw new InvalidOperationException("An enum's value is none of its members.");
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Call Put<T>(T value)
        where T : unmanaged
    {
        _message.Write(value);
        return this;
    }

    public Call Put(string? text)
    {
        _message.Text(text);
        return this;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Call Put(Entity? entity) => Put(entity?.BoundHandle ?? Dangling);

    public Call PutId(EntityId entity) => Put(entity.IsNone ? Dangling : entity.Handle);

    public Call PutReflected<T>(T value)
        where T : IReflected<T> => value.Write(this);

    public Call PutNullable<T>(T? value, Func<Call, T, Call> put)
        where T : struct => value is { } some ? put(Put(true), some) : Put(false);

    public Call PutOptional<T>(T? value, Func<Call, T, Call> put)
        where T : class => value is { } some ? put(Put(true), some) : Put(false);

    public Call PutList<T>(ReadOnlySpan<T> items, Func<Call, T, Call> put) =>
        PutCount(items.Length).PutArray(items, items.Length, put);

    public Call PutArray<T>(ReadOnlySpan<T> items, int count, Func<Call, T, Call> put)
    {
        if (items.Length != count)
        {
            throw new ArgumentException($"The array must have {count} items, not {items.Length}.");
        }
        foreach (T item in items)
        {
            put(this, item);
        }
        return this;
    }

    internal Call PutUtf8(ReadOnlySpan<byte> text)
    {
        _message.Bytes(text);
        return this;
    }

    internal Call PutCount(int count)
    {
        _message.Count(count);
        return this;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal Call PutOptional(Entity? entity) => entity is null ? Put(false) : Put(true).Put(entity);
}

/// <summary>A struct that was generated from a Rust type. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public interface IReflected<T>
    where T : IReflected<T>
{
    static abstract string RustName { get; }

    static abstract T Read(ref Reply reply);

    Call Write(Call call);
}

/// <summary>Marks a struct that a feature offers to systems as a parameter. It is not meant for use by hand.</summary>
[AttributeUsage(AttributeTargets.Struct)]
[EditorBrowsable(EditorBrowsableState.Never)]
public sealed class SystemParameterAttribute : Attribute;

internal enum CallStatus : byte { Read, Done, Destroyed, Failed }
