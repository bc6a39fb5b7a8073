// State that systems and scripts share.

using System;
using System.Reflection;
using Filbert.Hosting;

namespace Filbert;

/// <summary>Makes an unmanaged struct a resource: one value, or an array of them, that the whole game shares.</summary>
/// <remarks>
/// A system takes it as <c>in T</c> or <c>ref T</c>, or the array as a <c>ReadOnlySpan</c> or <c>Span</c>. Scripts use
/// <see cref="Resource{T}"/>. Each item starts as <c>new T()</c>.
/// </remarks>
/// <param name="length">How many items it starts with.</param>
[AttributeUsage(AttributeTargets.Struct)]
public sealed class ResourceAttribute(int length = 1) : Attribute
{
    /// <summary>How many items it starts with.</summary>
    public int Length { get; } = length;
}

/// <summary>A <c>[Resource]</c>, as scripts see it. Snapshots, hashes and reloads treat it as a static field.</summary>
/// <typeparam name="T">A struct marked <c>[Resource]</c>.</typeparam>
public static class Resource<T>
    where T : unmanaged
{
    // Each session loads its own T, and so has its own copy of this field. StaticFields captures it.
    private static T[]? s_items =
        typeof(T).GetCustomAttribute<ResourceAttribute>() is { } it ? Grow([], it.Length) : null;

    /// <summary>The value, or the array's first item.</summary>
    public static ref T Value => ref Items[0];

    /// <summary>The array. Don't use the span after <see cref="Resize"/>.</summary>
    public static Span<T> Items
    {
        get
        {
            _ = Session.Required;
            return Stored;
        }
    }

    internal static T[] Stored =>
        s_items ?? throw new InvalidOperationException($"{typeof(T).Name} is not marked [Resource].");

    /// <summary>Changes the array's length. Items that it already has are kept.</summary>
    public static void Resize(int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        s_items = length <= Items.Length ? Items[..length].ToArray() : Grow(Stored, length);
    }

    private static T[] Grow(T[] items, int length)
    {
        int kept = items.Length;
        Array.Resize(ref items, length);
        items.AsSpan(kept).Fill(new T());
        return items;
    }
}
