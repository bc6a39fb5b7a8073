// Lets a generic class register instantiations that scanning the IL can't find, such as those made by reflection.

using System;
using System.ComponentModel;
using System.Runtime.Loader;

namespace Filbert.Hosting;

/// <summary>Called by code that the compiler adds to scripts. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static class GenericStatics
{
    /// <summary>
    /// The name of the static field that the compiler adds, whose initialiser calls <see cref="Note"/>.
    /// </summary>
    internal const string MarkerName = "__filbertNoted";

    /// <summary>Notes that an instantiation's statics are being initialised.</summary>
    public static bool Note(Type type)
    {
        if (AssemblyLoadContext.GetLoadContext(type.Assembly) is ScriptLoadContext { Loaded: not [] } context)
        {
            context.UsedInstantiations.Enqueue(type);
        }
        return true;
    }
}
