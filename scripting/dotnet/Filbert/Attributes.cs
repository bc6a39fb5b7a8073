// Attributes that control how a script's fields are shown and saved.

using System;

namespace Filbert;

/// <summary>Shows and saves a field or property that is not public.</summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class SavedAttribute : Attribute;

/// <summary>Keeps a public field or property out of the inspector and scene files.</summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class NotSavedAttribute : Attribute;

/// <summary>
/// Keeps a field or auto-property out of snapshots and state hashes. A reload gives it its initial value.
/// </summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class TransientAttribute : Attribute;

/// <summary>Limits the values that the inspector offers for a number.</summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class RangeAttribute(double min, double max) : Attribute
{
    /// <summary>The least value.</summary>
    public double Min { get; } = min;

    /// <summary>The greatest value.</summary>
    public double Max { get; } = max;
}

/// <summary>Gives a field another caption in the inspector.</summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class LabelAttribute(string text) : Attribute
{
    /// <summary>The caption.</summary>
    public string Text { get; } = text;
}

/// <summary>
/// Lets a renamed script class, component, field or member of an enum keep the values saved under its old name.
/// </summary>
[AttributeUsage(
    AttributeTargets.Class | AttributeTargets.Struct | AttributeTargets.Field | AttributeTargets.Property,
    AllowMultiple = true,
    Inherited = false)]
public sealed class FormerNameAttribute(string name) : Attribute
{
    /// <summary>The old name.</summary>
    public string Name { get; } = name;
}
