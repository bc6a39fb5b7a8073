// The fields and properties of a class or struct that are shown in the inspector and saved.

using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

/// <summary>A field or property whose type the engine can show and save.</summary>
/// <param name="Symbol">The field or property.</param>
/// <param name="Type">Its type.</param>
/// <param name="Offset">Its byte offset if it belongs to a component struct, and otherwise -1.</param>
internal sealed record Member(ISymbol Symbol, FieldType Type, int Offset = -1)
{
    /// <summary>Whether it is a property with a body, whose value is only known by running that code.</summary>
    public bool IsComputed => Symbol is IPropertySymbol property && !property.IsAutomatic();

    public bool IsWritable => Symbol is IFieldSymbol
        || (Symbol is IPropertySymbol { SetMethod: { } setter }
            && (setter.DeclaredAccessibility == Accessibility.Public || Symbol.Has<SavedAttribute>()));

    public bool IsStored => IsWritable && !IsComputed;

    /// <summary>Lists a type's members that are public or <c>[Saved]</c>, and have a supported type.</summary>
    /// <param name="type">A class or struct.</param>
    /// <param name="within">The enclosing structs. A member may not contain one of them.</param>
    public static IEnumerable<Member> AllOf(INamedTypeSymbol type, ImmutableList<ITypeSymbol>? within = null) =>
        from symbol in Visible(type)
        where symbol.DeclaredAccessibility == Accessibility.Public || symbol.Has<SavedAttribute>()
        where !symbol.Has<NotSavedAttribute>()
        let member = Of(symbol, within)
        where member is not null
        // A data asset belongs to no scene, so it has no entities to refer to.
        where !(FieldType.IsDataAsset(type) && member.Type.HoldsEntity())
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

    /// <summary>Writes a <c>FieldInfo</c> message.</summary>
    public void WriteShape(MessageWriter reply, Constants constants)
    {
        reply.Text(Symbol.Name);
        Type.WriteShape(reply, constants);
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
        reply.Write(Offset >= 0);
        if (Offset >= 0)
        {
            reply.Write(Offset);
        }
    }

    /// <summary>A type and its base types outside the engine and the base library, starting from the root.</summary>
    public static IEnumerable<INamedTypeSymbol> TypeAndBases(INamedTypeSymbol? type) =>
        type is null || (type.IsFromEngine() && !type.IsValueType) || type.IsFromBaseLibrary()
            ? []
            : TypeAndBases(type.BaseType).Append(type);

    /// <summary>
    /// A type's own and inherited members. Hidden members are left out, since values are set by name.
    /// </summary>
    private static IEnumerable<ISymbol> Visible(INamedTypeSymbol type) =>
        TypeAndBases(type).SelectMany(owner => owner.GetMembers())
            .Reverse().DistinctBy(member => member.Name).Reverse();
}
