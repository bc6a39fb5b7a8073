//! Files that a game reads as text: tables, dialogue, translations and credits.
//!
//! Such a file has no sidecar and is not packed until something uses it, since a project's folder
//! also holds notes and other programs' files.

mod bindings;
mod table;

use std::path::Path;

use filbert_scene::kind;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::bindings::add_bindings;
use crate::database::{Asset, AssetType, Source};
use crate::error::Result;
use crate::files::{FileKind, Text, paths};

/// The extensions of files that are taken to be text, even if they also load as another kind.
const EXTENSIONS: [&str; 11] =
    ["txt", "csv", "tsv", "json", "xml", "md", "yaml", "yml", "toml", "ini", "cfg"];

/// The text of a file. It has no byte-order mark, and every line ends in `\n`, so a game reads the
/// same text whichever system saved the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextAsset {
    text: String,
    /// A hash of the text, by which scripts tell that their copy is up to date.
    hash: u64,
    is_placeholder: bool,
}

impl TextAsset {
    /// A text made in code.
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { hash: xxh3_64(text.as_bytes()), text, is_placeholder: false }
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether this is the empty text that stands in for a missing or unreadable file.
    pub fn is_placeholder(&self) -> bool {
        self.is_placeholder
    }

    /// Whether a file's extension is one that text usually has, such as `.txt`, `.csv` or `.json`.
    /// Other files load as text too, unless they are another kind of asset.
    pub fn has_extension(path: &Path) -> bool {
        EXTENSIONS.contains(&&*paths::extension(path))
    }
}

inventory::submit!(AssetType::of::<kind::TextAsset>());

impl Asset for kind::TextAsset {
    type Data = TextAsset;

    fn import(source: &mut Source<'_>) -> Result<TextAsset> {
        let path = source.path();
        // A pack holds these files converted or not at all, so an export could not read their text.
        if !TextAsset::has_extension(path)
            && (FileKind::of(path).is_some() || AssetType::of_file(path).is_some())
        {
            return Err(source.error(None, "this kind of file can't be read as a TextAsset"));
        }
        let text = Text::decode_owned(source.read()?);
        text.require_valid().map_err(|error| error.in_file(path))?;
        Ok(TextAsset::new(text.with_plain_line_endings().into_string()))
    }

    fn placeholder() -> TextAsset {
        TextAsset { is_placeholder: true, ..Self::none() }
    }

    fn none() -> TextAsset {
        TextAsset::new("")
    }
}
