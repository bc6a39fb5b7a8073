// The attribute that makes a class's objects into files.

using System;

namespace Filbert;

/// <summary>
/// Lets objects of a class, and of those derived from it, be created and edited as <c>.dataasset</c> files. A saved
/// field of such a class refers to a file. The class's own fields are saved by the same rules as a script's.
/// </summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class DataAssetAttribute : Attribute;
