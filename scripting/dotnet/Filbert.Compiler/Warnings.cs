// Filbert's own warnings and errors, which are reported along with the C# compiler's.

using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

internal static class Warnings
{
    public static DiagnosticDescriptor WrongCallback { get; } =
        Create("FIL001", "The engine will not call '{0}': declare it as 'void {0}({1})', and not static");

    public static DiagnosticDescriptor NoConstructor { get; } =
        Create("FIL002", "'{0}' can't be attached to an entity: it needs a constructor without parameters");

    public static DiagnosticDescriptor CannotSave { get; } =
        Create("FIL003", "'{0}' can't be saved: it is not a writable field or property of a supported type");

    public static DiagnosticDescriptor Unguarded { get; } =
        Create("FIL004", "This line can't be guarded, so an endless loop or recursion in this file won't be caught");

    public static DiagnosticDescriptor UnusedLibrary { get; } = Create("FIL005", "The library {0} is not used: {1}");

    public static DiagnosticDescriptor BadComponent { get; } =
        Create("FIL006", "'{0}' can't be a component: {1}", DiagnosticSeverity.Error);

    public static DiagnosticDescriptor BadSystem { get; } =
        Create("FIL007", "'{0}' can't be a system: {1}", DiagnosticSeverity.Error);

    public static DiagnosticDescriptor SharedStatic { get; } = Create(
        "FIL008",
        "The system '{0}' runs on many threads, so it can't use the static '{1}': "
        + "make that readonly, or put it in a [Resource] struct that the system takes as a parameter",
        DiagnosticSeverity.Error);

    public static DiagnosticDescriptor NotUtf8 { get; } =
        Create("FIL009", "This is not UTF-8 text; save the file as UTF-8", DiagnosticSeverity.Error);

    public static DiagnosticDescriptor SystemConflict { get; } =
        Create("FIL018", "The system '{0}' has a conflict: {1}", DiagnosticSeverity.Error);

    public static DiagnosticDescriptor BadSharedState { get; } =
        Create("FIL019", "'{0}' can't be a resource or an event: {1}", DiagnosticSeverity.Error);

    private static DiagnosticDescriptor Create(
        string id, string message, DiagnosticSeverity severity = DiagnosticSeverity.Warning) =>
        new(id, id, message, "Filbert", severity, isEnabledByDefault: true);
}
