// Finds a project's component structs and systems, and reports errors for those that the engine can't run.

using System;
using System.Collections.Generic;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace Filbert.Compiler;

internal sealed class ScriptSystems
{
    private readonly Compilation _compilation;
    private readonly List<Diagnostic> _diagnostics;
    private readonly List<(INamedTypeSymbol Type, PlainStruct Layout)> _structs = [];
    private readonly List<SystemDeclaration> _systems;

    public ScriptSystems(Compilation compilation, INamedTypeSymbol[] types, List<Diagnostic> diagnostics)
    {
        (_compilation, _diagnostics) = (compilation, diagnostics);
        foreach (INamedTypeSymbol type in types.Where(ComponentTypes.IsStruct))
        {
            try
            {
                PlainStruct layout =
                    type.IsGenericType ? throw new NotSupportedException("it is generic") : PlainStruct.Of(type);
                _structs.Add((type, layout));
            }
            catch (NotSupportedException exception)
            {
                diagnostics.Add(type.Report(Warnings.BadComponent, type.Name, exception.Message));
            }
        }
        foreach (INamedTypeSymbol type in types.Where(it => it.Has<ResourceAttribute>() || it.Has<EventAttribute>()))
        {
            if (FindErrorInShared(type) is { } error)
            {
                diagnostics.Add(type.Report(Warnings.BadSharedState, type.Name, error));
            }
        }
        IMethodSymbol[] methods =
        [
            .. types.OrderBy(Symbols.FullName, StringComparer.Ordinal).SelectMany(t => t.GetMembers()).OfType<IMethodSymbol>(),
        ];
        var systems = new List<SystemDeclaration>();
        foreach (IMethodSymbol method in methods.Where(Symbols.Has<SystemAttribute>))
        {
            try
            {
                systems.Add(new SystemDeclaration(method, methods));
            }
            catch (BadSystemException error)
            {
                diagnostics.Add(method.Report(error.Descriptor, method.Name, error.Message));
                continue;
            }
            var seen = new HashSet<ISymbol>(SymbolEqualityComparer.Default);
            CheckStatics(method, method, seen);
            CheckStatics(method, systems[^1].Condition, seen);
        }
        _systems = SystemOrder.Sort(systems, methods, diagnostics);
    }

    /// <summary>Writes a list of <c>StructInfo</c> messages, and then a list of <c>SystemInfo</c> messages.</summary>
    public void Write(MessageWriter reply, Constants constants)
    {
        reply.List(_structs, it =>
        {
            reply.Text(ComponentTypes.NameOf(it.Type)!);
            reply.Write(it.Type.Has<RustComponentAttribute>());
            reply.List(it.Type.FormerNames(), name => reply.Text(name));
            reply.Write(it.Layout.Size);
            reply.Write(it.Layout.Alignment);
            it.Layout.Type.WriteShape(reply);
            it.Layout.Type.WriteValue(reply, constants.NewStruct(it.Type));
        });
        reply.List(_systems, system => system.Write(reply, _systems));
    }

    private static string? FindErrorInShared(INamedTypeSymbol type) =>
        type.IsGenericType ? "it is generic"
        : !type.IsUnmanagedType || type.IsRefLikeType ? "it is not plain data (for an entity, use EntityId)"
        : ComponentTypes.IsStruct(type) && type.Has<ResourceAttribute>() ? "it is a component too"
        : type.Attributes<ResourceAttribute>().FirstOrDefault() is [< 0] ? "its length is negative"
        : null;

    /// <summary>
    /// Reports each mutable static that a system or its callees use. Batches run in parallel, so such shared state
    /// would make results depend on timing.
    /// </summary>
    private void CheckStatics(IMethodSymbol system, IMethodSymbol? method, HashSet<ISymbol> seen)
    {
        if (method is null || !seen.Add(method.OriginalDefinition))
        {
            return;
        }
        IEnumerable<IOperation> operations =
            from declaration in (method.PartialImplementationPart ?? method)
                .OriginalDefinition.DeclaringSyntaxReferences
            let body = _compilation.GetSemanticModel(declaration.SyntaxTree).GetOperation(declaration.GetSyntax())
            from operation in body?.DescendantsAndSelf() ?? []
            select operation;
        foreach (IOperation operation in operations)
        {
            ISymbol? member = (operation as IMemberReferenceOperation)?.Member;
            if (member is { IsStatic: true } && !member.ContainingType.IsFromBaseLibrary() && IsMutable(member))
            {
                _diagnostics.Add(
                    Diagnostic.Create(Warnings.SharedStatic, operation.Syntax.GetLocation(), system.Name, member.Name));
            }
            if (AdviceFor((member ?? Callee(operation))?.ContainingType) is { } advice)
            {
                _diagnostics.Add(
                    Diagnostic.Create(Warnings.SystemConflict, operation.Syntax.GetLocation(), system.Name, advice));
            }
            Hazards.CheckSystem(system, operation, _diagnostics);
            CheckStatics(system, Callee(operation), seen);
            CheckStatics(system, (member as IPropertySymbol)?.SetMethod, seen);
        }
    }

    /// <summary>What a system should take in place of a class through which scripts reach shared state.</summary>
    private static string? AdviceFor(INamedTypeSymbol? type) => type?.TypeArguments is not [{ Name: var item }] ? null
        : type.FullName() == typeof(Resource<>).FullName
            ? $"it must declare its use of {item}; take a parameter 'in {item}' to read it, or 'ref {item}' to write it"
        : type.FullName() == typeof(Events<>).FullName
            ? $"it must declare its use of {item}; take an EventReader<{item}> or an EventWriter<{item}>"
        : null;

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
}
