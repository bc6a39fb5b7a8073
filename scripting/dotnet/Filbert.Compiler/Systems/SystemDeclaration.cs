// Reads what one system takes from its parameters and attributes, and refuses what the engine can't run.

using System;
using System.Collections.Generic;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

internal sealed class SystemDeclaration
{
    private const float MinRadius = 1e-4f, MaxRadius = 1e6f;

    private readonly Filters _filters;
    private readonly List<(Access Access, ComponentItem Item, bool IsOptional)> _spans = [];
    private readonly List<(string Parameter, ComponentItem Item, Filters Filters)> _lookups = [];
    private readonly List<(string Component, float Radius)> _grids = [];
    private readonly List<string> _featureParameters = [];

    /// <summary>The resources and events that it or its condition uses, and whether it writes or sends each.</summary>
    private readonly List<(string Name, bool IsWritten)> _shared = [];
    private bool _hasCommands;
    private bool _writesResource;

    /// <param name="method">A method that is marked [System].</param>
    /// <param name="methods">Every method of the scripts.</param>
    /// <exception cref="BadSystemException">It can't be a system.</exception>
    public SystemDeclaration(IMethodSymbol method, IMethodSymbol[] methods)
    {
        Method = method;
        Require(IsPlainStatic(method) && method.ReturnsVoid, "it must be 'static void', and neither generic nor async");
        Require(
            method.ContainingType.GetMembers(method.Name).Count(Symbols.Has<SystemAttribute>) == 1,
            "another system in its class has the same name");
        Stage = method.Attributes<SystemAttribute>().First() is [int stage] ? (Stage)stage : (Stage)(-1);
        Require(Enum.IsDefined(Stage), "there is no such stage");
        _filters = Filters.Of(method);
        foreach (IParameterSymbol parameter in method.Parameters)
        {
            AddParameter(parameter);
        }
        Require(_spans.Count <= Batch.MaxColumns, $"it takes more than {Batch.MaxColumns} spans");
        Require(
            _spans is not [] || _filters.IsEmpty,
            "it has a filter but no span to apply it to; take a ReadOnlySpan<EntityId>");
        CheckConflicts();
        if (method.Attributes<RunIfAttribute>().FirstOrDefault() is [var name])
        {
            Condition = AddCondition(name as string ?? "", methods);
        }
    }

    /// <summary>The variants of <c>Access</c> in src/messages.rs, in the same order.</summary>
    private enum Access : uint { Entities, Read, Write }

    public IMethodSymbol Method { get; }

    public IMethodSymbol? Condition { get; }

    public Stage Stage { get; }

    /// <summary>A component that it both requires and excludes, if there is one.</summary>
    public string? Contradiction => Required.Intersect(_filters.Without).FirstOrDefault();

    private string[] Required => [.. _spans.Where(it => !it.IsOptional).Select(it => it.Item.Name), .. _filters.With];

    /// <summary>The systems that attributes put before this one.</summary>
    public List<SystemDeclaration> After { get; } = [];

    /// <summary>
    /// The methods that a name in an attribute means: those of this system's own class if it has any, and otherwise all
    /// whose full name ends with it.
    /// </summary>
    public IMethodSymbol[] Resolve(string name, IEnumerable<IMethodSymbol> methods)
    {
        IMethodSymbol[] all = [.. methods.Where(it => EndsWith(it, name))];
        IMethodSymbol[] own =
            Array.FindAll(all, it => SymbolEqualityComparer.Default.Equals(it.ContainingType, Method.ContainingType));
        return own is [] ? all : own;
    }

    public static bool EndsWith(ISymbol symbol, string name) =>
        $".{symbol.FullName().Replace('+', '.')}".EndsWith($".{name}", StringComparison.Ordinal);

    /// <summary>Writes a <c>SystemInfo</c> message. <paramref name="all"/> are the systems, in their order.</summary>
    public void Write(MessageWriter reply, List<SystemDeclaration> all)
    {
        WriteName(Method);
        reply.Write(Stage);
        reply.List(_spans, span =>
        {
            reply.Write(span.Access);
            span.Item.Write(reply);
            reply.Write(span.IsOptional);
        });
        _filters.Write(reply);
        reply.List(_lookups, lookup =>
        {
            lookup.Item.Write(reply);
            lookup.Filters.Write(reply);
        });
        reply.List(_grids, grid =>
        {
            reply.Text(grid.Component);
            reply.Write(grid.Radius);
        });
        reply.List(_featureParameters, reply.Text);
        reply.Optional(Condition, WriteName);
        reply.Write(_hasCommands);
        reply.Write(_writesResource);
        reply.List([.. Enumerable.Range(0, all.IndexOf(this)).Where(index => WaitsFor(all[index]))], reply.Write);

        void WriteName(IMethodSymbol method)
        {
            reply.Text(method.ContainingType.FullName());
            reply.Text(method.Name);
        }
    }

    private static bool IsPlainStatic(IMethodSymbol method) =>
        method is { IsStatic: true, IsGenericMethod: false, IsAsync: false, IsAbstract: false }
        && !method.ContainingType.IsGenericType;

    private static bool Is(ITypeSymbol type, Type wanted) => type.FullName() == wanted.FullName;

    private static void Require(bool condition, string problem, bool isConflict = false)
    {
        if (!condition)
        {
            throw new BadSystemException(problem, isConflict);
        }
    }

    /// <summary>
    /// The ECS sees only conflicts over components, so those over resources and events become orders.
    /// </summary>
    private bool WaitsFor(SystemDeclaration earlier) => earlier.Stage == Stage && (After.Contains(earlier)
        || _shared.Exists(own => earlier._shared.Exists(it => it.Name == own.Name && (it.IsWritten || own.IsWritten))));

    private void AddParameter(IParameterSymbol parameter)
    {
        ITypeSymbol type = parameter.Type;
        ITypeSymbol? item = type is INamedTypeSymbol { TypeArguments: [var only] } ? only : null;
        bool isSpan = Is(type, typeof(Span<>)) || Is(type, typeof(ReadOnlySpan<>));
        Require(
            Is(type, typeof(ComponentLookup<>)) || Filters.Of(parameter).IsEmpty,
            $"only a ComponentLookup can have filters of its own, and '{parameter.Name}' isn't one");
        if (type.Has<ResourceAttribute>())
        {
            Require(
                parameter.RefKind is RefKind.In or RefKind.Ref or RefKind.RefReadOnlyParameter,
                $"write 'in {type.Name} {parameter.Name}' to read that resource, or 'ref' in place "
                + "of 'in' to write it");
            AddResource(type, parameter.RefKind == RefKind.Ref);
            return;
        }
        Require(
            parameter.RefKind == RefKind.None,
            $"only a [Resource] struct is passed by reference, and '{parameter.Name}' isn't one");
        if (isSpan && item!.Has<ResourceAttribute>())
        {
            AddResource(item!, Is(type, typeof(Span<>)));
        }
        else if (isSpan)
        {
            AddSpan(item!, Is(type, typeof(Span<>)), parameter.IsOptional);
        }
        else if (Is(type, typeof(ComponentLookup<>)))
        {
            _lookups.Add((parameter.Name, ComponentTypes.ItemOf(item!), Filters.Of(parameter)));
        }
        else if (Is(type, typeof(Neighbours<>)))
        {
            AddGrid(parameter, item!);
        }
        else if (Is(type, typeof(EventReader<>)) || Is(type, typeof(EventWriter<>)))
        {
            Require(item!.Has<EventAttribute>(), $"mark '{item!.Name}' with [Event]");
            _shared.Add(($"event {item.FullName()}", Is(type, typeof(EventWriter<>))));
        }
        else if (type.Has<SystemParameterAttribute>())
        {
            _featureParameters.Add(type.Name);
        }
        else
        {
            _hasCommands |= Is(type, typeof(SystemCommands));
            Require(
                new[] { typeof(float), typeof(SystemTime), typeof(SystemCommands), typeof(SystemRandom) }
                    .Any(known => Is(type, known)),
                ComponentTypes.NameOf(type) is not null
                    ? $"'{parameter.Name}' is one component, but a system gets many at once; take a Span<{type.Name}>"
                    : $"'{parameter.Name}' is not a span, a [Resource], a float or one of the "
                        + "engine's system parameters");
        }
    }

    private void AddResource(ITypeSymbol type, bool isWritten)
    {
        Require(
            !_shared.Exists(it => it.Name == type.FullName()),
            $"it takes {type.Name} twice; keep the parameter that writes it, which can read it too",
            isConflict: true);
        _shared.Add((type.FullName(), isWritten));
        _writesResource |= isWritten;
    }

    private void AddSpan(ITypeSymbol type, bool isWritten, bool isOptional)
    {
        if (Is(type, typeof(EntityId)))
        {
            Require(!isWritten, "entities can't be overwritten; take a ReadOnlySpan<EntityId>");
            _spans.Add((Access.Entities, ComponentItem.Entities, false));
            return;
        }
        ComponentItem item = ComponentTypes.ItemOf(type);
        Require(
            !_spans.Exists(it => it.Item.Name == item.Name),
            $"it takes {item.Name} twice; keep the Span, which can be read too");
        Require(
            item.IsReplaceable || !isWritten,
            $"{item.Name} is not all plain data, so it can only be read; "
            + "take a ReadOnlySpan, and write it in a script");
        _spans.Add((isWritten ? Access.Write : Access.Read, item, isOptional));
    }

    private void AddGrid(IParameterSymbol parameter, ITypeSymbol type)
    {
        float radius = parameter.Attributes<RadiusAttribute>().FirstOrDefault() is [float given] ? given : 0;
        Require(
            radius is >= MinRadius and <= MaxRadius,
            $"give '{parameter.Name}' a radius from {MinRadius:0.####} to {MaxRadius:0}, as in [Radius(2)]");
        _grids.Add((
            ComponentTypes.NameOf(type) ?? throw new BadSystemException($"'{type.Name}' is not a component"), radius));
    }

    /// <summary>Refuses a look-up that could see rows which another batch is writing.</summary>
    private void CheckConflicts()
    {
        string[] required = Required;
        foreach ((string parameter, ComponentItem item, Filters filters) in _lookups)
        {
            string marker = required.FirstOrDefault(name => name != item.Name && name != "") ?? "T";
            Require(
                !_spans.Exists(it => it.Access == Access.Write && it.Item.Name == item.Name)
                || filters.Excludes(_filters with { With = required }),
                $"it writes {item.Name}, which '{parameter}' could read meanwhile. If that looks up only other "
                + $"kinds of entity, say so, as in [Without<{marker}>] before the parameter. Otherwise copy what it "
                + "needs into another component, in a system of its own, and look that up",
                isConflict: true);
        }
    }

    private IMethodSymbol AddCondition(string name, IMethodSymbol[] methods)
    {
        IMethodSymbol[] found = Resolve(name, methods);
        Require(found is not [], $"its condition '{name}' is not a method");
        Require(
            found.Length == 1, $"several methods are named '{name}'; add the class's name, or rename the condition");
        IMethodSymbol condition = found[0];
        Require(
            IsPlainStatic(condition) && condition.ReturnType.SpecialType == SpecialType.System_Boolean,
            $"its condition '{name}' must be 'static bool', and not generic");
        // The condition runs before the system, so the two may take the same resource.
        (string, bool)[] ofSystem = [.. _shared];
        int lent = _spans.Count + _lookups.Count + _grids.Count;
        _shared.Clear();
        foreach (IParameterSymbol parameter in condition.Parameters)
        {
            AddParameter(parameter);
            Require(
                lent == _spans.Count + _lookups.Count + _grids.Count && !_shared.Exists(it => it.IsWritten)
                && !Is(parameter.Type, typeof(SystemCommands)),
                $"its condition can't take '{parameter.Name}'; "
                + "it may only read resources, events, the clock and input");
        }
        _shared.AddRange(ofSystem);
        return condition;
    }
}
