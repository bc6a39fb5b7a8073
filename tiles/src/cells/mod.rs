//! A sparse grid of tiles, in chunks that copies share until one of them writes.

mod chunk;
mod chunk_map;
mod text;

use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};
use glam::IVec2;

use crate::Tile;
use crate::cells::chunk::{SIDE, count_filled};
use crate::cells::chunk_map::ChunkMap;

pub use chunk::Chunk;

/// Tiles by column and row, either of which may be negative.
///
/// A clone costs one reference count. To track changes, keep a clone and later pass it to
/// [`changed_chunks`](Self::changed_chunks). That also works across undo, snapshots and reloads.
///
/// Cells lie in chunks of 32 by 32, at four bytes a cell in memory and again on the GPU. Clones
/// share chunks until one of them writes. A snapshot or a comparison therefore costs only the
/// chunks that differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cells {
    /// An empty chunk is never stored, so equal grids have equal maps.
    chunks: ChunkMap,
}

/// The error for an edit that would exceed the limits of [`Cells`].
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

impl Cells {
    /// Columns and rows run from `-REACH` up to, but not including, `REACH`.
    pub const REACH: i32 = 1 << 20;
    /// The most chunks that hold a tile: enough for 8,192 by 8,192 cells.
    pub const MAX_CHUNKS: usize = 1 << 16;

    /// The tile in a cell.
    #[inline]
    pub fn get(&self, cell: IVec2) -> Tile {
        self.chunk(Chunk::of(cell)).map_or(Tile::EMPTY, |chunk| chunk.tiles[Chunk::index_of(cell)])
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
            let (at, start) = (Chunk::of(cell), Chunk::index_of(cell));
            let (new, rest) = tiles.split_at(tiles.len().min(SIDE - start % SIDE));
            let range = start..start + new.len();
            (tiles, cell.x) = (rest, cell.x + new.len() as i32);

            let old = self.chunks.get(at);
            if old.unwrap_or(&Chunk::EMPTY).tiles[range.clone()] == *new {
                continue;
            }
            if old.is_none() && self.chunks.len() == Self::MAX_CHUNKS {
                return Err(CellsFull::TooMany);
            }
            self.chunks.edit(at, |chunk| {
                let old = &mut chunk.tiles[range];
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
        let is_in_reach = reach.contains(&cell.x) && reach.contains(&cell.y);
        if is_in_reach { Ok(()) } else { Err(CellsFull::TooFar(cell)) }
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

    /// The positions of the chunks that were changed, added or removed since `earlier`, in reading
    /// order.
    pub fn changed_chunks(&self, earlier: &Self) -> Vec<IVec2> {
        self.chunks.differences(&earlier.chunks)
    }
}

/// The corners of the bounding box of some points.
fn extremes(points: impl Iterator<Item = IVec2>) -> Option<[IVec2; 2]> {
    points.map(|it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// The reflected value is a list of strings, one for each row that has a tile.
impl Reflect for Cells {
    fn shape() -> Shape {
        Vec::<String>::shape()
    }

    fn to_value(&self) -> Value {
        Value::List(text::write(self).into_iter().map(Value::String).collect())
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let Value::List(items) = value else {
            return Err(ReflectError::expected("a list of rows", value));
        };
        let mut reader = text::Reader::default();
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
            let is_in_reach =
                Self::check_reach(at.saturating_mul(IVec2::splat(Chunk::SIDE))).is_ok();
            if !is_in_reach || chunk.filled == 0 || chunks.len() == Self::MAX_CHUNKS {
                return Err(DecodeError::Invalid("chunk of tiles"));
            }
            chunks.edit(at, |it| *it = chunk);
        }
        Ok(Self { chunks })
    }
}
