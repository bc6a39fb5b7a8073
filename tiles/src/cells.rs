//! A sparse grid of tiles, in chunks that copies share until one of them writes.

use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};
use glam::IVec2;

use super::chunk_map::ChunkMap;
use super::{Tile, rows};

const SIDE: usize = Chunk::SIDE as usize;

/// Tiles by column and row, either of which may be negative.
///
/// A clone costs one reference count. To follow changes, keep one and later ask
/// [`changed_chunks`](Self::changed_chunks); that holds across undo, snapshots and reloads.
///
/// Cells lie in chunks of 32 by 32, at four bytes a cell in memory and again on the GPU. Clones
/// share chunks until one of them writes. A snapshot or a comparison therefore costs only the
/// chunks that differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cells {
    /// None is empty, so equal grids have equal chunks.
    chunks: ChunkMap,
}

/// A square of cells. Chunk `(1, 0)` starts at cell `(SIDE, 0)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    tiles: [Tile; SIDE * SIDE],
    filled: u32,
}

/// A tile that would pass the limits of [`Cells`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CellsFull {
    /// The cell is too far out.
    #[error("cell {0} is more than the limit of {reach} cells from the origin", reach = Cells::REACH)]
    TooFar(IVec2),
    /// The tiles are too many, or too scattered.
    #[error("the tiles take more than the limit of {} chunks", Cells::MAX_CHUNKS)]
    TooMany,
}

impl Chunk {
    /// Cells along a side.
    pub const SIDE: i32 = 32;

    pub(super) const EMPTY: Self = Self { tiles: [Tile::EMPTY; SIDE * SIDE], filled: 0 };

    /// The chunk that a cell is in.
    #[inline]
    pub fn of(cell: IVec2) -> IVec2 {
        cell >> Self::SIDE.ilog2()
    }

    /// Row by row from the top.
    pub fn tiles(&self) -> &[Tile; SIDE * SIDE] {
        &self.tiles
    }

    /// Its tiles that aren't empty, in reading order, given where the chunk is.
    pub fn filled(&self, chunk: IVec2) -> impl Iterator<Item = (IVec2, Tile)> {
        let cell = move |at: i32| chunk * Self::SIDE + IVec2::new(at % Self::SIDE, at / Self::SIDE);
        (0..).zip(&self.tiles).filter(|it| !it.1.is_empty()).map(move |(at, &it)| (cell(at), it))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.filled == 0
    }

    #[inline]
    fn place(cell: IVec2) -> usize {
        let inside = cell & (Self::SIDE - 1);
        (inside.y * Self::SIDE + inside.x) as usize
    }
}

fn count_filled(tiles: &[Tile]) -> u32 {
    tiles.iter().filter(|tile| !tile.is_empty()).count() as u32
}

impl Cells {
    /// Columns and rows run from `-REACH` up to, but not including, `REACH`.
    pub const REACH: i32 = 1 << 20;
    /// The most chunks that hold a tile: enough for 8,192 by 8,192 cells.
    pub const MAX_CHUNKS: usize = 1 << 16;

    /// The tile in a cell.
    #[inline]
    pub fn get(&self, cell: IVec2) -> Tile {
        self.chunk(Chunk::of(cell)).map_or(Tile::EMPTY, |chunk| chunk.tiles[Chunk::place(cell)])
    }

    /// Puts a tile in a cell, or empties it.
    pub fn set(&mut self, cell: IVec2, tile: Tile) -> Result<(), CellsFull> {
        self.set_row(cell, &[tile])
    }

    /// Sets cells from `first` rightwards, much faster than one by one. After an error, some may
    /// have been set.
    pub fn set_row(&mut self, first: IVec2, mut tiles: &[Tile]) -> Result<(), CellsFull> {
        Self::check_reach(first)?;
        let mut cell = first;
        while !tiles.is_empty() {
            Self::check_reach(cell)?;
            let (at, start) = (Chunk::of(cell), Chunk::place(cell));
            let (new, rest) = tiles.split_at(tiles.len().min(SIDE - start % SIDE));
            let places = start..start + new.len();
            (tiles, cell.x) = (rest, cell.x + new.len() as i32);

            let old = self.chunks.get(at);
            if old.unwrap_or(&Chunk::EMPTY).tiles[places.clone()] == *new {
                continue;
            }
            if old.is_none() && self.chunks.len() == Self::MAX_CHUNKS {
                return Err(CellsFull::TooMany);
            }
            self.chunks.edit(at, |chunk| {
                let old = &mut chunk.tiles[places];
                chunk.filled = chunk.filled + count_filled(new) - count_filled(old);
                old.copy_from_slice(new);
            });
        }
        Ok(())
    }

    /// Sets every cell of the rectangle with these two corners, both included.
    pub fn fill(&mut self, from: IVec2, to: IVec2, tile: Tile) -> Result<(), CellsFull> {
        let (mut low, mut high) = (from.min(to), from.max(to));
        if tile.is_empty() {
            (low, high) =
                (low.max(IVec2::splat(-Self::REACH)), high.min(IVec2::splat(Self::REACH)));
            let chunks = self.chunks.within(Chunk::of(low), Chunk::of(high));
            return chunks.into_iter().map(|at| at * Chunk::SIDE).try_for_each(|corner| {
                self.fill_within(low.max(corner), high.min(corner + Chunk::SIDE - 1), tile)
            });
        }
        Self::check_reach(low)?;
        Self::check_reach(high)?;
        let chunks = (Chunk::of(high) - Chunk::of(low) + 1).as_i64vec2().element_product();
        if chunks > Self::MAX_CHUNKS as i64 {
            return Err(CellsFull::TooMany);
        }
        self.fill_within(low, high, tile)
    }

    fn fill_within(&mut self, low: IVec2, high: IVec2, tile: Tile) -> Result<(), CellsFull> {
        if low.cmpgt(high).any() {
            return Ok(());
        }
        let row = vec![tile; (high.x - low.x + 1) as usize];
        (low.y..=high.y).try_for_each(|y| self.set_row(low.with_y(y), &row))
    }

    fn check_reach(cell: IVec2) -> Result<(), CellsFull> {
        let reach = -Self::REACH..Self::REACH;
        let is_near = reach.contains(&cell.x) && reach.contains(&cell.y);
        if is_near { Ok(()) } else { Err(CellsFull::TooFar(cell)) }
    }

    /// Whether no cell has a tile.
    pub fn is_empty(&self) -> bool {
        self.chunk_count() == 0
    }

    /// How many chunks have a tile.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// The cells that have a tile, chunk by chunk.
    pub fn iter(&self) -> impl Iterator<Item = (IVec2, Tile)> {
        self.chunks().flat_map(|(at, chunk)| chunk.filled(at))
    }

    /// The lowest and highest column and row that have a tile.
    pub fn bounds(&self) -> Option<[IVec2; 2]> {
        let [low, high] = extremes(self.chunks().map(|it| it.0))?;
        let outer = self.chunks().filter(|(at, _)| (at.cmpeq(low) | at.cmpeq(high)).any());
        extremes(outer.flat_map(|(at, chunk)| chunk.filled(at)).map(|it| it.0))
    }

    /// A chunk, if it has any tile.
    #[inline]
    pub fn chunk(&self, chunk: IVec2) -> Option<&Chunk> {
        self.chunks.get(chunk)
    }

    /// The chunks that have a tile, in reading order.
    pub fn chunks(&self) -> impl Iterator<Item = (IVec2, &Chunk)> {
        self.chunks.iter()
    }

    /// The chunks that differ from `earlier`'s, those that came or went too, in reading order.
    pub fn changed_chunks(&self, earlier: &Self) -> Vec<IVec2> {
        self.chunks.differences(&earlier.chunks)
    }
}

fn extremes(points: impl Iterator<Item = IVec2>) -> Option<[IVec2; 2]> {
    points.map(|it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Its value is a list of text, one item for each row that has a tile.
impl Reflect for Cells {
    fn shape() -> Shape {
        Vec::<String>::shape()
    }

    fn to_value(&self) -> Value {
        Value::List(rows::write(self).into_iter().map(Value::String).collect())
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let Value::List(items) = value else {
            return Err(ReflectError::expected("a list of rows", value));
        };
        let mut reader = rows::Reader::default();
        for (index, item) in items.iter().enumerate() {
            let result = match item {
                Value::String(row) => reader.read(row).map_err(ReflectError::new),
                other => Err(ReflectError::expected("a row of tiles in quotes", other)),
            };
            result.map_err(|error| error.in_item(index))?;
        }
        *self = reader.cells;
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        out.length(self.chunks.len());
        for (at, chunk) in self.chunks() {
            at.encode(out);
            out.bytes(chunk.tiles.map(|tile| tile.to_bits().to_le_bytes()).as_flattened());
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let mut chunks = ChunkMap::default();
        for _ in 0..input.length()? {
            let at = IVec2::decode(input)?;
            let (words, _) = input.bytes(SIDE * SIDE * 4)?.as_chunks();
            let tiles = std::array::from_fn(|at| Tile::from_bits(u32::from_le_bytes(words[at])));
            let chunk = Chunk { filled: count_filled(&tiles), tiles };
            let is_near = Self::check_reach(at.saturating_mul(IVec2::splat(Chunk::SIDE))).is_ok();
            if !is_near || chunk.filled == 0 || chunks.len() == Self::MAX_CHUNKS {
                return Err(DecodeError::Invalid("chunk of tiles"));
            }
            chunks.edit(at, |it| *it = chunk);
        }
        Ok(Self { chunks })
    }
}
