//! The square blocks that cells are stored in.

use glam::IVec2;

use crate::Tile;

/// [`Chunk::SIDE`], for indexing.
pub(super) const SIDE: usize = Chunk::SIDE as usize;

/// A square of cells. Chunk `(1, 0)` starts at cell `(SIDE, 0)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub(super) tiles: [Tile; SIDE * SIDE],
    /// How many of the tiles are not empty.
    pub(super) filled: u32,
}

impl Chunk {
    /// Cells along a side.
    pub const SIDE: i32 = 32;

    pub(super) const EMPTY: Self = Self { tiles: [Tile::EMPTY; SIDE * SIDE], filled: 0 };

    /// The position of the chunk that a cell is in.
    #[inline]
    pub fn of(cell: IVec2) -> IVec2 {
        cell >> Self::SIDE.ilog2()
    }

    /// Its tiles, row by row from the top.
    pub fn tiles(&self) -> &[Tile; SIDE * SIDE] {
        &self.tiles
    }

    /// Its tiles that aren't empty, with their cells, in reading order. `chunk` is its position.
    pub fn filled(&self, chunk: IVec2) -> impl Iterator<Item = (IVec2, Tile)> {
        let cell = move |at: i32| chunk * Self::SIDE + IVec2::new(at % Self::SIDE, at / Self::SIDE);
        (0..).zip(&self.tiles).filter(|it| !it.1.is_empty()).map(move |(at, &it)| (cell(at), it))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.filled == 0
    }

    /// A cell's index in the tiles of its chunk.
    #[inline]
    pub(super) fn index_of(cell: IVec2) -> usize {
        let inside = cell & (Self::SIDE - 1);
        (inside.y * Self::SIDE + inside.x) as usize
    }
}

pub(super) fn count_filled(tiles: &[Tile]) -> u32 {
    tiles.iter().filter(|tile| !tile.is_empty()).count() as u32
}
