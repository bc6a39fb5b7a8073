// Redirects scripts' uses of Random, Guid, Math and line breaks to versions that repeat, and warns of the members that
// have none. The edits keep every line's number.

using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Operations;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

/// <param name="model">The model of the file to rewrite.</param>
/// <param name="names">The names that are worth binding. Binding every name would slow each compilation.</param>
/// <param name="warnings">Receives the warnings.</param>
internal sealed partial class DeterminismRewriter(SemanticModel model, HashSet<string> names, List<Diagnostic> warnings)
{
    private const string Hosting = "global::Filbert.Hosting";

    private readonly List<TextChange> _edits = [];

    public static CSharpCompilation Rewrite(CSharpCompilation compilation, List<Diagnostic> diagnostics)
    {
        HashSet<string> names =
        [
            .. Hazards.Names,
            .. compilation.SyntaxTrees
                .SelectMany(tree => tree.GetRoot().DescendantNodes(node => node is not TypeDeclarationSyntax))
                .OfType<NameEqualsSyntax>()
                .Select(alias => alias.Name.Identifier.ValueText),
        ];
        var warnings = new List<Diagnostic>();
        CSharpCompilation rewritten = compilation;
        foreach (SyntaxTree tree in compilation.SyntaxTrees)
        {
            var rewriter = new DeterminismRewriter(compilation.GetSemanticModel(tree), names, warnings);
            rewriter.VisitAll(tree.GetRoot());
            rewritten = rewritten.WithEdits(tree, rewriter._edits);
        }
        // This drops the warnings that a '#pragma warning disable' covers.
        diagnostics.AddRange(
            CompilationWithAnalyzers.GetEffectiveDiagnostics(warnings, compilation).Where(it => !it.IsSuppressed));
        return rewritten;
    }

    /// <summary>The whole expression that ends in this name, such as <c>System.Math.Sin</c>.</summary>
    private static ExpressionSyntax Qualified(SimpleNameSyntax name) =>
        name.Parent is MemberAccessExpressionSyntax access && access.Name == name ? access : name;

    private static bool IsCalled(SyntaxNode? node) =>
        node?.Parent is InvocationExpressionSyntax call && call.Expression == node;

    private void VisitAll(SyntaxNode root)
    {
        foreach (SyntaxNode node in root.DescendantNodes(node => !IsNameOf(node)))
        {
            switch (node)
            {
                case SimpleNameSyntax name when names.Contains(name.Identifier.ValueText):
                    VisitName(name);
                    break;
                case ImplicitObjectCreationExpressionSyntax creation:
                    VisitCreation(creation);
                    break;
                case ObjectCreationExpressionSyntax creation when MayBeHazard(creation.Type):
                    VisitCreation(creation);
                    break;
                case ClassDeclarationSyntax declaration:
                    SeedSubclass(declaration);
                    break;
            }
        }
    }

    private bool IsNameOf(SyntaxNode node) =>
        node is InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } }
        && model.GetOperation(node) is INameOfOperation;

    private bool MayBeHazard(TypeSyntax type) => names.Contains(type.GetLastToken().ValueText);

    private void VisitName(SimpleNameSyntax name)
    {
        if (model.GetSymbolInfo(name).Symbol is not { Kind: SymbolKind.Method or SymbolKind.Property } member)
        {
            return;
        }
        ExpressionSyntax use = Qualified(name);
        if (Hazards.IsSharedRandom(member))
        {
            Replace(use, $"{Hosting}.{nameof(PlayRandom)}.{member.Name}");
        }
        else if (Hazards.IsShuffle(member))
        {
            // The type arguments stay, and so does the sequence that an extension method is called on.
            bool isExtension = member is IMethodSymbol { ReducedFrom: not null };
            if (!isExtension && use is MemberAccessExpressionSyntax access)
            {
                Replace(access.Expression, $"global::{nameof(FilbertSequences)}");
            }
            string owner = use == name && name.Parent is not MemberBindingExpressionSyntax
                ? $"global::{nameof(FilbertSequences)}." : "";
            _edits.Add(new TextChange(name.Identifier.Span, owner + nameof(FilbertSequences.SeededShuffle)));
        }
        else if (Hazards.IsNewLine(member))
        {
            Replace(use, $"global::{nameof(FilbertText)}.{nameof(FilbertText.NewLine)}");
        }
        else if (Hazards.IsAppendLine(member) && IsCalled(name.Parent))
        {
            Replace(name, nameof(FilbertText.AppendPortableLine));
        }
        else if (Hazards.JoinsPaths(member) && IsCalled(use))
        {
            Insert(use.SpanStart, $"global::{nameof(FilbertText)}.{nameof(FilbertText.WithSlashes)}(");
            _edits.Add(new TextChange(use.Parent!.GetLastToken().Span, "))"));
        }
        else if (Hazards.IsNumberFunction(member))
        {
            RedirectFunction(use, (IMethodSymbol)member);
        }
        else
        {
            Warn(Hazards.WarningFor(member), use, member);
        }
    }

    private void VisitCreation(BaseObjectCreationExpressionSyntax creation)
    {
        if (model.GetSymbolInfo(creation).Symbol is not { } constructor)
        {
            return;
        }
        if (Hazards.IsUnseededRandom(constructor))
        {
            PassSeed(creation.ArgumentList, after: (creation as ObjectCreationExpressionSyntax)?.Type);
        }
        Warn(Hazards.WarningFor(constructor), creation, constructor);
    }

    private void RedirectFunction(ExpressionSyntax use, IMethodSymbol function)
    {
        ITypeSymbol number = function.Parameters[0].Type;
        // Generic code may have constrained its type too loosely for the replacement.
        if (!Constraints(number).Any(type => type.FullName() == "System.Numerics.IFloatingPointIeee754`1")
            || number.FullName() == "System.Half")
        {
            Warn(Warnings.PlatformMaths, use, function);
            return;
        }
        string argument = number.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat);
        Replace(use, $"{Hosting}.{nameof(PortableMath<>)}<{argument}>.{function.Name}");
        if (use.Parent is InvocationExpressionSyntax call && call.Expression == use)
        {
            RenameArguments(call, function);
        }
    }

    private static IEnumerable<INamedTypeSymbol> Constraints(ITypeSymbol type) => type is ITypeParameterSymbol parameter
        ? parameter.ConstraintTypes.OfType<INamedTypeSymbol>().SelectMany(it => it.AllInterfaces.Add(it))
        : type.AllInterfaces;

    /// <summary>Updates named arguments, since Math, MathF and float each name their parameters differently.</summary>
    private void RenameArguments(InvocationExpressionSyntax call, IMethodSymbol function)
    {
        foreach (IdentifierNameSyntax label in
            call.ArgumentList.Arguments.Select(argument => argument.NameColon?.Name).OfType<IdentifierNameSyntax>())
        {
            ParameterInfo[] parameters = typeof(PortableMath<>).GetMethods()
                .Where(method => method.Name == function.Name)
                .Select(method => method.GetParameters())
                .First(parameters => parameters.Length == function.Parameters.Length);
            int index = function.Parameters.First(parameter => parameter.Name == label.Identifier.ValueText).Ordinal;
            Replace(label, parameters[index].Name!);
        }
    }

    private void Warn(DiagnosticDescriptor? warning, SyntaxNode use, ISymbol member)
    {
        if (warning is not null)
        {
            warnings.Add(Diagnostic.Create(warning, use.GetLocation(), Hazards.Describe(member)));
        }
    }

    private void Insert(int position, string text) => _edits.Add(new TextChange(new TextSpan(position, 0), text));

    /// <summary>Replaces a node's tokens, and keeps the comments and line breaks between them.</summary>
    private void Replace(SyntaxNode node, string text) => _edits.AddRange(
        node.DescendantTokens().Select((token, index) => new TextChange(token.Span, index == 0 ? text : "")));
}
