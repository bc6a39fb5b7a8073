// Converts XML documentation comments to Markdown.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler.Reference;

internal static class DocComments
{
    /// <summary>A symbol's summary, remarks and parameters on one line. It is empty if there is no summary.</summary>
    public static string ToMarkdown(ISymbol symbol)
    {
        if (symbol.GetDocumentationCommentXml() is not { Length: > 0 } xml)
        {
            return "";
        }
        XElement comment = XElement.Parse(xml, LoadOptions.PreserveWhitespace);
        if (Render(comment.Element("summary")) is not { Length: > 0 } summary)
        {
            return "";
        }
        // A primary constructor shares its type's comment, whose text the reader has just seen.
        bool isPrimaryConstructor = symbol is IMethodSymbol { MethodKind: MethodKind.Constructor }
            && symbol.DeclaringSyntaxReferences[0].Span == symbol.ContainingType.DeclaringSyntaxReferences[0].Span;
        IEnumerable<string> parts = isPrimaryConstructor
            ? [$"Creates a new `{symbol.ContainingType.Name}`."]
            : [summary, Render(comment.Element("remarks"))];
        IEnumerable<string> parameters = symbol is INamedTypeSymbol
            ? []
            : comment.Elements("param").Select(it => $"`{it.Attribute("name")?.Value}`: {Render(it)}");
        return string.Join(' ', parts.Concat(parameters).Where(part => part != ""));
    }

    private static string Render(XElement? element) =>
        Regex.Replace(string.Concat(element?.Nodes().Select(RenderNode) ?? []), @"\s+", " ").Trim();

    private static string RenderNode(XNode node) => node switch
    {
        XText text => text.Value.Replace("<", "&lt;"),
        XElement { Name.LocalName: "c" } code => $"`{code.Value}`",
        XElement { Name.LocalName: "see" } see => $"`{ShortName(see.Attribute("cref")?.Value ?? "")}`",
        XElement { Name.LocalName: "paramref" or "typeparamref" } name => $"`{name.Attribute("name")?.Value}`",
        XElement other => other.Value,
        _ => "",
    };

    /// <summary>Turns an id such as <c>M:Filbert.Entity.After(System.Single)</c> into <c>Entity.After</c>.</summary>
    private static string ShortName(string id)
    {
        string name = id.Split(':')[^1].Split('(', '`')[0];
        return id.StartsWith("T:", StringComparison.Ordinal) ? name : string.Join('.', name.Split('.').TakeLast(2));
    }
}
