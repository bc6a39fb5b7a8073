// Applies edits that write qualified names into a script's source.

using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal static class SourceEdits
{
    /// <summary>Returns the compilation with one file edited. Insertions at one position keep their order.</summary>
    public static CSharpCompilation WithEdits(
        this CSharpCompilation compilation, SyntaxTree tree, IReadOnlyList<TextChange> edits)
    {
        if (edits is [])
        {
            return compilation;
        }
        // In an interpolated string, the colon of "global::" would start a format unless it is in parentheses.
        TextSpan[] holes =
        [
            .. edits.SelectMany(edit => tree.GetRoot().FindToken(edit.Span.Start).Parent!.Ancestors())
                .OfType<InterpolationSyntax>().Select(hole => hole.Expression.Span).Distinct(),
        ];
        TextChange[] all =
        [
            .. holes.Select(hole => new TextChange(new TextSpan(hole.Start, 0), "(")),
            .. edits,
            .. holes.Select(hole => new TextChange(new TextSpan(hole.End, 0), ")")),
        ];
        SourceText text = tree.GetText().WithChanges(all.OrderBy(edit => edit.Span.Start));
        return compilation.ReplaceSyntaxTree(tree, tree.WithChangedText(text));
    }
}
