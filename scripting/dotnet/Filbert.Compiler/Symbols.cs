// Helpers for inspecting Roslyn's symbols, whether they come from a project's sources or from its libraries.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Xml;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Filbert.Compiler;

internal static class Symbols
{
    public static IEnumerable<INamedTypeSymbol> Types(this INamespaceOrTypeSymbol container) =>
        container.GetMembers().OfType<INamespaceOrTypeSymbol>().SelectMany(member =>
            member is INamedTypeSymbol type ? Types(type).Prepend(type) : Types(member));

    /// <summary>The full name of a type as System.Reflection spells it.</summary>
    public static string FullName(this ISymbol symbol) => symbol.ContainingSymbol switch
    {
        null or INamespaceSymbol { IsGlobalNamespace: true } => symbol.MetadataName,
        INamespaceSymbol outer => $"{FullName(outer)}.{symbol.MetadataName}",
        var outer => $"{FullName(outer)}+{symbol.MetadataName}",
    };

    /// <summary>
    /// A type's former names. Each is listed both as written and within the type's current namespace.
    /// </summary>
    public static string[] FormerNames(this INamedTypeSymbol type) =>
    [
        .. type.Attributes<FormerNameAttribute>()
            .Select(arguments => arguments[0] as string ?? "")
            .SelectMany(name => new[] { name, type.FullName()[..^type.MetadataName.Length] + name })
            .Distinct(),
    ];

    public static bool IsFromEngine(this ISymbol symbol) => symbol.ContainingAssembly?.Name == nameof(Filbert);

    public static bool IsFromBaseLibrary(this ITypeSymbol type) =>
        type.FullName().StartsWith("System.", StringComparison.Ordinal);

    /// <summary>The constructor arguments of each attribute of this type that is applied to a symbol.</summary>
    public static IEnumerable<object?[]> Attributes(this ISymbol symbol, string name) =>
        from attribute in symbol.GetAttributes()
        where attribute.AttributeClass?.FullName() == name
        select attribute.ConstructorArguments.Select(it => it.Kind == TypedConstantKind.Array ? null : it.Value)
            .ToArray();

    public static IEnumerable<object?[]> Attributes<T>(this ISymbol symbol) => symbol.Attributes(typeof(T).FullName!);

    public static bool Has<T>(this ISymbol symbol) => symbol.Attributes<T>().Any();

    /// <summary>
    /// Whether it is an auto-property, so that reading and writing it runs none of the project's code.
    /// </summary>
    public static bool IsAutomatic(this IPropertySymbol property) =>
        property.ContainingType.GetMembers($"<{property.Name}>k__BackingField").Any()
        && property.DeclaringSyntaxReferences.All(declaration =>
            declaration.GetSyntax() is not PropertyDeclarationSyntax { AccessorList.Accessors: var accessors }
            || accessors.All(accessor => accessor is { Body: null, ExpressionBody: null }));

    /// <summary>The auto-property that a field backs, or else the field.</summary>
    public static ISymbol Declaration(this IFieldSymbol field) =>
        field.ContainingType.GetMembers()
            .FirstOrDefault(member => field.Name == $"<{member.Name}>k__BackingField") ?? field;

    public static string Summary(this ISymbol symbol)
    {
        if (symbol.GetDocumentationCommentXml() is not { Length: > 0 } xml)
        {
            return "";
        }
        try
        {
            string summary = XElement.Parse(xml).Element("summary")?.Value ?? "";
            return string.Join(' ', summary.Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries));
        }
        catch (XmlException)
        {
            return "";
        }
    }

    public static Diagnostic Report(this ISymbol symbol, DiagnosticDescriptor problem, params object[] arguments) =>
        Diagnostic.Create(problem, symbol.Locations.FirstOrDefault(location => location.IsInSource), arguments);
}
