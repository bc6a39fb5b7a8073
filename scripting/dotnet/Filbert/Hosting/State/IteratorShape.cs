// Tells whether an iterator that was suspended in old code can resume in new code.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Filbert.Hosting.State;

/// <summary>
/// The compiler turns an iterator into a class, whose fields are the variables that live across a <c>yield</c> and the
/// number of the last yield. Those fields mean the same in new code only if it has as many yields and the same
/// variables, each declared between the same two yields. Other edits, such as a new constant or call, keep the shape.
/// </summary>
internal static class IteratorShape
{
    /// <summary>The field that each <c>yield return</c> stores its value in.</summary>
    private const string Current = "<>2__current";

    /// <summary>A hash of the shape of an iterator's class. It is 0 for a hand-written enumerator.</summary>
    public static uint Of(Type type, StableNames names)
    {
        if (type.GetField(Current, Layout.Declared) is null
            || type.GetMethod("MoveNext", Layout.Declared) is not { } body)
        {
            return 0;
        }
        int yields = 0;
        var yieldsBefore = new Dictionary<string, int>();
        foreach (FieldInfo field in MethodCode.EachUse(body).OfType<FieldInfo>().Where(it => it.DeclaringType == type))
        {
            yields += field.Name == Current ? 1 : 0;
            yieldsBefore.TryAdd(field.Name, IsLocal(field) ? yields : 0);
        }
        IEnumerable<string> variables = type.GetFields(Layout.Declared)
            .Select(field => $"{Describe(field, names)}@{yieldsBefore.GetValueOrDefault(field.Name)}");
        return StableNames.Hash(variables.Order(StringComparer.Ordinal).Append($"{yields}"));
    }

    /// <summary>Whether a field is a local variable, rather than a parameter, <c>this</c> or the state.</summary>
    private static bool IsLocal(FieldInfo field) =>
        field.Name.StartsWith('<') && field.Name is not ("<>1__state" or "<>4__this" or Current);

    /// <summary>A field's name and type. For a closure, it includes the variables that lambdas share.</summary>
    private static string Describe(FieldInfo field, StableNames names)
    {
        Type type = field.FieldType;
        IEnumerable<string> shared = StableNames.IsClosure(type)
            ? type.GetFields(Layout.Declared).Select(inner => Describe(inner, names)).Order(StringComparer.Ordinal)
            : [];
        return $"{field.Name}:{names.Of(type)}({string.Join(',', shared)})";
    }
}
