// A compiled library that the project's scripts may use.

using System;
using System.Collections.Concurrent;
using System.Collections.Immutable;
using System.Linq;
using System.Reflection.Metadata;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

internal sealed class Library
{
    // Roslyn caches metadata in the reference object, so reusing the object makes later compilations faster.
    private static readonly ConcurrentDictionary<string, Library> s_latest = [];

    private readonly ImmutableArray<byte> _image;

    private Library(string path, ImmutableArray<byte> image)
    {
        var metadata = AssemblyMetadata.CreateFromImage(image);
        MetadataReader reader = metadata.GetModules()[0].GetMetadataReader();
        (_image, Path, Reference) = (image, path, metadata.GetReference(display: path));
        Name = reader.GetString(reader.GetAssemblyDefinition().Name);
        UsesEngine = reader.AssemblyReferences.Any(it =>
            reader.GetString(reader.GetAssemblyReference(it).Name) == nameof(Filbert));
        UsesAsync = UsesEngine
            && reader.TypeReferences.Any(it =>
                reader.GetString(reader.GetTypeReference(it).Name) == "IAsyncStateMachine");
    }

    public string Path { get; }

    public string Name { get; }

    public MetadataReference Reference { get; }

    /// <summary>Whether the library references the engine's API, and so may contain scripts.</summary>
    public bool UsesEngine { get; }

    public bool UsesAsync { get; }

    /// <summary>Opens a library, or returns null if the bytes are not a .NET assembly.</summary>
    public static Library? Open(string path, ReadOnlySpan<byte> image)
    {
        try
        {
            return s_latest.TryGetValue(path, out Library? known) && image.SequenceEqual(known._image.AsSpan())
                ? known
                : s_latest[path] = new Library(path, [.. image]);
        }
        catch (Exception exception) when (exception is BadImageFormatException or InvalidOperationException)
        {
            return null;
        }
    }
}
