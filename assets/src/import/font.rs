//! TrueType and OpenType fonts.

use std::fmt;

use serde::{Deserialize, Serialize};
use ttf_parser::{Face, name_id};

use super::{FontSettings, Sources};
use crate::error::{Error, Result};

/// A font file that is known to parse, with what a menu would say of it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({:?}, face {})", self.family, self.face)
    }
}

pub(super) fn read(sources: &mut Sources, settings: FontSettings) -> Result<Font> {
    let bytes = sources.read()?;
    let (index, faces) = (settings.face, ttf_parser::fonts_in_collection(&bytes).unwrap_or(1));
    if index >= faces {
        return Err(Error::new(format!("there is no face {index}; the font has {faces}")));
    }
    let face = Face::parse(&bytes, index).map_err(|error| {
        Error::new(format!("this is not a whole TrueType or OpenType font: {error}"))
    })?;
    // The parser passes over a table that lies past the end, which would lose glyphs silently.
    let mut records = face.raw_face().table_records.into_iter();
    if records.any(|table| u64::from(table.offset) + u64::from(table.length) > bytes.len() as u64) {
        return Err(Error::new("the font is cut short"));
    }
    let tables = face.tables();
    if tables.glyf.is_none() && tables.cff.is_none() && !face.is_variable() {
        sources.warn(0, "the font has no outlines, and Filbert does not use bitmap glyphs yet");
    }
    let name =
        |id| face.names().into_iter().filter(|n| n.name_id == id).find_map(|n| n.to_string());
    let family = name(name_id::TYPOGRAPHIC_FAMILY).or_else(|| name(name_id::FAMILY));
    Ok(Font {
        family: family.unwrap_or_else(|| sources.stem()),
        face: index,
        glyphs: face.number_of_glyphs(),
        units_per_em: face.units_per_em(),
        bytes,
    })
}
