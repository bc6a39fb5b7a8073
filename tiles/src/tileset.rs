//! Tilesets, and the settings of single tiles: collision, animation and autotiling.

use filbert_ecs::Reflect;
use filbert_scene::{AssetRef, Color, Region, kind};
use glam::{UVec2, Vec2};

/// Tiles cut from an image by a grid, and numbered in reading order from 0.
///
/// With no image, every tile is drawn in the layer's colour.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Tileset {
    /// The image.
    pub texture: AssetRef<kind::Texture>,
    /// A tile's width and height in texels.
    pub tile_size: UVec2,
    /// Texels before the first row and column.
    pub margin: u32,
    /// Texels between tiles.
    pub spacing: u32,
    /// How many cells wide and high a tile is drawn, from its cell's bottom left.
    pub span: Vec2,
    /// Shifts each tile right and up, in cells.
    pub offset: Vec2,
    /// Keeps texels square when they are enlarged, whatever the image's own filter.
    pub crisp: bool,
    /// A colour of the image that is drawn as transparent. The image is then not filtered.
    pub transparent: Option<Color>,
    /// The tiles that have settings of their own.
    pub tiles: Vec<TileInfo>,
}

/// The settings of one tile.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct TileInfo {
    /// The tile's index in the tileset.
    pub index: u32,
    /// Its collision shape, in place of the layer's own setting.
    pub collision: Option<TileCollision>,
    /// The tiles that it shows in turn; empty if it is still.
    pub animation: Vec<TileFrame>,
    /// How it fits itself to its neighbours.
    pub auto: AutoTile,
    /// An image of its own, in place of the tileset's.
    pub texture: AssetRef<kind::Texture>,
    /// Its texels, in place of those that the grid gives. Its size on the map follows.
    pub region: Region,
}

/// The collision shape of a cell.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub enum TileCollision {
    /// Nothing.
    #[default]
    None,
    /// The whole cell.
    Solid,
    /// The top of the cell, and only from above.
    OneWay,
    /// Shapes that turn and stretch with the tile, such as a slope.
    Polygons {
        /// Closed outlines, from (0, 0) at the tile's top left to (1, 1) at its bottom right.
        outlines: Vec<Vec<Vec2>>,
    },
}

/// A step of a tile's animation.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct TileFrame {
    /// A tile of the same tileset.
    pub index: u32,
    /// How long it shows.
    #[reflect(range = 0.0..=60.0)]
    pub seconds: f32,
}

/// How a tile is put together from quarters, chosen by which neighbours hold the same tile. The
/// numbers are tiles of the same tileset. It applies to orthogonal layers.
///
/// Each quarter looks at the three neighbours that touch it. If both sides and the corner join, it
/// is an interior piece. If only the two sides join, it is an inner corner. With one side it is an
/// edge, and with neither it is an outer corner. `Cut` takes each quarter from the same place in
/// one of its five tiles. Pieces may be animated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum AutoTile {
    /// It is drawn whole.
    #[default]
    None,
    /// Four pieces, each drawn at half size and turned to fit.
    Turned {
        /// Joined all round.
        interior: u32,
        /// Open along the top.
        edge: u32,
        /// Open along the top and the left.
        outer_corner: u32,
        /// Open only at the top left point.
        inner_corner: u32,
    },
    /// Five whole tiles whose quarters are used without rotation. Use it for art that is lit from
    /// one side or has an up direction.
    Cut {
        /// Joined all round.
        interior: u32,
        /// Open along the top and the bottom.
        horizontal: u32,
        /// Open along the left and the right.
        vertical: u32,
        /// Open all round.
        outer_corners: u32,
        /// Open only at its four corners.
        inner_corners: u32,
    },
}

impl Default for TileFrame {
    fn default() -> Self {
        Self { index: 0, seconds: 0.1 }
    }
}

impl Default for Tileset {
    fn default() -> Self {
        Self::new(AssetRef::NONE, UVec2::splat(16))
    }
}

impl Tileset {
    /// An image cut into tiles of this many texels, each of which fills a cell.
    pub fn new(texture: AssetRef<kind::Texture>, tile_size: UVec2) -> Self {
        let (span, offset) = (Vec2::ONE, Vec2::ZERO);
        Self {
            texture,
            tile_size,
            margin: 0,
            spacing: 0,
            span,
            offset,
            crisp: true,
            transparent: None,
            tiles: Vec::new(),
        }
    }

    /// A tile's own settings, if it has any. If it is listed twice, the first entry is used.
    pub fn info(&self, index: u32) -> Option<&TileInfo> {
        self.tiles.iter().find(|info| info.index == index)
    }

    /// How many cells wide and high a tile is drawn, before flips. Pass the tile's
    /// [`info`](Self::info): a tile with its own region scales [`span`](Self::span) by that
    /// region's size.
    pub fn span_of(&self, info: Option<&TileInfo>) -> Vec2 {
        match info.map(|info| info.region) {
            Some(Region { width: width @ 1.., height: height @ 1.., .. }) => {
                self.span * Vec2::new(width.into(), height.into()) / self.tile_size.as_vec2()
            }
            _ => self.span,
        }
    }
}
