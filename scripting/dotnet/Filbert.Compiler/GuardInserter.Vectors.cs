// Makes an assignment such as `items[i].Position += speeds[i] * delta` use SIMD. The JIT does that only for .NET's own
// vector type. Each lane does the same operation as before, so the result has the same bits.

using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Filbert.Compiler;

internal sealed partial class GuardInserter
{
    private const string Simd = "global::Filbert.Hosting.Simd";

    private static bool IsVector(ITypeSymbol? type) => type?.FullName() == typeof(Vector3).FullName;

    private static bool IsArithmetic(IMethodSymbol? method) =>
        IsVector(method?.ContainingType)
        && method!.Name is "op_Addition" or "op_Subtraction" or "op_Multiply" or "op_Division";

    /// <summary>
    /// Whether it is part of a span's or an array's item, or of what a ref local refers to. Taking the address of
    /// anything else could force it out of its registers.
    /// </summary>
    private static bool IsInMemory(IOperation? place) => place switch
    {
        IFieldReferenceOperation field => field.Instance is { Type.IsValueType: true } owner && IsInMemory(owner),
        IPropertyReferenceOperation item => item.Property.IsIndexer && IsSequence(item.Property.ContainingType),
        ILocalReferenceOperation local => local.Local.IsRef,
        _ => place is IArrayElementReferenceOperation,
    };

    private static bool LoadsVector(IOperation value) =>
        value is IBinaryOperation binary && IsArithmetic(binary.OperatorMethod)
        ? LoadsVector(binary.LeftOperand) || LoadsVector(binary.RightOperand)
        : IsVector(value.Type) && IsInMemory(value);

    private void Vectorise(AssignmentExpressionSyntax syntax)
    {
        if (!syntax.Ancestors().Any(node => node is ForStatementSyntax or CommonForEachStatementSyntax)
            || syntax.DescendantNodes().OfType<AwaitExpressionSyntax>().Any()
            || model.GetOperation(syntax)
                is not IAssignmentOperation { Target: var target, Value: var value } assignment
            || !IsVector(target.Type) || !IsInMemory(target) || !LoadsVector(value)
            || !(assignment is ICompoundAssignmentOperation compound
                ? IsArithmetic(compound.OperatorMethod)
                : value is IBinaryOperation))
        {
            return;
        }
        Wrap(target.Syntax.Span, $"{Simd}.At(ref ", ")");
        VectoriseOperands(value);
    }

    private void VectoriseOperands(IOperation value)
    {
        if (value is IBinaryOperation binary && IsArithmetic(binary.OperatorMethod))
        {
            VectoriseOperands(binary.LeftOperand);
            VectoriseOperands(binary.RightOperand);
        }
        else if (IsVector(value.Type))
        {
            Wrap(value.Syntax.Span, IsInMemory(value) ? $"{Simd}.Load(in " : $"{Simd}.Of(", ")");
        }
    }
}
