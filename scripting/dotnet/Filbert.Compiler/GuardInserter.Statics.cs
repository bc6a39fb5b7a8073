// Makes each generic class with static fields register its instantiations at run time, so that snapshots include them
// all.

using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Filbert.Compiler;

internal sealed partial class GuardInserter
{
    private void NoteInstantiations(TypeDeclarationSyntax declaration)
    {
        if (!HasBody(declaration)
            || model.GetDeclaredSymbol(declaration) is not { IsGenericType: true, IsExtension: false } type
            || type.DeclaringSyntaxReferences.Select(part => part.GetSyntax()).First(HasBody) != declaration
            || !type.GetMembers().Any(member => member is { IsStatic: true }
                and (IFieldSymbol { IsConst: false } or IEventSymbol
                    or IMethodSymbol { MethodKind: MethodKind.StaticConstructor })))
        {
            return;
        }
        // Inside the type, its own name and type parameters refer to the instantiation that is running.
        string parameters = string.Join(", ", type.TypeParameters.Select(parameter => $"@{parameter.Name}"));
        string name = parameters == "" ? $"@{type.Name}" : $"@{type.Name}<{parameters}>";
        Insert(
            declaration.OpenBraceToken.Span.End,
            $" private static readonly bool {GenericStatics.MarkerName} = "
            + $"global::Filbert.Hosting.GenericStatics.Note(typeof({name})); ");
    }

    private static bool HasBody(SyntaxNode node) =>
        node is TypeDeclarationSyntax type && type.OpenBraceToken.IsKind(SyntaxKind.OpenBraceToken);
}
