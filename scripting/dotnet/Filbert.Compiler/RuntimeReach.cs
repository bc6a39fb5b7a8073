// Finds the files of a .NET runtime that a game can reach, so that an export can leave out the rest.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;
using Filbert.Hosting;

namespace Filbert.Compiler;

/// <summary>
/// Follows references from the game's assemblies. Assemblies are kept or dropped whole, so reflection within them
/// still works. A facade such as <c>netstandard</c> forwards to nearly everything, so only the types that are used
/// are followed through it.
/// </summary>
internal sealed class RuntimeReach
{
    /// <summary>What the host loads by name.</summary>
    private static readonly string[] s_roots =
        ["coreclr", "clrjit", "hostpolicy", "libcoreclr", "libclrjit", "libhostpolicy", "mscorrc"];

    /// <summary>A type with its assembly, as <c>Type.GetType</c> takes it and as attributes store it.</summary>
    private static readonly Regex s_qualifiedName = new(@"([\w.`]+)(?:\+[\w+`]+|\[.*\])?,\s*([\w.]+)");

    /// <summary>Each file's path, by its name with and without its extension.</summary>
    private readonly Dictionary<string, string> _files = new(StringComparer.OrdinalIgnoreCase);

    /// <summary>The files that are reached, each with the assemblies that it forwards its types to.</summary>
    private readonly Dictionary<string, Dictionary<string, string>> _reached = [];

    /// <summary>Each assembly, and how many references lie between the game and it.</summary>
    private readonly Queue<(PEReader Image, int Depth)> _unscanned = [];

    /// <summary>The depth of the assembly that is being scanned. The game's own are at 0.</summary>
    private int _depth;

    private RuntimeReach(string folder)
    {
        foreach (string path in Directory.GetFiles(folder))
        {
            _files[Path.GetFileName(path)] = _files[Path.GetFileNameWithoutExtension(path)] = path;
        }
    }

    /// <summary>Reads the rest of a <c>CompilerRequest</c>, and replies with the names of the files.</summary>
    public static MessageWriter Run(ref MessageReader request)
    {
        var reach = new RuntimeReach(request.Text());
        // The request has no sources.
        _ = request.Count();
        List<PEReader> engine = [Open(File.ReadAllBytes(typeof(Entity).Assembly.Location))];
        for (int left = request.Count(); left > 0; left--)
        {
            bool isGenerated = request.Text() == ScriptCompiler.GeneratedName;
            PEReader image = Open(request.Bytes().ToArray());
            _ = request.Bytes();
            if (isGenerated)
            {
                engine.Add(image);
            }
            else
            {
                reach._unscanned.Enqueue((image, 0));
            }
        }
        bool hasPackedSymbols = reach._unscanned.SelectMany(it => it.Image.ReadDebugDirectory())
            .Any(entry => entry.Type == DebugDirectoryEntryType.EmbeddedPortablePdb);
        reach.ScanAll();

        // The engine uses only the attributes of System.Text.Json, and only reads symbols, for the lines of a stack
        // trace. So it never reaches the cryptography behind those, and it decompresses only embedded symbols.
        reach._files.Remove("System.Security.Cryptography");
        if (!hasPackedSymbols)
        {
            reach._files.Remove("System.IO.Compression");
        }
        engine.ForEach(image => reach._unscanned.Enqueue((image, 1)));
        Array.ForEach(s_roots, name => reach.Keep(name));
        reach.ScanAll();
        var reply = new MessageWriter();
        reply.List([.. reach._reached.Keys.Select(Path.GetFileName).Order(StringComparer.Ordinal)], reply.Text);
        return reply;
    }

    private static PEReader Open(byte[] image) => new(ImmutableCollectionsMarshal.AsImmutableArray(image));

    private static string NameOf(MetadataReader reader, EntityHandle assembly) =>
        reader.GetString(reader.GetAssemblyReference((AssemblyReferenceHandle)assembly).Name);

    private static IEnumerable<string> StringsIn(MetadataReader reader)
    {
        if (reader.GetHeapSize(HeapIndex.UserString) == 0)
        {
            yield break;
        }
        for (UserStringHandle it = reader.GetNextHandle(default(UserStringHandle));
            !it.IsNil;
            it = reader.GetNextHandle(it))
        {
            yield return reader.GetUserString(it);
        }
    }

    /// <summary>Whether an attribute makes the runtime load the type that it names.</summary>
    private static bool IsAccessor(MetadataReader reader, CustomAttribute attribute) =>
        attribute.Constructor.Kind == HandleKind.MemberReference
        && reader.GetMemberReference((MemberReferenceHandle)attribute.Constructor).Parent is
        { Kind: HandleKind.TypeReference } type
        && reader.StringComparer.Equals(
            reader.GetTypeReference((TypeReferenceHandle)type).Name, nameof(UnsafeAccessorTypeAttribute));

    private void ScanAll()
    {
        while (_unscanned.TryDequeue(out (PEReader Image, int Depth) next))
        {
            using PEReader image = next.Image;
            _depth = next.Depth;
            Scan(image.GetMetadataReader());
        }
    }

    private void Scan(MetadataReader reader)
    {
        foreach (TypeReference type in reader.TypeReferences.Select(reader.GetTypeReference))
        {
            if (type.ResolutionScope.Kind == HandleKind.AssemblyReference)
            {
                string name = $"{reader.GetString(type.Namespace)}.{reader.GetString(type.Name)}";
                KeepType(NameOf(reader, type.ResolutionScope), name);
            }
        }
        // These are the native libraries that it calls.
        for (int row = reader.GetTableRowCount(TableIndex.ModuleRef); row > 0; row--)
        {
            Keep(reader.GetString(reader.GetModuleReference(MetadataTokens.ModuleReferenceHandle(row)).Name));
        }
        // An assembly loads another by name only for a few of its features, as cryptography does to write XML. Those
        // are kept if the game uses the assembly itself. The core library's need a game that uses both.
        if (_depth > 1 || reader.StringComparer.Equals(reader.GetAssemblyDefinition().Name, "System.Private.CoreLib"))
        {
            return;
        }
        // The runtime's other attributes name designers and the like, which a game doesn't load.
        IEnumerable<string> attributes = reader.CustomAttributes.Select(reader.GetCustomAttribute)
            .Where(attribute => _depth == 0 || IsAccessor(reader, attribute))
            .Select(attribute => Encoding.UTF8.GetString(reader.GetBlobBytes(attribute.Value)));
        foreach (string text in StringsIn(reader).Concat(attributes))
        {
            ScanText(text);
        }
    }

    /// <summary>Keeps what a string may name for loading at run time.</summary>
    private void ScanText(string text)
    {
        const int LongestName = 1000;
        if (text.Length > LongestName)
        {
            return;
        }
        // A match may overlap the next, as the arguments of a generic type do.
        for (Match match = s_qualifiedName.Match(text);
            match.Success;
            match = s_qualifiedName.Match(text, match.Groups[1].Index + match.Groups[1].Length))
        {
            KeepType(match.Groups[2].Value, match.Groups[1].Value);
        }
        // The runtime's own strings name assemblies in messages, but load only files by a bare name.
        string name = text.Split(',')[0];
        if (_depth == 0 ? name.Contains('.') : name.EndsWith(".dll", StringComparison.Ordinal))
        {
            foreach (string target in Keep(name).Values.Distinct())
            {
                Keep(target);
            }
        }
    }

    private void KeepType(string assembly, string type)
    {
        if (Keep(assembly).TryGetValue(type, out string? target))
        {
            KeepType(target, type);
        }
    }

    /// <summary>Keeps a file if the runtime has it, and returns the types that it forwards.</summary>
    private Dictionary<string, string> Keep(string name)
    {
        if (!_files.TryGetValue(name, out string? path))
        {
            return [];
        }
        if (_reached.TryGetValue(path, out Dictionary<string, string>? forwarded))
        {
            return forwarded;
        }
        _reached[path] = forwarded = [];
        if (Path.GetExtension(path) == ".dll" && Open(File.ReadAllBytes(path)) is { HasMetadata: true } image)
        {
            MetadataReader reader = image.GetMetadataReader();
            foreach (ExportedType type in reader.ExportedTypes.Select(reader.GetExportedType))
            {
                if (type.Implementation.Kind == HandleKind.AssemblyReference)
                {
                    forwarded[$"{reader.GetString(type.Namespace)}.{reader.GetString(type.Name)}"] =
                        NameOf(reader, type.Implementation);
                }
            }
            _unscanned.Enqueue((image, _depth + 1));
        }
        return forwarded;
    }
}
