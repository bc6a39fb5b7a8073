// Finds code that is garbled because its file is not UTF-8.

using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal static class InvalidText
{
    /// <summary>
    /// Returns an error at the first invalid bytes outside comments. In <paramref name="text"/>, a NUL stands for each
    /// invalid sequence.
    /// </summary>
    public static Diagnostic? FindIn(SyntaxTree tree, string text)
    {
        SyntaxNode root = tree.GetRoot();
        for (int at = text.IndexOf('\0'); at >= 0; at = text.IndexOf('\0', at + 1))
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
