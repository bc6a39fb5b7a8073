//! Tile maps. Columns count to the right and rows count down, as in Tiled and in text grids.

mod cells;
mod chunk_map;
mod layer;
mod layout;
mod properties;
mod quarters;
mod rows;
mod terrain;
mod tile;
mod tileset;

pub use cells::{Cells, CellsFull, Chunk};
use filbert_ecs::World;
pub use layer::TileLayer;
pub use layout::{CellShape, Stagger, TileLayout};
pub use properties::{MapProperties, MapProperty};
pub use quarters::{Piece, Quarter};
pub use terrain::{Terrain, TerrainPieces};
pub use tile::{Flips, Tile};
pub use tileset::{AutoTile, TileCollision, TileFrame, TileInfo, Tileset};

pub(crate) fn install(world: &mut World) {
    world.register::<TileLayer>();
    world.register::<Terrain>();
    world.register::<MapProperties>();
}
