// Lets a game's own extension method win over a newer method of Entity, which C# would otherwise prefer.

using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal static class OwnExtensions
{
    /// <summary>The instance methods that Entity has gained since the first release.</summary>
    private static readonly string[] s_newer =
        [nameof(Entity.StartCoroutine), nameof(Entity.StopCoroutine), nameof(Entity.StopAllCoroutines)];

    /// <summary>
    /// Returns the compilation with each such call written as a static one. Lines keep their numbers.
    /// </summary>
    public static CSharpCompilation Resolve(CSharpCompilation compilation)
    {
        CSharpCompilation resolved = compilation;
        foreach (SyntaxTree tree in compilation.SyntaxTrees)
        {
            IEnumerable<InvocationExpressionSyntax> calls =
                tree.GetRoot().DescendantNodes().OfType<InvocationExpressionSyntax>();
            resolved = resolved.WithEdits(tree, [.. calls.SelectMany(call => Redirect(compilation, call))]);
        }
        return resolved;
    }

    private static TextChange[] Redirect(CSharpCompilation compilation, InvocationExpressionSyntax call)
    {
        if (call.Expression is not MemberAccessExpressionSyntax { Name: IdentifierNameSyntax name } access
            || !s_newer.Contains(name.Identifier.ValueText))
        {
            return [];
        }
        SemanticModel model = compilation.GetSemanticModel(call.SyntaxTree);
        if (model.GetSymbolInfo(call).Symbol is not IMethodSymbol chosen || !chosen.IsFromEngine()
            || model.GetTypeInfo(access.Expression).Type is not { } receiver)
        {
            return [];
        }
        IMethodSymbol? own =
            model.LookupSymbols(call.SpanStart, receiver, chosen.Name, includeReducedExtensionMethods: true)
                .OfType<IMethodSymbol>().FirstOrDefault(it => it.ReducedFrom is not null);
        if (own is null)
        {
            return [];
        }
        string owner = own.ContainingType.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat);
        return
        [
            new(new TextSpan(call.SpanStart, 0), $"{owner}.{own.Name}("),
            new(access.OperatorToken.Span, ""),
            new(name.Span, ""),
            new(call.ArgumentList.OpenParenToken.Span, call.ArgumentList.Arguments is [] ? "" : ", "),
        ];
    }
}
