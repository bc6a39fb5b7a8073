// Compiles a project's sources into an assembly, and describes its script classes. No script code runs.

using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal static class ScriptCompiler
{
    private const string ScriptsName = "Scripts";

    private static readonly CSharpParseOptions s_parseOptions =
        new(LanguageVersion.Latest, DocumentationMode.Parse, preprocessorSymbols: ["FILBERT"]);

    // Scripts may use '?' freely, and turn its warnings on with '#nullable enable'.
    private static readonly CSharpCompilationOptions s_options = new(
        OutputKind.DynamicallyLinkedLibrary,
        optimizationLevel: OptimizationLevel.Release,
        deterministic: true,
        // A library's scripts may save private fields.
        metadataImportOptions: MetadataImportOptions.All,
        nullableContextOptions: NullableContextOptions.Annotations,
        // "Never assigned": the engine assigns saved fields.
        specificDiagnosticOptions: [new("CS0649", ReportDiagnostic.Suppress)]);

    // Roslyn keeps what it learns about a reference with the object, which makes later compilations quick.
    private static MetadataReference[]? s_references;

    /// <summary>Answers a request from src/compile.rs.</summary>
    public static byte[] Compile(ref WireReader request)
    {
        string referenceFolder = request.Text();
        s_references ??=
        [
            .. Directory.GetFiles(referenceFolder, "*.dll").Order().Append(typeof(Entity).Assembly.Location)
                .Select(path => MetadataReference.CreateFromFile(path)),
        ];
        string name = request.Text();
        var trees = new List<SyntaxTree>();
        var diagnostics = new List<Diagnostic>();
        for (int left = request.Count(); left > 0; left--)
        {
            string path = request.Text();
            string text = request.Text();
            bool hasInvalidBytes = request.Read<bool>();
            var source = SourceText.From(hasInvalidBytes ? text.Replace('\0', '\uFFFD') : text, Encoding.UTF8);
            trees.Add(CSharpSyntaxTree.ParseText(source, s_parseOptions, path));
            if (hasInvalidBytes && InvalidText.FindIn(trees[^1], text) is { } garbled)
            {
                diagnostics.Add(garbled);
            }
        }
        List<Library> libraries = ReadLibraries(ref request, diagnostics);
        MetadataReference[] references = [.. s_references, .. libraries.Select(library => library.Reference)];
        var written = CSharpCompilation.Create(name, trees, references, s_options);
        return name == ScriptsName ? CompileScripts(written, libraries, diagnostics) : CompileLibrary(written);
    }

    private static List<Library> ReadLibraries(ref WireReader request, List<Diagnostic> diagnostics)
    {
        HashSet<string> names =
            [ScriptsName, .. s_references!.Select(it => Path.GetFileNameWithoutExtension(it.Display!))];
        var libraries = new List<Library>();
        for (int left = request.Count(); left > 0; left--)
        {
            string path = request.Text();
            Library? library = Library.Open(path, request.Bytes());
            if (library is not null && names.Add(library.Name))
            {
                libraries.Add(library);
                continue;
            }
            string reason = library is null ? "it is damaged" : $"there is already an assembly named {library.Name}";
            diagnostics.Add(Diagnostic.Create(Warnings.UnusedLibrary, null, path, reason));
        }
        return libraries;
    }

    /// <summary>Compiles the engine's own generated code, which needs no guards.</summary>
    private static byte[] CompileLibrary(CSharpCompilation written)
    {
        var reply = new WireWriter();
        Output? output = Emit(written, out List<Diagnostic> diagnostics);
        WriteDiagnostics(reply, diagnostics);
        reply.Bytes(output?.Image);
        return reply.Written.ToArray();
    }

    private static byte[] CompileScripts(
        CSharpCompilation written, List<Library> libraries, List<Diagnostic> diagnostics)
    {
        var reply = new WireWriter();
        // Messages come from the code as written, since guards shift columns and can hide mistakes.
        // A file in the wrong encoding would bury its own message under hundreds of others.
        if (!HasErrors(diagnostics))
        {
            List<Diagnostic> ofSyntax = Reported(written.GetParseDiagnostics());
            diagnostics.AddRange(HasErrors(ofSyntax) ? ofSyntax : Reported(written.GetDiagnostics()));
        }
        if (HasErrors(diagnostics))
        {
            WriteDiagnostics(reply, diagnostics);
            return reply.Written.ToArray();
        }
        INamedTypeSymbol[] types =
        [
            .. libraries.Where(library => library.UsesEngine)
                .Select(library => (IAssemblySymbol)written.GetAssemblyOrModuleSymbol(library.Reference)!)
                .Prepend(written.Assembly)
                .SelectMany(assembly => assembly.GlobalNamespace.Types())
                .DistinctBy(Symbols.FullName),
        ];
        var classes = new ScriptClasses(types, diagnostics);
        var systems = new ScriptSystems(written, types, diagnostics);
        Output? output = HasErrors(diagnostics) ? null : EmitGuarded(written, diagnostics);
        WriteDiagnostics(reply, diagnostics);
        if (output is not null)
        {
            reply.Bytes(output.Image);
            reply.Bytes(output.Symbols);
            reply.List(libraries, library => reply.Text(library.Path));
            reply.Write(written.SyntaxTrees.Any(UsesAsync) || libraries.Exists(library => library.UsesAsync));
            var constants = new Constants(written);
            classes.Write(reply, constants);
            systems.Write(reply, constants);
        }
        return reply.Written.ToArray();
    }

    private static Output? EmitGuarded(CSharpCompilation written, List<Diagnostic> diagnostics)
    {
        CSharpCompilation guarded = GuardInserter.Guard(written);
        Output? output = Emit(guarded, out List<Diagnostic> ofGuarded);
        if (output is not null)
        {
            return output;
        }

        // Valid C# must compile, even if it uses something that the guards break.
        var unguarded = new List<Diagnostic>();
        foreach ((SyntaxTree original, SyntaxTree tree) in written.SyntaxTrees.Zip(guarded.SyntaxTrees))
        {
            if (ofGuarded.Find(d => IsError(d) && d.Location.SourceTree == tree) is { } error)
            {
                guarded = guarded.ReplaceSyntaxTree(tree, original);
                TextLine line = original.GetText().Lines[error.Location.GetLineSpan().StartLinePosition.Line];
                unguarded.Add(Diagnostic.Create(Warnings.Unguarded, original.GetLocation(line.Span)));
            }
        }
        output = Emit(guarded, out ofGuarded);
        diagnostics.AddRange(output is null ? ofGuarded.Where(IsError) : unguarded);
        return output;
    }

    private static Output? Emit(CSharpCompilation compilation, out List<Diagnostic> diagnostics)
    {
        using var image = new MemoryStream();
        using var symbols = new MemoryStream();
        var options = new EmitOptions(debugInformationFormat: DebugInformationFormat.PortablePdb);
        EmitResult result = compilation.Emit(image, symbols, options: options);
        diagnostics = Reported(result.Diagnostics);
        return result.Success ? new Output(image.ToArray(), symbols.ToArray()) : null;
    }

    private static bool UsesAsync(SyntaxTree tree) =>
        tree.GetRoot().DescendantTokens().Any(token => token.IsKind(SyntaxKind.AsyncKeyword));

    private static bool IsError(Diagnostic diagnostic) => diagnostic.Severity == DiagnosticSeverity.Error;

    private static bool HasErrors(List<Diagnostic> diagnostics) => diagnostics.Exists(IsError);

    private static List<Diagnostic> Reported(IEnumerable<Diagnostic> diagnostics) =>
    [
        .. diagnostics
            .Where(diagnostic => diagnostic.Severity >= DiagnosticSeverity.Warning)
            .OrderBy(diagnostic => diagnostic.Location.SourceTree?.FilePath)
            .ThenBy(diagnostic => diagnostic.Location.SourceSpan.Start),
    ];

    private static void WriteDiagnostics(WireWriter reply, List<Diagnostic> diagnostics) =>
        reply.List(diagnostics, diagnostic =>
        {
            reply.Write(IsError(diagnostic));
            reply.Text(diagnostic.Id);
            reply.Text(diagnostic.GetMessage(CultureInfo.InvariantCulture));
            FileLinePositionSpan span = diagnostic.Location.GetMappedLineSpan();
            LinePosition start = span.StartLinePosition;
            reply.Location(span.IsValid ? new SourceLocation(span.Path, start.Line + 1, start.Character + 1) : null);
        });

    private sealed record Output(byte[] Image, byte[] Symbols);
}
