// Follows the code that a system runs, and reports what it uses besides its parameters. Batches run in parallel, so
// shared state that they changed would make results depend on timing.

using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace Filbert.Compiler;

internal sealed class SystemBodies(Compilation compilation, IMethodSymbol system, List<Diagnostic> diagnostics)
{
    /// <summary>The methods that change one of .NET's collections, or a StringBuilder.</summary>
    private static readonly HashSet<string> s_mutators =
    [
        "Add", "AddRange", "TryAdd", "Insert", "Remove", "RemoveAt", "RemoveAll", "Clear", "Sort", "Push", "Pop",
        "TryPop", "Enqueue", "Dequeue", "TryDequeue", "Append", "AppendLine",
    ];

    private const string AskAScript = "send an event that a script acts on";

    /// <summary>What a system does in place of using each of the classes that only scripts can use.</summary>
    private static readonly Dictionary<string, string> s_advice = new()
    {
        ["Filbert.Time"] = "take a SystemTime parameter",
        ["Filbert.Input"] = "take a SystemInput parameter",
        ["Filbert.Actions"] = "take a SystemInput parameter",
        ["Filbert.Gamepad"] = "take a SystemInput parameter",
        ["Filbert.Rng"] = "take a SystemRandom parameter",
        ["Filbert.Physics"] = "take a SystemPhysics parameter",
        ["Filbert.Entity"] = "take a SystemCommands or ComponentLookup<T> parameter",
        ["Filbert.Application"] = AskAScript,
        ["Filbert.Audio"] = AskAScript,
        ["Filbert.DebugDraw"] = AskAScript,
        ["Filbert.Saves"] = AskAScript,
        ["Filbert.Scene"] = AskAScript,
        ["Filbert.Screen"] = AskAScript,
        ["Filbert.Ui"] = AskAScript,
    };

    private readonly HashSet<ISymbol> _seen = new(SymbolEqualityComparer.Default);

    public void Check(IMethodSymbol? method)
    {
        if (method is null || !_seen.Add(method.OriginalDefinition))
        {
            return;
        }
        IEnumerable<IOperation> operations =
            from declaration
                in (method.PartialImplementationPart ?? method).OriginalDefinition.DeclaringSyntaxReferences
            let body = compilation.GetSemanticModel(declaration.SyntaxTree).GetOperation(declaration.GetSyntax())
            from operation in body?.DescendantsAndSelf() ?? []
            select operation;
        foreach (IOperation operation in operations)
        {
            ISymbol? member = (operation as IMemberReferenceOperation)?.Member;
            IMethodSymbol? callee = Callee(operation);
            CheckUse(operation, member ?? callee);
            Hazards.CheckSystem(system, operation, member ?? callee, diagnostics);
            Check(callee);
            Check((member as IPropertySymbol)?.SetMethod);
            foreach (IMethodSymbol implementation in ThroughConstraints(callee))
            {
                Check(implementation);
            }
        }
    }

    private static bool IsMutable(ISymbol member) => member switch
    {
        IFieldSymbol field => !field.IsReadOnly && !field.IsConst,
        IPropertySymbol property => property.SetMethod is not null && property.IsAutomatic(),
        _ => member is IEventSymbol,
    };

    private static IMethodSymbol? Callee(IOperation operation) => operation switch
    {
        IInvocationOperation call => call.TargetMethod,
        IObjectCreationOperation creation => creation.Constructor,
        IPropertyReferenceOperation reference => reference.Property.GetMethod,
        IMethodReferenceOperation reference => reference.Method,
        IBinaryOperation binary => binary.OperatorMethod,
        IUnaryOperation unary => unary.OperatorMethod,
        ICompoundAssignmentOperation assignment => assignment.OperatorMethod,
        IConversionOperation conversion => conversion.OperatorMethod,
        _ => null,
    };

    /// <summary>The methods that a generic method can reach through the interfaces that constrain its types.</summary>
    private static IEnumerable<IMethodSymbol> ThroughConstraints(IMethodSymbol? callee) => callee is null ? [] :
        from pair in callee.TypeParameters.Concat(callee.ContainingType.TypeParameters)
            .Zip(callee.TypeArguments.Concat(callee.ContainingType.TypeArguments))
        from contract in pair.Second.AllInterfaces
        where pair.First.ConstraintTypes.Any(it => it.FullName() == contract.FullName())
        from method
            in contract.GetMembers().Select(pair.Second.FindImplementationForInterfaceMember).OfType<IMethodSymbol>()
        select method;

    /// <summary>The static field or auto-property through which an object is reached, if any.</summary>
    private static ISymbol? StaticRootOf(IOperation? place) => place switch
    {
        IArrayElementReferenceOperation element => StaticRootOf(element.ArrayReference),
        IMemberReferenceOperation { Instance: { } owner } => StaticRootOf(owner),
        IFieldReferenceOperation field => field.Field,
        IPropertyReferenceOperation reference when reference.Property.IsAutomatic() => reference.Property,
        _ => null,
    };

    /// <summary>The object that an operation is known to change, if any.</summary>
    private static IOperation? Changed(IOperation operation) => operation switch
    {
        IAssignmentOperation assignment => assignment.Target,
        IIncrementOrDecrementOperation step => step.Target,
        IInvocationOperation { Instance: { } instance, TargetMethod: var method }
            when s_mutators.Contains(method.Name) && method.ContainingType.FullName() is var type
                && (type.StartsWith("System.Collections.Generic.") || type == "System.Text.StringBuilder") => instance,
        _ => null,
    };

    /// <summary>What to do in place of using one of the engine's members, if that throws in a system.</summary>
    private static string? AdviceFor(ISymbol member) => (member.ContainingType.FullName(), member) switch
    {
        (_, IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator }) => null,
        (var type, { IsStatic: true }) when s_advice.TryGetValue(type, out string? advice) => advice,
        (_, { IsStatic: true, Name: "At" or "Exists" }) => "have a script put what it needs in a [Resource]",
        ("Filbert.EntityId", { Name: nameof(EntityId.Entity) }) => s_advice["Filbert.Entity"],
        _ => null,
    };

    private void CheckUse(IOperation operation, ISymbol? member)
    {
        INamedTypeSymbol? owner = member?.ContainingType;
        if (member is { IsStatic: true } && !owner!.IsFromBaseLibrary() && IsMutable(member))
        {
            Report(Warnings.SharedStatic, member.Name);
        }
        else if (operation.Type?.FullName() == "System.Random" && StaticRootOf(operation) is { } generator)
        {
            Report(Warnings.RandomInSystem, generator.Name);
        }
        else if (StaticRootOf(Changed(operation)) is { } root && !IsMutable(root))
        {
            Report(
                Warnings.SystemConflict,
                $"it changes '{root.Name}', which all threads share; "
                + "use a [Resource], or stackalloc for scratch space");
        }
        else if (owner?.FullName() == typeof(Resource<>).FullName)
        {
            string item = owner!.TypeArguments[0].Name;
            Report(
                Warnings.SystemConflict,
                $"it must declare its use of {item}; "
                + $"take a parameter 'in {item}' to read it, or 'ref {item}' to write it");
        }
        else if (owner?.FullName() == typeof(Events<>).FullName)
        {
            string item = owner!.TypeArguments[0].Name;
            Report(
                Warnings.SystemConflict,
                $"it must declare its use of {item}; take an EventReader<{item}> or an EventWriter<{item}>");
        }
        else if (owner?.FullName().StartsWith("Filbert.") == true && AdviceFor(member!) is { } advice)
        {
            Report(Warnings.NeedsParameter, Hazards.Describe(member!), advice);
        }

        void Report(DiagnosticDescriptor problem, params object[] details) =>
            diagnostics.Add(Diagnostic.Create(problem, operation.Syntax.GetLocation(), [system.Name, .. details]));
    }
}
