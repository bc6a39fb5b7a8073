//! Finds the chunks that a view sees, and the order to draw their tiles in.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use filbert_tiles::{CellShape, Cells, Chunk, Stagger, TileLayer};
use glam::{BVec2, DMat4, DVec2, DVec4, IVec2, Mat4, Vec2};

use super::chunks::{ChunkBuffer, GpuChunk};
use super::palette::Palette;

/// The most copies of a repeating layer that one view draws along an axis.
const MAX_COPIES: i32 = 512;
/// The most strips in one view of a layer, which is twice the rows of the largest layer.
const MAX_STRIPS: usize = 1 << 22;

/// One instance to draw. For a grid, it is a chunk's filled rectangle as a single quad. Otherwise
/// it is one row of a chunk, with a quad for each tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Strip {
    /// The chunk's first cell.
    origin: IVec2,
    slot: u32,
    /// The first column and row in the chunk. For a grid, the last column and row follow. Otherwise
    /// a count of tiles and a step between columns follow.
    extent: [i8; 4],
}

impl Strip {
    /// The range of vertices to draw. Its start tells the shader which `group` of images is bound.
    pub fn vertices(group: u32, is_grid: bool) -> Range<u32> {
        let max_vertices = 6 * Chunk::SIDE as u32;
        group * max_vertices..group * max_vertices + if is_grid { 6 } else { max_vertices }
    }
}

/// Everything that a view's strips depend on, so they are rebuilt only when this changes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct VisibleRegion {
    /// The first and last cell to draw, widened to whole chunks unless the layer repeats.
    cells: [IVec2; 2],
    bounds: [IVec2; 2],
    version: u64,
    repeats: BVec2,
    is_reversed: BVec2,
    shifted_columns: Option<Stagger>,
    /// Whether every tile exactly fills a rectangular cell, so that the fragment shader can look up
    /// each pixel's tile.
    pub is_grid: bool,
}

impl VisibleRegion {
    /// Finds the cells that a view sees. Returns `None` if nothing of the layer is in view.
    pub fn new(
        layer: &TileLayer,
        palette: &Palette,
        chunks: &ChunkBuffer,
        clip_from_layer: Mat4,
    ) -> Option<Self> {
        let (layout, bounds) = (layer.layout, chunks.bounds?);
        let repeats = BVec2::new(layer.repeat_x, layer.repeat_y);
        let reach = IVec2::splat(Cells::REACH);
        let all =
            [IVec2::select(repeats, -reach, bounds[0]), IVec2::select(repeats, reach, bounds[1])];
        let margin = layout.cell_size.abs().max_element() + palette.overhang;
        let centers =
            corners(all.map(|cell| cell.as_vec2())).map(|it| layout.cell_to_local(it.as_ivec2()));
        let [low, high] = bounding_box(centers)?;
        let [low, high] = visible_part([low - margin, high + margin], clip_from_layer.as_dmat4())?;
        let visible = corners([low - palette.overhang, high + palette.overhang]);
        let [low, high] = bounding_box(visible.map(|point| layout.local_to_cell(point).as_vec2()))?;

        let is_grid = layout.shape == CellShape::Orthogonal && palette.overhang == 0.0;
        let slack = if is_grid { 0.0 } else { 1.0 };
        let (low, high) =
            ((low - slack).as_ivec2().max(all[0]), (high + slack).as_ivec2().min(all[1]));
        let last = Chunk::SIDE - 1;
        let stagger = layout.shape.stagger().map(|(stagger, _)| stagger);
        low.cmple(high).all().then(|| Self {
            cells: [
                IVec2::select(repeats, low, low & !last),
                IVec2::select(repeats, high, high | last),
            ],
            bounds,
            version: chunks.version,
            repeats,
            is_reversed: BVec2::new(layer.left_in_front, layer.top_in_front),
            shifted_columns: stagger.filter(|stagger| stagger.shifts_columns()),
            is_grid,
        })
    }

    /// Lists the strips from back to front, and returns the number of chunks that they cover.
    pub fn build_strips(self, chunks: &ChunkBuffer, strips: &mut Vec<Strip>) -> u32 {
        let period = self.bounds[1] - self.bounds[0] + 1;
        let copy_of = |cell: IVec2| {
            IVec2::select(self.repeats, (cell - self.bounds[0]).div_euclid(period), IVec2::ZERO)
        };
        let [first, last] = self.cells.map(copy_of);
        let excess = (last - first - MAX_COPIES).max(IVec2::ZERO) / 2;
        let (first, last) = (first + excess, last - excess);

        let (mut count, mut visible) = (0, Vec::new());
        for copy in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
        {
            let shift = copy * period;
            let [low, high] =
                self.cells.map(|it| (it - shift).clamp(self.bounds[0], self.bounds[1]));
            let found = chunks.within(Chunk::of(low), Chunk::of(high));
            visible.clear();
            visible.extend(found.map(|(at, chunk)| (at * Chunk::SIDE + shift, chunk)));
            count += visible.len() as u32;
            if self.is_grid {
                strips.extend(visible.iter().map(|&(origin, GpuChunk { slot, low, high })| {
                    Strip {
                        origin,
                        slot,
                        extent: [low.x, low.y, high.x, high.y].map(u8::cast_signed),
                    }
                }));
            } else {
                self.build_row_strips(&mut visible, strips);
            }
            if strips.len() >= MAX_STRIPS {
                break;
            }
        }
        count
    }

    /// Lists a strip for each row of each visible chunk. Tiles may overlap across chunks, so each
    /// row of the layer is finished before the next.
    fn build_row_strips(self, visible: &mut [(IVec2, GpuChunk)], strips: &mut Vec<Strip>) {
        let direction = IVec2::select(self.is_reversed, IVec2::NEG_ONE, IVec2::ONE);
        visible
            .sort_unstable_by_key(|(origin, _)| (origin.y * direction.y, origin.x * direction.x));
        // Shifted columns lie lower than the others, so they are drawn as a separate row.
        let (stride, halves): (i8, &[bool]) = match (self.shifted_columns, self.is_reversed.y) {
            (None, _) => (1, &[false]),
            (_, false) => (2, &[false, true]),
            (_, true) => (2, &[true, false]),
        };
        for chunk_row in visible.chunk_by(|a, b| a.0.y == b.0.y) {
            let rows = (0..Chunk::SIDE as u8)
                .map(|y| if direction.y < 0 { Chunk::SIDE as u8 - 1 - y } else { y });
            for (y, &is_shifted) in rows.flat_map(|y| halves.iter().map(move |half| (y, half))) {
                for &(origin, GpuChunk { slot, low, high }) in chunk_row {
                    let is_other_half =
                        |it: Stagger| it.shifts(origin.x + i32::from(low.x)) != is_shifted;
                    let first =
                        low.x as i8 + i8::from(self.shifted_columns.is_some_and(is_other_half));
                    if !(low.y..=high.y).contains(&y) || first > high.x as i8 {
                        continue;
                    }
                    let steps = (high.x as i8 - first) / stride;
                    let first = if direction.x < 0 { first + steps * stride } else { first };
                    strips.push(Strip {
                        origin,
                        slot,
                        extent: [first, y as i8, steps + 1, stride * direction.x as i8],
                    });
                }
            }
        }
    }
}

fn corners([low, high]: [Vec2; 2]) -> [Vec2; 4] {
    [low, low.with_x(high.x), high, low.with_y(high.y)]
}

fn bounding_box(points: impl IntoIterator<Item = Vec2>) -> Option<[Vec2; 2]> {
    let all = points.into_iter().map(|it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    all.filter(|[low, high]| low.is_finite() && high.is_finite())
}

/// Clips a rectangle in the XY plane against the view's frustum, and returns the bounds of what is
/// left.
fn visible_part(rectangle: [Vec2; 2], clip: DMat4) -> Option<[Vec2; 2]> {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
    // Each of the six planes adds at most one corner.
    let (mut polygon, mut count) = ([DVec2::ZERO; 10], 4);
    polygon[..4].copy_from_slice(&corners(rectangle).map(|it| it.as_dvec2()));
    for plane in [w + x, w - x, w + y, w - y, z, w - z] {
        // The epsilon keeps a layer that lies exactly on the near or far plane.
        let depth = |point: DVec2| plane.dot(DVec4::new(point.x, point.y, 0.0, 1.0)) + 1e-6;
        let (old, sides) = (polygon, std::mem::take(&mut count));
        for (a, b) in (0..sides).map(|side| (old[side], old[(side + 1) % sides])) {
            let crosses = (depth(a) >= 0.0) != (depth(b) >= 0.0);
            let crossing = crosses.then(|| a.lerp(b, depth(a) / (depth(a) - depth(b))));
            for point in (depth(a) >= 0.0).then_some(a).into_iter().chain(crossing) {
                polygon[count.min(9)] = point;
                count = (count + 1).min(10);
            }
        }
    }
    bounding_box(polygon[..count].iter().map(|point| point.as_vec2()))
}
