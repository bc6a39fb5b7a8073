// Lets a generic class announce the instantiations that reading its code can't find, such as those made by reflection.

using System;
using System.ComponentModel;
using System.Runtime.Loader;

namespace Filbert.Hosting;

/// <summary>Called by code that the compiler adds to scripts. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static class GenericStatics
{
    /// <summary>The static field whose initialiser makes the call.</summary>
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
