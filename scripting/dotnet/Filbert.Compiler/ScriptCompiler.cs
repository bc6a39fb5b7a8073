// Compiles a project's sources into an assembly, and describes its script classes. No script code runs.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Filbert.Compiler.Reference;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;
using Microsoft.CodeAnalysis.Text;

namespace Filbert.Compiler;

internal static class ScriptCompiler
{
    private const string ScriptsName = "Scripts";
    public const string GeneratedName = "Filbert.Generated";

    private static readonly CSharpParseOptions s_parseOptions =
        new(LanguageVersion.Latest, DocumentationMode.Parse, preprocessorSymbols: ["FILBERT"]);

    // Scripts may use '?' freely, and turn its warnings on with '#nullable enable'.
    private static readonly CSharpCompilationOptions s_options = new(
        OutputKind.DynamicallyLinkedLibrary,
        optimizationLevel: OptimizationLevel.Release,
        deterministic: true,
        // Import private members too, since a library's scripts may save private fields.
        metadataImportOptions: MetadataImportOptions.All,
        nullableContextOptions: NullableContextOptions.Annotations,
        // CS0649 is "field is never assigned", which is wrong for saved fields: the engine assigns them.
        specificDiagnosticOptions: [new("CS0649", ReportDiagnostic.Suppress)]);

    // Roslyn caches metadata in the reference objects, so reusing them makes later compilations faster.
    private static MetadataReference[]? s_references;

    /// <summary>Reads the rest of a <c>CompilerRequest</c>, does its job, and returns the reply.</summary>
    public static MessageWriter Run(ref MessageReader request)
    {
        string referenceFolder = request.Text();
        s_references ??=
        [
            .. Directory.GetFiles(referenceFolder, "*.dll").Order().Append(typeof(Entity).Assembly.Location)
                .Select(path => MetadataReference.CreateFromFile(path)),
        ];
        var job = request.Read<CompilerJob>();
        if (job == CompilerJob.RuntimeReach)
        {
            return RuntimeReach.Run(ref request);
        }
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
        CSharpCompilation Create(string name) => CSharpCompilation.Create(name, trees, references, s_options);
        return job switch
        {
            CompilerJob.Scripts => CompileScripts(Create(ScriptsName), libraries, diagnostics),
            CompilerJob.Library => CompileLibrary(Create(GeneratedName)),
            // These sources include Filbert.dll's own, so the built Filbert.dll must not be referenced too.
            _ => ApiReference.Generate(
                Create(nameof(Filbert)).RemoveReferences(s_references[^1])
                    .WithOptions(s_options.WithAllowUnsafe(true))),
        };
    }

    private static List<Library> ReadLibraries(ref MessageReader request, List<Diagnostic> diagnostics)
    {
        HashSet<string> names =
            [ScriptsName, .. s_references!.Select(it => Path.GetFileNameWithoutExtension(it.Display!))];
        var libraries = new List<Library>();
        for (int left = request.Count(); left > 0; left--)
        {
            string path = request.Text();
            Library? library = Library.Open(path, request.Bytes());
            // The debug symbols are needed only when the library is loaded.
            _ = request.Bytes();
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

    /// <summary>Compiles the engine's generated code, which needs no guards and contains no scripts.</summary>
    private static MessageWriter CompileLibrary(CSharpCompilation original)
    {
        Output? output = Emit(original, out List<Diagnostic> diagnostics);
        return CreateReply(diagnostics, output);
    }

    private static MessageWriter CompileScripts(
        CSharpCompilation original, List<Library> libraries, List<Diagnostic> diagnostics)
    {
        // Diagnostics come from the original code, since guards shift columns and can hide mistakes.
        // They are skipped after an encoding error, which would otherwise be buried under hundreds of others.
        if (!HasErrors(diagnostics))
        {
            IEnumerable<Diagnostic> found = original.GetParseDiagnostics();
            if (!found.Any(IsError))
            {
                original = NameClashes.Resolve(OwnExtensions.Resolve(original), out found);
            }
            diagnostics.AddRange(Reported(found));
        }
        if (HasErrors(diagnostics))
        {
            return CreateReply(diagnostics, output: null);
        }
        INamedTypeSymbol[] types =
        [
            .. libraries.Where(library => library.UsesEngine)
                .Select(library => (IAssemblySymbol)original.GetAssemblyOrModuleSymbol(library.Reference)!)
                .Prepend(original.Assembly)
                .SelectMany(assembly => assembly.GlobalNamespace.Types())
                .DistinctBy(Symbols.FullName),
        ];
        diagnostics.AddRange(new ProjectFileReads(original).Find());
        var classes = new ScriptClasses(types, diagnostics);
        var systems = new ScriptSystems(original, types, diagnostics);
        Output? output = HasErrors(diagnostics) ? null : EmitGuarded(original, diagnostics);
        return CreateReply(diagnostics, output, writeMetadata: reply =>
        {
            reply.List(libraries, library => reply.Text(library.Path));
            reply.Write(original.SyntaxTrees.Any(UsesAsync) || libraries.Exists(library => library.UsesAsync));
            var constants = new Constants(original);
            classes.Write(reply, constants);
            systems.Write(reply, constants);
        });
    }

    /// <summary>Writes a <c>CompilerReply</c> message.</summary>
    private static MessageWriter CreateReply(
        List<Diagnostic> diagnostics, Output? output, Action<MessageWriter>? writeMetadata = null)
    {
        var reply = new MessageWriter();
        WriteDiagnostics(reply, diagnostics);
        reply.Bytes(output?.Image);
        reply.Bytes(output?.Symbols);
        reply.Optional(output is null ? null : writeMetadata, write => write(reply));
        return reply;
    }

    private static Output? EmitGuarded(CSharpCompilation source, List<Diagnostic> diagnostics)
    {
        CSharpCompilation reproducible = DeterminismRewriter.Rewrite(source, diagnostics);
        CSharpCompilation edited = GuardInserter.Guard(reproducible);
        Output? output = Emit(edited, out List<Diagnostic> ofEdited);

        // Valid C# must still compile if the edits break it. So a file that fails loses its guards, and if it fails
        // again, it is compiled as it was written.
        var warnings = new List<Diagnostic>();
        foreach ((CSharpCompilation fallback, DiagnosticDescriptor warning) in
            new[] { (reproducible, Warnings.Unguarded), (source, Warnings.NotRewritten) })
        {
            if (output is not null)
            {
                break;
            }
            foreach ((SyntaxTree earlier, SyntaxTree tree) in fallback.SyntaxTrees.Zip(edited.SyntaxTrees))
            {
                if (ofEdited.Find(d => IsError(d) && d.Location.SourceTree == tree) is { } error)
                {
                    edited = edited.ReplaceSyntaxTree(tree, earlier);
                    TextLine line = earlier.GetText().Lines[error.Location.GetLineSpan().StartLinePosition.Line];
                    warnings.Add(Diagnostic.Create(warning, earlier.GetLocation(line.Span)));
                }
            }
            output = Emit(edited, out ofEdited);
        }
        diagnostics.AddRange(output is null ? ofEdited.Where(IsError) : warnings);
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

    private static void WriteDiagnostics(MessageWriter reply, List<Diagnostic> diagnostics) =>
        reply.List(diagnostics, diagnostic =>
        {
            reply.Write(IsError(diagnostic));
            reply.Text(diagnostic.Id);
            reply.Text(diagnostic.GetMessage(CultureInfo.InvariantCulture));
            FileLinePositionSpan span = diagnostic.Location.GetMappedLineSpan();
            LinePosition start = span.StartLinePosition;
            SourceLocation.Write(reply, span.IsValid ? new(span.Path, start.Line + 1, start.Character + 1) : null);
        });

    private sealed record Output(byte[] Image, byte[] Symbols);
}
