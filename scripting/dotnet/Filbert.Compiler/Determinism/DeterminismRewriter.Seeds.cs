// Passes a seed to each Random that is constructed without one, directly or as a base class.

using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Filbert.Compiler;

internal sealed partial class DeterminismRewriter
{
    private const string Seed = $"{Hosting}.{nameof(PlayRandom)}.{nameof(PlayRandom.NextSeed)}()";

    /// <summary>Puts the seed in an empty list of arguments. If there is no list, it adds one after a node.</summary>
    private void PassSeed(ArgumentListSyntax? arguments, SyntaxNode? after)
    {
        if (arguments is null)
        {
            Insert(after!.Span.End, $"({Seed})");
        }
        else if (arguments.Arguments is [])
        {
            Insert(arguments.OpenParenToken.Span.End, Seed);
        }
    }

    private void SeedSubclass(ClassDeclarationSyntax declaration)
    {
        if (model.GetDeclaredSymbol(declaration) is not { } type || type.BaseType?.FullName() != "System.Random")
        {
            return;
        }
        foreach (ConstructorDeclarationSyntax constructor in declaration.Members.OfType<ConstructorDeclarationSyntax>())
        {
            if (constructor.Initializer is { RawKind: (int)SyntaxKind.BaseConstructorInitializer } initializer)
            {
                PassSeed(initializer.ArgumentList, after: null);
            }
            else if (constructor is { Initializer: null } and ({ Body: not null } or { ExpressionBody: not null })
                && !constructor.Modifiers.Any(SyntaxKind.StaticKeyword))
            {
                Insert(constructor.ParameterList.Span.End, $" : base({Seed})");
            }
        }
        if (declaration.ParameterList is not null)
        {
            SeedPrimaryConstructor(declaration, type);
        }
        else if (type.InstanceConstructors is [{ IsImplicitlyDeclared: true }]
            && type.DeclaringSyntaxReferences[0].GetSyntax() == declaration)
        {
            // A primary constructor without parameters takes the place of the one that C# would supply.
            Insert(HeaderEnd(declaration), "()");
            SeedPrimaryConstructor(declaration, type);
        }
    }

    private static int HeaderEnd(ClassDeclarationSyntax declaration) =>
        (declaration.ParameterList?.Span ?? declaration.TypeParameterList?.Span ?? declaration.Identifier.Span).End;

    private void SeedPrimaryConstructor(ClassDeclarationSyntax declaration, INamedTypeSymbol type)
    {
        // In a partial class, another part may be the one that names the base class.
        if (declaration.BaseList is not { Types: [var first, ..] })
        {
            Insert(HeaderEnd(declaration), $" : global::System.Random({Seed})");
        }
        else if (SymbolEqualityComparer.Default.Equals(model.GetTypeInfo(first.Type).Type, type.BaseType))
        {
            PassSeed((first as PrimaryConstructorBaseTypeSyntax)?.ArgumentList, after: first);
        }
        else
        {
            Insert(first.SpanStart, $"global::System.Random({Seed}), ");
        }
    }
}
