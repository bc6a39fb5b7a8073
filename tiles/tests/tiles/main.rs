//! Tile maps through their public interface.

mod bindings;
mod cells;
#[path = "../../../scene/tests/support/mod.rs"]
mod rig;
mod scene_files;

use filbert_tiles::install;
