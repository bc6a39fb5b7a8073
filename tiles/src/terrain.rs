//! Tile maps in 3D.

use filbert_assets::Assets;
use filbert_ecs::Reflect;
use filbert_scene::{AssetRef, Color, Mesh, kind};
use glam::{IVec2, Vec2, Vec3};

use crate::{Cells, TilePiece};

/// Ground on the entity's XZ plane, made of quarter-tile meshes that fit their neighbours. Columns
/// run along X and rows along Z, from the entity. A cell's number is its height in levels.
///
/// Each level is tiled by quarters, as an automatic tile is, from the neighbours that are at least
/// as high. The pieces are ordinary instanced meshes: they are culled and lit, cast shadows, and
/// are picked as the terrain's entity. Any change to a terrain lists all its pieces again.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Terrain {
    /// A text file of heights.
    pub grid: AssetRef<crate::kind::TileGrid>,
    /// The side of a cell.
    pub cell_size: f32,
    /// The height of a level.
    pub level_height: f32,
    /// The colour of the built-in pieces' turf.
    pub top_color: Color,
    /// The colour of the built-in pieces' walls.
    pub side_color: Color,
    /// Meshes to use in place of the built-in ones.
    pub pieces: Option<TerrainPieces>,
    /// The pieces' material. With none, each mesh uses its own.
    pub material: AssetRef<kind::Material>,
    /// Whether it is drawn.
    pub visible: bool,
    /// Heights, as tile indices. A cell that isn't empty here overrules the grid's.
    pub cells: Cells,
}

/// A mesh for each kind of quarter. Each covers -0.5 to 0.5 in X and Z, and stands from 0 to 1 in
/// Y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct TerrainPieces {
    /// A quarter that joins its neighbours on all sides.
    pub interior: Mesh,
    /// Open towards -Z.
    pub edge: Mesh,
    /// Open towards -Z and -X.
    pub outer_corner: Mesh,
    /// Open only at the corner between -Z and -X.
    pub inner_corner: Mesh,
}

impl TerrainPieces {
    /// The mesh for a piece.
    pub fn mesh(&self, piece: TilePiece) -> Mesh {
        match piece {
            TilePiece::Interior => self.interior,
            TilePiece::Edge => self.edge,
            TilePiece::OuterCorner => self.outer_corner,
            TilePiece::InnerCorner => self.inner_corner,
        }
    }
}

impl Default for Terrain {
    fn default() -> Self {
        Self {
            grid: AssetRef::NONE,
            cell_size: 1.0,
            level_height: 0.5,
            top_color: Color::rgb(0.45, 0.68, 0.3),
            side_color: Color::rgb(0.62, 0.48, 0.36),
            pieces: None,
            material: AssetRef::NONE,
            visible: true,
            cells: Cells::default(),
        }
    }
}

impl Terrain {
    /// The minimum and maximum corners of the terrain's bounding box, or `None` if it has no cells.
    pub fn bounds(&self, assets: &Assets) -> Option<[Vec3; 2]> {
        let grid = assets.get(self.grid);
        let of_grid = [IVec2::ZERO, IVec2::new(grid.width as i32, grid.height as i32) - 1];
        let both = self.cells.bounds().into_iter().chain((grid.width > 0).then_some(of_grid));
        let [first, last] = both.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let own = self.cells.iter().filter_map(|(_, tile)| tile.index());
        let height = own.chain(grid.cells.iter().copied()).max()?.min(Self::MAX_HEIGHT);
        let half = Vec3::new(0.5, 0.0, 0.5) * self.cell_size;
        Some([self.cell_to_local(first, 0) - half, self.cell_to_local(last, height) + half])
    }

    /// The greatest height, in levels. Higher cells are drawn at this height.
    pub const MAX_HEIGHT: u32 = 255;

    /// The cell over or under a point that is local to the entity.
    pub fn local_to_cell(&self, point: Vec3) -> IVec2 {
        (Vec2::new(point.x, point.z) / self.cell_size).floor().as_ivec2()
    }

    /// The centre of a cell's top, if the cell is this many levels high.
    pub fn cell_to_local(&self, cell: IVec2, height: u32) -> Vec3 {
        let center = (cell.as_vec2() + 0.5) * self.cell_size;
        Vec3::new(center.x, height as f32 * self.level_height, center.y)
    }
}
