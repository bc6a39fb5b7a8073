// Finds code that is garbled because its file is not UTF-8.

using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal static class InvalidText
{
    private static readonly char[] s_marks = ['\uFFFD', '\0'];

    /// <summary>An error at the first character that stands for invalid bytes, outside comments.</summary>
    public static Diagnostic? FindIn(SyntaxTree tree)
    {
        SyntaxNode root = tree.GetRoot();
        string text = tree.GetText().ToString();
        for (int at = text.IndexOfAny(s_marks); at >= 0; at = text.IndexOfAny(s_marks, at + 1))
        {
            // A position within a token, such as a string, has no trivia.
            if (root.FindTrivia(at).Kind() is SyntaxKind.None or SyntaxKind.SkippedTokensTrivia)
            {
                return Diagnostic.Create(Warnings.NotUtf8, tree.GetLocation(new TextSpan(at, 1)));
            }
        }
        return null;
    }
}
