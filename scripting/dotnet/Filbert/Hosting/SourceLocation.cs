// A position in a script's source, for diagnostics and faults.

namespace Filbert.Hosting;

/// <summary>Lines and columns count from 1. Column 0 means the whole line.</summary>
internal sealed record SourceLocation(string File, int Line, int Column = 0)
{
    /// <summary>Writes an optional <c>SourceLocation</c> message.</summary>
    public static void Write(MessageWriter writer, SourceLocation? location) => writer.Optional(location, at =>
    {
        writer.Text(at.File);
        writer.Write(at.Line);
        writer.Write(at.Column);
    });
}
