//! The choices that an asset's sidecar can make about its import.

use filbert_ecs::prelude::*;

use super::{Direction, Tag};

/// Settings for every format; an import uses only those for its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ImportSettings {
    /// For glTF, OBJ, FBX and `.mesh`.
    pub model: ModelSettings,
    /// For WAV and Ogg.
    pub sound: SoundSettings,
    /// For fonts.
    pub font: FontSettings,
}

/// How to import a model.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ModelSettings {
    /// Multiplies the model's size, after its units have become metres.
    pub scale: f32,
    /// Whether to keep the file's cameras.
    pub cameras: bool,
    /// Whether to keep the file's lights.
    pub lights: bool,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self { scale: 1.0, cameras: true, lights: true }
    }
}

/// How to import a sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct SoundSettings {
    /// Whether to mix the channels into one.
    pub mono: bool,
}

/// How to import a font.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct FontSettings {
    /// Which face of a collection to use, from 0.
    pub face: u32,
}

/// How to cut an image into equal frames. All are in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
pub struct GridSettings {
    /// A frame's width and height.
    pub cell: [u32; 2],
    /// The gap above the first row and left of the first column.
    pub margin: u32,
    /// The gap between frames.
    pub spacing: u32,
}

impl GridSettings {
    /// How many whole columns and rows fit in an image.
    pub fn fit(&self, size: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| {
            let (cell, spacing) = (u64::from(self.cell[axis]), u64::from(self.spacing));
            let room = u64::from(size[axis].saturating_sub(self.margin)) + spacing;
            if cell == 0 { 0 } else { (room / (cell + spacing)) as u32 }
        })
    }

    /// The left, top, width and height of a cell, counted along the rows.
    pub fn rect(&self, index: u32, columns: u32) -> Option<[u32; 4]> {
        let start = |place: u32, cell: u32| {
            cell.checked_add(self.spacing)?.checked_mul(place)?.checked_add(self.margin)
        };
        let [width, height] = self.cell;
        let left = start(index.checked_rem(columns)?, width)?;
        Some([left, start(index / columns, height)?, width, height])
    }
}

/// A named run of a grid's frames, which are counted along the rows from 0.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ClipSettings {
    /// What an animation's `clip` calls it.
    pub name: String,
    /// The first frame.
    pub from: u32,
    /// The last frame, which is included.
    pub to: u32,
    /// Its pace.
    #[reflect(range = 0.1..=120.0)]
    pub frames_per_second: f32,
    /// The order of play.
    pub direction: Direction,
    /// Whether it plays for ever, or only once.
    pub looping: bool,
}

impl Default for ClipSettings {
    fn default() -> Self {
        Self {
            name: String::new(),
            from: 0,
            to: 0,
            frames_per_second: 12.0,
            direction: Direction::Forward,
            looping: true,
        }
    }
}

impl ClipSettings {
    /// As a tag of a sheet with this many frames, unless it has none of them.
    pub(crate) fn tag(&self, frames: u32) -> Option<Tag> {
        let Self { from, direction, .. } = *self;
        // A tag counts each way as a pass.
        let bounces = matches!(direction, Direction::PingPong | Direction::PingPongReverse);
        let to = self.to.min(frames.checked_sub(1)?);
        (from <= to).then(|| Tag {
            name: self.name.clone(),
            from,
            to,
            direction,
            repeat: (!self.looping).then_some(1 + u32::from(bounces)),
            frames_per_second: Some(self.frames_per_second).filter(|&pace| pace > 0.0),
        })
    }
}
