//! A tile layer's data, in each of its encodings.

use std::io::Read;

use filbert_assets::{Error, Place, Result, excerpt};
use filbert_tiles::map::{Cell, Chunk, TileMap};
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use crate::limits::Budget;
use crate::text::{AtLine, Attribute, Element, base64};

pub fn read(layer: &Element, map: &TileMap, budget: &mut Budget) -> Result<Vec<Chunk>> {
    let data = layer.child("data").ok_or_else(|| layer.error("the layer has no data"))?;
    let mut chunk = |holder: &Element, origin, size: [u32; 2]| {
        let count = u64::from(size[0]) * u64::from(size[1]);
        budget.spend(count).at(holder.line)?;
        let cells = decode(data, holder, count as usize).at(holder.line)?;
        if cells.len() as u64 != count {
            let ([width, height], found) = (size, cells.len());
            let found = if found as u64 > count { "more".to_owned() } else { found.to_string() };
            return Err(holder.error(format!(
                "the layer {} should have {width} x {height} cells here, but has {found}",
                excerpt(&layer.string("name"))
            )));
        }
        Ok(Chunk { origin, size, cells })
    };
    let is_blank = data.text.trim().is_empty() && data.children.is_empty();
    if data.child("chunk").is_none() && !(map.infinite && is_blank) {
        return Ok(vec![chunk(data, [0; 2], layer.pair(["width", "height"], map.size)?)?]);
    }
    let each = data.all("chunk").map(|holder| {
        let size = [holder.required("width")?, holder.required("height")?];
        chunk(holder, holder.pair(["x", "y"], [0; 2])?, size)
    });
    each.collect()
}

/// Decodes at most one cell more than expected, so that a small file can't fill memory.
fn decode(data: &Element, holder: &Element, expected: usize) -> Result<Vec<Cell>> {
    match data.get("encoding") {
        None => holder.all("tile").map(|tile| tile.or("gid", 0).map(Cell)).collect(),
        Some("csv") => {
            let words = (holder.line..).zip(holder.text.lines()).flat_map(|(line, text)| {
                let words = text.split(',').map(str::trim).filter(|word| !word.is_empty());
                words.map(move |word| (line, word))
            });
            let cell = |(line, word)| {
                let bad =
                    || Place::line(line).error(format!("{} is not a tile's id", excerpt(word)));
                // Programs with only signed integers write a flipped tile as a negative one.
                let signed = || i32::parse(word).filter(|&id| id < -1).map(i32::cast_unsigned);
                u32::parse(word).or_else(signed).map(Cell).ok_or_else(bad)
            };
            words.take(expected + 1).map(cell).collect()
        }
        Some("base64") => {
            let packed = base64(holder.text.as_bytes())?;
            let bytes = inflate(&packed, data.get("compression"), (expected as u64 + 1) * 4)?;
            let (words, rest) = bytes.as_chunks();
            if !rest.is_empty() {
                return Err(Error::new("the layer's data ends in the middle of a cell"));
            }
            Ok(words.iter().map(|&word| Cell(u32::from_le_bytes(word))).collect())
        }
        Some(other) => Err(data.error(format!("the encoding {} is unknown", excerpt(other)))),
    }
}

fn inflate(packed: &[u8], compression: Option<&str>, limit: u64) -> Result<Vec<u8>> {
    let broken =
        |cause: String| Error::new(format!("the layer's data cannot be unpacked: {cause}"));
    let reader: Box<dyn Read> = match compression {
        None => Box::new(packed),
        Some("zlib") => Box::new(ZlibDecoder::new(packed)),
        Some("gzip") => Box::new(GzDecoder::new(packed)),
        Some("zstd") => Box::new(StreamingDecoder::new(packed).map_err(|e| broken(e.to_string()))?),
        Some(other) => {
            return Err(broken(format!("the compression {} is unknown", excerpt(other))));
        }
    };
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes).map_err(|error| broken(error.to_string()))?;
    Ok(bytes)
}
