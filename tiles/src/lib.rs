//! Tile maps in 2D, and terrains in 3D.
//!
//! A [`TileLayer`] holds a sparse grid of [`Tile`]s and the [`Tileset`]s that they come from.
//! Columns count to the right and rows count down, as in Tiled and in text grids. This crate is
//! data only: `filbert-render` draws a layer, and `filbert-physics` gives it colliders.
//!
//! ```
//! use filbert_tiles::{Flips, Tile, TileLayer, Tileset};
//! use glam::{ivec2, vec2};
//!
//! let mut layer = TileLayer::new(Tileset::default());
//! layer.cells.fill(ivec2(0, 2), ivec2(9, 2), Tile::new(4)).unwrap();
//! layer.cells.set(ivec2(9, 1), Tile::new(7).with_flips(Flips::HORIZONTAL)).unwrap();
//!
//! let cell = layer.layout.local_to_cell(vec2(3.5, -2.5));
//! assert_eq!(layer.cells.get(cell).index(), Some(4));
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `tile`, `cells` | One [`Tile`], and the chunked grid of them, [`Cells`] |
//! | `layout` | The shapes of cells, and conversion between cells and points |
//! | `tileset`, `quarters` | [`Tileset`], each tile's own settings, and autotiling |
//! | `layer`, `terrain`, `properties` | The components |
//! | [`map`], [`kind`] | Imported maps, tilesets and text grids, as assets |
//! | `bindings` | The functions that scripts call |

mod bindings;
mod cells;
pub mod kind;
mod layer;
mod layout;
pub mod map;
mod properties;
mod quarters;
mod terrain;
mod tile;
mod tileset;

use filbert_ecs::{Schedule, World};
use filbert_scene::needs_transform;
use filbert_scene::script_api::ScriptApi;

pub use cells::{Cells, CellsFull, Chunk};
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
    needs_transform::<TileLayer>(world);
    world.register::<Terrain>();
    needs_transform::<Terrain>(world);
    world.register::<MapProperties>();
    bindings::add(ScriptApi::of(world));
}
