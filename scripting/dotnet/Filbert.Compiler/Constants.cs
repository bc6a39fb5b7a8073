// Evaluates field initialisers at compile time, so that the inspector can show default values without running a script.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Filbert.Compiler;

internal sealed class Constants(Compilation compilation)
{
    // The struct creations being evaluated. A struct's initialiser may create a list of that same struct, which would
    // recurse forever.
    private readonly HashSet<SyntaxNode> _building = [];

    /// <summary>
    /// Evaluates a member's initialiser. The result is a constant, one of the engine's maths values, an array of
    /// values, or a dictionary of a struct's members. It is null if the initialiser can't be evaluated.
    /// </summary>
    public object? InitialValue(ISymbol member) =>
        member.DeclaringSyntaxReferences.FirstOrDefault()?.GetSyntax() is { } declaration and not ParameterSyntax
        && declaration.ChildNodes().OfType<EqualsValueClauseSyntax>().FirstOrDefault() is { } clause
        && compilation.GetSemanticModel(clause.SyntaxTree)
            .GetOperation(clause) is ISymbolInitializerOperation initializer
            ? Evaluate(initializer.Value)
            : null;

    /// <summary>The values that a struct's initialisers give its members.</summary>
    public Dictionary<string, object?> NewStruct(ITypeSymbol type) => type.GetMembers()
        .Where(member => member is (IFieldSymbol or IPropertySymbol { IsIndexer: false }) and { IsStatic: false })
        .ToDictionary(member => member.Name, InitialValue);

    private object? Evaluate(IOperation operation) => operation switch
    {
        { ConstantValue: { HasValue: true, Value: var constant } } => constant,
        IConversionOperation { OperatorMethod: null } conversion => Evaluate(conversion.Operand),
        IConversionOperation { OperatorMethod: { } method } conversion => Call(method, [conversion.Operand]),
        IArrayCreationOperation { Initializer: { } items } => EvaluateAll(items.ElementValues),
        ICollectionExpressionOperation items => EvaluateAll(items.Elements),
        IObjectCreationOperation { Type.Name: "List", Initializer: { } items } =>
            EvaluateAll(items.Initializers.OfType<IInvocationOperation>().SelectMany(add => InOrder(add.Arguments))),
        IObjectCreationOperation { Type: { IsValueType: true } type } creation when !type.IsFromEngine() =>
            Build(creation),
        IObjectCreationOperation { Initializer: null, Constructor: { } constructor } creation =>
            Call(constructor, InOrder(creation.Arguments)),
        IPropertyReferenceOperation { Instance: null, Property.GetMethod: { } getter } => Call(getter, []),
        IInvocationOperation { Instance: null } call => Call(call.TargetMethod, InOrder(call.Arguments)),
        IUnaryOperation { OperatorMethod: { } method } unary => Call(method, [unary.Operand]),
        IBinaryOperation { OperatorMethod: { } method } both => Call(method, [both.LeftOperand, both.RightOperand]),
        _ => null,
    };

    private Dictionary<string, object?> Build(IObjectCreationOperation creation)
    {
        bool runsInitialisers =
            creation.Constructor is { IsImplicitlyDeclared: false } && _building.Add(creation.Syntax);
        Dictionary<string, object?> values = runsInitialisers ? NewStruct(creation.Type!) : [];
        if (runsInitialisers)
        {
            _building.Remove(creation.Syntax);
        }
        // A record's parameters are its properties.
        foreach (IArgumentOperation argument in creation.Type!.IsRecord ? creation.Arguments : [])
        {
            values[argument.Parameter!.Name] = Evaluate(argument.Value);
        }
        foreach (IOperation initializer in creation.Initializer?.Initializers ?? [])
        {
            if (initializer is ISimpleAssignmentOperation { Target: IMemberReferenceOperation target } assignment)
            {
                values[target.Member.Name] = Evaluate(assignment.Value);
            }
        }
        return values;
    }

    private object?[] EvaluateAll(IEnumerable<IOperation> operations) => [.. operations.Select(Evaluate)];

    private static IEnumerable<IOperation> InOrder(IEnumerable<IArgumentOperation> arguments) =>
        arguments.OrderBy(argument => argument.Parameter?.Ordinal).Select(argument => argument.Value);

    /// <summary>
    /// Calls a method if it belongs to one of the engine's structs, whose methods are pure. Returns null otherwise.
    /// </summary>
    private object? Call(IMethodSymbol method, IEnumerable<IOperation> operands)
    {
        Assembly engine = typeof(Entity).Assembly;
        if (method.ContainingAssembly.Name != engine.GetName().Name
            || engine.GetType(method.ContainingType.ToDisplayString()) is not { IsValueType: true } type
            || EvaluateAll(operands) is var arguments && arguments.Contains(null))
        {
            return null;
        }
        Type[] types = [.. arguments.Select(argument => argument!.GetType())];
        return method.MethodKind == MethodKind.Constructor
            ? type.GetConstructor(types)?.Invoke(arguments)
            : type.GetMethod(method.MetadataName, types)?.Invoke(null, arguments);
    }
}
