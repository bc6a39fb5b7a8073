//! Sprite sheets: described by Aseprite's or TexturePacker's JSON.

use filbert_animation::sheet::{Frame, Sequence, SpriteSheet, Tag};
use filbert_assets::{Direction, FileRef, Result, excerpt};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::limits;
use crate::sources::Sources;
use crate::text::{AtLine, Json, Lines};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenFrame {
    filename: Option<String>,
    frame: Rect,
    #[serde(default)]
    rotated: bool,
    #[serde(default)]
    trimmed: bool,
    sprite_source_size: Option<Point>,
    source_size: Option<Size>,
    pivot: Option<Point>,
    anchor: Option<Point>,
    duration: Option<f64>,
}

#[derive(Deserialize)]
struct Rect {
    x: Whole,
    y: Whole,
    w: Whole,
    h: Whole,
}

#[derive(Deserialize)]
struct Size {
    w: Whole,
    h: Whole,
}

#[derive(Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

/// A length or a frame's number. Some packers write these with a decimal point.
#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Whole(u32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(length: f64) -> Result<Self, String> {
        let fits = (0.0..=f64::from(u32::MAX)).contains(&length);
        fits.then(|| Self(length.round() as u32))
            .ok_or(format!("{length:?} is not a length or a frame's number"))
    }
}

#[derive(Deserialize)]
struct WrittenTag {
    #[serde(default)]
    name: String,
    from: Whole,
    to: Whole,
    #[serde(default)]
    direction: Direction,
}

pub(super) fn read(sources: &mut Sources) -> Result<SpriteSheet> {
    let text = sources.read_text()?;
    let lines = Lines::new(&text);
    let root = Json::root(&lines)?;
    // Phaser's variant keeps the frames and the image's name together, in a list of pages.
    let (page, meta) = match root.get("textures")? {
        Some(pages) => match pages.items()?[..] {
            [page] => (page, page),
            _ => return Err(pages.error("export the sheet with one image to each JSON file")),
        },
        None => (root, root.get("meta")?.unwrap_or(root)),
    };
    let image = image(meta, sources)?;
    let stated = meta.get("size")?.map(|size| size.parse::<Size>()).transpose()?;
    let size = sources.image_size(&image).or(stated.map(|Size { w, h }| [w.0, h.0]));

    let list = page.get("frames")?.ok_or_else(|| page.error("the sheet has no `frames`"))?;
    let written = match list.is_object() {
        true => list.entries()?,
        false => (0..).map(|index: u32| index.to_string()).zip(list.items()?).collect(),
    };
    limits::check(written.len() as u64, limits::FRAMES, "frames").at(list.line())?;
    let frames = written.into_iter().map(|(name, json)| frame(name, json, size));
    let frames = frames.collect::<Result<Vec<_>>>()?;
    let reach = |axis| frames.iter().map(|frame| end(frame.rect, axis)).max().unwrap_or(0);

    let mut tags = Vec::new();
    for json in meta.get("frameTags")?.map_or(Ok(Vec::new()), |tags| tags.items())? {
        tags.extend(tag(json, frames.len() as u32, sources)?);
    }
    for slice in meta.get("slices")?.map_or(Ok(Vec::new()), |slices| slices.items())? {
        let name = slice.get("name")?.map(|name| name.parse()).transpose()?;
        sources.unused("slices", name);
    }
    let sequences = root.get("animations")?.filter(Json::is_object);
    let sequences =
        sequences.map_or(Ok(Vec::new()), |all| read_sequences(all, &frames, sources))?;
    Ok(SpriteSheet { image, size: size.unwrap_or([0, 1].map(reach)), frames, tags, sequences })
}

/// The image that the sheet names, or else the image that has the same name as the sheet's file.
fn image(meta: Json<'_>, sources: &mut Sources) -> Result<FileRef> {
    let entry = meta.get("image")?;
    let named = entry.map(|name| name.parse::<String>()).transpose()?;
    let stem = sources.stem();
    let stems = [&*stem, stem.rsplit_once('.').map_or(&*stem, |(short, _)| short)];
    let same_named = stems.map(|stem| ["png", "jpg", "jpeg"].map(|kind| format!("{stem}.{kind}")));
    let named = named.filter(|name| !name.is_empty());
    let candidates: Vec<_> = named.iter().chain(same_named.as_flattened()).collect();
    let found = candidates.iter().find(|name| sources.exists(name)).unwrap_or(&candidates[0]);
    sources.image(found, entry.map_or(0, |entry| entry.line()))
}

fn end(rect: [u32; 4], axis: usize) -> u32 {
    rect[axis].saturating_add(rect[axis + 2])
}

fn frame(key: String, json: Json<'_>, image_size: Option<[u32; 2]>) -> Result<Frame> {
    let written: WrittenFrame = json.parse()?;
    let name = written.filename.unwrap_or(key);
    let Rect { x, y, w, h } = written.frame;
    let rect = if written.rotated { [x.0, y.0, h.0, w.0] } else { [x.0, y.0, w.0, h.0] };
    if let Some([width, height]) = image_size
        && (end(rect, 0) > width || end(rect, 1) > height)
    {
        let name = excerpt(&name);
        return Err(json.error(format!("the frame {name} leaves the image of {width} x {height}")));
    }
    Ok(Frame {
        name,
        rect,
        rotated: written.rotated,
        trimmed: written.trimmed,
        offset: written.sprite_source_size.map_or([0; 2], |at| [at.x as i32, at.y as i32]),
        source_size: written.source_size.map_or([w.0, h.0], |size| [size.w.0, size.h.0]),
        pivot: written.pivot.or(written.anchor).map(|pivot| [pivot.x, pivot.y]),
        duration_ms: written.duration.map(|duration| duration.round() as u32),
    })
}

fn tag(json: Json<'_>, frames: u32, sources: &mut Sources) -> Result<Option<Tag>> {
    let WrittenTag { name, from: Whole(from), to: Whole(to), direction } = json.parse()?;
    if from > to {
        return Err(json.error(format!("the tag {} ends before it starts", excerpt(&name))));
    }
    // Aseprite writes every tag even when it exports only some frames.
    if to >= frames {
        let cause = format!("the tag {} runs past the sheet's {frames} frames", excerpt(&name));
        sources.warn(json.line(), cause);
    }
    let count = |count: Json<'_>| {
        let cause =
            || count.error(format!("`repeat` should be a count, not {}", excerpt(count.text)));
        count.text.trim_matches('"').parse::<u32>().map_err(|_| cause())
    };
    let repeat = json.get("repeat")?.map(count).transpose()?.filter(|&count| count > 0);
    Ok((from < frames).then(|| Tag {
        name,
        from,
        to: to.min(frames - 1),
        direction,
        repeat,
        frames_per_second: None,
    }))
}

fn read_sequences(all: Json<'_>, frames: &[Frame], sources: &mut Sources) -> Result<Vec<Sequence>> {
    let indices: FxHashMap<_, _> = frames.iter().map(|frame| &frame.name).zip(0..).collect();
    let mut sequences = Vec::new();
    for (name, json) in all.entries()? {
        let names: Vec<String> = json.parse()?;
        let frames: Vec<u32> = names.iter().filter_map(|name| indices.get(name).copied()).collect();
        if frames.len() < names.len() {
            let cause = format!("the animation {} names frames not in this sheet", excerpt(&name));
            sources.warn(json.line(), cause);
        }
        sequences.push(Sequence { name, frames });
    }
    Ok(sequences)
}
