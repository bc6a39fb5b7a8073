// Finds the methods that the engine calls on scripts, for the API reference's page of callbacks.

using System;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler.Reference;

/// <summary>One table on the page. Each of its symbols has a callback's name and documentation.</summary>
internal sealed record CallbackSection(string Title, string Introduction, (ISymbol Symbol, string Signature)[] Methods)
{
    /// <summary>The interface that src/codegen/callbacks.rs generates from the callbacks declared in Rust.</summary>
    private const string DeclaredInRust = "Callbacks_";

    public static CallbackSection[] AllIn(INamedTypeSymbol[] types) => [LifeCycle(types), Events(types)];

    private static CallbackSection LifeCycle(INamedTypeSymbol[] types)
    {
        INamedTypeSymbol documented = types.Single(type => type.FullName() == typeof(Callback).FullName);
        return new(
            "Life cycle",
            "Each of these must take exactly the parameter shown, under any name.",
            Array.ConvertAll(
                Enum.GetValues<Callback>(),
                it => (documented.GetMembers($"{it}").Single(), $"void {it}({it.Parameters()})")));
    }

    private static CallbackSection Events(INamedTypeSymbol[] types) => new(
        "Events",
        "Each of these may leave its parameter out. They are not called on a disabled script or a destroyed entity.",
        [
            .. types.Where(type => type is { IsFileLocal: true, Name: DeclaredInRust })
                .SelectMany(type => type.GetMembers())
                .OrderBy(method => method.Name, StringComparer.Ordinal)
                .Select(method => (method, Signatures.Of(method))),
        ]);
}
