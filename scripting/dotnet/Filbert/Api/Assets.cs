// References to assets. Only Prefab is written by hand; the types for other kinds of asset are generated.

using System;
using System.ComponentModel;
using System.Runtime.CompilerServices;
using System.Text.Json.Serialization;
using Filbert.Hosting;

namespace Filbert
{
    /// <summary>A reference to a prefab or a scene. The default value refers to nothing.</summary>
    [AssetKind("Prefab")]
    public readonly record struct Prefab
    {
        private readonly AssetBits _bits;

        private Prefab(AssetBits bits) => _bits = bits;

        /// <summary>Whether the reference is empty, as the default value is.</summary>
        [JsonIgnore]
        public bool IsNone => _bits == default;

        [JsonInclude]
        private string Id { get => _bits.ToString(); init => _bits = AssetBits.Parse(value); }

        /// <summary>Returns the asset at a path relative to the project's folder. It throws if there is none.</summary>
        public static Prefab At(string path) => new(AssetBits.At(path));
    }

    /// <summary>Marks a struct that holds only the id of an asset of this kind.</summary>
    [AttributeUsage(AttributeTargets.Struct)]
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class AssetKindAttribute(string kind) : Attribute
    {
        /// <summary>The kind's name in Rust.</summary>
        public string Kind { get; } = kind;
    }
}

namespace Filbert.Hosting
{
    /// <summary>An asset's UUID, in the order of its bytes. It is not meant for use by hand.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public readonly record struct AssetBits
    {
        // A Guid rather than a UInt128, because UInt128 has a stricter alignment than the id has in Rust.
        private readonly Guid _bytes;

        internal AssetBits(UInt128 value) => _bytes = Unsafe.BitCast<UInt128, Guid>(value);

        internal UInt128 Value => Unsafe.BitCast<Guid, UInt128>(_bytes);

        /// <summary>The id of the asset at a path.</summary>
        public static AssetBits At(string path) => Call.New.Put(path).Send("Asset.At"u8).Get<AssetBits>();

        /// <summary>Reads what <see cref="ToString"/> wrote.</summary>
        public static AssetBits Parse(string text) =>
            Unsafe.BitCast<Guid, AssetBits>(new Guid(Guid.Parse(text).ToByteArray(bigEndian: true)));

        /// <summary>The UUID as it is written in files.</summary>
        public override string ToString() => new Guid(_bytes.ToByteArray(), bigEndian: true).ToString();
    }
}
