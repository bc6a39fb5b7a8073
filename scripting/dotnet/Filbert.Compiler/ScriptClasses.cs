// Finds a project's script classes and their saved members, and warns about likely mistakes.

using System;
using System.Collections.Generic;
using System.Linq;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

internal sealed class ScriptClasses
{
    private readonly List<INamedTypeSymbol> _classes = [];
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
    }

    /// <summary>Writes a list of <c>ClassInfo</c> messages.</summary>
    public void Write(MessageWriter reply, Constants constants) => reply.List(_classes, type =>
    {
        reply.Text(type.FullName());
        reply.List(type.FormerNames(), name => reply.Text(name));
        Member[] members = [.. Member.AllOf(type)];
        reply.List(Array.FindAll(members, member => member.IsStored), member =>
        {
            member.WriteShape(reply);
            member.Type.WriteValue(reply, constants.InitialValue(member.Symbol));
        });
        reply.List(Array.FindAll(members, member => !member.IsStored), member =>
        {
            member.WriteShape(reply);
            reply.Write(member.IsWritable);
        });
    });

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
