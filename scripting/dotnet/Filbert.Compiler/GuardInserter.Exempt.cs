// Finds the loops that must end and the functions that can't recurse, which need no guard. Hot code is mostly those.

using System;
using System.Linq;
using System.Runtime.CompilerServices;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Filbert.Compiler;

internal sealed partial class GuardInserter
{
    private static bool IsSequence(ITypeSymbol? type) =>
        type is IArrayTypeSymbol || type?.FullName() is "System.Span`1" or "System.ReadOnlySpan`1";

    /// <summary>A callee that runs none of the project's code.</summary>
    private static bool IsHarmless(ISymbol? callee) => callee is null
        || callee.ContainingType.FullName() is "System.Math" or "System.MathF"
        || (callee is IPropertySymbol && IsSequence(callee.ContainingType))
        || (callee.IsEngines() && callee.ContainingType is { IsValueType: true, IsGenericType: false }
            && callee is not IMethodSymbol { IsGenericMethod: true });

    private static bool CallsNoScript(IOperation operation) => operation switch
    {
        IInvocationOperation call => IsHarmless(call.TargetMethod),
        IObjectCreationOperation creation => IsHarmless(creation.Constructor),
        IPropertyReferenceOperation reference => IsHarmless(reference.Property),
        // Adding to a string calls ToString.
        { Type.SpecialType: SpecialType.System_String } or { Type.TypeKind: TypeKind.Dynamic } => false,
        IBinaryOperation binary => IsHarmless(binary.OperatorMethod),
        IUnaryOperation unary => IsHarmless(unary.OperatorMethod),
        IIncrementOrDecrementOperation step => IsHarmless(step.OperatorMethod),
        IConversionOperation conversion => IsHarmless(conversion.OperatorMethod),
        ICompoundAssignmentOperation change => IsHarmless(change.OperatorMethod)
            && IsHarmless(change.InConversion.MethodSymbol) && IsHarmless(change.OutConversion.MethodSymbol),
        _ => operation.Kind is OperationKind.MethodBody or OperationKind.Block or OperationKind.ExpressionStatement
            or OperationKind.Return or OperationKind.Conditional or OperationKind.SimpleAssignment
            or OperationKind.Literal or OperationKind.DefaultValue or OperationKind.Argument
            or OperationKind.LocalReference or OperationKind.ParameterReference or OperationKind.InstanceReference
            or OperationKind.FieldReference or OperationKind.ArrayElementReference
            or OperationKind.VariableDeclarationGroup or OperationKind.VariableDeclaration
            or OperationKind.VariableDeclarator or OperationKind.VariableInitializer,
    };

    /// <summary>A callback or system that no script mentions can't be part of a recursion.</summary>
    private bool IsCalledOnlyByEngine(MethodDeclarationSyntax method) =>
        !mentioned.Contains(method.Identifier.ValueText)
        && !method.Modifiers.Any(SyntaxKind.PartialKeyword)
        && model.GetDeclaredSymbol(method) is { } symbol
        && !symbol.Has<MethodImplAttribute>()
        && (symbol.Has<SystemAttribute>() || Enum.IsDefined(typeof(Callback), symbol.Name));

    /// <summary>Whether a function calls no script. Its loops have guards of their own.</summary>
    private bool IsLeaf(SyntaxNode function) =>
        function is MethodDeclarationSyntax or OperatorDeclarationSyntax or AccessorDeclarationSyntax
        && model.GetOperation(function) is { } body
        && body.DescendantsAndSelf().All(operation => operation is IForLoopOperation || CallsNoScript(operation));

    /// <summary>
    /// Whether it goes once through a span or array and calls no script. Its outer loops are still guarded, since
    /// together they could take for ever.
    /// </summary>
    private bool IsOnePass(StatementSyntax loop, StatementSyntax body) =>
        (loop is ForEachStatementSyntax each
            ? IsSequence(model.GetTypeInfo(each.Expression).Type)
            : CountsUp(loop, body))
        && model.GetOperation(body) is { } operations
        && operations.DescendantsAndSelf().All(CallsNoScript);

    /// <summary>
    /// Whether it is <c>for (int i = …; i &lt; items.Length; i++)</c>, and nothing else changes <c>i</c>.
    /// </summary>
    private bool CountsUp(StatementSyntax loop, StatementSyntax body) =>
        loop is ForStatementSyntax
        {
            Declaration: { Type: not RefTypeSyntax, Variables: [var declared] },
            Condition: BinaryExpressionSyntax
            {
                RawKind: (int)SyntaxKind.LessThanExpression,
                Left: IdentifierNameSyntax compared,
                Right: MemberAccessExpressionSyntax { Expression: IdentifierNameSyntax items } length,
            },
            Incrementors: [PostfixUnaryExpressionSyntax { Operand: IdentifierNameSyntax stepped } step],
        }
        && length.Name.Identifier.Text == "Length"
        && step.IsKind(SyntaxKind.PostIncrementExpression)
        && compared.Identifier.Text == declared.Identifier.Text
        && stepped.Identifier.Text == declared.Identifier.Text
        && IsSequence(model.GetTypeInfo(items).Type)
        && model.GetDeclaredSymbol(declared) is ILocalSymbol { Type.SpecialType: SpecialType.System_Int32 } counter
        && model.AnalyzeDataFlow(body) is { Succeeded: true } flow
        && !flow.WrittenInside.Contains(counter, SymbolEqualityComparer.Default);
}
