// System.Text.Json caches what it learns of each type that it serialises, which would keep old scripts in memory.

using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.Loader;

namespace Filbert.Hosting;

internal static class JsonCaches
{
    /// <summary>
    /// Empties the caches, through the handler that the library declares for .NET's own hot reload. If the library
    /// isn't loaded, it stays so.
    /// </summary>
    public static void Clear()
    {
        const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        foreach (MetadataUpdateHandlerAttribute handler in AssemblyLoadContext.Default.Assemblies
            .Where(assembly => assembly.GetName().Name == "System.Text.Json")
            .SelectMany(assembly => assembly.GetCustomAttributes<MetadataUpdateHandlerAttribute>()))
        {
            // The argument lists the types to forget, and null means all of them.
            handler.HandlerType.GetMethod("ClearCache", Statics, [typeof(Type[])])?.Invoke(null, [null]);
        }
    }
}
