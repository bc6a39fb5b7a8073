// Inserts calls to Guard wherever a script could loop or recurse forever. The insertions keep every line's number.

using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal sealed partial class GuardInserter(SemanticModel model, HashSet<string> mentioned) : CSharpSyntaxWalker
{
    private const string Loop = "global::Filbert.Hosting.Guard.Loop();";
    private const string Enter = "global::Filbert.Hosting.Guard.Enter()";
    private const string MayCatch = "global::Filbert.Hosting.Guard.MayCatch";
    private const string MayCleanUp = "global::Filbert.Hosting.Guard.MayCleanUp";

    // This attribute stops a method from ending in a tail call, which would drop it from a fault's stack trace.
    private const string KeepFrame =
        "[global::System.Runtime.CompilerServices.MethodImpl("
        + "global::System.Runtime.CompilerServices.MethodImplOptions.NoInlining)] ";

    // Order sorts edits at the same position, so that an inner node opens after the outer one and closes before it.
    private readonly List<(TextChange Change, int Order)> _edits = [];

    public static CSharpCompilation Guard(CSharpCompilation compilation)
    {
        HashSet<string> mentioned =
        [
            .. compilation.SyntaxTrees
                .SelectMany(tree => tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>())
                .Select(name => name.Identifier.ValueText),
            .. compilation.GetSymbolsWithName("EqualityContract", SymbolFilter.Member)
                .Where(property => !property.IsImplicitlyDeclared)
                .Select(property => property.Name),
        ];

        return compilation.RemoveAllSyntaxTrees().AddSyntaxTrees(compilation.SyntaxTrees.Select(tree =>
        {
            var inserter = new GuardInserter(compilation.GetSemanticModel(tree), mentioned);
            inserter.Visit(tree.GetRoot());
            IEnumerable<TextChange> changes = inserter._edits
                .OrderBy(edit => edit.Change.Span.Start)
                .ThenBy(edit => edit.Order)
                .Select(edit => edit.Change);
            return tree.WithChangedText(tree.GetText().WithChanges(changes));
        }));
    }

    public override void DefaultVisit(SyntaxNode node)
    {
        bool outerTracksLines = _tracksLines;
        if (node is StatementSyntax statement)
        {
            TrackLines(statement);
        }
        if (node is TypeDeclarationSyntax type)
        {
            NoteInstantiations(type);
        }
        switch (node)
        {
            case WhileStatementSyntax loop:
                GuardLoop(loop.Statement);
                break;
            case DoStatementSyntax loop:
                GuardLoop(loop.Statement);
                break;
            case ForStatementSyntax loop when !IsOnePass(loop, loop.Statement):
                GuardLoop(loop.Statement);
                break;
            case CommonForEachStatementSyntax loop when !IsOnePass(loop, loop.Statement):
                GuardLoop(loop.Statement);
                break;
            case ExpressionStatementSyntax { Expression: AssignmentExpressionSyntax assignment }:
                Vectorise(assignment);
                break;
            case GotoStatementSyntax:
                Wrap(node.Span, $"{{ {Loop} ", " }");
                break;
            case AwaitExpressionSyntax waiting:
                Wrap(waiting.Expression.Span, " global::Filbert.Hosting.Guard.Awaited(", ")");
                break;
            case RecordDeclarationSyntax record:
                GuardRecord(record);
                break;
            case StructDeclarationSyntax plain:
                AddHashCode(plain);
                break;
            case CatchClauseSyntax clause:
                GuardCatch(clause);
                break;
            case FinallyClauseSyntax clause when CanBeSkipped(clause.Block):
                Wrap(clause.Block.Span, $"{{ if ({MayCleanUp}) ", " }");
                break;
            case MethodDeclarationSyntax method when IsCalledOnlyByEngine(method):
                Insert(method.SpanStart, KeepFrame);
                break;
            case BaseMethodDeclarationSyntax or AccessorDeclarationSyntax or LocalFunctionStatementSyntax
                when !IsLeaf(node):
                GuardBlock(node.ChildNodes().OfType<BlockSyntax>().FirstOrDefault());
                GuardArrow(node);
                break;
            case PropertyDeclarationSyntax or IndexerDeclarationSyntax:
                GuardArrow(node);
                break;
            case AnonymousFunctionExpressionSyntax function:
                if (IsExpressionTree(function))
                {
                    return;
                }
                GuardLambda(function);
                break;
            case BaseObjectCreationExpressionSyntax creation when RunsBeforeConstructorBody(creation):
                Wrap(node.Span, $"({Enter} ? ", " : throw null!)");
                break;
        }
        base.DefaultVisit(node);
        _tracksLines = outerTracksLines;
    }

    private static string Opening(ExpressionSyntax body, bool returnsValue) =>
        returnsValue && body is not ThrowExpressionSyntax ? $"{{ {Enter}; return " : $"{{ {Enter}; ";

    private static int StartOf(BlockSyntax body) =>
        body.Statements is [var first, ..] ? first.SpanStart : body.CloseBraceToken.SpanStart;

    private static bool ReturnsValue(IMethodSymbol method) =>
        !method.ReturnsVoid && !(method.IsAsync && method.ReturnType is INamedTypeSymbol { Arity: 0 });

    // The guard goes right after the loop's header, so that it reports the line with the condition.
    private void GuardLoop(StatementSyntax body)
    {
        int headerEnd = body.GetFirstToken().GetPreviousToken().Span.End;
        Wrap(TextSpan.FromBounds(headerEnd, body.Span.End), $" {{ {Loop} ", $" {SetLine(body.Parent!)}}}");
    }

    private void GuardCatch(CatchClauseSyntax clause)
    {
        if (clause.Filter is { } filter)
        {
            Wrap(filter.FilterExpression.Span, $"{MayCatch} && (", ")");
        }
        else
        {
            Insert((clause.Declaration?.Span ?? clause.CatchKeyword.Span).End, $" when ({MayCatch})");
        }
    }

    private void GuardBlock(BlockSyntax? body)
    {
        if (body is not null)
        {
            Insert(StartOf(body), $"{Enter}; ");
        }
    }

    /// <summary>Turns a member's <c>=&gt; value;</c> into a block.</summary>
    private void GuardArrow(SyntaxNode member)
    {
        if (member.ChildNodes().OfType<ArrowExpressionClauseSyntax>().FirstOrDefault() is not { } arrow)
        {
            return;
        }
        bool isProperty = member is BasePropertyDeclarationSyntax;
        bool returnsValue = model.GetDeclaredSymbol(member) is not IMethodSymbol method || ReturnsValue(method);
        string opening = Opening(arrow.Expression, returnsValue);
        Replace(arrow.ArrowToken.Span, isProperty ? $"{{ get {opening}" : opening);
        Wrap(member.Span, "", isProperty ? " } }" : " }");
    }

    private void GuardLambda(AnonymousFunctionExpressionSyntax function)
    {
        GuardBlock(function.Block);
        if (function.ExpressionBody is { } body && model.GetSymbolInfo(function).Symbol is IMethodSymbol method)
        {
            Wrap(body.Span, Opening(body, ReturnsValue(method)), "; }");
        }
    }

    /// <summary>
    /// Guards a record's generated Equals and GetHashCode, which recurse forever if the record refers to itself. Both
    /// start by reading EqualityContract, so the guard goes into that property.
    /// </summary>
    private void GuardRecord(RecordDeclarationSyntax record)
    {
        if (model.GetDeclaredSymbol(record) is not { IsReferenceType: true } type
            || type.GetMembers("EqualityContract") is not [{ IsImplicitlyDeclared: true } contract]
            || type.DeclaringSyntaxReferences[0].GetSyntax() != record)
        {
            return;
        }
        string modifiers = contract.IsOverride ? "protected override" : type.IsSealed ? "private" : "protected virtual";
        string name = type.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat);
        // The stand-in makes the hash code stable. A project that uses the property itself needs the real type.
        string value = mentioned.Contains(contract.Name)
            ? $"typeof({name})"
            : $"global::Filbert.Hosting.RecordContract<{name}>.Value";
        string property =
            $" {modifiers} global::System.Type EqualityContract {{ get {{ {Enter}; return {value}; }} }} ";
        if (record.OpenBraceToken.IsKind(SyntaxKind.OpenBraceToken))
        {
            Insert(record.OpenBraceToken.Span.End, property);
        }
        else
        {
            Replace(record.SemicolonToken.Span, $" {{{property}}}");
        }
    }

    /// <summary>
    /// Whether the surrounding code still compiles if this block is made conditional: the block must not be relied on
    /// to assign a variable or to throw.
    /// </summary>
    private bool CanBeSkipped(BlockSyntax block) =>
        model.AnalyzeControlFlow(block) is { Succeeded: true, EndPointIsReachable: true }
        && model.AnalyzeDataFlow(block) is { Succeeded: true } flow
        && flow.DefinitelyAssignedOnExit.All(variable =>
            flow.DefinitelyAssignedOnEntry.Contains(variable) || flow.VariablesDeclared.Contains(variable));

    private bool IsExpressionTree(AnonymousFunctionExpressionSyntax function) =>
        model.GetTypeInfo(function).ConvertedType?.ContainingNamespace?.ToDisplayString() == "System.Linq.Expressions";

    /// <summary>Finds <c>class Node { Node next = new(); }</c>, which recurses without entering any body.</summary>
    private bool RunsBeforeConstructorBody(BaseObjectCreationExpressionSyntax creation) =>
        creation.Ancestors().FirstOrDefault(node => node is AnonymousFunctionExpressionSyntax or BlockSyntax
            or ArrowExpressionClauseSyntax or MemberDeclarationSyntax) is MemberDeclarationSyntax
        && model.GetTypeInfo(creation).Type is { IsReferenceType: true, DeclaringSyntaxReferences.Length: > 0 };

    private void Insert(int position, string text) => Replace(new TextSpan(position, 0), text);

    private void Replace(TextSpan span, string text) => _edits.Add((new TextChange(span, text), _edits.Count));

    private void Wrap(TextSpan span, string before, string after)
    {
        Insert(span.Start, before);
        _edits.Add((new TextChange(new TextSpan(span.End, 0), after), -_edits.Count));
    }
}
