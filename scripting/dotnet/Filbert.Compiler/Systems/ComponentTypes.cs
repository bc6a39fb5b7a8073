// Says which of the engine's components a C# type stands for.

using System;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

/// <summary>A struct that stands for a component in a span or a look-up: <c>ItemInfo</c> in src/messages.rs.</summary>
internal sealed record ComponentItem(string Name, int Size, ulong LayoutHash, bool IsReplaceable)
{
    public static ComponentItem Entities { get; } = new("", sizeof(ulong), 0, IsReplaceable: false);

    public void Write(MessageWriter reply)
    {
        reply.Text(Name);
        reply.Write(Size);
        reply.Write(LayoutHash);
    }
}

internal static class ComponentTypes
{
    /// <summary>Whether the scripts declare the type as a component, or as the mirror of one.</summary>
    public static bool IsStruct(ITypeSymbol type) =>
        type.Has<ComponentAttribute>() || type.Has<RustComponentAttribute>();

    /// <summary>The engine's name for the component that a type represents, or null if it is not a component.</summary>
    public static string? NameOf(ITypeSymbol type) =>
        type.Attributes<RustComponentAttribute>().Concat(type.Attributes<ComponentLayoutAttribute>()).FirstOrDefault()
            is [string name, ..] ? name
        : type.Has<ComponentAttribute>() ? type.FullName()
        : null;

    /// <summary>Describes the item of a span or a look-up.</summary>
    /// <exception cref="BadSystemException">The type can't be one.</exception>
    public static ComponentItem ItemOf(ITypeSymbol type)
    {
        if (NameOf(type) is not { } name)
        {
            throw new BadSystemException($"'{type.Name}' is marked neither [Component] nor [Resource]");
        }
        if (!type.IsValueType)
        {
            throw new BadSystemException(type.GetTypeMembers().FirstOrDefault(it => NameOf(it) is not null) is { } data
                ? $"'{type.Name}' is a view for scripts; write '{type.Name}.{data.Name}' instead"
                : $"'{type.Name}' has no plain fields; to filter by it, use [With<{type.Name}>]");
        }
        if (type.Attributes<ComponentLayoutAttribute>().FirstOrDefault()
            is [_, ulong hash, int size, bool isReplaceable])
        {
            return new ComponentItem(name, size, hash, isReplaceable);
        }
        try
        {
            return new ComponentItem(name, PlainStruct.Of(type).Size, LayoutHash: 0, IsReplaceable: true);
        }
        catch (NotSupportedException)
        {
            throw new BadSystemException($"'{type.Name}' can't be a component");
        }
    }
}

/// <summary>Says why a method can't be a system, and how to mend it.</summary>
internal sealed class BadSystemException(string message, bool isConflict = false) : Exception(message)
{
    public DiagnosticDescriptor Descriptor => isConflict ? Warnings.SystemConflict : Warnings.BadSystem;
}
