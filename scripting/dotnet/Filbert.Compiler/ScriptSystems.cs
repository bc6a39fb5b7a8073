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
    private const int MaxColumns = 16;

    private readonly Compilation _compilation;
    private readonly List<Diagnostic> _diagnostics;
    private readonly List<(INamedTypeSymbol Type, PlainStruct Layout)> _structs = [];
    private readonly List<IMethodSymbol> _systems = [];

    public ScriptSystems(Compilation compilation, INamedTypeSymbol[] types, List<Diagnostic> diagnostics)
    {
        (_compilation, _diagnostics) = (compilation, diagnostics);
        foreach (INamedTypeSymbol type in types.Where(IsComponentStruct))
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
        IEnumerable<ISymbol> members =
            types.OrderBy(Symbols.FullName, StringComparer.Ordinal).SelectMany(t => t.GetMembers());
        foreach (IMethodSymbol method in members.OfType<IMethodSymbol>().Where(Symbols.Has<SystemAttribute>))
        {
            if (FindError(method) is { } error)
            {
                diagnostics.Add(method.Report(Warnings.BadSystem, method.Name, error));
                continue;
            }
            _systems.Add(method);
            CheckStatics(method, method, new HashSet<ISymbol>(SymbolEqualityComparer.Default));
        }
    }

    /// <summary>The variants of <c>Access</c> in src/messages.rs, in the same order.</summary>
    private enum Access : uint { Entities, Read, Write }

    /// <summary>Writes a list of <c>StructInfo</c> messages, and then a list of <c>SystemInfo</c> messages.</summary>
    public void Write(MessageWriter reply, Constants constants)
    {
        reply.List(_structs, it =>
        {
            reply.Text(ComponentName(it.Type)!);
            reply.Write(it.Type.Has<RustComponentAttribute>());
            reply.List(it.Type.FormerNames(), name => reply.Text(name));
            reply.Write(it.Layout.Size);
            reply.Write(it.Layout.Alignment);
            it.Layout.Type.WriteShape(reply);
            it.Layout.Type.WriteValue(reply, constants.NewStruct(it.Type));
        });
        reply.List(_systems, system =>
        {
            reply.Text(system.ContainingType.FullName());
            reply.Text(system.Name);
            reply.Write((int)system.Attributes<SystemAttribute>().First()[0]!);
            reply.List([.. Columns(system)], column =>
            {
                reply.Write(column.Access);
                reply.Text(ComponentName(column.Item) ?? "");
            });
            reply.List([.. Filters(system, typeof(WithAttribute<>))], type => reply.Text(ComponentName(type)!));
            reply.List([.. Filters(system, typeof(WithoutAttribute<>))], type => reply.Text(ComponentName(type)!));
        });
    }

    private static bool IsComponentStruct(ITypeSymbol type) =>
        type.Has<ComponentAttribute>() || type.Has<RustComponentAttribute>();

    /// <summary>The engine's name for the component that a type represents, or null if it is not a component.</summary>
    private static string? ComponentName(ITypeSymbol type) =>
        type.Attributes<RustComponentAttribute>().FirstOrDefault() is [string name] ? name
        : type.Has<ComponentAttribute>() ? type.FullName()
        : type.FullName() == typeof(Transform).FullName || type.BaseType?.FullName() == "Filbert.Component" ? type.Name
        : null;

    private static (Access Access, ITypeSymbol Item)? Column(IParameterSymbol parameter) =>
        (parameter.Type.FullName(), parameter.Type) switch
        {
            ("System.ReadOnlySpan`1", INamedTypeSymbol { TypeArguments: [var item] }) =>
                (item.FullName() == typeof(EntityId).FullName ? Access.Entities : Access.Read, item),
            ("System.Span`1", INamedTypeSymbol { TypeArguments: [var item] }) => (Access.Write, item),
            _ => null,
        };

    private static IEnumerable<(Access Access, ITypeSymbol Item)> Columns(IMethodSymbol system) =>
        system.Parameters.Select(Column).OfType<(Access, ITypeSymbol)>();

    private static IEnumerable<ITypeSymbol> Filters(IMethodSymbol system, Type attribute) =>
        from applied in system.GetAttributes()
        where applied.AttributeClass?.FullName() == attribute.FullName
        select applied.AttributeClass!.TypeArguments[0];

    private static string? FindError(IMethodSymbol system)
    {
        if (system is not { IsStatic: true, ReturnsVoid: true, IsGenericMethod: false, IsAsync: false }
            || system.IsAbstract || system.ContainingType.IsGenericType)
        {
            return "it must be 'static void', and neither generic nor async";
        }
        if (system.ContainingType.GetMembers(system.Name).Count(Symbols.Has<SystemAttribute>) > 1)
        {
            return "another system in its class has the same name";
        }
        if (system.Attributes<SystemAttribute>().First() is not [int stage] || !Enum.IsDefined((Stage)stage))
        {
            return "there is no such stage";
        }
        var taken = new HashSet<string>();
        foreach (IParameterSymbol parameter in system.Parameters)
        {
            bool isValid = parameter.RefKind == RefKind.None && Column(parameter) switch
            {
                null => parameter.Type.FullName() is "System.Single" or "Filbert.SystemTime",
                (Access.Entities, _) => true,
                var (_, item) => item.IsValueType && ComponentName(item) is not null,
            };
            if (!isValid)
            {
                return $"'{parameter.Name}' is not a span of a component struct, "
                    + "a ReadOnlySpan<EntityId>, a float or a SystemTime";
            }
            if (Column(parameter) is var (_, type) && ComponentName(type) is { } name && !taken.Add(name))
            {
                return $"it takes {name} twice";
            }
        }
        ITypeSymbol? nonComponent = Filters(system, typeof(WithAttribute<>))
            .Concat(Filters(system, typeof(WithoutAttribute<>)))
            .FirstOrDefault(type => ComponentName(type) is null);
        return nonComponent is not null ? $"'{nonComponent.Name}' is not a component"
            : Columns(system).Count() is 0 or > MaxColumns ? $"it must take from 1 to {MaxColumns} spans"
            : null;
    }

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
            CheckStatics(system, Callee(operation), seen);
            CheckStatics(system, (member as IPropertySymbol)?.SetMethod, seen);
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
}
