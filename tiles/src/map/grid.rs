//! Grids of numbers, such as a terrain's heights.

use serde::{Deserialize, Serialize};

/// A rectangle of tile numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TileGrid {
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// The cells, row by row from the top. 0 is an empty cell.
    pub cells: Vec<u32>,
}
