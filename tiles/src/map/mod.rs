//! Tile maps, tilesets and grids as assets. The types follow Tiled's data model.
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

/// An imported map. Its external tilesets and object templates have been read into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileMap {
    /// How cells are laid out.
    pub orientation: Orientation,
    /// The number of columns and rows. An infinite map's chunks may lie outside this size.
    pub size: [u32; 2],
    /// A cell's width and height. Tiles may be larger.
    pub tile_size: [u32; 2],
    /// Whether the map is unbounded, and so stores its cells in chunks.
    pub infinite: bool,
    /// The drawing order: whether cells are drawn from right to left, and whether from bottom to
    /// top.
    pub reversed: [bool; 2],
    /// The background colour, if the map has one.
    pub background: Option<[u8; 4]>,
    /// The camera position at which parallax shifts no layer.
    pub parallax_origin: [f32; 2],
    /// The tilesets that the map lists, in order of their first ids. Any that only its templates
    /// use come after them.
    pub tilesets: Vec<Tileset>,
    /// For each listed tileset, the [`Cell`] id of its first tile. Tiled calls this `firstgid`.
    pub first_ids: Vec<u32>,
    /// The layers, from back to front. A group comes before the layers in it.
    pub layers: Vec<Layer>,
    /// The map's custom properties.
    pub properties: Properties,
}

/// How a map's cells are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangular cells.
    Orthogonal,
    /// Diamond cells, which together form a larger diamond.
    Isometric,
    /// Diamond cells, with every other row or column shifted so that they fill a rectangle.
    Staggered(Stagger),
    /// Hexagonal cells. The number is the length of the two sides that lie along the staggered
    /// axis.
    Hexagonal(Stagger, u32),
}

/// Which rows or columns are shifted by half a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stagger {
    /// Whether columns are shifted down, rather than rows to the right.
    pub columns: bool,
    /// Whether the even rows or columns are shifted, rather than the odd ones.
    pub even: bool,
}

/// A layer of a map. Its visibility, opacity, tint, offset and parallax are its own, and still have
/// to be combined with those of the groups that it is in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// Its name, which may be empty or repeated.
    pub name: String,
    /// The class that the author gave it.
    pub class: String,
    /// The group that it is in, as an index into [`TileMap::layers`].
    pub parent: Option<u32>,
    /// Whether it is drawn.
    pub visible: bool,
    /// Its opacity, from 0 to 1.
    pub opacity: f32,
    /// A colour that multiplies the layer's colours.
    pub tint: [u8; 4],
    /// Its offset from its group, or from the map.
    pub offset: [f32; 2],
    /// How fast it scrolls as the camera moves. At 1, it scrolls with the map.
    pub parallax: [f32; 2],
    /// What it holds.
    pub content: LayerContent,
    /// The layer's custom properties.
    pub properties: Properties,
}

/// What a layer holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LayerContent {
    /// A grid of tiles. A finite map's layer has one chunk.
    Tiles(Vec<Chunk>),
    /// Shapes, text and freely placed tiles.
    Objects {
        /// The objects, in the file's order.
        objects: Vec<Object>,
        /// Whether the objects are drawn from top to bottom, instead of in the file's order.
        sort_by_y: bool,
    },
    /// One picture.
    Image {
        /// The picture, if one was chosen.
        image: Option<TileImage>,
        /// Whether it repeats along x, and along y.
        repeat: [bool; 2],
    },
    /// A group of other layers, each of which names this one as its parent.
    Group,
}

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chunk {
    /// Its first column and row.
    pub origin: [i32; 2],
    /// Its number of columns and rows.
    pub size: [u32; 2],
    /// The cells, row by row from the top.
    pub cells: Vec<Cell>,
}

/// A cell as Tiled stores it: a tile id that counts across all of the map's tilesets, with the
/// flips in the top four bits. [`TileMap::tile`] decodes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell(pub u32);

/// A decoded cell: a tile of one tileset, and its flips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    /// Its tileset, as an index into [`TileMap::tilesets`].
    pub tileset: u32,
    /// Its id within that tileset.
    pub id: u32,
    /// How it is flipped.
    pub flips: Flips,
}

/// How a tile is flipped. The diagonal flip applies first, and then the other two.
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
    /// The encoded images that are stored in the map file itself. Tilesets' images come first, and
    /// then layers'.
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

    /// Decodes a cell. Returns `None` if the cell is empty, or if its id is below every tileset's
    /// first id.
    pub fn tile(&self, cell: Cell) -> Option<Tile> {
        cell.resolve(&self.first_ids)
    }
}

impl LayerContent {
    /// A tile layer's chunks. The slice is empty for any other layer.
    pub fn chunks(&self) -> &[Chunk] {
        if let Self::Tiles(chunks) = self { chunks } else { &[] }
    }

    /// An object layer's objects. The slice is empty for any other layer.
    pub fn objects(&self) -> &[Object] {
        if let Self::Objects { objects, .. } = self { objects } else { &[] }
    }
}

impl Cell {
    /// The tile id, without the flip bits. It is 0 for an empty cell.
    pub fn id(self) -> u32 {
        self.0 & 0x0fff_ffff
    }

    /// How the cell's tile is flipped.
    pub fn flips(self) -> Flips {
        let [horizontal, vertical, diagonal, hexagonal] =
            [31, 30, 29, 28].map(|b| self.0 >> b & 1 == 1);
        Flips { horizontal, vertical, diagonal, hexagonal }
    }

    /// Like [`TileMap::tile`], given each tileset's first id, in ascending order.
    pub fn resolve(self, first_ids: &[u32]) -> Option<Tile> {
        let id = Some(self.id()).filter(|&id| id != 0)?;
        let tileset = first_ids.partition_point(|&first| first <= id).checked_sub(1)?;
        Some(Tile { tileset: tileset as u32, id: id - first_ids[tileset], flips: self.flips() })
    }
}

impl Flips {
    /// Maps a point of a cell to the point of the tile's image that is shown there. Both run from 0
    /// to 1, from the top left. It doesn't apply to hexagonal maps.
    pub fn source(self, [x, y]: [f32; 2]) -> [f32; 2] {
        let x = if self.horizontal { 1.0 - x } else { x };
        let y = if self.vertical { 1.0 - y } else { y };
        if self.diagonal { [y, x] } else { [x, y] }
    }
}
