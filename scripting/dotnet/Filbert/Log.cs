// Messages from scripts to the engine's log.

using Filbert.Hosting;

namespace Filbert;

/// <summary>Writes messages to the terminal and the editor's console, from any thread.</summary>
/// <remarks>A frame that is run again, as after a rewind, logs nothing.</remarks>
public static class Log
{
    /// <summary>Logs a message. <c>Console.WriteLine</c> does the same.</summary>
    public static void Info(object? message) => Engine.Log(LogLevel.Info, message?.ToString() ?? "null");

    /// <summary>Logs a warning.</summary>
    public static void Warning(object? message) => Engine.Log(LogLevel.Warning, message?.ToString() ?? "null");

    /// <summary>Logs an error. The script keeps running.</summary>
    public static void Error(object? message) => Engine.Log(LogLevel.Error, message?.ToString() ?? "null");
}
