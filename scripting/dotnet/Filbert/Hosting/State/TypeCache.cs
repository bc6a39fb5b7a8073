// Caches what capturing and restoring need to know about one session's types.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;

namespace Filbert.Hosting.State;

internal sealed class TypeCache(Assembly[] assemblies, StableNames names)
{
    private const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly Dictionary<Type, Layout?> _layouts = [];
    private readonly Dictionary<string, Type?> _types = [];
    private readonly Dictionary<string, Migration> _migrations = [];
    private readonly Dictionary<(string Type, string Name, string Signature), MethodInfo?> _methods = [];
    private readonly Dictionary<Type, uint> _shapes = [];
    private readonly HashSet<string> _warned = [];

    public StableNames Names => names;

    /// <summary>Returns a type's layout, or null if the type can't be captured.</summary>
    public Layout? LayoutOf(Type type)
    {
        if (!_layouts.TryGetValue(type, out Layout? layout))
        {
            _layouts[type] = layout = Capturable.IsData(type) ? new Layout(type, names.Of(type)) : null;
        }
        return layout;
    }

    /// <summary>Returns the <see cref="IteratorShape"/> of an iterator's class.</summary>
    public uint ShapeOf(Type iterator)
    {
        if (!_shapes.TryGetValue(iterator, out uint shape))
        {
            _shapes[iterator] = shape = IteratorShape.Of(iterator, names);
        }
        return shape;
    }

    public Migration MigrationOf(ReadOnlySpan<byte> description)
    {
        var reader = new MessageReader(description);
        string name = reader.Name();
        if (!_migrations.TryGetValue(name, out Migration? known) || !description.SequenceEqual(known.Description))
        {
            _migrations[name] = known = new Migration(description, this);
            if (known.Target is null && name.Contains(">d__", StringComparison.Ordinal))
            {
                WarnOnce($"a running iterator was dropped, since its method is gone: {name}");
            }
        }
        return known;
    }

    /// <summary>Returns the type that has this stable name, or null if it no longer exists.</summary>
    public Type? Resolve(string name)
    {
        if (!_types.TryGetValue(name, out Type? type))
        {
            try
            {
                type = Type.GetType(names.RealName(name), null, (_, part, _) => FindType(part), throwOnError: false);
            }
            catch (Exception exception) when (exception is ArgumentException or TypeLoadException)
            {
                // A generic type's constraints no longer allow its arguments.
            }
            _types[name] = type;
        }
        return type;
    }

    public MethodInfo? Resolve(string owner, string name, string signature, Type?[] arguments)
    {
        if (!_methods.TryGetValue((owner, name, signature), out MethodInfo? method))
        {
            MethodInfo[] all = Resolve(owner)?.GetMethods(Declared | BindingFlags.Static | BindingFlags.Instance) ?? [];
            _methods[(owner, name, signature)] = method =
                names.Find(all.Where(method => StableNames.SignatureOf(method) == signature), name);
        }
        try
        {
            return arguments is [] ? method : method?.MakeGenericMethod(arguments!);
        }
        catch (ArgumentException)
        {
            // An argument is gone, or the method's constraints no longer allow it.
            return null;
        }
    }

    public void WarnOnce(string message)
    {
        if (_warned.Add(message))
        {
            Engine.Log(LogLevel.Warning, message);
        }
    }

    private Type? FindType(string name) =>
        assemblies.Concat(AssemblyLoadContext.Default.Assemblies)
            .Select(assembly => assembly.GetType(name))
            .FirstOrDefault(type => type is not null);
}

/// <summary>The byte that starts each reference in a captured state, and says what follows it.</summary>
internal enum ReferenceTag : byte
{
    Null,

    /// <summary>Something that can't be captured. A restore leaves the field as it is.</summary>
    Uncapturable,

    Text,
    Type,
    Delegate,

    /// <summary>A running script, by its id.</summary>
    Script,

    /// <summary>
    /// The first reference to an object. Its fields are written later, in the order in which objects were first seen.
    /// </summary>
    New,

    /// <summary>A later reference to an object, followed by the object's index.</summary>
    BackReference,

    /// <summary>An object with no identity, followed by its fields.</summary>
    Copy,
}
