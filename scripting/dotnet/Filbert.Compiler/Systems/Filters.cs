// The [With] and [Without] attributes of a system or of a look-up.

using System;
using System.Collections.Generic;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

/// <summary>The names of the components that entities must have and lack: <c>Filters</c> in src/messages.rs.</summary>
internal sealed record Filters(string[] With, string[] Without)
{
    public bool IsEmpty => With is [] && Without is [];

    public static Filters Of(ISymbol symbol) =>
        new([.. Names(symbol, typeof(WithAttribute<>))], [.. Names(symbol, typeof(WithoutAttribute<>))]);

    /// <summary>Whether no entity can pass both.</summary>
    public bool Excludes(Filters other) => With.Intersect(other.Without).Any() || Without.Intersect(other.With).Any();

    public void Write(MessageWriter reply)
    {
        reply.List(With, reply.Text);
        reply.List(Without, reply.Text);
    }

    private static IEnumerable<string> Names(ISymbol symbol, Type attribute) =>
        from applied in symbol.GetAttributes()
        where applied.AttributeClass?.FullName() == attribute.FullName
        let type = applied.AttributeClass!.TypeArguments[0]
        select ComponentTypes.NameOf(type) ?? throw new BadSystemException($"'{type.Name}' is not a component");
}
