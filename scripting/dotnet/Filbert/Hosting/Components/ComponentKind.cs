// Ties a C# class or struct to the engine's component.

using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Reflection;
using System.Runtime.CompilerServices;

#pragma warning disable CS1591 // It is public only for generated code.

namespace Filbert.Hosting;

/// <summary>Marks a class or struct that stands for a Rust component. It is not meant for use by hand.</summary>
/// <param name="name">The name under which the component is registered.</param>
/// <param name="hash">Identifies the offsets that the C# was generated from, or is 0 if it uses none.</param>
/// <param name="size">The component's size in bytes, or 0 if C# doesn't use it in place.</param>
/// <param name="isReplaceable">Whether C# may overwrite a whole value.</param>
[AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct)]
[EditorBrowsable(EditorBrowsableState.Never)]
public sealed class ComponentLayoutAttribute(string name, ulong hash, int size, bool isReplaceable) : Attribute
{
    internal ComponentKind Kind => new(name, IsStruct: false, hash, size, isReplaceable);
}

/// <summary>A component as C# expects to find it. Each has a number, which is the same in every session.</summary>
internal sealed record ComponentKind(string Name, bool IsStruct, ulong LayoutHash, int Size, bool IsReplaceable)
{
    /// <summary>The number of a type that stands for no component.</summary>
    public const int None = 0;

    public const int Transform = 1;

    // It holds no types, since they would keep old scripts in memory.
    private static readonly List<ComponentKind?> s_all =
        [null, typeof(Transform).GetCustomAttribute<ComponentLayoutAttribute>()!.Kind];

    public static ComponentKind Numbered(int number)
    {
        lock (s_all)
        {
            return s_all[number]!;
        }
    }

    public static int NumberOf(Type type)
    {
        ComponentKind? kind = type.GetCustomAttribute<ComponentLayoutAttribute>()?.Kind;
        if (kind is null && type.IsDefined(typeof(ComponentAttribute)))
        {
            int size = RuntimeHelpers.SizeOf(type.TypeHandle);
            kind = new ComponentKind(type.FullName!, IsStruct: true, LayoutHash: 0, size, IsReplaceable: true);
        }
        lock (s_all)
        {
            if (!s_all.Contains(kind))
            {
                s_all.Add(kind);
            }
            return s_all.IndexOf(kind);
        }
    }
}

/// <summary>The number of the <see cref="ComponentKind"/> that a type stands for.</summary>
internal static class ComponentKind<T>
{
    public static readonly int Number = ComponentKind.NumberOf(typeof(T));

    /// <summary>The same, but <see cref="ComponentKind.None"/> unless C# may overwrite a whole value.</summary>
    public static readonly int Replaceable =
        Number != ComponentKind.None && ComponentKind.Numbered(Number).IsReplaceable ? Number : ComponentKind.None;

    public static int Required => Number != ComponentKind.None
        ? Number
        : throw new InvalidOperationException($"{typeof(T).Name} is not marked [Component].");
}
