// Gives plain structs a hash code that is the same in every process. .NET's default includes the type's address.

using System.Linq;
using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Filbert.Compiler;

internal sealed partial class GuardInserter
{
    private void AddHashCode(StructDeclarationSyntax declaration)
    {
        if (model.GetDeclaredSymbol(declaration) is not { IsRefLikeType: false } type
            || type.DeclaringSyntaxReferences.Select(part => part.GetSyntax()).FirstOrDefault(HasBody) != declaration
            || type.Has<InlineArrayAttribute>()
            || type.GetMembers().Any(member => member.Name.Split('.')[^1] is nameof(GetHashCode) or nameof(Equals)))
        {
            return;
        }
        // Like the default, this follows only the first reference. Another may lead to an object that changes while
        // the struct is a key.
        string[] fields =
        [
            .. type.GetMembers().OfType<IFieldSymbol>()
                .Where(field => field is { IsStatic: false, IsFixedSizeBuffer: false }
                    && field.Type.TypeKind is not (TypeKind.Pointer or TypeKind.FunctionPointer or TypeKind.Dynamic))
                .Where((field, index) =>
                    index == 0 || field.Type is { IsUnmanagedType: true } or { SpecialType: SpecialType.System_String })
                .Select(ExpressionFor).OfType<string>(),
        ];
        if (fields is not [])
        {
            Insert(
                declaration.OpenBraceToken.Span.End,
                " public override int GetHashCode() { global::System.HashCode __filbertHash = default; "
                + string.Concat(fields.Select(field => $"__filbertHash.Add({field}); "))
                + "return __filbertHash.ToHashCode(); } ");
        }
    }

    /// <summary>Code that reads a field without running any of the project's, or null if there is none.</summary>
    private static string? ExpressionFor(IFieldSymbol field) => field switch
    {
        { CanBeReferencedByName: true } => $"this.@{field.Name}",
        { AssociatedSymbol: IPropertySymbol { CanBeReferencedByName: true } property } when property.IsAutomatic() =>
            $"this.@{property.Name}",
        // The compiler keeps a primary constructor's parameter x in a field named <x>P.
        { Name: ['<', .. var parameter, '>', 'P'] } when field.ContainingType.GetMembers(parameter).IsEmpty =>
            $"@{parameter}",
        _ => null,
    };
}
