// References to files that a game reads as text. src/text_asset/bindings.rs has the functions that this calls.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Text.Json.Serialization;
using Filbert.Hosting;

namespace Filbert;

/// <summary>
/// A reference to a text file of the project, such as a <c>.txt</c>, <c>.csv</c> or <c>.json</c>. It is read in the
/// same way in an exported game. The default value refers to nothing.
/// </summary>
[AssetKind("TextAsset")]
public readonly record struct TextAsset
{
    private readonly AssetBits _bits;

    private TextAsset(AssetBits bits) => _bits = bits;

    /// <summary>Whether the reference is empty, as the default value is.</summary>
    [JsonIgnore]
    public bool IsNone => _bits == default;

    [JsonInclude]
    private string Id { get => _bits.ToString(); init => _bits = AssetBits.Parse(value); }

    /// <summary>
    /// The file's text as it is now, with every line ending as <c>\n</c>. Reading it again allocates nothing until the
    /// file changes. It throws if the file is missing, or is not UTF-8 or UTF-16.
    /// </summary>
    [JsonIgnore]
    public string Text => TextCache.Read(_bits);

    /// <summary>Returns the file at a path relative to the project's folder. It throws if there is none.</summary>
    public static TextAsset At(string path) => new(AssetBits.At(path));

    /// <summary>Whether the game has a file at a path relative to the project's folder.</summary>
    public static bool Exists(string path) => Call.New.Put(path).Send("TextAsset.Exists"u8).Get<bool>();

    /// <summary>Returns the lines of the text, without their endings.</summary>
    public string[] ReadLines()
    {
        string[] lines = Text.Split('\n');
        return lines[^1] == "" ? lines[..^1] : lines;
    }

    /// <summary>
    /// Reads the text as a CSV table, and returns the cells of each row. A header is the first row. Rows that hold
    /// nothing are left out.
    /// </summary>
    /// <param name="separator">
    /// The ASCII character between cells. By default it is the comma, semicolon or tab that divides the most rows.
    /// </param>
    public string[][] ReadCsv(char? separator = null)
    {
        if (separator is { } given && !char.IsAscii(given))
        {
            throw new ArgumentException("The separator must be an ASCII character.", nameof(separator));
        }
        return Call.New.Put(_bits).Put((byte)(separator ?? 0)).Send("TextAsset.ReadCsv"u8)
            .List(static (ref Reply row) => row.List(static (ref Reply cell) => cell.Text()));
    }

    /// <summary>Describes the reference. Use <see cref="Text"/> for the file's contents.</summary>
    public override string ToString() => IsNone ? "TextAsset (none)" : "TextAsset";
}

/// <summary>The texts that each session has read. They are copies, and no part of the game's state.</summary>
file static class TextCache
{
    private static readonly ConditionalWeakTable<Session, Dictionary<AssetBits, (ulong Hash, string Text)>> s_texts =
        [];

    public static string Read(AssetBits asset)
    {
        var texts = s_texts.GetOrCreateValue(Session.Required);
        ulong hash = Call.New.Put(asset).Send("TextAsset.Hash"u8).Get<ulong>();
        if (!texts.TryGetValue(asset, out var known) || known.Hash != hash)
        {
            texts[asset] = known = (hash, Call.New.Put(asset).Send("TextAsset.Text"u8).Text());
        }
        return known.Text;
    }
}
