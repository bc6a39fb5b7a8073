// Lets a game's own type win over an engine type of the same name, so that a new name in the API breaks no game.

using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal static class NameClashes
{
    /// <summary>The error for a name that two <c>using</c> directives both import.</summary>
    private const string Ambiguous = "CS0104";

    /// <summary>
    /// Returns the compilation with the game's namespace written before each such name. Lines keep their numbers.
    /// </summary>
    public static CSharpCompilation Resolve(CSharpCompilation compilation, out IEnumerable<Diagnostic> diagnostics)
    {
        diagnostics = compilation.GetDiagnostics();
        CSharpCompilation resolved = compilation;
        foreach (var errors in diagnostics.Where(it => it.Id == Ambiguous).GroupBy(it => it.Location.SourceTree!))
        {
            SyntaxTree tree = errors.Key;
            SemanticModel model = compilation.GetSemanticModel(tree);
            TextChange[] edits =
            [
                .. errors.Select(error => error.Location.SourceSpan).Distinct()
                    .Select(span => Qualify(model, span)).OfType<TextChange>(),
            ];
            resolved = resolved.WithEdits(tree, edits);
        }
        // One error can hide another, so this repeats until nothing changes.
        return resolved == compilation ? compilation : Resolve(resolved, out diagnostics);
    }

    private static TextChange? Qualify(SemanticModel model, TextSpan span)
    {
        if (model.SyntaxTree.GetRoot().FindToken(span.Start).Parent is not SimpleNameSyntax name)
        {
            return null;
        }
        string text = name.Identifier.ValueText;
        string[] spellings = name.Parent is AttributeSyntax ? [text, $"{text}Attribute"] : [text];
        INamedTypeSymbol[] others =
        [
            .. spellings.SelectMany(spelling => model.LookupNamespacesAndTypes(span.Start, name: spelling))
                .OfType<INamedTypeSymbol>()
                .Where(type => type.Arity == name.Arity && type.ContainingNamespace.Name != nameof(Filbert)),
        ];
        // If the other is System.Numerics.Vector3 or Hazel.Vector3, either may have been meant.
        if (others is not [var own] || own.IsFromBaseLibrary() || own.IsFromEngine())
        {
            return null;
        }
        string container = own.ContainingSymbol.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat);
        return new TextChange(new TextSpan(span.Start, 0), $"{container}.");
    }
}
