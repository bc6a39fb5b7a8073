// Gives lambdas, closures and iterators names that survive an edit elsewhere in their class.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

namespace Filbert.Hosting.State;

/// <summary>
/// The C# compiler numbers generated members by their method's position in the class, as in
/// <c>&lt;OnCreate&gt;b__3_0</c>, so adding a field would rename them. This class replaces that number with the
/// method's name and overload index. Lambdas within one method are identified by a hash of what they use, or by their
/// position if the number of lambdas is unchanged.
/// </summary>
internal sealed class StableNames(IEnumerable<Type> types)
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public
        | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private const string Generated = @"<(?<method>[^<>]*)>(?<kind>b__|d__|c__DisplayClass|c__|g__[^|]+\|)(?<place>\d+)";

    /// <summary>Matches one type's name inside the name of a generic type or an array.</summary>
    private const string TypeName = @"[^\[\],]+";

    private readonly Dictionary<Type, Dictionary<string, string>> _keysByPlace = [];
    private readonly Dictionary<Type, string> _ofTypes = [];
    private readonly Dictionary<MethodInfo, string> _ofMethods = [];

    private Dictionary<string, string> StableByReal =>
        field ??= types.Where(IsGenerated).DistinctBy(type => type.FullName)
            .ToDictionary(type => type.FullName!, FullNameOf);

    private Dictionary<string, string> RealByStable =>
        field ??= StableByReal.DistinctBy(pair => pair.Value).ToDictionary(pair => pair.Value, pair => pair.Key);

    /// <summary>The stable form of <see cref="Type.ToString"/>.</summary>
    public string Of(Type type)
    {
        if (!_ofTypes.TryGetValue(type, out string? name))
        {
            name = type.ToString();
            _ofTypes[type] = name = MayBeNumbered(name) ? Translate(name, StableByReal) : name;
        }
        return name;
    }

    /// <summary>
    /// The stable form of <see cref="MemberInfo.Name"/>. A lambda's name also distinguishes it from the other lambdas
    /// of its method.
    /// </summary>
    public string Of(MethodInfo method)
    {
        if (!_ofMethods.TryGetValue(method, out string? name))
        {
            name = Rename(method);
            if (GroupOf(name) is { } group)
            {
                uint[] all = [.. Lambdas(method.DeclaringType!.GetMethods(Declared), group).Select(HashOfUses)];
                uint hash = HashOfUses(method);
                name += $"/{all.Length}/{(all.Count(other => other == hash) == 1 ? $"{hash:x}" : "")}";
            }
            _ofMethods[method] = name;
        }
        return name;
    }

    /// <summary>
    /// Finds the method that had this stable name, possibly in older code. It returns null rather than guess between
    /// lambdas.
    /// </summary>
    public MethodInfo? Find(IEnumerable<MethodInfo> methods, string name)
    {
        if (GroupOf(name) is not { } group || name.Split('/') is not [var place, var count, var hash])
        {
            return methods.FirstOrDefault(method => method.Name == name || (MayBeNumbered(name) && Of(method) == name));
        }
        MethodInfo[] lambdas = [.. Lambdas(methods, group)];
        return Array.Find(lambdas, lambda => hash != "" && Of(lambda).Split('/')[2] == hash)
            ?? Array.Find(lambdas, lambda => Of(lambda).StartsWith($"{place}/{count}/", StringComparison.Ordinal));
    }

    /// <summary>A method's return type and parameter types, as text.</summary>
    public static string SignatureOf(MethodInfo method) => method.ToString()!.Replace(method.Name, "");

    /// <summary>Converts a type's stable name back to its name in .NET.</summary>
    public string RealName(string name) => MayBeNumbered(name) ? Translate(name, RealByStable) : name;

    /// <summary>
    /// Whether a type is a closure class. Its methods are numbered within the enclosing method, not by a position in
    /// the class.
    /// </summary>
    public static bool IsClosure(Type type) => type.Name.StartsWith("<>c__DisplayClass", StringComparison.Ordinal);

    /// <summary>The FNV-1a hash of some words, which is the same in every process.</summary>
    public static uint Hash(IEnumerable<string> words) =>
        words.SelectMany(word => word + " ").Aggregate(2166136261, (hash, letter) => (hash ^ letter) * 16777619);

    private static bool MayBeNumbered(string name) =>
        name.Contains('<') && name.Contains("__", StringComparison.Ordinal);

    private static bool IsGenerated(Type type) => type.IsNested && type.Name.StartsWith('<');

    /// <summary>
    /// The prefix that a lambda's name shares with the other lambdas of its method, or null if the name is not a
    /// lambda's.
    /// </summary>
    private static string? GroupOf(string name) =>
        name.Contains(">b__", StringComparison.Ordinal) ? name.Split('/')[0].TrimEnd([.. "0123456789"]) : null;

    /// <summary>
    /// The hash of the member names and strings that a lambda uses, leaving out compiler-generated names.
    /// </summary>
    private static uint HashOfUses(MethodInfo lambda) => Hash(MethodCode.Uses(lambda)
        .Select(used => (used as MemberInfo)?.Name ?? used as string ?? "")
        .Where(name => !MayBeNumbered(name)));

    private static string Translate(string name, Dictionary<string, string> names) =>
        Regex.Replace(name, TypeName, part => names.GetValueOrDefault(part.Value, part.Value));

    private static Dictionary<string, string> KeysByPlace(Type owner)
    {
        Type[] nested = Array.FindAll(owner.GetNestedTypes(Declared), IsGenerated);
        var parts =
            from member in nested.Append(owner).SelectMany(type => type.GetMethods(Declared)).Concat<MemberInfo>(nested)
            let match = Regex.Match(member.Name, Generated)
            where match.Groups["method"].Value != ""
            let numbered = IsClosure(member.DeclaringType!) ? Regex.Match(member.DeclaringType!.Name, Generated) : match
            group match by (Method: match.Groups["method"].Value, Place: numbered.Groups["place"].Value);
        var keys = new Dictionary<string, string>();
        foreach (var overloads in parts.OrderBy(it => int.Parse(it.Key.Place)).GroupBy(it => it.Key.Method))
        {
            foreach ((int overload, var method) in overloads.Index())
            {
                keys[method.Key.Place] = $"({method.Key.Method} {overload})";
            }
        }
        return keys;
    }

    private IEnumerable<MethodInfo> Lambdas(IEnumerable<MethodInfo> methods, string group) =>
        methods.Where(method => GroupOf(Rename(method)) == group);

    private string FullNameOf(Type type) =>
        IsGenerated(type) ? $"{FullNameOf(type.DeclaringType!)}+{Rename(type)}" : type.FullName!;

    private string Rename(MemberInfo member)
    {
        if (!MayBeNumbered(member.Name) || member.DeclaringType is not { } owner || IsClosure(owner))
        {
            return member.Name;
        }
        while (IsGenerated(owner))
        {
            owner = owner.DeclaringType!;
        }
        if (!_keysByPlace.TryGetValue(owner, out Dictionary<string, string>? keys))
        {
            _keysByPlace[owner] = keys = KeysByPlace(owner);
        }
        return Regex.Replace(member.Name, Generated, match => match.Groups["place"] is var place
            && keys.TryGetValue(place.Value, out string? key) ? match.Value[..^place.Length] + key : match.Value);
    }
}
