// Messages from scripts to the engine's log.

using Filbert.Hosting;

namespace Filbert;

/// <summary>Writes to the terminal and the editor's console. It works on any thread.</summary>
public static class Log
{
    /// <summary>Logs a message. <c>Console.WriteLine</c> does the same.</summary>
    public static void Info(object? message) => Engine.Log(LogLevel.Info, message?.ToString() ?? "null");

    /// <summary>Logs a warning.</summary>
    public static void Warning(object? message) => Engine.Log(LogLevel.Warning, message?.ToString() ?? "null");

    /// <summary>Logs an error. The script goes on running.</summary>
    public static void Error(object? message) => Engine.Log(LogLevel.Error, message?.ToString() ?? "null");
}
