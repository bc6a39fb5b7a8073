// Decides which types and fields snapshots can capture. The others represent outside resources, such as files and
// threads.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Filbert.Hosting.State;

internal static class Capturable
{
    /// <summary>
    /// The base library's classes that can be reproduced by copying their fields. Their nested classes count too.
    /// </summary>
    private static readonly HashSet<string> s_libraryClasses =
    [
        "Object", "ValueType", "Enum", "Random", "StringBuilder", "Tuple", "StrongBox", "BitArray", "ArrayList",
        "List", "Queue", "Stack", "PriorityQueue", "LinkedList", "LinkedListNode", "Collection", "ReadOnlyCollection",
        "Dictionary", "HashSet", "SortedDictionary", "SortedList", "SortedSet", "TreeSet",
        "ObservableCollection", "KeyedCollection", "ReadOnlyDictionary", "ReadOnlySet", "Lazy", "LazyHelper",
    ];

    private static Assembly Api => typeof(Entity).Assembly;

    /// <summary>Whether an object of exactly this type can be captured.</summary>
    public static bool IsData(Type type) => type.IsArray
        ? !type.GetElementType()!.IsPointer
        : type.IsValueType || TypeAndBases(type).All(IsDataClass);

    /// <summary>
    /// Whether objects of this type are captured by value, once for each reference. .NET and the engine share such
    /// objects unpredictably, so their identity must not count as state.
    /// </summary>
    public static bool HasNoIdentity(Type type) =>
        type.IsValueType
        || (type.Name.StartsWith("<>c", StringComparison.Ordinal) && !type.Name.Contains("DisplayClass"))
        || (!IsScriptType(type) && (IsComparer(type) || type.Name == "LazyHelper"))
        || (type.Assembly == Api && type.IsAssignableTo(typeof(Entity)))
        || type == typeof(PlayRandom)
        || type.IsAssignableTo(typeof(Component));

    public static bool IsState(FieldInfo field) =>
        field.FieldType is { IsPointer: false, IsFunctionPointer: false }
        && !HashTables.IsDerived(field)
        && field.Name != "<>l__initialThreadId";

    /// <summary>
    /// A type and its base types, starting from the root. The engine's Entity classes are left out, since the engine
    /// sets their fields itself. So is <see cref="PlayRandom"/>, whose state is in the world.
    /// </summary>
    public static IEnumerable<Type> TypeAndBases(Type? type) =>
        type is null || type == typeof(PlayRandom) || (type.Assembly == Api && type.IsAssignableTo(typeof(Entity)))
            ? []
            : TypeAndBases(type.BaseType).Append(type);

    public static bool IsScriptType(Type type) =>
        AssemblyLoadContext.GetLoadContext(type.Assembly) is ScriptLoadContext;

    /// <summary>
    /// Whether a type's static fields are game state. They aren't for enums and compiler-generated types.
    /// </summary>
    public static bool OwnsStatics(Type type) => !type.IsEnum && !type.IsDefined(typeof(CompilerGeneratedAttribute));

    /// <summary>Whether an object that can't be captured is a collection whose contents can change.</summary>
    public static bool IsMutableCollection(object value) => value.GetType().Namespace
        is "System.Collections" or "System.Collections.Generic" or "System.Collections.Concurrent"
        or "System.Collections.Specialized";

    private static bool IsDataClass(Type type) =>
        IsScriptType(type)
        || (type.Assembly == Api
            ? type.IsVisible
            : IsComparer(type) || s_libraryClasses.Contains(Outermost(type).Name.Split('`')[0]));

    private static bool IsComparer(Type type) => type.Name.Contains("Comparer", StringComparison.Ordinal);

    private static Type Outermost(Type type) => type.DeclaringType is { } outer ? Outermost(outer) : type;
}
