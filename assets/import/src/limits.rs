//! Limits on imported files. Each is far above real use, and is checked before the memory is
//! allocated.
//!
//! Compressed tile layers are unpacked only as far as their stated size. XML entities are not
//! expanded, and cycles of nodes, templates or tilesets are errors.

pub use filbert_animation::sheet::MAX_FRAMES as FRAMES;
use filbert_assets::Result;
pub(crate) use filbert_assets::limits::check;
pub use filbert_assets::limits::{NODES, PLACED_TRIANGLES};

/// The most bytes that one import reads, counting a file again each time that it is used.
pub const TOTAL_BYTES: u64 = 1 << 31;

/// The most files that one import refers to.
pub const DEPENDENCIES: u64 = 20_000;

/// The most triangles in a model's meshes. For lines and points, three indices count as one
/// triangle.
pub const TRIANGLES: u64 = 20_000_000;

/// The most corners of one polygon.
pub const CORNERS: u64 = 65_536;

/// The most cells in a tile map, over all its layers, or in a tile grid.
pub const CELLS: u64 = 1 << 26;

/// The most elements in an XML file, or objects in one of Tiled's JSON files.
pub const ELEMENTS: u64 = 5_000_000;

/// The most samples in a sound, over all its channels: 50 minutes of stereo at 44.1 kHz.
pub const SAMPLES: u64 = 1 << 28;

/// The most channels in a WAV.
pub const CHANNELS: u64 = 32;

/// The most warnings about one file. One further warning says how many were left out.
pub const WARNINGS: usize = 100;

/// A running total that must stay within a limit.
pub(crate) struct Budget {
    spent: u64,
    limit: u64,
    what: &'static str,
}

impl Budget {
    pub fn new(limit: u64, what: &'static str) -> Self {
        Self { spent: 0, limit, what }
    }

    pub fn spend(&mut self, count: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(count);
        check(self.spent, self.limit, self.what)
    }
}
