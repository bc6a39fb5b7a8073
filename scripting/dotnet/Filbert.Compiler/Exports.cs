// The entry point that Rust calls to compile scripts or to generate the API reference.

using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;
using System.Threading;
using Filbert.Hosting;

namespace Filbert.Compiler;

/// <summary>What to do with a request's sources. It matches <c>CompilerJob</c> in src/messages.rs.</summary>
internal enum CompilerJob : uint { Scripts, Library, Reference, RuntimeReach }

internal static unsafe class Exports
{
    /// <summary>
    /// The stack size of the compiler's thread. Roslyn recurses on nested code, and the caller's stack may be small.
    /// </summary>
    private const int StackSize = 64 * 1024 * 1024;

    private static string? s_roslynFolder;

    /// <summary>
    /// Handles a <c>CompilerRequest</c>. If the compiler itself fails, this returns 0 and the reply is the exception's
    /// text.
    /// </summary>
    [UnmanagedCallersOnly]
    private static byte Compile(byte* start, nint length, void* reply)
    {
        var request = new Bytes(start, (int)length);
        byte succeeded = 0;
        byte[] result = [];
        var thread = new Thread(
            () =>
            {
                try
                {
                    var reader = new MessageReader(request.Span);
                    FindRoslynIn(reader.Text());
                    result = ScriptCompiler.Run(ref reader).Written.ToArray();
                    succeeded = 1;
                }
                catch (Exception exception)
                {
                    result = Encoding.UTF8.GetBytes(exception.ToString());
                }
            },
            StackSize);
        thread.Start();
        thread.Join();
        Engine.Reply(reply, result);
        return succeeded;
    }

    private static void FindRoslynIn(string folder)
    {
        lock (typeof(Exports))
        {
            if (s_roslynFolder is null)
            {
                s_roslynFolder = folder;
                AssemblyLoadContext.Default.Resolving += static (context, name) =>
                    Path.Combine(s_roslynFolder, $"{name.Name}.dll") is var path && File.Exists(path)
                        ? context.LoadFromAssemblyPath(path)
                        : null;
            }
        }
    }
}
