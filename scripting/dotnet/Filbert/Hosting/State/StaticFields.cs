// The static fields of one session's scripts, including the fields of each instantiation of a generic class.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting.State;

/// <summary>A static field that is captured.</summary>
/// <param name="Names">The field's name with its class, followed by its former names.</param>
/// <param name="Field">The field.</param>
internal sealed record StaticField(string[] Names, FieldInfo Field);

internal sealed class StaticFields(ScriptLoadContext context)
{
    private const BindingFlags Declared =
        BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly HashSet<Type> _known = [];
    private readonly List<Type> _late = [];

    public StaticField[] All { get; private set; } = [];

    /// <summary>
    /// The generic instantiations that were only discovered at run time, in the order of their first use.
    /// </summary>
    public IReadOnlyList<Type> Late => _late;

    /// <summary>
    /// Runs the static initialisers of every type that the code uses. Otherwise a capture would trigger them, and
    /// taking a snapshot would change the game.
    /// </summary>
    public void Initialise(Action afterEach)
    {
        Type[] declared = [.. context.GameTypes()];
        IEnumerable<Type> types = declared.Where(type => !type.ContainsGenericParameters);
        if (declared.Any(type => type.ContainsGenericParameters && HasStatics(type)))
        {
            types = Instantiations.ReachedFrom(declared);
        }
        types = types.Union(declared.SelectMany(SharedStateOf));
        Add([.. types.Where(HasStatics).OrderBy(type => type.ToString(), StringComparer.Ordinal)], afterEach);
    }

    /// <summary>Adds the instantiations that have been used for the first time since the last call.</summary>
    public void AddNewInstantiations()
    {
        while (context.UsedInstantiations.TryDequeue(out Type? type))
        {
            AddLate(type);
        }
    }

    public void AddLate(Type type)
    {
        if (!_known.Contains(type) && HasStatics(type))
        {
            _late.Add(type);
            Add([type], afterEach: null);
        }
    }

    /// <summary>
    /// The engine's classes whose static fields hold a <c>[Resource]</c> or the queues of an <c>[Event]</c>.
    /// </summary>
    private static IEnumerable<Type> SharedStateOf(Type type) =>
        from pair
            in new[] { (typeof(ResourceAttribute), typeof(Resource<>)), (typeof(EventAttribute), typeof(Events<>)) }
        where type.IsValueType && type.IsDefined(pair.Item1)
        select pair.Item2.MakeGenericType(type);

    private static bool HasStatics(Type type) =>
        Capturable.OwnsStatics(type) && (type.TypeInitializer is not null || FieldsOf(type).Any(IsState));

    private static IEnumerable<FieldInfo> FieldsOf(Type type) => type.GetFields(Declared)
        .Where(field => field.Name != GenericStatics.MarkerName)
        .OrderBy(field => field.MetadataToken);

    /// <summary>
    /// Whether a static field is captured. A read-only struct counts only if it holds references, since nothing else in
    /// it can change.
    /// </summary>
    private static bool IsState(FieldInfo field) =>
        !field.IsLiteral && Capturable.IsState(field) && !Layout.IsTransient(field)
        && !field.IsDefined(typeof(ThreadStaticAttribute)) && (!field.IsInitOnly || HoldsReferences(field.FieldType));

    private static bool HoldsReferences(Type type) => !type.IsValueType || (!type.IsPrimitive && type
        .GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
        .Any(field => Capturable.IsState(field) && HoldsReferences(field.FieldType)));

    /// <summary>
    /// Runs a type's static initialiser. One that fails throws again at each later use, and is reported then as that
    /// script's fault.
    /// </summary>
    private static bool TryInitialise(Type type)
    {
        try
        {
            RuntimeHelpers.RunClassConstructor(type.TypeHandle);
            return true;
        }
        catch (TypeInitializationException)
        {
            return false;
        }
    }

    private void Add(Type[] types, Action? afterEach)
    {
        var all = new List<StaticField>(All);
        _known.UnionWith(types);
        foreach (Type type in types)
        {
            if (TryInitialise(type))
            {
                all.AddRange(FieldsOf(type).Where(IsState).Select(field =>
                    new StaticField([.. Layout.NamesOf(field).Select(name => $"{type}.{name}")], field)));
            }
            afterEach?.Invoke();
        }
        // Read-only fields go first. Their objects are restored in place, so each must first be reached through that
        // field.
        All = [.. all.OrderBy(it => !it.Field.IsInitOnly)];
    }
}
