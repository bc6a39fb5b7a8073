// Which types and fields are plain state. The rest stand for things outside the game, such as files and threads.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Filbert.Hosting.State;

internal static class Capturable
{
    /// <summary>The base library's classes that a copy of their fields reproduces, with those nested in them.</summary>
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
        : type.IsValueType || Lineage(type).All(IsDataClass);

    /// <summary>
    /// Whether objects are captured once for each reference. .NET and the engine share such objects as they please, so
    /// which references are to the same one must not count as state.
    /// </summary>
    public static bool HasNoIdentity(Type type) =>
        type.IsValueType
        || (type.Name.StartsWith("<>c", StringComparison.Ordinal) && !type.Name.Contains("DisplayClass"))
        || (!IsScripts(type) && (IsComparer(type) || type.Name == "LazyHelper"))
        || (type.Assembly == Api && type.IsAssignableTo(typeof(Entity)))
        || type.IsAssignableTo(typeof(Component));

    public static bool IsState(FieldInfo field) =>
        field.FieldType is { IsPointer: false, IsFunctionPointer: false }
        && !HashTables.IsDerived(field)
        && field.Name != "<>l__initialThreadId";

    /// <summary>
    /// A type and its bases, the most basic first. The engine binds entities itself, so it is left out.
    /// </summary>
    public static IEnumerable<Type> Lineage(Type? type) =>
        type is null || (type.Assembly == Api && type.IsAssignableTo(typeof(Entity)))
            ? []
            : Lineage(type.BaseType).Append(type);

    public static bool IsScripts(Type type) => AssemblyLoadContext.GetLoadContext(type.Assembly) is ScriptLoadContext;

    /// <summary>Whether a type's static fields are the game's, and not the compiler's.</summary>
    public static bool OwnsStatics(Type type) => !type.IsEnum && !type.IsDefined(typeof(CompilerGeneratedAttribute));

    /// <summary>Whether an object that can't be captured is a collection whose contents can change.</summary>
    public static bool IsMutableCollection(object value) => value.GetType().Namespace
        is "System.Collections" or "System.Collections.Generic" or "System.Collections.Concurrent"
        or "System.Collections.Specialized";

    private static bool IsDataClass(Type type) =>
        IsScripts(type)
        || (type.Assembly == Api
            ? type.IsVisible
            : IsComparer(type) || s_libraryClasses.Contains(Outermost(type).Name.Split('`')[0]));

    private static bool IsComparer(Type type) => type.Name.Contains("Comparer", StringComparison.Ordinal);

    private static Type Outermost(Type type) => type.DeclaringType is { } outer ? Outermost(outer) : type;
}
