//! The settings in a texture's sidecar that cut it into the frames of a sprite sheet.

use filbert_ecs::prelude::*;
use serde::{Deserialize, Serialize};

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

/// The order in which a clip's frames play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Direction {
    /// First to last.
    #[default]
    Forward,
    /// Last to first.
    Reverse,
    /// First to last, and back.
    PingPong,
    /// Last to first, and back.
    #[serde(rename = "pingpong_reverse")]
    PingPongReverse,
}
