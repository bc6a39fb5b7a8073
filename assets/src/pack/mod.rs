//! Packs: a project's cooked assets and scenes in one memory-mapped file.
//!
//! A pack is 8 bytes of magic, a version (`u32`), the offset of the index (`u64`), the assets'
//! bytes, and the index in bincode. Numbers are little-endian. The index is a list of entries and,
//! from version 3, a list of their lengths before compression.

mod compression;
mod packable;
mod writer;

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bincode::de::read::SliceReader;
use bincode::de::{BorrowDecode, Decoder, DecoderImpl};
use bincode::serde::BorrowCompat;
use filbert_ecs::Reflect;
use filbert_ecs::reflect::{self, Value};
use filbert_scene::{AssetId, AssetKind};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::data::derived_id;
use crate::error::{Error, Result};
use crate::files::MappedBytes;
use crate::limits;
use crate::references::FileRef;
use crate::texture::{Image, Texture, TextureSettings};

pub use self::packable::{ImportedData, Packable};
pub use self::writer::PackWriter;

const MAGIC: [u8; 8] = *b"FILBPACK";
/// A change to any of Filbert's [`Packable`] types calls for a new version.
const VERSION: u32 = 3;
const OLDEST_VERSION: u32 = 2;
const HEADER_BYTES: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    id: u128,
    /// The asset's path, as scenes write it.
    name: String,
    bytes: Range<u64>,
    content: Content,
    /// The length of the bytes before compression, if they are compressed.
    #[serde(skip)]
    original_length: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    /// The bytes are RGBA pixels.
    Texture { width: u32, height: u32, settings: TextureSettings },
    /// The bytes are a scene's text, since overrides need its fields by name.
    Prefab,
    /// The bytes are a scene's columns, with its prefabs expanded.
    Scene,
    /// The bytes are a [`Packable`]'s tag and value, in bincode. `links` has the id of each file that it refers
    /// to, in order of name.
    Imported { links: Vec<(FileRef, u128)> },
    /// The bytes are those of a shader, a `.material`'s values or any other file, in bincode.
    File,
}

/// Extra data about an asset, which is stored as a [`Content::File`] entry of its own. Older packs
/// have none.
#[derive(Clone, Copy)]
pub(crate) enum Metadata {
    /// The hash of a scene's text.
    Hash,
    /// The import settings of a file that is packed as it is, as an encoded [`Value`].
    Settings,
}

impl Metadata {
    /// The id and name of the entry that holds this metadata for an asset. No path starts with a
    /// NUL, so no file has that name.
    fn entry_key(self, asset: AssetId) -> (AssetId, String) {
        let name = format!("\0{}{asset}", self as u8);
        (derived_id(&name), name)
    }
}

/// An open pack. Opening reads only its index; the system pages the rest in as it is used.
/// Give it to [`Assets::with_pack`](crate::Assets::with_pack).
///
/// Textures are stored as raw pixels, which the renderer uploads from the mapping in 8 MiB strips.
/// Other built-in kinds are stored in bincode, with their import settings applied, and are copied
/// out when they load. Sounds are stored decoded, at 4 bytes a sample. By default, a game's own
/// kinds are stored as their source files and settings, and are imported when they load.
///
/// A [game's pack](Self::cook_game) is compressed with LZ4, an entry at a time. Textures of more
/// than 16 MiB are not, so they still upload from the mapping and take no memory of their own. Sounds
/// that were compressed already stay so, and are decoded when they load.
///
/// Every entry but mapped pixels has a hash, so those pixels need not be read before they are
/// drawn. A damaged asset gives a warning and a placeholder, and no stored length is trusted
/// beyond the bytes that are there. The hashes detect damage, not tampering.
#[derive(Clone, Debug)]
pub struct Pack(Arc<Opened>);

#[derive(Debug)]
struct Opened {
    path: PathBuf,
    bytes: MappedBytes,
    entries: Vec<Entry>,
    /// The indices of each asset's entries, except for scenes' columns. A file may have two
    /// entries, as an image with a grid does.
    entry_indices: FxHashMap<AssetId, Vec<usize>>,
    /// The index of each scene's columns, by the scene's name.
    scenes: FxHashMap<String, usize>,
}

/// An asset's entry in a pack, which is passed to [`Asset::unpack`](crate::Asset::unpack).
#[derive(Debug)]
pub struct PackedAsset(Pack, usize);

impl Pack {
    /// Maps a pack into memory. Replace the file rather than writing into it while it is open.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = MappedBytes::map(path)?;
        let entries = read_index(&bytes).map_err(|error| error.in_file(path))?;
        let (scenes, assets): (Vec<_>, _) =
            entries.iter().zip(0..).partition(|(it, _)| matches!(it.content, Content::Scene));
        let scenes = scenes
            .into_iter()
            .rev()
            .map(|(it, entry_index)| (it.name.clone(), entry_index))
            .collect();
        let mut entry_indices = FxHashMap::<_, Vec<_>>::default();
        for (entry, entry_index) in assets {
            entry_indices.entry(AssetId::from_u128(entry.id)).or_default().push(entry_index);
        }
        Ok(Self(Arc::new(Opened { path: path.to_owned(), bytes, entries, entry_indices, scenes })))
    }

    /// The names of its scenes, such as `scenes/main.scene`.
    pub fn scenes(&self) -> impl Iterator<Item = &str> {
        let scenes = self.0.entries.iter().filter(|entry| matches!(entry.content, Content::Scene));
        scenes.map(|entry| entry.name.as_str())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0.path
    }

    /// The entry that holds a scene's columns.
    pub(crate) fn scene(&self, name: &str) -> Option<PackedAsset> {
        Some(PackedAsset(self.clone(), *self.0.scenes.get(name)?))
    }

    /// The entry that holds a scene's text.
    pub(crate) fn prefab_named(&self, name: &str) -> Option<PackedAsset> {
        let is_text =
            |entry: &Entry| matches!(entry.content, Content::Prefab) && entry.name == name;
        Some(PackedAsset(self.clone(), self.0.entries.iter().position(is_text)?))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = (AssetId, String)> {
        self.0
            .entry_indices
            .iter()
            .map(|(&id, entry_indices)| (id, self.0.entries[entry_indices[0]].name.clone()))
    }

    pub(crate) fn asset(&self, id: AssetId) -> Option<PackedAsset> {
        self.find(id, |_| true)
    }

    /// The bytes of a file that was packed as it is.
    pub(crate) fn file(&self, id: AssetId) -> Option<Result<Vec<u8>>> {
        let packed = self.find(id, |content| matches!(content, Content::File))?;
        let file = packed.bytes().and_then(|bytes| decode::<&[u8]>(&bytes).map(<[u8]>::to_vec));
        Some(file.map_err(|error| packed.error(error.cause())))
    }

    /// The import settings of a file that was packed as it is.
    pub(crate) fn settings(&self, id: AssetId) -> Option<Result<Value>> {
        let read = |bytes: Vec<u8>| {
            Value::decode(&mut reflect::Decoder::new(&bytes)).map_err(|_| damaged())
        };
        Some(self.file(Metadata::Settings.entry_key(id).0)?.and_then(read))
    }

    /// The id that a file named by `owner` had when they were cooked.
    pub(crate) fn link(&self, owner: AssetId, file: &FileRef) -> Option<AssetId> {
        self.0.entry_indices.get(&owner)?.iter().find_map(|&entry_index| {
            let Content::Imported { links } = &self.0.entries[entry_index].content else {
                return None;
            };
            let at = links.binary_search_by(|(name, _)| name.0.cmp(&file.0)).ok()?;
            Some(AssetId::from_u128(links[at].1))
        })
    }

    fn find(&self, id: AssetId, is_wanted: impl Fn(&Content) -> bool) -> Option<PackedAsset> {
        let mut entry_indices = self.0.entry_indices.get(&id)?.iter().copied();
        Some(PackedAsset(
            self.clone(),
            entry_indices.find(|&it| is_wanted(&self.0.entries[it].content))?,
        ))
    }
}

impl PackedAsset {
    fn entry(&self) -> &Entry {
        &self.0.0.entries[self.1]
    }

    fn range(&self) -> Range<usize> {
        self.entry().bytes.start as usize..self.entry().bytes.end as usize
    }

    /// The entry's bytes, decompressed if need be.
    pub(crate) fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        let stored = &self.0.0.bytes[self.range()];
        match self.entry().original_length {
            Some(length) => compression::decompress(stored, length).map(Cow::Owned),
            None => Ok(Cow::Borrowed(stored)),
        }
    }

    fn id(&self) -> AssetId {
        AssetId::from_u128(self.entry().id)
    }

    pub(crate) fn name(&self) -> &str {
        &self.entry().name
    }

    /// The bytes of this entry's file, if it has a [`Content::File`].
    pub(crate) fn file(&self) -> Option<Result<Vec<u8>>> {
        self.0.file(self.id())
    }

    pub(crate) fn link(&self, file: &FileRef) -> AssetId {
        self.0.link(self.id(), file).unwrap_or_default()
    }

    pub(crate) fn error(&self, cause: &str) -> Error {
        Error::about(&self.0.0.path, format!("{}: {cause}", self.entry().name))
    }

    pub(crate) fn texture(&self) -> Result<Texture> {
        let Content::Texture { width, height, ref settings } = self.entry().content else {
            return Err(self.error("this is not a texture"));
        };
        let (sides, settings) = (1..=limits::IMAGE_SIDE, settings.clone());
        let bytes = self.bytes().ok().filter(|bytes| {
            sides.contains(&width)
                && sides.contains(&height)
                && bytes.len() == width as usize * height as usize * 4
        });
        Ok(match bytes.ok_or_else(|| self.error("the texture is damaged"))? {
            Cow::Owned(pixels) => Texture::new(Image { width, height, pixels }, settings),
            Cow::Borrowed(_) => {
                Texture::mapped([width, height], self.0.0.bytes.part(self.range()), settings)
            }
        })
    }

    /// The data that an [`Importer`](crate::Importer) made from the asset's file, or `None` if the
    /// file was packed in another way. If that data is not a `T`, the result is an error that names
    /// the kind `K`.
    pub fn imported<K: AssetKind, T: Packable>(&self) -> Option<Result<T>> {
        let is_imported = |content: &Content| matches!(content, Content::Imported { .. });
        let packed = self.0.find(self.id(), is_imported)?;
        let data = packed.bytes().and_then(|bytes| {
            if bytes.starts_with(&T::TAG.to_le_bytes()) {
                return decode::<(u32, T)>(&bytes).map(|(_, data)| data);
            }
            // Decoding checks the hash, which tells a damaged tag from another type's tag.
            decode::<u32>(&bytes).and(Err(Error::new(format!("this is not a {} asset", K::NAME))))
        });
        Some(data.map_err(|error| self.error(error.cause())))
    }

    /// Checks a prefab's text against its hash, and gives it to `parse`.
    pub(crate) fn prefab<T>(&self, parse: fn(&str) -> Result<T>) -> Result<T> {
        let prefab = self.0.find(self.id(), |content| matches!(content, Content::Prefab));
        let bytes = prefab.as_ref().map(Self::bytes).transpose();
        let bytes = bytes.map_err(|error| self.error(error.cause()))?;
        let hash = self.0.file(Metadata::Hash.entry_key(self.id()).0).transpose()?;
        if hash.zip(bytes.as_ref()).is_some_and(|(hash, text)| hash != xxh3_64(text).to_le_bytes())
        {
            return Err(self.error(damaged().cause()));
        }
        let text = bytes.as_ref().and_then(|bytes| str::from_utf8(bytes).ok());
        let text = text.ok_or_else(|| self.error("this is not a prefab"))?;
        parse(text).map_err(|error| self.error(&error.to_string()))
    }
}

fn read_index(bytes: &[u8]) -> Result<Vec<Entry>> {
    let rest =
        bytes.strip_prefix(&MAGIC).ok_or_else(|| Error::new("this is not a Filbert pack"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let version = u32::from_le_bytes(*version);
    if !(OLDEST_VERSION..=VERSION).contains(&version) {
        return Err(Error::new(format!(
            "this pack has format version {version}, and this Filbert reads up to {VERSION}; \
             cook it again"
        )));
    }
    let index = u64::from_le_bytes(*rest.first_chunk().ok_or_else(damaged)?);
    let stored = usize::try_from(index).ok().and_then(|index| bytes.get(index..));
    let stored = stored.ok_or_else(damaged)?;
    let (mut entries, lengths): (Vec<Entry>, Vec<_>) =
        if version == OLDEST_VERSION { (decode(stored)?, Vec::new()) } else { decode(stored)? };
    entries.iter_mut().zip(lengths).for_each(|(entry, length)| entry.original_length = length);
    let fits = |entry: &Entry| entry.bytes.start <= entry.bytes.end && entry.bytes.end <= index;
    if entries.iter().all(fits) { Ok(entries) } else { Err(damaged()) }
}

pub(crate) fn damaged() -> Error {
    Error::new("the pack is damaged or cut short")
}

/// Encodes a value and appends a hash, so that damage is found before it can be read as a length.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::legacy());
    let mut bytes = bytes.expect("plain data always encodes");
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    let (bytes, hash) = bytes.split_last_chunk().ok_or_else(damaged)?;
    if xxh3_64(bytes).to_le_bytes() != *hash {
        return Err(damaged());
    }
    // bincode's size limit must be a constant, so all of it but `bytes.len()` is claimed in
    // advance. It then refuses a string that is longer than the input before allocating for it.
    // Lists are safe already, since serde grows them as their items arrive.
    const LIMIT: usize = isize::MAX as usize;
    let config = bincode::config::legacy().with_limit::<LIMIT>();
    let mut decoder = DecoderImpl::new(SliceReader::new(bytes), config, ());
    decoder.claim_bytes_read(LIMIT - bytes.len()).map_err(|_| damaged())?;
    BorrowCompat::<T>::borrow_decode(&mut decoder).map(|value| value.0).map_err(|_| damaged())
}
