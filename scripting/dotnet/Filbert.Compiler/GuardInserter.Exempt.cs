// Finds loops that must end and functions that can't recurse. They need no guard, and most hot code is of this kind.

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

    private static bool IsEngineList(ITypeSymbol? type) =>
        type?.FullName() is "Filbert.NeighbourSearch" or "Filbert.EventReader`1";

    /// <summary>Whether calling this member is known to run none of the project's code.</summary>
    private static bool RunsNoScript(ISymbol? callee) => callee is null
        || callee.ContainingType.FullName() is "System.Math" or "System.MathF"
        || (callee.ContainingType.FullName() == typeof(PortableMath<>).FullName
            && callee.ContainingType.TypeArguments is not [ITypeParameterSymbol])
        || (callee is IPropertySymbol && IsSequence(callee.ContainingType))
        // The parameters of systems only queue or look up, whatever their type arguments are.
        || (callee.IsFromEngine() && callee.ContainingType.IsRefLikeType)
        || (callee.IsFromEngine() && callee.ContainingType is { IsValueType: true, IsGenericType: false }
            && callee is not IMethodSymbol { IsGenericMethod: true });

    private static bool CallsNoScript(IOperation operation) => operation switch
    {
        IInvocationOperation call => RunsNoScript(call.TargetMethod),
        IObjectCreationOperation creation => RunsNoScript(creation.Constructor),
        IPropertyReferenceOperation reference => RunsNoScript(reference.Property),
        // Adding to a string calls ToString.
        { Type.SpecialType: SpecialType.System_String } or { Type.TypeKind: TypeKind.Dynamic } => false,
        IBinaryOperation binary => RunsNoScript(binary.OperatorMethod),
        IUnaryOperation unary => RunsNoScript(unary.OperatorMethod),
        IIncrementOrDecrementOperation step => RunsNoScript(step.OperatorMethod),
        IConversionOperation conversion => RunsNoScript(conversion.OperatorMethod),
        ICompoundAssignmentOperation change => RunsNoScript(change.OperatorMethod)
            && RunsNoScript(change.InConversion.MethodSymbol) && RunsNoScript(change.OutConversion.MethodSymbol),
        _ => operation.Kind is OperationKind.MethodBody or OperationKind.Block or OperationKind.ExpressionStatement
            or OperationKind.Return or OperationKind.Conditional or OperationKind.SimpleAssignment
            or OperationKind.Literal or OperationKind.DefaultValue or OperationKind.Argument
            or OperationKind.LocalReference or OperationKind.ParameterReference or OperationKind.InstanceReference
            or OperationKind.FieldReference or OperationKind.ArrayElementReference
            or OperationKind.VariableDeclarationGroup or OperationKind.VariableDeclaration
            or OperationKind.VariableDeclarator or OperationKind.VariableInitializer,
    };

    /// <summary>
    /// Whether the method is a callback or system whose name no script uses. Such a method can't be part of a
    /// recursion.
    /// </summary>
    private bool IsCalledOnlyByEngine(MethodDeclarationSyntax method) =>
        !mentioned.Contains(method.Identifier.ValueText)
        && !method.Modifiers.Any(SyntaxKind.PartialKeyword)
        && model.GetDeclaredSymbol(method) is { } symbol
        && !symbol.Has<MethodImplAttribute>()
        && (symbol.Has<SystemAttribute>() || Enum.IsDefined(typeof(Callback), symbol.Name));

    /// <summary>Whether a function calls no script code. Any loops in it get their own guards.</summary>
    private bool IsLeaf(SyntaxNode function) =>
        function is MethodDeclarationSyntax or OperatorDeclarationSyntax or AccessorDeclarationSyntax
        && model.GetOperation(function) is { } body
        && body.DescendantsAndSelf().All(operation => operation is IForLoopOperation || CallsNoScript(operation));

    /// <summary>
    /// Whether the loop makes a single pass over a span or array and calls no script code. Loops around it are still
    /// guarded, since nested passes could take practically forever.
    /// </summary>
    private bool IsOnePass(StatementSyntax loop, StatementSyntax body) =>
        (loop is ForEachStatementSyntax each
            ? model.GetTypeInfo(each.Expression).Type is var items && (IsSequence(items) || IsEngineList(items))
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
