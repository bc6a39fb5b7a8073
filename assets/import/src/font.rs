//! TrueType and OpenType fonts.

use filbert_assets::{Error, Font, FontSettings, Result};
use ttf_parser::{Face, name_id};

use crate::sources::Sources;

pub(super) fn read(sources: &mut Sources, settings: FontSettings) -> Result<Font> {
    let bytes = sources.read()?;
    let (index, faces) = (settings.face, ttf_parser::fonts_in_collection(&bytes).unwrap_or(1));
    if index >= faces {
        return Err(Error::new(format!("there is no face {index}; the font has {faces}")));
    }
    let face = Face::parse(&bytes, index).map_err(|error| {
        Error::new(format!("this is not a whole TrueType or OpenType font: {error}"))
    })?;
    // The parser ignores a table that lies past the end of the file, which would lose glyphs
    // silently.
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
