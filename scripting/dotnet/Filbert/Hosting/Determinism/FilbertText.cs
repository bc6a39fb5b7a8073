// Replacements for the members of .NET whose text differs on Windows. The class is in the global namespace, so that no
// script needs a 'using' for it.

using System;
using System.ComponentModel;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text;

/// <summary>Called by code that the compiler adds to scripts. It is not meant for use by hand.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static class FilbertText
{
    /// <summary>A line feed.</summary>
    public static string NewLine => "\n";

    /// <summary>Appends text and a line feed.</summary>
    public static StringBuilder AppendPortableLine(this StringBuilder builder, string? value = null) =>
        builder.Append(value).Append('\n');

    /// <summary>Appends a line feed, after the handler has appended its text.</summary>
    public static StringBuilder AppendPortableLine(
        this StringBuilder builder,
        IFormatProvider? provider,
        [InterpolatedStringHandlerArgument(nameof(builder), nameof(provider))]
        ref StringBuilder.AppendInterpolatedStringHandler handler) => builder.Append('\n');

    /// <summary>Gives a relative path forward slashes, which every platform accepts.</summary>
    public static string WithSlashes(string path) =>
        Path.IsPathRooted(path) ? path : path.Replace(Path.DirectorySeparatorChar, '/');
}
