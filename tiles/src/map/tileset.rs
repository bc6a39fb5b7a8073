//! Tilesets as Tiled describes them.

use std::collections::BTreeMap;

use filbert_assets::{GridSettings, ImageSource};
use serde::{Deserialize, Serialize};

use super::{Object, Properties};

/// A set of tiles. Either they are cut from one image by a grid, or each has an image of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tileset {
    /// Its name.
    pub name: String,
    /// The image that the tiles are cut from, unless each has its own.
    pub image: Option<TileImage>,
    /// A tile's width and height. If each tile has its own image, this is the largest size.
    pub tile_size: [u32; 2],
    /// The gap before the first row and column.
    pub margin: u32,
    /// The gap between tiles.
    pub spacing: u32,
    /// The number of tiles in a row of the image.
    pub columns: u32,
    /// How many tiles it has. Where each has its own image, ids may skip numbers.
    pub tile_count: u32,
    /// The offset at which each tile is drawn.
    pub offset: [f32; 2],
    /// The point of a tile object that lies at the object's position, from 0 to 1 from its top
    /// left. The default is the bottom left, or the bottom centre on an isometric map.
    pub object_anchor: Option<[f32; 2]>,
    /// Whether tiles are drawn at the size of the map's cells instead of their own.
    pub fit_to_grid: bool,
    /// Whether a tile drawn at another size keeps its proportions.
    pub keep_aspect: bool,
    /// The tiles that have settings of their own, by id.
    pub tiles: BTreeMap<u32, TileInfo>,
    /// The tileset's custom properties.
    pub properties: Properties,
}

/// An image that a map uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TileImage {
    /// The image's file, or its embedded bytes.
    pub source: ImageSource,
    /// Its width and height.
    pub size: [u32; 2],
    /// A colour that is drawn as transparent.
    pub transparent: Option<[u8; 4]>,
}

/// The settings of one tile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileInfo {
    /// The class that the author gave it.
    pub class: String,
    /// Its own image, and the left, top, width and height of the part used.
    pub image: Option<(TileImage, [u32; 4])>,
    /// The frames of its animation. The list is empty if it isn't animated.
    pub animation: Vec<TileFrame>,
    /// Its collision shapes, relative to its top left corner.
    pub shapes: Vec<Object>,
    /// The tile's custom properties.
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
    /// A tile's image, and the tile's left, top, width and height in that image. Returns `None` if
    /// there is no such tile.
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
