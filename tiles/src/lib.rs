//! Tile maps. Columns count to the right and rows count down, as in Tiled and in text grids.

mod bindings;
mod cells;
mod chunk_map;
pub mod kind;
mod layer;
mod layout;
pub mod map;
mod properties;
mod quarters;
mod rows;
mod terrain;
mod tile;
mod tileset;

pub use cells::{Cells, CellsFull, Chunk};
use filbert_ecs::{Schedule, World};
use filbert_scene::script_api::ScriptApi;
pub use layer::TileLayer;
pub use layout::{CellShape, Stagger, TileLayout};
pub use properties::{MapProperties, MapProperty};
pub use quarters::{TilePiece, TileQuarter};
pub use terrain::{Terrain, TerrainPieces};
pub use tile::{Flips, Tile};
pub use tileset::{AutoTile, TileCollision, TileFrame, TileInfo, Tileset};

/// Adds the components of tile maps and terrains, and their script bindings.
pub fn install(world: &mut World, _: &mut Schedule) {
    world.register::<TileLayer>();
    world.register::<Terrain>();
    world.register::<MapProperties>();
    bindings::add(ScriptApi::of(world));
}
