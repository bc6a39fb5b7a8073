// Formats types and members as they would be declared in C#, without bodies or the word "public".

using System.Linq;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler.Reference;

internal static class Signatures
{
    private static readonly SymbolDisplayFormat s_name = new(
        typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameAndContainingTypes,
        genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes
            | SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier
            | SymbolDisplayMiscellaneousOptions.AllowDefaultLiteral);

    private static readonly SymbolDisplayFormat s_declaration = s_name
        .AddGenericsOptions(SymbolDisplayGenericsOptions.IncludeTypeConstraints)
        .WithMemberOptions(SymbolDisplayMemberOptions.IncludeType | SymbolDisplayMemberOptions.IncludeParameters
            | SymbolDisplayMemberOptions.IncludeConstantValue)
        .WithParameterOptions(SymbolDisplayParameterOptions.IncludeType | SymbolDisplayParameterOptions.IncludeName
            | SymbolDisplayParameterOptions.IncludeDefaultValue | SymbolDisplayParameterOptions.IncludeModifiers);

    public static string TypeName(INamedTypeSymbol type) => type.ToDisplayString(s_name);

    public static string Of(ISymbol symbol) => symbol switch
    {
        INamedTypeSymbol type => $"{Keywords(type)} {TypeName(type)}{BaseClass(type)}",
        IFieldSymbol { ContainingType.TypeKind: TypeKind.Enum } => symbol.Name,
        IPropertySymbol property => $"{Declaration(property)} {{ {Accessors(property)} }}",
        _ => Declaration(symbol),
    };

    private static string Declaration(ISymbol member)
    {
        string access = member.DeclaredAccessibility == Accessibility.Protected ? "protected " : "";
        string modifier = member is IFieldSymbol { IsConst: true } ? "const " : member.IsStatic ? "static " : "";
        return access + modifier + string.Concat(member.ToDisplayParts(s_declaration).Select(it => Spell(it, member)));
    }

    /// <summary>Spells one word of a member's declaration as a script would write it.</summary>
    private static string Spell(SymbolDisplayPart part, ISymbol member) => part switch
    {
        { Kind: SymbolDisplayPartKind.EnumMemberName, Symbol.ContainingType: { } type } => $"{TypeName(type)}.{part}",
        _ when part.ToString() == $"{uint.MaxValue}" => "uint.MaxValue",
        _ => Qualifier(part.Symbol, member) + part,
    };

    /// <summary>
    /// The namespace to write before a type. Hazel's types share their names with Filbert's, so a Hazel member writes
    /// <c>Filbert.</c> before each Filbert type.
    /// </summary>
    private static string Qualifier(ISymbol? used, ISymbol member) =>
        member.ContainingNamespace.Name == nameof(Hazel)
        && used is INamedTypeSymbol { ContainingNamespace.Name: nameof(Filbert) } ? "Filbert." : "";

    private static string Accessors(IPropertySymbol property) => property.SetMethod switch
    {
        not { DeclaredAccessibility: Accessibility.Public } => "get;",
        { IsInitOnly: true } => "get; init;",
        _ => "get; set;",
    };

    private static string Keywords(INamedTypeSymbol type) => type switch
    {
        { TypeKind: TypeKind.Enum } => "enum",
        { TypeKind: TypeKind.Interface } => "interface",
        { IsValueType: true } => $"{(type.IsReadOnly ? "readonly " : "")}{(type.IsRecord ? "record " : "")}struct",
        { IsStatic: true } => "static class",
        { IsAbstract: true } => "abstract class",
        { IsSealed: true } => "sealed class",
        _ => "class",
    };

    private static string BaseClass(INamedTypeSymbol type) =>
        type is { TypeKind: TypeKind.Class, BaseType: { SpecialType: SpecialType.None } parent }
            ? $" : {Qualifier(parent, type)}{TypeName(parent)}"
            : "";
}
