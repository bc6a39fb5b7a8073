// The base of the classes that are generated for components.

using System;
using System.ComponentModel;
using Filbert.Hosting;

namespace Filbert;

/// <summary>The base class of the engine's components.</summary>
/// <remarks>
/// A component object is a view: its properties read and write the engine's own data, so a script can keep it in a
/// field.
/// </remarks>
public abstract class Component
{
    /// <summary>The entity that has the component.</summary>
    public Entity Entity { get; internal set; } = null!;

    internal ReadOnlySpan<byte> RustName => ComponentName;

    /// <summary>The name under which the component is registered in Rust.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected abstract ReadOnlySpan<byte> ComponentName { get; }

    internal Call BeginCall() => Entity is not null
        ? Call.New.Put(Entity).PutUtf8(ComponentName)
        : throw new InvalidOperationException($"This {GetType().Name} was made with 'new'. Use AddComponent instead.");

    /// <summary>Fetches a field, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Reply ReadField(ReadOnlySpan<byte> field) => BeginCall().PutUtf8(field).Send("Component.Get"u8);

    /// <summary>Starts the call that sets a field, for generated code.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    protected Call WriteField(ReadOnlySpan<byte> field) => BeginCall().PutUtf8(field);
}
