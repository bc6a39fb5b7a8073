//! The tiles that a map draws from.

use std::collections::BTreeMap;

use filbert_assets::{GridSettings, ImageSource};
use serde::{Deserialize, Serialize};

use super::{Object, Properties};

/// Tiles cut from one image by a grid, or each with an image of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tileset {
    /// Its name.
    pub name: String,
    /// The image that the grid cuts.
    pub image: Option<TileImage>,
    /// A tile's width and height; the largest, if each has its own image.
    pub tile_size: [u32; 2],
    /// The gap before the first row and column.
    pub margin: u32,
    /// The gap between tiles.
    pub spacing: u32,
    /// Tiles in a row of the image.
    pub columns: u32,
    /// How many tiles it has. Where each has its own image, ids may skip numbers.
    pub tile_count: u32,
    /// Shifts each tile as it is drawn.
    pub offset: [f32; 2],
    /// The point of a tile object that its position names, from 0 to 1 from its top left. With
    /// none it is the bottom left, or the bottom centre on an isometric map.
    pub object_anchor: Option<[f32; 2]>,
    /// Whether tiles are drawn at the size of the map's cells instead of their own.
    pub fit_to_grid: bool,
    /// Whether a tile drawn at another size keeps its proportions.
    pub keep_aspect: bool,
    /// The tiles that have more to say, by id.
    pub tiles: BTreeMap<u32, TileInfo>,
    /// The author's own values.
    pub properties: Properties,
}

/// An image that a map uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TileImage {
    /// Where it is.
    pub source: ImageSource,
    /// Its width and height.
    pub size: [u32; 2],
    /// A colour that is to be drawn as clear.
    pub transparent: Option<[u8; 4]>,
}

/// What is particular to one tile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileInfo {
    /// The author's own type for it.
    pub class: String,
    /// Its own image, and the left, top, width and height of the part used.
    pub image: Option<(TileImage, [u32; 4])>,
    /// The tiles that it shows in turn; empty if it is still.
    pub animation: Vec<TileFrame>,
    /// Its collision shapes, from its top left.
    pub shapes: Vec<Object>,
    /// The author's own values.
    pub properties: Properties,
}

/// A step of a tile's animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TileFrame {
    /// The id of a tile in the same tileset.
    pub tile: u32,
    /// How long it shows, in milliseconds.
    pub duration_ms: u32,
}

impl Default for Tileset {
    fn default() -> Self {
        Self {
            name: String::new(),
            image: None,
            tile_size: [1; 2],
            margin: 0,
            spacing: 0,
            columns: 0,
            tile_count: 0,
            offset: [0.0; 2],
            object_anchor: None,
            fit_to_grid: false,
            keep_aspect: false,
            tiles: BTreeMap::new(),
            properties: Properties::new(),
        }
    }
}

impl Tileset {
    /// A tile's image, and its left, top, width and height there; none if there is no such tile.
    pub fn region(&self, id: u32) -> Option<(&TileImage, [u32; 4])> {
        if let Some((image, rect)) = self.tiles.get(&id).and_then(|tile| tile.image.as_ref()) {
            return Some((image, *rect));
        }
        let image = self.image.as_ref().filter(|_| id < self.tile_count)?;
        let grid =
            GridSettings { cell: self.tile_size, margin: self.margin, spacing: self.spacing };
        Some((image, grid.rect(id, self.columns)?))
    }
}
