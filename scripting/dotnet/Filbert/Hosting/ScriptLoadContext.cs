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

    /// <summary>
    /// Loads a list of <c>Library</c> messages: the scripts, then their libraries. None of their code runs yet.
    /// </summary>
    public ScriptLoadContext(FaultLog faults, ref MessageReader request) : base("Scripts", isCollectible: true)
    {
        Faults = faults;
        Loaded = new Assembly[request.Count()];
        foreach (ref Assembly assembly in Loaded.AsSpan())
        {
            // The path is only for the compiler's diagnostics.
            _ = request.Bytes();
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

    /// <summary>Receives the exceptions that scripts throw on their own threads.</summary>
    public FaultLog Faults { get; }

    /// <summary>The project's assemblies, until it is closed.</summary>
    public Assembly[] Loaded { get; private set; }

    /// <summary>The instantiations of generic classes whose statics have come into use, on any thread.</summary>
    public ConcurrentQueue<Type> UsedInstantiations { get; } = [];

    /// <summary>Collects garbage, and counts the copies that are still in memory.</summary>
    public static int CountAlive()
    {
        // Unloading takes several collections, because each finaliser releases the next object in a chain.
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
        // The runtime keeps an unloading context alive, so these references would stop its assemblies from being
        // collected.
        Loaded = [];
        UsedInstantiations.Clear();
        JsonCaches.Clear();
        Unload();
        UnloadMonitor.Watch(this);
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
