// The attributes that mark structs as components and static methods as systems.

using System;

namespace Filbert;

/// <summary>
/// Makes an unmanaged struct a component. The engine stores it in its tables, shows it in the inspector and saves it in
/// scene files.
/// </summary>
[AttributeUsage(AttributeTargets.Struct)]
public sealed class ComponentAttribute : Attribute;

/// <summary>
/// Lets systems access one of the game's Rust components through this struct. Both must have the same numeric fields at
/// the same offsets.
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
    /// <summary>Runs in each fixed step, before physics.</summary>
    FixedUpdate,

    /// <summary>Runs once a frame.</summary>
    Update,

    /// <summary>Runs once a frame, after <see cref="Update"/> and before world transforms are computed.</summary>
    LateUpdate,
}

/// <summary>
/// Makes a static method a system, called on batches of the entities that have all of its components.
/// </summary>
/// <remarks>
/// The method takes a <c>Span</c> of each component that it writes, and a <c>ReadOnlySpan</c> of each that it reads.
/// The spans have the same length, except that an optional one is empty if the batch lacks its component. Batches run
/// on many threads at once. A system with no spans is called once.
/// </remarks>
/// <param name="stage">The stage in which the system runs.</param>
[AttributeUsage(AttributeTargets.Method)]
public sealed class SystemAttribute(Stage stage = Stage.Update) : Attribute
{
    /// <summary>The stage in which the system runs.</summary>
    public Stage Stage { get; } = stage;
}

/// <summary>Limits a system or a look-up to entities that also have the component <typeparamref name="T"/>.</summary>
/// <typeparam name="T">A component.</typeparam>
[AttributeUsage(AttributeTargets.Method | AttributeTargets.Parameter, AllowMultiple = true)]
public sealed class WithAttribute<T> : Attribute;

/// <summary>Limits a system or a look-up to entities that don't have the component <typeparamref name="T"/>.</summary>
/// <typeparam name="T">A component.</typeparam>
[AttributeUsage(AttributeTargets.Method | AttributeTargets.Parameter, AllowMultiple = true)]
public sealed class WithoutAttribute<T> : Attribute;

/// <summary>Runs a system before another of its stage.</summary>
/// <param name="system">
/// The other's name, with its class if that is ambiguous. A class's name means all of its systems.
/// </param>
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class BeforeAttribute(string system) : Attribute
{
    /// <summary>The other system's name.</summary>
    public string System { get; } = system;
}

/// <summary>Runs a system after another of its stage.</summary>
/// <param name="system">
/// The other's name, with its class if that is ambiguous. A class's name means all of its systems.
/// </param>
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class AfterAttribute(string system) : Attribute
{
    /// <summary>The other system's name.</summary>
    public string System { get; } = system;
}

/// <summary>Runs a system only when a static method returns true.</summary>
/// <remarks>The method may read resources and events, and take the clock and the input.</remarks>
/// <param name="condition">The method's name, with its class if that is ambiguous.</param>
[AttributeUsage(AttributeTargets.Method)]
public sealed class RunIfAttribute(string condition) : Attribute
{
    /// <summary>The method's name.</summary>
    public string Condition { get; } = condition;
}

/// <summary>The game's clock, as a parameter of a system. Times are in seconds.</summary>
public readonly record struct SystemTime
{
    // Rust fills this struct in, so the order of the properties must match SystemTime in src/host/abi.rs.

    /// <summary>The duration of this frame or fixed step.</summary>
    public float Delta { get; init; }

    /// <summary>The duration of one fixed step.</summary>
    public float FixedStep { get; init; }

    /// <summary>The time since play began.</summary>
    public double Elapsed { get; init; }

    /// <summary>The number of frames that have begun.</summary>
    public long Frame { get; init; }
}
