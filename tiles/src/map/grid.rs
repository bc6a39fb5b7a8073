//! Grids of numbers, such as a terrain's heights.

use serde::{Deserialize, Serialize};

/// A rectangle of tile numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TileGrid {
    /// Cells in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Row by row from the top; 0 is empty.
    pub cells: Vec<u32>,
}
