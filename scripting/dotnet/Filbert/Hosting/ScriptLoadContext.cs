// One loaded copy of a project's scripts, with statics of its own.

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;

namespace Filbert.Hosting;

internal sealed class ScriptLoadContext : AssemblyLoadContext
{
    private static readonly List<WeakReference> s_all = [];

    /// <summary>Loads the project's scripts and libraries, none of which runs yet.</summary>
    public ScriptLoadContext(FaultLog faults, ref WireReader request) : base("Scripts", isCollectible: true)
    {
        Faults = faults;
        Loaded = new Assembly[request.Count()];
        foreach (ref Assembly assembly in Loaded.AsSpan())
        {
            using var image = new MemoryStream(request.Bytes().ToArray());
            using var symbols = new MemoryStream(request.Bytes().ToArray());
            assembly = LoadFromStream(image, symbols.Length > 0 ? symbols : null);
        }
        lock (s_all)
        {
            s_all.RemoveAll(context => !context.IsAlive);
            s_all.Add(new WeakReference(this, trackResurrection: true));
        }
    }

    /// <summary>Where exceptions go that this code throws on threads of its own.</summary>
    public FaultLog Faults { get; }

    /// <summary>The project's assemblies, until it is closed.</summary>
    public Assembly[] Loaded { get; private set; }

    /// <summary>The instantiations of generic classes whose statics have come into use, on any thread.</summary>
    public ConcurrentQueue<Type> UsedInstantiations { get; } = [];

    /// <summary>Collects garbage, and counts the copies that are still in memory.</summary>
    public static int CountAlive()
    {
        // Unloading takes several rounds: each finaliser lets go of the next object.
        for (int round = 0; round < 5; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        lock (s_all)
        {
            s_all.RemoveAll(context => !context.IsAlive);
            return s_all.Count;
        }
    }

    public Type Find(string name) =>
        Loaded.Select(assembly => assembly.GetType(name)).FirstOrDefault(type => type is not null)
        ?? throw new TypeLoadException($"{name} can't be loaded; is a library that it needs missing?");

    /// <summary>
    /// The types of the scripts, which come first, and of the libraries that were written for the engine.
    /// </summary>
    public IEnumerable<Type> GameTypes() => Loaded
        .Where((assembly, index) =>
            index == 0 || assembly.GetReferencedAssemblies().Any(name => name.Name == nameof(Filbert)))
        .SelectMany(LoadableTypes);

    public void Close()
    {
        // A context that is unloading is kept alive by the runtime, and would keep these alive in turn.
        Loaded = [];
        UsedInstantiations.Clear();
        Unload();
        Janitor.Watch(this);
    }

    private static IEnumerable<Type> LoadableTypes(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException exception)
        {
            return exception.Types.OfType<Type>();
        }
    }
}
