//! Sprite sheets as assets: an image's frames, and the clips made of them.

use filbert_assets::files::paths;
use filbert_assets::{
    Asset, AssetType, ClipSettings, Direction, Error, FileKind, FileRef, FileRole, GridSettings,
    Image, Packable, PackedAsset, Result, Source, TextureSettings, limits,
};
use serde::{Deserialize, Serialize};

use crate::kind;

/// The most frames in a sprite sheet.
pub const MAX_FRAMES: u64 = 1 << 20;

/// An image's frames, and the animations made of them. Lengths are in pixels, with y down.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpriteSheet {
    /// The image.
    pub image: FileRef,
    /// Its width and height.
    pub size: [u32; 2],
    /// The frames, in the file's order.
    pub frames: Vec<Frame>,
    /// Named runs of frames: Aseprite's tags, or a sidecar's clips.
    pub tags: Vec<Tag>,
    /// TexturePacker's named lists of frames.
    pub sequences: Vec<Sequence>,
}

/// One picture of a sheet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Its name in the file, or its number in a grid.
    pub name: String,
    /// The left, top, width and height that it occupies in the image, so after any rotation.
    pub rect: [u32; 4],
    /// Whether it is stored rotated 90° clockwise.
    pub rotated: bool,
    /// Whether transparent edges were trimmed from it.
    pub trimmed: bool,
    /// The position of the trimmed, unrotated frame within the untrimmed picture.
    pub offset: [i32; 2],
    /// The untrimmed picture's width and height.
    pub source_size: [u32; 2],
    /// Its origin, as a fraction of the untrimmed picture from the top left.
    pub pivot: Option<[f32; 2]>,
    /// How long it shows, in milliseconds.
    pub duration_ms: Option<u32>,
}

/// A named run of frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tag {
    /// Its name.
    pub name: String,
    /// The first frame.
    pub from: u32,
    /// The last frame, which is included.
    pub to: u32,
    /// The order of play.
    pub direction: Direction,
    /// How many times it plays. With `None`, it loops for ever.
    pub repeat: Option<u32>,
    /// A frame rate that overrides its frames' durations.
    pub frames_per_second: Option<f32>,
}

/// A named list of frames.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sequence {
    /// Its name.
    pub name: String,
    /// Indices of frames.
    pub frames: Vec<u32>,
}

impl SpriteSheet {
    /// Cuts an image of this size into whole cells, row by row.
    pub fn from_grid(image: FileRef, size: [u32; 2], grid: &GridSettings) -> Result<Self> {
        let [columns, rows] = grid.fit(size);
        let count = u64::from(columns) * u64::from(rows);
        limits::check(count, MAX_FRAMES, "frames")?;
        if count == 0 {
            let ([a, b], [c, d]) = (grid.cell, size);
            return Err(Error::new(format!("no cell of {a} x {b} fits an image of {c} x {d}")));
        }
        let frame = |index: u32| {
            Some(Frame {
                name: index.to_string(),
                rect: grid.rect(index, columns)?,
                rotated: false,
                trimmed: false,
                offset: [0; 2],
                source_size: grid.cell,
                pivot: None,
                duration_ms: None,
            })
        };
        let frames = (0..count as u32).filter_map(frame).collect();
        Ok(Self { image, size, frames, tags: Vec::new(), sequences: Vec::new() })
    }
}

impl Tag {
    /// Converts a sidecar's clip, for a sheet with this many frames. Returns `None` if the clip
    /// covers no frame of the sheet.
    fn from_clip(clip: &ClipSettings, frames: u32) -> Option<Self> {
        let ClipSettings { from, direction, .. } = *clip;
        // In a tag, each direction of a ping-pong counts as one repeat.
        let bounces = matches!(direction, Direction::PingPong | Direction::PingPongReverse);
        let to = clip.to.min(frames.checked_sub(1)?);
        (from <= to).then(|| Self {
            name: clip.name.clone(),
            from,
            to,
            direction,
            repeat: (!clip.looping).then_some(1 + u32::from(bounces)),
            frames_per_second: Some(clip.frames_per_second).filter(|&rate| rate > 0.0),
        })
    }
}

filbert_assets::register!(AssetType::of_image_grids::<kind::SpriteSheet>().with_folder("sheets"));

/// A sheet comes from an importer, or from an image whose sidecar has a `grid`.
impl Asset for kind::SpriteSheet {
    type Data = SpriteSheet;

    fn import(source: &mut Source<'_>) -> Result<SpriteSheet> {
        if FileKind::of(source.path()) != Some(FileKind::Texture) {
            return source.run_importer()?.downcast().ok_or_else(|| source.wrong_kind::<Self>());
        }
        let (TextureSettings { grid, clips, .. }, path) = (source.settings(), source.path());
        let Image { width, height, .. } = Image::load(path)?;
        let grid =
            grid.ok_or_else(|| Error::about(path, "its sidecar has no `grid` to cut it by"))?;
        let sheet = SpriteSheet::from_grid(FileRef(paths::name_of(path)), [width, height], &grid);
        let mut sheet = sheet.map_err(|error| error.in_file(path))?;
        let frames = sheet.frames.len() as u32;
        sheet.tags.extend(clips.iter().filter_map(|clip| Tag::from_clip(clip, frames)));
        Ok(sheet)
    }

    fn placeholder() -> SpriteSheet {
        SpriteSheet::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<SpriteSheet>> {
        packed.imported::<Self, _>()
    }
}

impl Packable for SpriteSheet {
    const TAG: u32 = 5;

    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        vec![(&mut self.image, FileRole::Required)]
    }
}
