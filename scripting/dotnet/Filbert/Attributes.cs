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
/// Keeps a field or auto-property out of snapshots and state hashes. A hot reload resets it to its initial value.
/// </summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class TransientAttribute : Attribute;

/// <summary>Limits the values that the inspector offers for a numeric field.</summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class RangeAttribute(double min, double max) : Attribute
{
    /// <summary>The smallest value allowed.</summary>
    public double Min { get; } = min;

    /// <summary>The largest value allowed.</summary>
    public double Max { get; } = max;
}

/// <summary>Sets the label that the inspector shows for a field.</summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class LabelAttribute(string text) : Attribute
{
    /// <summary>The text of the label.</summary>
    public string Text { get; } = text;
}

/// <summary>
/// Lets a renamed script class, component, field or enum member keep the values that were saved under its old name.
/// </summary>
[AttributeUsage(
    AttributeTargets.Class | AttributeTargets.Struct | AttributeTargets.Field | AttributeTargets.Property,
    AllowMultiple = true,
    Inherited = false)]
public sealed class FormerNameAttribute(string name) : Attribute
{
    /// <summary>The name that it had before it was renamed.</summary>
    public string Name { get; } = name;
}
