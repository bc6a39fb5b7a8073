//! Fonts, as the bytes of their files.

use std::fmt;

use filbert_ecs::Reflect;
use filbert_scene::kind;
use serde::{Deserialize, Serialize};

use crate::database::{Asset, AssetType, Source};
use crate::error::Result;
use crate::pack::{Packable, PackedAsset};

/// A font file that is known to parse, with the facts that a font menu shows.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Font {
    /// The family's name, or else the file's.
    pub family: String,
    /// Which face of the file this is, from 0.
    pub face: u32,
    /// How many glyphs the face has.
    pub glyphs: u16,
    /// The font's units in one em.
    pub units_per_em: u16,
    /// The whole file, for a shaper and a rasteriser.
    pub bytes: Vec<u8>,
}

/// How to import a font.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct FontSettings {
    /// Which face of a collection to use, from 0.
    pub face: u32,
}

impl Default for Font {
    fn default() -> Self {
        Self { family: String::new(), face: 0, glyphs: 0, units_per_em: 1000, bytes: Vec::new() }
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({:?}, face {})", self.family, self.face)
    }
}

inventory::submit!(
    AssetType::of::<kind::Font>().with_settings::<FontSettings>().with_folder("fonts")
);

impl Asset for kind::Font {
    type Data = Font;

    fn import(source: &mut Source<'_>) -> Result<Font> {
        source.import::<Self>()
    }

    fn placeholder() -> Font {
        Font::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Font>> {
        packed.imported::<Self, _>()
    }
}

impl Packable for Font {
    const TAG: u32 = 7;
}
