//! A layer's cells on the GPU. Each is a `u32` that holds a tile id from the palette, with the flip
//! bits on top.

use std::collections::BTreeMap;

use filbert_tiles::{CellShape, Cells, Chunk, Flips, Tile, TileLayer, TileQuarter};
use glam::{BVec2, IVec2, U8Vec2};

use super::palette::Palette;
use crate::Gpu;
use crate::gpu::GrowingBuffer;

const SIDE: usize = Chunk::SIDE as usize;
const CELLS: usize = SIDE * SIDE;
pub(super) const CHUNK_BYTES: u64 = 4 * CELLS as u64;
const FLIP_BITS: u32 = 0xf000_0000;

/// A chunk's slot in the buffer, and the first and last column and row that have tiles.
#[derive(Clone, Copy)]
pub(super) struct GpuChunk {
    pub slot: u32,
    pub low: U8Vec2,
    pub high: U8Vec2,
}

pub(super) struct ChunkBuffer {
    /// The uploaded chunks, by row and then column.
    chunks: BTreeMap<(i32, i32), GpuChunk>,
    free: Vec<u32>,
    buffer: GrowingBuffer,
    has_overflowed: bool,
    /// The first and last column and row with a tile.
    pub bounds: Option<[IVec2; 2]>,
    /// Changes whenever any [`GpuChunk`] does.
    pub version: u64,
}

impl ChunkBuffer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            chunks: BTreeMap::new(),
            free: Vec::new(),
            buffer: GrowingBuffer::new(gpu, "tile cells", wgpu::BufferUsages::STORAGE, CHUNK_BYTES),
            has_overflowed: false,
            bounds: None,
            version: 0,
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        self.buffer.get()
    }

    /// The chunks from `low` to `high` inclusive, in row-major order.
    pub fn within(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = (IVec2, GpuChunk)> {
        let rows = (low.y..=high.y).filter(move |_| low.x <= high.x);
        let found = rows.flat_map(move |y| self.chunks.range((y, low.x)..=(y, high.x)));
        found.map(|(&(y, x), &chunk)| (IVec2::new(x, y), chunk))
    }

    /// Uploads the chunks whose appearance has changed since the `earlier` cells, and returns their
    /// number.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        layer: &TileLayer,
        earlier: &Cells,
        palette: &mut Palette,
    ) -> u32 {
        let mut dirty = layer.cells.changed_chunks(earlier);
        if dirty.is_empty() {
            return 0;
        }
        palette.prepare(layer);
        let mut has_shrunk = false;
        for &at in dirty.iter().filter(|&&at| layer.cells.chunk(at).is_none()) {
            let old = self.chunks.remove(&(at.y, at.x));
            self.free.extend(old.map(|chunk| chunk.slot));
            has_shrunk |= self.update_bounds(at, old, None);
            self.version += 1;
        }
        let max_chunks = GrowingBuffer::max_size(gpu) / CHUNK_BYTES;
        let needed = (layer.cells.chunk_count() as u64).min(max_chunks);
        if self.buffer.reserve(gpu, needed * CHUNK_BYTES) || earlier.is_empty() {
            dirty = layer.cells.chunks().map(|(at, _)| at).collect();
        } else {
            add_neighbours(&mut dirty, layer, earlier, palette);
        }

        let (mut built, mut values) = (0, [0; CELLS]);
        for (at, chunk) in dirty.into_iter().filter_map(|at| Some((at, layer.cells.chunk(at)?))) {
            let previous = self.chunks.get(&(at.y, at.x)).copied();
            let slot = previous.map(|chunk| chunk.slot).or_else(|| self.free.pop());
            let slot = slot.unwrap_or(self.chunks.len() as u32);
            if u64::from(slot) >= max_chunks {
                if !std::mem::replace(&mut self.has_overflowed, true) {
                    log::warn!(
                        "this GPU holds {max_chunks} chunks of a tile layer; the rest are not drawn"
                    );
                }
                continue;
            }
            let [low, high] = encode_chunk(layer, at, chunk, palette, &mut values);
            gpu.queue().write_buffer(
                self.buffer(),
                u64::from(slot) * CHUNK_BYTES,
                bytemuck::cast_slice(&values),
            );
            self.chunks.insert((at.y, at.x), GpuChunk { slot, low, high });
            has_shrunk |= self.update_bounds(at, previous, Some(GpuChunk { slot, low, high }));
            self.version +=
                u64::from(previous.is_none_or(|old| (old.low, old.high) != (low, high)));
            built += 1;
        }
        if has_shrunk {
            let each = self.chunks.iter().map(|(&(y, x), chunk)| chunk.bounds(IVec2::new(x, y)));
            self.bounds = each.reduce(union);
        }
        built
    }

    /// Grows the bounds to include a chunk's new cells. Returns true if the chunk touched the
    /// border of the bounds and has changed there, so that they must be recomputed.
    fn update_bounds(&mut self, at: IVec2, old: Option<GpuChunk>, new: Option<GpuChunk>) -> bool {
        let [old, new] = [old, new].map(|chunk| chunk.map(|it| it.bounds(at)));
        self.bounds = self.bounds.into_iter().chain(new).reduce(union);
        let moved_off_border = |old: [IVec2; 2], all: [IVec2; 2], end: usize| {
            let moved = new.map_or(BVec2::TRUE, |new| new[end].cmpne(old[end]));
            (old[end].cmpeq(all[end]) & moved).any()
        };
        old.zip(self.bounds).is_some_and(|(old, all)| {
            moved_off_border(old, all, 0) || moved_off_border(old, all, 1)
        })
    }
}

impl GpuChunk {
    fn bounds(self, at: IVec2) -> [IVec2; 2] {
        [self.low, self.high].map(|it| at * Chunk::SIDE + it.as_ivec2())
    }
}

fn union(a: [IVec2; 2], b: [IVec2; 2]) -> [IVec2; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn unflipped(tile: Tile) -> Tile {
    tile.with_flips(Flips::NONE)
}

/// Adds to `dirty` the chunks that have an auto-tile which gained or lost a neighbour across a
/// chunk border.
fn add_neighbours(dirty: &mut Vec<IVec2>, layer: &TileLayer, earlier: &Cells, palette: &Palette) {
    let tile_at = |chunk: Option<&Chunk>, at: usize| chunk.map_or(Tile::EMPTY, |it| it.tiles()[at]);
    for at in dirty.clone() {
        let (new, old) = (layer.cells.chunk(at), earlier.chunk(at));
        for index in (0..CELLS).filter(|&index| tile_at(new, index) != tile_at(old, index)) {
            let cell = at * Chunk::SIDE + IVec2::new((index % SIDE) as i32, (index / SIDE) as i32);
            let around = (0..9).map(|step| cell + IVec2::new(step % 3, step / 3) - 1);
            for other in around.filter(|&other| Chunk::of(other) != at) {
                let tile = unflipped(layer.cells.get(other));
                let is_affected =
                    [new, old].iter().any(|&it| unflipped(tile_at(it, index)) == tile);
                if is_affected && palette.is_auto_tile(layer, tile) {
                    dirty.push(Chunk::of(other));
                }
            }
        }
    }
    dirty.sort_unstable_by_key(|at| (at.y, at.x));
    dirty.dedup();
}

/// Fills `values` with a chunk's cells, and returns the first and last column and row that have
/// tiles.
fn encode_chunk(
    layer: &TileLayer,
    at: IVec2,
    chunk: &Chunk,
    palette: &mut Palette,
    values: &mut [u32; CELLS],
) -> [U8Vec2; 2] {
    let is_orthogonal = layer.layout.shape == CellShape::Orthogonal;
    let (mut low, mut high) = (U8Vec2::MAX, U8Vec2::ZERO);
    // A cache of recent tiles and their cell values, indexed by the tile's low bits. The value is
    // `None` for an auto-tile, since it depends on the neighbours.
    let mut recent = [(Tile::EMPTY, None); 256];
    for (index, (&tile, value)) in chunk.tiles().iter().zip(values).enumerate() {
        *value = 0;
        if tile.is_empty() {
            continue;
        }
        let local = U8Vec2::new((index % SIDE) as u8, (index / SIDE) as u8);
        (low, high) = (low.min(local), high.max(local));
        let (base_tile, cached) = (unflipped(tile), &mut recent[tile.to_bits() as usize % 256]);
        if cached.0 != tile {
            palette.include_flips(layer, tile.flips());
            let is_whole = !(is_orthogonal && palette.is_auto_tile(layer, base_tile));
            let flips = tile.to_bits() & FLIP_BITS;
            *cached = (tile, is_whole.then(|| palette.tile_id(layer, base_tile, None) | flips));
        }
        *value = cached.1.unwrap_or_else(|| {
            let quarters = TileQuarter::of_cell(|step| {
                let other = local.as_ivec2() + step;
                let tile = match Chunk::of(other) == IVec2::ZERO {
                    true => chunk.tiles()[(other.y * Chunk::SIDE + other.x) as usize],
                    false => layer.cells.get(at * Chunk::SIDE + other),
                };
                unflipped(tile) == base_tile
            });
            palette.tile_id(layer, base_tile, Some(quarters))
        });
    }
    [low, high]
}
