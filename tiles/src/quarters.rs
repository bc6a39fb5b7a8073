//! Automatic tiling: each quarter of a cell takes its piece from the three neighbours that touch it.

use glam::IVec2;

/// The kinds of quarter. Each is described as it lies unturned, in the top left of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Piece {
    /// Joined all round.
    Interior,
    /// Open along the top.
    Edge,
    /// Open along the top and the left.
    OuterCorner,
    /// Open only at the top left point.
    InnerCorner,
}

/// A piece in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Quarter {
    /// Which piece.
    pub piece: Piece,
    /// Quarter turns clockwise about its own centre, from 0 to 3.
    pub turns: u8,
}

impl Quarter {
    /// The way from a cell's centre to each quarter, in columns and rows: clockwise from the top left.
    pub const CORNERS: [IVec2; 4] =
        [IVec2::new(-1, -1), IVec2::new(1, -1), IVec2::new(1, 1), IVec2::new(-1, 1)];

    /// A cell's quarters, in the order of [`CORNERS`](Self::CORNERS). `joins` says whether the
    /// neighbour one step away continues the cell.
    pub fn of_cell(joins: impl Fn(IVec2) -> bool) -> [Self; 4] {
        [0, 1, 2, 3].map(|turns: u8| {
            let corner = Self::CORNERS[usize::from(turns)];
            // Seen with this corner turned to the top left.
            let top = (corner + Self::CORNERS[usize::from(turns + 1) % 4]) / 2;
            let (piece, turns) = match (joins(top), joins(corner - top)) {
                (true, true) if joins(corner) => (Piece::Interior, turns),
                (true, true) => (Piece::InnerCorner, turns),
                (false, true) => (Piece::Edge, turns),
                (true, false) => (Piece::Edge, (turns + 3) % 4),
                (false, false) => (Piece::OuterCorner, turns),
            };
            Self { piece, turns }
        })
    }
}
