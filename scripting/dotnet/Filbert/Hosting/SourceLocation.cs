// A position in a script's source, for diagnostics and faults.

namespace Filbert.Hosting;

/// <summary>A file, line and column. Both numbers count from 1, and column 0 means the whole line.</summary>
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
