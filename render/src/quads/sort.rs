//! Back-to-front order: a key for each quad, and a stable radix sort.

use std::ops::Range;

use filbert_ecs::prelude::Pool;
use filbert_scene::Projection;
use glam::{Affine3A, BVec3, Vec3};

/// As much of a camera as the order depends on, so that most camera moves need no sort.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DepthOrder {
    /// By position along this direction, which points back at the camera.
    Along(Vec3),
    /// Planes parallel to XY, seen in perspective from this Z. Those on opposite sides of the
    /// eye never overlap on screen, so each side needs only its own order.
    Towards(f32),
}

impl DepthOrder {
    /// When all quads are parallel to XY, their Z orders them exactly from any angle. Otherwise
    /// the depth of their centres is the best guess.
    pub fn new(camera: &Affine3A, projection: Projection, is_flat: bool) -> Self {
        let back = Vec3::from(camera.matrix3.z_axis);
        match projection {
            _ if !is_flat => Self::Along(back),
            Projection::Perspective { .. } => Self::Towards(camera.translation.z),
            Projection::Orthographic { .. } => Self::Along(Vec3::Z * back.z.signum()),
        }
    }

    /// The world axes along which moving a quad can change its key.
    pub fn axes(self) -> BVec3 {
        match self {
            Self::Along(back) => back.cmpne(Vec3::ZERO),
            Self::Towards(_) => BVec3::new(false, false, true),
        }
    }

    /// Greater for what is nearer.
    pub fn key(self, position: Vec3) -> u32 {
        let nearness = match self {
            Self::Along(back) => back.dot(position),
            Self::Towards(eye) if position.z > eye => -position.z,
            Self::Towards(_) => position.z,
        };
        // Adding zero makes -0 tie with +0. Negative floats order backwards as integers.
        let bits = (nearness + 0.0).to_bits();
        if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }
    }
}

/// Something to draw, as it is sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Item {
    /// From [`DepthOrder::key`].
    pub depth: u32,
    /// Its kind, and its slot or number.
    pub what: u32,
    /// The number of its group, carried along to spare a cache miss in looking it up.
    pub group: u32,
}

const DIGIT_BITS: usize = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Fewer items than this are not worth another thread.
const LEAST_SHARE: usize = 16_384;

/// Room for sorting, kept between frames.
#[derive(Default)]
pub(super) struct Sorter {
    pub items: Vec<Item>,
    spare: Vec<Item>,
}

impl Sorter {
    /// Sorts the items by rising key. Ties keep their order, at any thread count.
    pub fn sort_by(&mut self, pool: &Pool, key: impl Fn(&Item) -> u32 + Sync) {
        let first = self.items.first().map_or(0, &key);
        let varying_in = |range: Range<usize>| {
            self.items[range].iter().fold(0, |bits, item| bits | (key(item) ^ first))
        };
        let varying = pool.reduce(self.items.len(), LEAST_SHARE, varying_in, |a, b| a | b);

        // A game with a few layers varies in one digit, and one with a single layer in none.
        for shift in (0..32).step_by(DIGIT_BITS) {
            let digit = |key: u32| (key >> shift) as usize % DIGITS;
            if varying.is_some_and(|bits| digit(bits) != 0) {
                self.sort_by_digit(pool, |item| digit(key(item)));
            }
        }
    }

    /// Each thread counts the digits of its share, and then deals it into places of its own.
    fn sort_by_digit(&mut self, pool: &Pool, digit: impl Fn(&Item) -> usize + Sync) {
        let share = self.items.len().div_ceil(pool.threads()).max(LEAST_SHARE);
        self.spare.resize(self.items.len(), Item::default());
        let mut shares: Vec<_> = (self.items.chunks(share))
            .map(|items| (items, vec![0; DIGITS], Vec::with_capacity(DIGITS)))
            .collect();
        pool.for_each_chunk_mut(&mut shares, 1, |_, share| {
            let (items, counts, _) = &mut share[0];
            items.iter().for_each(|item| counts[digit(item)] += 1);
        });
        let mut rest = &mut self.spare[..];
        for digit in 0..DIGITS {
            for (_, counts, places) in &mut shares {
                let (own, after) = rest.split_at_mut(counts[digit]);
                places.push(own.iter_mut());
                rest = after;
            }
        }
        pool.for_each_chunk_mut(&mut shares, 1, |_, share| {
            let (items, _, places) = &mut share[0];
            for item in *items {
                *places[digit(item)].next().expect("it was counted") = *item;
            }
        });
        std::mem::swap(&mut self.items, &mut self.spare);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_stable_sort_at_any_thread_count() {
        let mut sorter = Sorter::default();
        let cases = [(0, 0), (1, !0), (50_000, !0), (50_000, 0x8000_0003), (70, 0x1800)];
        for pool in [1, 3].map(Pool::new) {
            for (count, mask) in cases {
                let depth = |what: u32| what.wrapping_mul(0x9e37_79b9) & mask;
                let mut items: Vec<_> =
                    (0..count).map(|what| Item { depth: depth(what), what, group: 0 }).collect();
                sorter.items.clone_from(&items);
                sorter.sort_by(&pool, |item| item.depth);
                items.sort_by_key(|item| item.depth);
                assert!(sorter.items == items, "mask {mask:x}");
            }
        }
    }

    #[test]
    fn keys_rise_towards_the_camera_and_zeros_tie() {
        let key = |z| DepthOrder::Towards(f32::MAX).key(Vec3::Z * z);
        let keys = [-1e30, -2.0, -1e-30, 0.0, 1e-30, 0.5, 1e30].map(key);
        assert!(keys.is_sorted_by(|a, b| a < b));
        assert_eq!(key(-0.0), key(0.0));
    }
}
