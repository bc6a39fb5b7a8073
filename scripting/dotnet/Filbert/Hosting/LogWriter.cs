// Sends Console's output to the log, so that it shows in the editor and stays out of a command's results.

using System.IO;
using System.Text;

namespace Filbert.Hosting;

internal sealed class LogWriter(LogLevel level) : TextWriter
{
    private const int MaxLineLength = 16 * 1024;

    private readonly StringBuilder _line = new();

    public override Encoding Encoding => Encoding.UTF8;

    public override void Write(char value)
    {
        if (value is not ('\n' or '\r'))
        {
            _line.Append(value);
        }
        if (value == '\n' || _line.Length >= MaxLineLength)
        {
            Engine.Log(level, _line.ToString());
            _line.Clear();
        }
    }
}
