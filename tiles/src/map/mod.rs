//! Tile maps, tilesets and grids as assets. The model is Tiled's.
//!
//! Lengths are in pixels from the top left, with y down, and
//! colours are sRGB red, green, blue and alpha.

mod asset;
mod grid;
mod object;
mod tileset;

use filbert_assets::ImageSource;
use serde::{Deserialize, Serialize};

pub use grid::TileGrid;
pub use object::{Align, Object, ObjectShape, ObjectText, Properties, Property};
pub use tileset::{TileFrame, TileImage, TileInfo, Tileset};

/// A map, with its tilesets and templates read in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileMap {
    /// How cells are laid out.
    pub orientation: Orientation,
    /// Columns and rows. An infinite map's chunks may lie outside them.
    pub size: [u32; 2],
    /// A cell's width and height. Tiles may be larger.
    pub tile_size: [u32; 2],
    /// Whether it has no edges.
    pub infinite: bool,
    /// Whether cells are drawn from right to left, and whether from bottom to top.
    pub reversed: [bool; 2],
    /// What lies behind all layers.
    pub background: Option<[u8; 4]>,
    /// Where the view must be for parallax to shift nothing.
    pub parallax_origin: [f32; 2],
    /// Those that the map lists, in order of id, then those that only its templates use.
    pub tilesets: Vec<Tileset>,
    /// The id in a [`Cell`] of each listed tileset's first tile.
    pub first_ids: Vec<u32>,
    /// From back to front, with each group before its layers.
    pub layers: Vec<Layer>,
    /// The author's own values.
    pub properties: Properties,
}

/// How a map's cells are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangles.
    Orthogonal,
    /// Diamonds, in a diamond.
    Isometric,
    /// Diamonds, in a rectangle.
    Staggered(Stagger),
    /// Hexagons, with the length of the sides that lie along the staggered axis.
    Hexagonal(Stagger, u32),
}

/// Which cells are shifted by a half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stagger {
    /// Columns are shifted down, rather than rows to the right.
    pub columns: bool,
    /// The even ones are shifted, rather than the odd.
    pub even: bool,
}

/// A layer. Its visibility, opacity, tint, offset and parallax combine with its groups'.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// Its name, which may be empty or repeated.
    pub name: String,
    /// The author's own type for it.
    pub class: String,
    /// Its group, as an index of [`TileMap::layers`].
    pub parent: Option<u32>,
    /// Whether it is drawn.
    pub visible: bool,
    /// From 0 to 1.
    pub opacity: f32,
    /// Multiplies its colours.
    pub tint: [u8; 4],
    /// Shifts it.
    pub offset: [f32; 2],
    /// How fast it scrolls with the view; 1 is with the map.
    pub parallax: [f32; 2],
    /// What it holds.
    pub content: LayerContent,
    /// The author's own values.
    pub properties: Properties,
}

/// What a layer holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LayerContent {
    /// Cells. A finite map's layer has one chunk.
    Tiles(Vec<Chunk>),
    /// Shapes, text and freely placed tiles.
    Objects {
        /// In the file's order.
        objects: Vec<Object>,
        /// Whether they are drawn from top to bottom instead of in that order.
        sort_by_y: bool,
    },
    /// One picture.
    Image {
        /// The picture, if one was chosen.
        image: Option<TileImage>,
        /// Whether it repeats along x, and along y.
        repeat: [bool; 2],
    },
    /// Other layers, which name this as their parent.
    Group,
}

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chunk {
    /// Its first column and row.
    pub origin: [i32; 2],
    /// Its columns and rows.
    pub size: [u32; 2],
    /// Row by row from the top.
    pub cells: Vec<Cell>,
}

/// A tile's id across all of a map's tilesets, and its flips; see [`TileMap::tile`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell(pub u32);

/// A tile as it is placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    /// An index of [`TileMap::tilesets`].
    pub tileset: u32,
    /// Its id within that tileset.
    pub id: u32,
    /// How it is turned.
    pub flips: Flips,
}

/// How a tile is turned: the diagonal flip first, then the other two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flips {
    /// Left and right swap.
    pub horizontal: bool,
    /// Top and bottom swap.
    pub vertical: bool,
    /// x and y swap. On a hexagonal map this is instead a turn of 60° clockwise.
    pub diagonal: bool,
    /// On a hexagonal map, a turn of 120° clockwise.
    pub hexagonal: bool,
}

impl Default for TileMap {
    fn default() -> Self {
        Self {
            orientation: Orientation::Orthogonal,
            size: [0; 2],
            tile_size: [1; 2],
            infinite: false,
            reversed: [false; 2],
            background: None,
            parallax_origin: [0.0; 2],
            tilesets: Vec::new(),
            first_ids: Vec::new(),
            layers: Vec::new(),
            properties: Properties::new(),
        }
    }
}

impl TileMap {
    /// The encoded images that are stored in the map itself: its tilesets', and then its layers'.
    pub fn embedded_images(&self) -> impl Iterator<Item = &[u8]> {
        let of_tilesets = self.tilesets.iter().flat_map(|tileset| {
            let of_tiles = tileset.tiles.values().filter_map(|tile| Some(&tile.image.as_ref()?.0));
            tileset.image.iter().chain(of_tiles)
        });
        let of_layers = self.layers.iter().filter_map(|layer| match &layer.content {
            LayerContent::Image { image, .. } => image.as_ref(),
            _ => None,
        });
        of_tilesets.chain(of_layers).filter_map(|image| match &image.source {
            ImageSource::Embedded(bytes) => Some(bytes.as_slice()),
            ImageSource::File(_) => None,
        })
    }

    /// The tile in a cell: none if it is empty, or its id comes before every tileset's.
    pub fn tile(&self, cell: Cell) -> Option<Tile> {
        cell.resolve(&self.first_ids)
    }
}

impl LayerContent {
    /// A tile layer's chunks; none for other layers.
    pub fn chunks(&self) -> &[Chunk] {
        if let Self::Tiles(chunks) = self { chunks } else { &[] }
    }

    /// An object layer's objects; none for other layers.
    pub fn objects(&self) -> &[Object] {
        if let Self::Objects { objects, .. } = self { objects } else { &[] }
    }
}

impl Cell {
    /// The id without its flips; 0 is empty.
    pub fn id(self) -> u32 {
        self.0 & 0x0fff_ffff
    }

    /// How its tile is turned.
    pub fn flips(self) -> Flips {
        let [horizontal, vertical, diagonal, hexagonal] =
            [31, 30, 29, 28].map(|b| self.0 >> b & 1 == 1);
        Flips { horizontal, vertical, diagonal, hexagonal }
    }

    /// The tile in it, given the id of each tileset's first tile, in order.
    pub fn resolve(self, first_ids: &[u32]) -> Option<Tile> {
        let id = Some(self.id()).filter(|&id| id != 0)?;
        let tileset = first_ids.partition_point(|&first| first <= id).checked_sub(1)?;
        Some(Tile { tileset: tileset as u32, id: id - first_ids[tileset], flips: self.flips() })
    }
}

impl Flips {
    /// The point of a tile's image that shows at a point of its cell, on a map that isn't
    /// hexagonal. Both run from 0 to 1, from the top left.
    pub fn source(self, [x, y]: [f32; 2]) -> [f32; 2] {
        let x = if self.horizontal { 1.0 - x } else { x };
        let y = if self.vertical { 1.0 - y } else { y };
        if self.diagonal { [y, x] } else { [x, y] }
    }
}
