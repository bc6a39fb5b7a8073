//! Tiled's tilesets and images.

use std::io::Cursor;

use filbert_assets::{GridSettings, ImageSource, Result};
use filbert_tiles::map::{TileFrame, TileImage, TileInfo, Tileset};
use image::ImageReader;

use super::objects::{self, properties};
use crate::sources::Sources;
use crate::text::{AtLine, Element, base64};

const ANCHORS: [(&str, Option<[f32; 2]>); 10] = [
    ("unspecified", None),
    ("topleft", Some([0.0, 0.0])),
    ("top", Some([0.5, 0.0])),
    ("topright", Some([1.0, 0.0])),
    ("left", Some([0.0, 0.5])),
    ("center", Some([0.5, 0.5])),
    ("right", Some([1.0, 0.5])),
    ("bottomleft", Some([0.0, 1.0])),
    ("bottom", Some([0.5, 1.0])),
    ("bottomright", Some([1.0, 1.0])),
];

pub fn read(set: &Element, sources: &mut Sources) -> Result<Tileset> {
    let grid = GridSettings {
        cell: [set.required("tilewidth")?, set.required("tileheight")?],
        margin: set.or("margin", 0)?,
        spacing: set.or("spacing", 0)?,
    };
    let image = image(set, sources)?;
    let tiles = set.all("tile").map(|tile| Ok((tile.required("id")?, read_tile(tile, sources)?)));
    let tiles: std::collections::BTreeMap<_, _> = tiles.collect::<Result<_>>()?;
    // Old files leave the counts out.
    let [columns, rows] = image.as_ref().map_or([0; 2], |image| grid.fit(image.size));
    let count = if image.is_some() { columns.saturating_mul(rows) } else { tiles.len() as u32 };
    let stated = |key, worked_out| Ok(set.optional(key)?.filter(|&n| n > 0).unwrap_or(worked_out));
    let offset = set.child("tileoffset").map(|offset| offset.pair(["x", "y"], [0.0; 2]));
    Ok(Tileset {
        name: set.string("name"),
        image,
        tile_size: grid.cell,
        margin: grid.margin,
        spacing: grid.spacing,
        columns: stated("columns", columns)?,
        tile_count: stated("tilecount", count)?,
        offset: offset.transpose()?.unwrap_or_default(),
        object_anchor: set.choice("objectalignment", &ANCHORS)?,
        fit_to_grid: set.get("tilerendersize") == Some("grid"),
        keep_aspect: set.get("fillmode") == Some("preserve-aspect-fit"),
        tiles,
        properties: properties(set, sources)?,
    })
}

fn read_tile(tile: &Element, sources: &mut Sources) -> Result<TileInfo> {
    let [x, y] = tile.pair(["x", "y"], [0; 2])?;
    let with_rect = |image: TileImage| {
        let [width, height] = tile.pair(["width", "height"], image.size)?;
        Ok((image, [x, y, width, height]))
    };
    let frames = tile.all("animation").flat_map(|animation| animation.all("frame")).map(|frame| {
        Ok(TileFrame { tile: frame.required("tileid")?, duration_ms: frame.required("duration")? })
    });
    let shapes = tile.all("objectgroup").flat_map(|group| group.all("object"));
    Ok(TileInfo {
        class: objects::class(tile).unwrap_or_default(),
        image: image(tile, sources)?.map(with_rect).transpose()?,
        animation: frames.collect::<Result<_>>()?,
        shapes: shapes.map(|shape| objects::shape(shape, sources)).collect::<Result<_>>()?,
        properties: properties(tile, sources)?,
    })
}

/// The image of a tileset, a tile or a layer.
pub fn image(owner: &Element, sources: &mut Sources) -> Result<Option<TileImage>> {
    let Some(image) = owner.child("image") else { return Ok(None) };
    let (source, actual) = match (image.get("source"), image.child("data")) {
        (Some(written), _) => {
            let file = sources.image(written, image.line)?;
            let size = sources.image_size(&file);
            (ImageSource::File(file), size)
        }
        (None, Some(data)) => {
            let bytes = base64(data.text.as_bytes()).at(data.line)?;
            let reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format().ok();
            let size = reader.and_then(|reader| reader.into_dimensions().ok()).map(Into::into);
            (ImageSource::Embedded(bytes), size)
        }
        (None, None) => return Ok(None),
    };
    let size = actual.unwrap_or(image.pair(["width", "height"], [0; 2])?);
    Ok(Some(TileImage { source, size, transparent: image.optional("trans")? }))
}
