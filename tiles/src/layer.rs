//! One layer of a tile map.

use filbert_ecs::Reflect;
use filbert_scene::{Color, Surface};
use glam::{Affine2, BVec2, IVec2, Mat2, Vec2};

use crate::{CellShape, Cells, Flips, Tile, TileCollision, TileInfo, TileLayout, Tileset};

/// A grid of tiles in the entity's XY plane. A map of several layers is an entity for each.
///
/// A `RenderLayer` on the entity applies, and picking finds the layer wherever a tile is at least
/// 10% opaque. The layer sorts among sprites by its entity's position. Filtering never reaches
/// outside a tile, at any zoom. Diamonds and hexagons take their alpha from the nearest texel, so
/// art that fits together leaves no seam.
///
/// # Cost
///
/// A layer is one draw call for the chunks in view. If all its tiles exactly fill rectangular
/// cells, each chunk is one quad whose pixels look their tiles up, so zooming out costs almost
/// nothing. Otherwise each tile in view is a quad. Setting a tile uploads its chunk, and uploads a
/// neighbouring chunk only if an automatic tile there changes. Animation uploads no cells.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct TileLayer {
    /// The shape and size of its cells.
    pub layout: TileLayout,
    /// Multiplies its tiles.
    pub color: Color,
    /// Higher layers cover lower ones, whatever their Z.
    pub sorting_layer: i16,
    /// Whether it is drawn.
    pub visible: bool,
    /// How fast it scrolls as the camera moves: 1 scrolls with the world, and 0 not at all.
    pub parallax: Vec2,
    /// Where in the world a camera must be for parallax to shift nothing.
    pub parallax_origin: Vec2,
    /// Whether its columns repeat without end, as in a backdrop. Only the drawing repeats.
    pub repeat_x: bool,
    /// Whether its rows repeat without end.
    pub repeat_y: bool,
    /// Where tiles overlap, those to the left cover those to their right.
    pub left_in_front: bool,
    /// Where tiles overlap, those above cover those below.
    pub top_in_front: bool,
    /// The collision shape of any tile that has no setting of its own.
    pub collision: TileCollision,
    /// How bodies slide and bounce on its tiles, which weigh nothing.
    pub material: Surface,
    /// The tilesets that its tiles come from; at most 256.
    pub tilesets: Vec<Tileset>,
    /// Its tiles.
    pub cells: Cells,
}

impl Default for TileLayer {
    fn default() -> Self {
        Self {
            layout: TileLayout::default(),
            color: Color::WHITE,
            sorting_layer: 0,
            visible: true,
            parallax: Vec2::ONE,
            parallax_origin: Vec2::ZERO,
            repeat_x: false,
            repeat_y: false,
            left_in_front: false,
            top_in_front: false,
            collision: TileCollision::None,
            material: Surface::default(),
            tilesets: Vec::new(),
            cells: Cells::default(),
        }
    }
}

impl TileLayer {
    /// An empty layer of unit squares.
    pub fn new(tileset: Tileset) -> Self {
        Self { tilesets: vec![tileset], ..Self::default() }
    }

    /// A tile's own settings in its tileset, if it has any.
    pub fn info(&self, tile: Tile) -> Option<&TileInfo> {
        self.tilesets.get(usize::from(tile.tileset()))?.info(tile.index()?)
    }

    /// The lowest and highest corner of a rectangle around its tiles, before parallax or repeats.
    pub fn bounds(&self) -> Option<[Vec2; 2]> {
        let [first, last] = self.cells.bounds()?;
        // In a staggered layout every other row or column is shifted, so the two outermost on each
        // side are measured.
        let near = [first, (first + 1).min(last), (last - 1).max(first), last];
        let cells = near.iter().flat_map(|a| near.map(|b| IVec2::new(a.x, b.y)));
        let centers = cells.map(|cell| self.layout.cell_to_local(cell));
        let (low, high) = (centers.clone().reduce(Vec2::min)?, centers.reduce(Vec2::max)?);
        let extents = self.tilesets.iter().flat_map(|tileset| {
            let infos = tileset.tiles.iter().map(Some).chain([None]);
            infos.map(|info| [tileset.offset, tileset.offset + tileset.span_of(info)])
        });
        let extent = extents.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [from, to] = extent.unwrap_or([Vec2::ZERO, Vec2::ONE]);
        Some([
            low + (from - 0.5) * self.layout.cell_size,
            high + (to - 0.5) * self.layout.cell_size,
        ])
    }

    /// A tile's collision shape: its own, or else the layer's. An empty tile has none.
    pub fn collision_of(&self, tile: Tile) -> &TileCollision {
        if tile.is_empty() {
            return &TileCollision::None;
        }
        self.info(tile).and_then(|info| info.collision.as_ref()).unwrap_or(&self.collision)
    }

    /// The transform from a tile's picture to the layer's space, when the tile is in `cell`. The
    /// picture runs from (0, 0) at its top left to (1, 1). The tile's flips are included, so the
    /// transform may mirror.
    pub fn place(&self, cell: IVec2, tile: Tile) -> Affine2 {
        let tileset = self.tilesets.get(usize::from(tile.tileset()));
        let (span, offset) = tileset.map_or((Vec2::ONE, Vec2::ZERO), |tileset| {
            (tileset.span_of(self.info(tile)), tileset.offset)
        });
        let (has, cell_size) = (|flip| tile.flips().contains(flip), self.layout.cell_size);
        let mirrored = BVec2::new(has(Flips::HORIZONTAL), has(Flips::VERTICAL));
        let mirror = Mat2::from_diagonal(Vec2::select(mirrored, Vec2::NEG_ONE, Vec2::ONE));
        let mut size = span * cell_size;
        let upright = Mat2::from_diagonal(size * Vec2::new(1.0, -1.0));
        let axes = if let CellShape::Hexagonal { .. } = self.layout.shape {
            let sixths = u8::from(has(Flips::DIAGONAL)) + 2 * u8::from(has(Flips::HEXAGONAL));
            let sine = libm::sqrtf(0.75);
            let [cos, sin] = [[1.0, 0.0], [0.5, sine], [-0.5, sine], [-1.0, 0.0]][sixths as usize];
            Mat2::from_cols_array(&[cos, -sin, sin, cos]) * mirror * upright
        } else if has(Flips::DIAGONAL) {
            size = Vec2::new(size.y, size.x);
            mirror * Mat2::from_cols(Vec2::NEG_Y, Vec2::NEG_X) * upright
        } else {
            mirror * upright
        };
        let center = self.layout.cell_to_local(cell) + (offset - 0.5) * cell_size + size / 2.0;
        Affine2::from_mat2_translation(axes, center - axes * Vec2::splat(0.5))
    }
}
