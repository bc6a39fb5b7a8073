// Finds a project's component structs and systems, and reports errors for those that the engine can't run.

using System;
using System.Collections.Generic;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

internal sealed class ScriptSystems
{
    private readonly List<(INamedTypeSymbol Type, PlainStruct Layout)> _structs = [];
    private readonly List<SystemDeclaration> _systems;

    public ScriptSystems(Compilation compilation, INamedTypeSymbol[] types, List<Diagnostic> diagnostics)
    {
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
            .. types.OrderBy(Symbols.FullName, StringComparer.Ordinal)
                .SelectMany(t => t.GetMembers()).OfType<IMethodSymbol>(),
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
            var bodies = new SystemBodies(compilation, method, diagnostics);
            bodies.Check(method);
            bodies.Check(systems[^1].Condition);
        }
        _systems = SystemOrder.Sort(systems, methods, diagnostics);
        diagnostics.AddRange(
            from method in methods
            where !method.Has<SystemAttribute>() && method.GetAttributes().Any(IsForSystems)
            select method.Report(Warnings.IdleSystem, method.Name, "it has a system's attributes, but no [System]"));
        diagnostics.AddRange(
            from system in systems
            where system.Contradiction is not null
            let cause = $"no entity can both have and lack {system.Contradiction}"
            select system.Method.Report(Warnings.IdleSystem, system.Method.Name, cause));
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
            it.Layout.Type.WriteShape(reply, constants);
            it.Layout.Type.WriteValue(reply, constants.NewStruct(it.Type));
        });
        reply.List(_systems, system => system.Write(reply, _systems));
    }

    private static bool IsForSystems(AttributeData attribute) =>
        attribute.AttributeClass is { } type && type.IsFromEngine()
        && type.Name is nameof(RunIfAttribute) or nameof(BeforeAttribute) or nameof(AfterAttribute)
            or nameof(WithAttribute<>) or nameof(WithoutAttribute<>);

    private static string? FindErrorInShared(INamedTypeSymbol type) =>
        type.IsGenericType ? "it is generic"
        : !type.IsUnmanagedType || type.IsRefLikeType ? "it is not plain data (for an entity, use EntityId)"
        : ComponentTypes.IsStruct(type) && type.Has<ResourceAttribute>() ? "it is a component too"
        : type.Attributes<ResourceAttribute>().FirstOrDefault() is [< 0] ? "its length is negative"
        : null;
}
