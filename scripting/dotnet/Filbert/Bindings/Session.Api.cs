// The part of a session that the scripting API uses.

using System;
using System.Linq;

namespace Filbert.Hosting;

internal sealed partial class Session
{
    private SessionApi? _api;

    public SessionApi Api => _api ??= new SessionApi(this);

    /// <summary>The type with this full name among the scripts and their libraries.</summary>
    public Type? FindType(string name) => name == ""
        ? null
        : _context?.Loaded.Select(assembly => assembly.GetType(name)).FirstOrDefault(type => type is not null);
}
