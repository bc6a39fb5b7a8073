//! Back-to-front order: a key for each quad, and a stable radix sort.

use std::ops::Range;

use filbert_ecs::prelude::Pool;
use filbert_scene::Projection;
use glam::{Affine3A, BVec3, Vec3};

/// The part of a camera's state that the order depends on. It leaves out the rest, so that most
/// camera moves need no sort.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DepthOrder {
    /// Sorts by position along this direction, which points back at the camera.
    Direction(Vec3),
    /// Sorts planes parallel to XY, seen in perspective from this Z. Planes on opposite sides of
    /// the camera never overlap on screen, so the order between the two sides doesn't matter.
    PerspectiveZ(f32),
}

impl DepthOrder {
    /// Chooses the order for one camera and kind of layer. When all quads are parallel to XY, their
    /// Z orders them exactly from any angle. Otherwise the depth of their centres is the best
    /// guess.
    pub fn new(camera: &Affine3A, projection: Projection, is_flat: bool) -> Self {
        let back = Vec3::from(camera.matrix3.z_axis);
        match projection {
            _ if !is_flat => Self::Direction(back),
            Projection::Perspective { .. } => Self::PerspectiveZ(camera.translation.z),
            Projection::Orthographic { .. } => Self::Direction(Vec3::Z * back.z.signum()),
        }
    }

    /// The world axes along which moving a quad can change its key.
    pub fn axes(self) -> BVec3 {
        match self {
            Self::Direction(back) => back.cmpne(Vec3::ZERO),
            Self::PerspectiveZ(_) => BVec3::new(false, false, true),
        }
    }

    /// A key that is greater for nearer positions.
    pub fn key(self, position: Vec3) -> u32 {
        let nearness = match self {
            Self::Direction(back) => back.dot(position),
            Self::PerspectiveZ(eye) if position.z > eye => -position.z,
            Self::PerspectiveZ(_) => position.z,
        };
        // Adding zero makes -0 tie with +0. Negative floats order backwards as integers.
        let bits = (nearness + 0.0).to_bits();
        if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }
    }
}

/// One sprite, circle, allocation of source quads or external item to sort.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SortItem {
    /// From [`DepthOrder::key`].
    pub depth: u32,
    /// The item's kind, and its slot or index.
    pub id: u32,
    /// The id of its group. Carrying it here saves a cache miss later.
    pub group: u32,
}

const DIGIT_BITS: usize = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Fewer items than this are not worth giving to another thread.
const MIN_CHUNK: usize = 16_384;

/// A parallel radix sort, whose buffers are kept between frames.
#[derive(Default)]
pub(super) struct RadixSorter {
    pub items: Vec<SortItem>,
    scratch: Vec<SortItem>,
}

impl RadixSorter {
    /// Sorts the items by ascending key. The sort is stable at any thread count.
    pub fn sort_by(&mut self, pool: &Pool, key: impl Fn(&SortItem) -> u32 + Sync) {
        let first = self.items.first().map_or(0, &key);
        let varying_in = |range: Range<usize>| {
            self.items[range].iter().fold(0, |bits, item| bits | (key(item) ^ first))
        };
        let varying = pool.reduce(self.items.len(), MIN_CHUNK, varying_in, |a, b| a | b);

        // Skip the digits that are equal in all keys. If all quads have one depth, that skips every
        // pass. Sorting a few sorting layers usually takes only one.
        for shift in (0..32).step_by(DIGIT_BITS) {
            let digit = |key: u32| (key >> shift) as usize % DIGITS;
            if varying.is_some_and(|bits| digit(bits) != 0) {
                self.sort_by_digit(pool, |item| digit(key(item)));
            }
        }
    }

    /// One pass of the sort. Each thread counts the digits in its chunk, and then scatters the
    /// chunk into its own part of each bucket.
    fn sort_by_digit(&mut self, pool: &Pool, digit: impl Fn(&SortItem) -> usize + Sync) {
        let chunk_size = self.items.len().div_ceil(pool.threads()).max(MIN_CHUNK);
        self.scratch.resize(self.items.len(), SortItem::default());
        let mut chunks: Vec<_> = (self.items.chunks(chunk_size))
            .map(|items| (items, vec![0; DIGITS], Vec::with_capacity(DIGITS)))
            .collect();
        pool.for_each_chunk_mut(&mut chunks, 1, |_, chunk| {
            let (items, counts, _) = &mut chunk[0];
            items.iter().for_each(|item| counts[digit(item)] += 1);
        });
        let mut rest = &mut self.scratch[..];
        for digit in 0..DIGITS {
            for (_, counts, buckets) in &mut chunks {
                let (bucket, after) = rest.split_at_mut(counts[digit]);
                buckets.push(bucket.iter_mut());
                rest = after;
            }
        }
        pool.for_each_chunk_mut(&mut chunks, 1, |_, chunk| {
            let (items, _, buckets) = &mut chunk[0];
            for item in *items {
                *buckets[digit(item)].next().expect("it was counted") = *item;
            }
        });
        std::mem::swap(&mut self.items, &mut self.scratch);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_stable_sort_at_any_thread_count() {
        let mut sorter = RadixSorter::default();
        let cases = [(0, 0), (1, !0), (50_000, !0), (50_000, 0x8000_0003), (70, 0x1800)];
        for pool in [1, 3].map(Pool::new) {
            for (count, mask) in cases {
                let depth = |id: u32| id.wrapping_mul(0x9e37_79b9) & mask;
                let mut items: Vec<_> =
                    (0..count).map(|id| SortItem { depth: depth(id), id, group: 0 }).collect();
                sorter.items.clone_from(&items);
                sorter.sort_by(&pool, |item| item.depth);
                items.sort_by_key(|item| item.depth);
                assert!(sorter.items == items, "mask {mask:x}");
            }
        }
    }

    #[test]
    fn keys_rise_towards_the_camera_and_zeros_tie() {
        let key = |z| DepthOrder::PerspectiveZ(f32::MAX).key(Vec3::Z * z);
        let keys = [-1e30, -2.0, -1e-30, 0.0, 1e-30, 0.5, 1e30].map(key);
        assert!(keys.is_sorted_by(|a, b| a < b));
        assert_eq!(key(-0.0), key(0.0));
    }
}
