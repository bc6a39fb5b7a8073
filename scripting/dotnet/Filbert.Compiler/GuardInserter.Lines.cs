// Makes each function track its current line in a local variable. The JIT moves the throws of bounds and overflow
// checks out of line, so in optimised code a stack trace reports the function's first line instead of the failing one.

using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal sealed partial class GuardInserter
{
    private const string Line = "__filbertLine";

    private bool _tracksLines;

    private static bool IsFunction(SyntaxNode? node) => node is BaseMethodDeclarationSyntax
        or AccessorDeclarationSyntax or LocalFunctionStatementSyntax or AnonymousFunctionExpressionSyntax;

    private static int LineOf(SyntaxNode node) =>
        node.SyntaxTree.GetMappedLineSpan(node.Span).StartLinePosition.Line + 1;

    private string SetLine(SyntaxNode node) => _tracksLines ? $"{Line} = {LineOf(node)}; " : "";

    private void TrackLines(StatementSyntax statement)
    {
        if (statement is BlockSyntax body && IsFunction(body.Parent))
        {
            BeginFunction(body);
        }
        else if (_tracksLines && statement is not (BlockSyntax or LocalFunctionStatementSyntax))
        {
            bool isInList = statement.Parent is BlockSyntax or SwitchSectionSyntax or LabeledStatementSyntax;
            Wrap(statement.Span, isInList ? SetLine(statement) : $"{{ {SetLine(statement)}", isInList ? "" : " }");
        }
    }

    /// <summary>
    /// Whether a body is one pass over a span that runs one statement. Its first line then says where it failed, and
    /// the JIT removes a loop's bounds checks only outside a try block.
    /// </summary>
    private bool IsKernel(BlockSyntax body) =>
        body.Statements is [ForStatementSyntax loop]
        && loop.Statement is ExpressionStatementSyntax or BlockSyntax { Statements: [ExpressionStatementSyntax] }
        && IsOnePass(loop, loop.Statement);

    private void BeginFunction(BlockSyntax body)
    {
        StatementSyntax[] statements = [.. body.DescendantNodes(node => !IsFunction(node)).OfType<StatementSyntax>()];
        // A function with one statement needs no tracking, and can then still be inlined. Iterators are skipped too,
        // since C# doesn't allow a catch around a yield.
        _tracksLines = statements.Length > 1 && !statements.OfType<YieldStatementSyntax>().Any() && !IsKernel(body);
        if (_tracksLines)
        {
            int first = LineOf(body.Statements[0]);
            Wrap(
                TextSpan.FromBounds(StartOf(body), body.CloseBraceToken.SpanStart),
                $"int {Line} = {first}; try {{ ",
                "} catch (global::System.Exception __filbertError) "
                + $"when (global::Filbert.Hosting.Guard.Note(__filbertError, {first}, {Line})) {{ throw; }} ");
        }
    }
}
