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

    public static DiagnosticDescriptor WallClock { get; } = Create(
        "FIL010",
        "'{0}' follows the wall clock, so a replay will differ: "
        + "read Time.Elapsed, and wait with After, Every or a coroutine");

    public static DiagnosticDescriptor Threads { get; } = Create(
        "FIL011",
        "'{0}' runs code on another thread, so a replay will differ: "
        + "use a [System] for parallel work, or a coroutine to spread work over frames");

    public static DiagnosticDescriptor RandomInSystem { get; } = Create(
        "FIL012",
        "The system '{0}' runs on many threads, so it can't use '{1}': take a SystemRandom parameter instead",
        DiagnosticSeverity.Error);

    public static DiagnosticDescriptor PlatformMaths { get; } = Create(
        "FIL013",
        "'{0}' can give other results on another platform: use Math or MathF, or Filbert's Quaternion and Matrix4");

    public static DiagnosticDescriptor NamedCulture { get; } = Create(
        "FIL013",
        "'{0}' throws for a named culture, whose data would differ between machines: "
        + "use CultureInfo.InvariantCulture, or fill in a NumberFormatInfo");

    public static DiagnosticDescriptor NotRewritten { get; } = Create(
        "FIL014",
        "This line can't be made reproducible, so Random, Guid and Math in this file may differ from run to run");

    public static DiagnosticDescriptor ReadsProject { get; } = Create(
        "FIL015",
        "'{0}' looks for the project's files on the disk, and an exported game has none there: "
        + "read a file with TextAsset.At(path), and keep what the game writes in Saves");

    public static DiagnosticDescriptor NotInDataAsset { get; } = Create(
        "FIL016",
        "'{0}' can't be stored in a data asset, which holds what a script can save, except entities: "
        + "use such a type, or mark it [NotSaved]");

    public static DiagnosticDescriptor BadDataAsset { get; } =
        Create("FIL017", "'{0}' can't be a data asset: {1}", DiagnosticSeverity.Error);

    public static DiagnosticDescriptor SystemConflict { get; } =
        Create("FIL018", "The system '{0}' has a conflict: {1}", DiagnosticSeverity.Error);

    public static DiagnosticDescriptor BadSharedState { get; } =
        Create("FIL019", "'{0}' can't be a resource or an event: {1}", DiagnosticSeverity.Error);

    public static DiagnosticDescriptor NeedsParameter { get; } =
        Create("FIL020", "'{1}' throws in the system '{0}': {2} instead");

    public static DiagnosticDescriptor IdleSystem { get; } = Create("FIL021", "'{0}' will never run: {1}");

    private static DiagnosticDescriptor Create(
        string id, string message, DiagnosticSeverity severity = DiagnosticSeverity.Warning) =>
        new(id, id, message, "Filbert", severity, isEnabledByDefault: true);
}
