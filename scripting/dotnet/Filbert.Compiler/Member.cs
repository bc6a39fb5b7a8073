// The fields and properties that a class or struct shows and saves.

using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

/// <param name="Symbol">The field or property.</param>
/// <param name="Type">Its type.</param>
/// <param name="Offset">In a component, its place.</param>
internal sealed record Member(ISymbol Symbol, FieldType Type, int Offset = -1)
{
    /// <summary>Whether it is a property whose value only running its code can tell.</summary>
    public bool IsComputed => Symbol is IPropertySymbol property && !property.IsAutomatic();

    public bool IsWritable => Symbol is IFieldSymbol
        || (Symbol is IPropertySymbol { SetMethod: { } setter }
            && (setter.DeclaredAccessibility == Accessibility.Public || Symbol.Has<SavedAttribute>()));

    public bool IsStored => IsWritable && !IsComputed;

    /// <param name="type">A class or struct.</param>
    /// <param name="within">The structs that it is part of, which it may not hold in turn.</param>
    public static IEnumerable<Member> AllOf(INamedTypeSymbol type, ImmutableList<ITypeSymbol>? within = null) =>
        from symbol in Visible(type)
        where symbol.DeclaredAccessibility == Accessibility.Public || symbol.Has<SavedAttribute>()
        where !symbol.Has<NotSavedAttribute>()
        let member = Of(symbol, within)
        where member is not null
        select member;

    public static Member? Of(ISymbol symbol, ImmutableList<ITypeSymbol>? within = null)
    {
        ITypeSymbol? type = symbol switch
        {
            { IsStatic: true } or { IsAbstract: true } => null,
            IFieldSymbol { IsReadOnly: false, IsImplicitlyDeclared: false } field => field.Type,
            IPropertySymbol { IsIndexer: false, GetMethod: not null, RefKind: RefKind.None } property => property.Type,
            _ => null,
        };
        return type is not null && FieldType.Of(type, within ?? []) is { } fieldType
            ? new Member(symbol, fieldType)
            : null;
    }

    /// <summary>Describes it to <c>read_field</c> in src/fields.rs.</summary>
    public void WriteShape(WireWriter reply)
    {
        reply.Text(Symbol.Name);
        Type.WriteShape(reply);
        reply.Text(Symbol.Attributes<LabelAttribute>().FirstOrDefault()?[0] as string ?? "");
        reply.Text(Symbol.Summary());
        reply.List([.. Symbol.Attributes<FormerNameAttribute>()], name => reply.Text(name[0] as string ?? ""));
        object?[]? range = Symbol.Attributes<RangeAttribute>().FirstOrDefault();
        reply.Write(range is not null);
        if (range is not null)
        {
            reply.Write((double)range[0]!);
            reply.Write((double)range[1]!);
        }
        reply.Write(Offset);
    }

    /// <summary>A type and those of its bases that the project defines, the most basic first.</summary>
    private static IEnumerable<INamedTypeSymbol> Lineage(INamedTypeSymbol? type) =>
        type is null || (type.IsEngines() && !type.IsValueType) || type.IsBaseLibrarys()
            ? []
            : Lineage(type.BaseType).Append(type);

    /// <summary>Its own members and its bases', but for those that it hides: values are set by name.</summary>
    private static IEnumerable<ISymbol> Visible(INamedTypeSymbol type) =>
        Lineage(type).SelectMany(owner => owner.GetMembers()).Reverse().DistinctBy(member => member.Name).Reverse();
}
