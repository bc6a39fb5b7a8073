//! Autotiling: each quarter of a cell picks a piece by looking at the three neighbours that touch
//! it.

use glam::IVec2;

/// The shapes that one quarter of an autotiled cell can take. Each is described unrotated, as the
/// top left quarter of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TilePiece {
    /// Both sides and the corner between them join a neighbour.
    Interior,
    /// The top side is open.
    Edge,
    /// The top and left sides are open.
    OuterCorner,
    /// Both sides join, but the top left corner is open.
    InnerCorner,
}

/// One quarter of an autotiled cell: its shape and rotation. [`AutoTile`](crate::AutoTile) and
/// [`Terrain`](crate::Terrain) are both built from these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileQuarter {
    /// The quarter's shape.
    pub piece: TilePiece,
    /// How many times the piece is rotated 90° clockwise about its own centre, from 0 to 3.
    pub turns: u8,
}

impl TileQuarter {
    /// The direction from a cell's centre to each quarter, in columns and rows, clockwise from the
    /// top left.
    pub const CORNERS: [IVec2; 4] =
        [IVec2::new(-1, -1), IVec2::new(1, -1), IVec2::new(1, 1), IVec2::new(-1, 1)];

    /// Picks a cell's four quarters, in the order of [`CORNERS`](Self::CORNERS). `joins` is given
    /// the offset of a neighbouring cell, and says whether that cell joins this one.
    pub fn of_cell(joins: impl Fn(IVec2) -> bool) -> [Self; 4] {
        [0, 1, 2, 3].map(|turns: u8| {
            let corner = Self::CORNERS[usize::from(turns)];
            // The neighbour that is above, once this corner is rotated to the top left.
            let top = (corner + Self::CORNERS[usize::from(turns + 1) % 4]) / 2;
            let (piece, turns) = match (joins(top), joins(corner - top)) {
                (true, true) if joins(corner) => (TilePiece::Interior, turns),
                (true, true) => (TilePiece::InnerCorner, turns),
                (false, true) => (TilePiece::Edge, turns),
                (true, false) => (TilePiece::Edge, (turns + 3) % 4),
                (false, false) => (TilePiece::OuterCorner, turns),
            };
            Self { piece, turns }
        })
    }
}
