// Gives records a hash code that is the same in every process.

using System;
using System.ComponentModel;
using System.Reflection;

namespace Filbert.Hosting;

/// <summary>
/// A record's hash code includes that of its <c>EqualityContract</c>, and a <c>Type</c>'s is random. The compiler makes
/// that property return this stand-in instead. It is not meant for use by hand.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static class RecordContract<T>
{
    /// <summary>Stands for the record's type. Its hash code is that of the type's name.</summary>
    public static Type Value { get; } = new HashedByName(typeof(T));
}

internal sealed class HashedByName(Type type) : TypeDelegator(type)
{
    private readonly int _hash = type.ToString().GetHashCode();

    public override int GetHashCode() => _hash;
}
