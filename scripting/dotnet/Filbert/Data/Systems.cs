// What marks structs as components and static methods as systems.

using System;

namespace Filbert;

/// <summary>
/// Makes an unmanaged struct a component: it lives in the engine's tables, the inspector and scene files.
/// </summary>
[AttributeUsage(AttributeTargets.Struct)]
public sealed class ComponentAttribute : Attribute;

/// <summary>
/// Lets systems take a game's Rust component as this struct, whose numbers must lie just as that one's do.
/// </summary>
/// <param name="name">The Rust component's name, as in scene files.</param>
[AttributeUsage(AttributeTargets.Struct)]
public sealed class RustComponentAttribute(string name) : Attribute
{
    /// <summary>The Rust component's name.</summary>
    public string Name { get; } = name;
}

/// <summary>The parts of a frame in which a system can run.</summary>
public enum Stage
{
    /// <summary>Each fixed step, before physics.</summary>
    FixedUpdate,

    /// <summary>Each frame.</summary>
    Update,

    /// <summary>Each frame after that, before transforms propagate.</summary>
    LateUpdate,
}

/// <summary>
/// Makes a static method a system, called on batches of the entities that have all of its components.
/// </summary>
/// <remarks>
/// It may take a <c>Span</c> of each component that it writes, a <c>ReadOnlySpan</c> of each that it reads or of
/// <see cref="EntityId"/>, a <c>float</c> for the seconds to advance by, and a <see cref="SystemTime"/>. The spans are
/// of one length. Batches run on many threads at once.
/// </remarks>
/// <param name="stage">When it runs.</param>
[AttributeUsage(AttributeTargets.Method)]
public sealed class SystemAttribute(Stage stage = Stage.Update) : Attribute
{
    /// <summary>When it runs.</summary>
    public Stage Stage { get; } = stage;
}

/// <summary>Limits a system to entities that have this component too.</summary>
/// <typeparam name="T">A component.</typeparam>
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class WithAttribute<T> : Attribute;

/// <summary>Limits a system to entities that lack this component.</summary>
/// <typeparam name="T">A component.</typeparam>
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class WithoutAttribute<T> : Attribute;

/// <summary>The game's clock, for a system.</summary>
public readonly record struct SystemTime
{
    // The engine fills it in, in this order.

    /// <summary>The length of this frame or fixed step, in seconds.</summary>
    public float Delta { get; init; }

    /// <summary>The length of a fixed step.</summary>
    public float FixedStep { get; init; }

    /// <summary>The time since play began.</summary>
    public double Elapsed { get; init; }

    /// <summary>How many frames have begun.</summary>
    public long Frame { get; init; }
}
