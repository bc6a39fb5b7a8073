// Finds the classes of a project's scripts and data assets, with their saved members, and warns about likely mistakes.

using System;
using System.Collections.Generic;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

internal sealed class ScriptClasses
{
    private readonly List<INamedTypeSymbol> _classes = [];
    private readonly List<INamedTypeSymbol> _dataClasses = [];
    private readonly List<Diagnostic> _diagnostics;

    public ScriptClasses(IEnumerable<INamedTypeSymbol> types, List<Diagnostic> diagnostics)
    {
        _diagnostics = diagnostics;
        foreach (INamedTypeSymbol type in types.Where(FieldType.IsEntity))
        {
            CheckMembers(type);
            if (type.IsAbstract || type.IsGenericType)
            {
                continue;
            }
            if (type.InstanceConstructors.Any(constructor => constructor.Parameters.IsEmpty))
            {
                _classes.Add(type);
            }
            else
            {
                diagnostics.Add(type.Report(Warnings.NoConstructor, type.Name));
            }
        }
        foreach (INamedTypeSymbol type in types.Where(FieldType.IsDataAsset))
        {
            AddDataClass(type);
        }
    }

    /// <summary>Writes two lists of <c>ClassInfo</c> messages: the scripts, and then the data assets.</summary>
    public void Write(MessageWriter reply, Constants constants)
    {
        reply.List(_classes, type => WriteClass(reply, type, constants));
        reply.List(_dataClasses, type => WriteClass(reply, type, constants));
    }

    private static void WriteClass(MessageWriter reply, INamedTypeSymbol type, Constants constants)
    {
        reply.Text(type.FullName());
        reply.List(type.FormerNames(), name => reply.Text(name));
        reply.List([.. Member.TypeAndBases(type.BaseType)], baseType => reply.Text(baseType.FullName()));
        Member[] members = [.. Member.AllOf(type)];
        reply.List(Array.FindAll(members, member => member.IsStored), member =>
        {
            member.WriteShape(reply, constants);
            member.Type.WriteValue(reply, constants.InitialValue(member.Symbol));
        });
        reply.List(Array.FindAll(members, member => !member.IsStored), member =>
        {
            member.WriteShape(reply, constants);
            reply.Write(member.IsWritable);
        });
    }

    private void AddDataClass(INamedTypeSymbol type)
    {
        string? problem =
            FieldType.IsEntity(type) ? "it derives from Entity"
            : type.IsStatic ? "it is static"
            : type.IsAbstract ? null
            : type.IsGenericType ? "it is generic"
            : !type.InstanceConstructors.Any(constructor => constructor.Parameters.IsEmpty)
                ? "it needs a constructor without parameters"
            : null;
        if (problem is not null)
        {
            _diagnostics.Add(type.Report(Warnings.BadDataAsset, type.Name, problem));
            return;
        }
        if (!type.IsAbstract)
        {
            _dataClasses.Add(type);
        }
        // A data asset exists for its saved values, so even a public field that can't be saved is likely a mistake.
        _diagnostics.AddRange(
            from member in type.GetMembers()
            where member.Has<SavedAttribute>() || (LooksSaved(member) && !member.Has<NotSavedAttribute>())
            where !type.IsGenericType
            where Member.Of(member) is not { IsWritable: true } saved || saved.Type.HoldsEntity()
            select member.Report(Warnings.NotInDataAsset, member.Name));
    }

    private static bool LooksSaved(ISymbol member) =>
        member is { DeclaredAccessibility: Accessibility.Public, IsStatic: false }
        && (member is IFieldSymbol { IsReadOnly: false }
            || (member is IPropertySymbol { SetMethod.DeclaredAccessibility: Accessibility.Public } property
                && property.IsAutomatic()));

    private void CheckMembers(INamedTypeSymbol type)
    {
        foreach (Callback callback in Enum.GetValues<Callback>())
        {
            string name = callback.ToString();
            IMethodSymbol[] methods =
            [
                .. type.GetMembers().OfType<IMethodSymbol>()
                    .Where(method => method.Name.Equals(name, StringComparison.OrdinalIgnoreCase)),
            ];
            if (methods is [var first, ..]
                && !methods.Any(method => method.Name == name && IsCallable(method, callback.TakesTime())))
            {
                _diagnostics.Add(first.Report(Warnings.WrongCallback, callback, callback.Parameters()));
            }
        }
        _diagnostics.AddRange(
            from member in type.GetMembers()
            where member.Has<SavedAttribute>() && Member.Of(member) is not { IsWritable: true }
            select member.Report(Warnings.CannotSave, member.Name));
    }

    private static bool IsCallable(IMethodSymbol method, bool takesTime) =>
        method is { ReturnsVoid: true, IsStatic: false, IsGenericMethod: false }
        && (takesTime
            ? method.Parameters is [{ RefKind: RefKind.None, Type.SpecialType: SpecialType.System_Single }]
            : method.Parameters.IsEmpty);
}
