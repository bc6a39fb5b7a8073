//! A layer's cells on the GPU, each as a number in the palette with its flips above.

use std::collections::BTreeMap;

use filbert_tiles::{CellShape, Cells, Chunk, Flips, Tile, TileLayer, TileQuarter};
use glam::{BVec2, IVec2, U8Vec2};

use super::palette::Palette;
use crate::Gpu;
use crate::gpu::GrowingBuffer;

const SIDE: usize = Chunk::SIDE as usize;
const CELLS: usize = SIDE * SIDE;
pub(super) const BYTES: u64 = 4 * CELLS as u64;
const FLIP_BITS: u32 = 0xf000_0000;

/// A chunk's place in the buffer, and the first and last column and row that it fills.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub slot: u32,
    pub low: U8Vec2,
    pub high: U8Vec2,
}

pub(super) struct Chunks {
    /// By row and then column.
    stored: BTreeMap<(i32, i32), Stored>,
    free: Vec<u32>,
    buffer: GrowingBuffer,
    has_overflowed: bool,
    /// The first and last column and row with a tile.
    pub bounds: Option<[IVec2; 2]>,
    /// Changes whenever any [`Stored`] does.
    pub version: u64,
}

impl Chunks {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            stored: BTreeMap::new(),
            free: Vec::new(),
            buffer: GrowingBuffer::new(gpu, "tile cells", wgpu::BufferUsages::STORAGE, BYTES),
            has_overflowed: false,
            bounds: None,
            version: 0,
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        self.buffer.get()
    }

    /// The chunks from `low` to `high`, both included, in reading order.
    pub fn within(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = (IVec2, Stored)> {
        let rows = (low.y..=high.y).filter(move |_| low.x <= high.x);
        let found = rows.flat_map(move |y| self.stored.range((y, low.x)..=(y, high.x)));
        found.map(|(&(y, x), &stored)| (IVec2::new(x, y), stored))
    }

    /// Builds the chunks that look different than with the `earlier` cells, and returns how many.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        layer: &TileLayer,
        earlier: &Cells,
        palette: &mut Palette,
    ) -> u32 {
        let mut stale = layer.cells.changed_chunks(earlier);
        if stale.is_empty() {
            return 0;
        }
        palette.prepare(layer);
        let mut has_shrunk = false;
        for &at in stale.iter().filter(|&&at| layer.cells.chunk(at).is_none()) {
            let old = self.stored.remove(&(at.y, at.x));
            self.free.extend(old.map(|stored| stored.slot));
            has_shrunk |= self.update_bounds(at, old, None);
            self.version += 1;
        }
        let most = GrowingBuffer::max_size(gpu) / BYTES;
        let needed = (layer.cells.chunk_count() as u64).min(most);
        if self.buffer.reserve(gpu, needed * BYTES) || earlier.is_empty() {
            stale = layer.cells.chunks().map(|(at, _)| at).collect();
        } else {
            add_neighbours(&mut stale, layer, earlier, palette);
        }

        let (mut built, mut words) = (0, [0; CELLS]);
        for (at, chunk) in stale.into_iter().filter_map(|at| Some((at, layer.cells.chunk(at)?))) {
            let known = self.stored.get(&(at.y, at.x)).copied();
            let slot = known.map(|stored| stored.slot).or_else(|| self.free.pop());
            let slot = slot.unwrap_or(self.stored.len() as u32);
            if u64::from(slot) >= most {
                if !std::mem::replace(&mut self.has_overflowed, true) {
                    log::warn!(
                        "this GPU holds {most} chunks of a tile layer; the rest are not drawn"
                    );
                }
                continue;
            }
            let [low, high] = build(layer, at, chunk, palette, &mut words);
            gpu.queue().write_buffer(
                self.buffer(),
                u64::from(slot) * BYTES,
                bytemuck::cast_slice(&words),
            );
            self.stored.insert((at.y, at.x), Stored { slot, low, high });
            has_shrunk |= self.update_bounds(at, known, Some(Stored { slot, low, high }));
            self.version += u64::from(known.is_none_or(|old| (old.low, old.high) != (low, high)));
            built += 1;
        }
        if has_shrunk {
            let each = self.stored.iter().map(|(&(y, x), stored)| stored.bounds(IVec2::new(x, y)));
            self.bounds = each.reduce(union);
        }
        built
    }

    /// Widens the bounds to a chunk's new cells. Returns whether the chunk drew back from their
    /// border, so that they must be measured again.
    fn update_bounds(&mut self, at: IVec2, old: Option<Stored>, new: Option<Stored>) -> bool {
        let [old, new] = [old, new].map(|stored| stored.map(|it| it.bounds(at)));
        self.bounds = self.bounds.into_iter().chain(new).reduce(union);
        let left = |old: [IVec2; 2], all: [IVec2; 2], end: usize| {
            let moved = new.map_or(BVec2::TRUE, |new| new[end].cmpne(old[end]));
            (old[end].cmpeq(all[end]) & moved).any()
        };
        old.zip(self.bounds).is_some_and(|(old, all)| left(old, all, 0) || left(old, all, 1))
    }
}

impl Stored {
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

/// Adds the chunks with an automatic tile that gained or lost a neighbour across their border.
fn add_neighbours(stale: &mut Vec<IVec2>, layer: &TileLayer, earlier: &Cells, palette: &Palette) {
    let tile_at = |chunk: Option<&Chunk>, at: usize| chunk.map_or(Tile::EMPTY, |it| it.tiles()[at]);
    for at in stale.clone() {
        let (new, old) = (layer.cells.chunk(at), earlier.chunk(at));
        for place in (0..CELLS).filter(|&place| tile_at(new, place) != tile_at(old, place)) {
            let cell = at * Chunk::SIDE + IVec2::new((place % SIDE) as i32, (place / SIDE) as i32);
            let around = (0..9).map(|step| cell + IVec2::new(step % 3, step / 3) - 1);
            for other in around.filter(|&other| Chunk::of(other) != at) {
                let tile = unflipped(layer.cells.get(other));
                let is_affected =
                    [new, old].iter().any(|&it| unflipped(tile_at(it, place)) == tile);
                if is_affected && palette.is_automatic(layer, tile) {
                    stale.push(Chunk::of(other));
                }
            }
        }
    }
    stale.sort_unstable_by_key(|at| (at.y, at.x));
    stale.dedup();
}

/// Fills `words`, and returns the first and last column and row with a tile.
fn build(
    layer: &TileLayer,
    at: IVec2,
    chunk: &Chunk,
    palette: &mut Palette,
    words: &mut [u32; CELLS],
) -> [U8Vec2; 2] {
    let is_orthogonal = layer.layout.shape == CellShape::Orthogonal;
    let (mut low, mut high) = (U8Vec2::MAX, U8Vec2::ZERO);
    // Recent tiles with their words, by the lowest bits of their index. `None` is automatic.
    let mut recent = [(Tile::EMPTY, None); 256];
    for (place, (&tile, word)) in chunk.tiles().iter().zip(words).enumerate() {
        *word = 0;
        if tile.is_empty() {
            continue;
        }
        let inside = U8Vec2::new((place % SIDE) as u8, (place / SIDE) as u8);
        (low, high) = (low.min(inside), high.max(inside));
        let (plain, known) = (unflipped(tile), &mut recent[tile.to_bits() as usize % 256]);
        if known.0 != tile {
            palette.allow_for(layer, tile.flips());
            let is_whole = !(is_orthogonal && palette.is_automatic(layer, plain));
            let flips = tile.to_bits() & FLIP_BITS;
            *known = (tile, is_whole.then(|| palette.number(layer, plain, None) | flips));
        }
        *word = known.1.unwrap_or_else(|| {
            let quarters = TileQuarter::of_cell(|step| {
                let other = inside.as_ivec2() + step;
                let tile = match Chunk::of(other) == IVec2::ZERO {
                    true => chunk.tiles()[(other.y * Chunk::SIDE + other.x) as usize],
                    false => layer.cells.get(at * Chunk::SIDE + other),
                };
                unflipped(tile) == plain
            });
            palette.number(layer, plain, Some(quarters))
        });
    }
    [low, high]
}
