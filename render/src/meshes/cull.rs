//! Listing the instances that one camera, or one face of a light, can see.

use std::ops::Range;

use filbert_ecs::prelude::Pool;
use glam::{Mat4, Vec4};

use super::bank::Bank;
use super::placed::Placed;
use super::{BANKS, entry};
use crate::Gpu;
use crate::gpu::MirroredBuffer;

/// Boxes in one job.
const GRAIN: usize = 8192;

/// Who is looking.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Eye {
    pub clip_from_world: Mat4,
    /// `None` for a light, which sees the casters on every layer.
    pub layer_mask: Option<u32>,
}

/// A frustum's planes, four to a vector: all their X's, then Y's, Z's and offsets.
struct Frustum([Mat4; 2]);

impl Frustum {
    fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        let sides = Mat4::from_cols(w + x, w - x, w + y, w - y);
        Self([sides, Mat4::from_cols(z, w - z, z, z)].map(|planes| planes.transpose()))
    }

    /// False if the box is wholly outside a plane.
    #[inline]
    fn may_hold(&self, placed: &Placed) -> bool {
        let (centre, half_size) = (placed.centre.extend(1.0), placed.half_size.extend(0.0));
        let [sides, ends] = self.0.map(|planes| planes * centre + planes.abs() * half_size);
        !(sides.cmplt(Vec4::ZERO) | ends.cmplt(Vec4::ZERO)).any()
    }
}

/// The instances of one group, as a stretch of [`DrawList::entries`].
pub(super) struct Batch {
    pub bank: usize,
    pub group: u32,
    pub entries: Range<u32>,
}

pub(super) struct DrawList {
    /// What it was last culled for, and the version of the instances then.
    seen: Option<(Eye, u64)>,
    /// By bank and slot.
    pub is_visible: [Vec<bool>; BANKS],
    pub batches: Vec<Batch>,
    order: Vec<u32>,
    pub entries: MirroredBuffer,
}

impl DrawList {
    pub fn new(gpu: &Gpu) -> Self {
        let entries = MirroredBuffer::new(gpu, "mesh order", wgpu::BufferUsages::VERTEX, 1024);
        let (seen, is_visible, batches, order) = Default::default();
        Self { seen, is_visible, batches, order, entries }
    }

    pub fn count(&self) -> u32 {
        self.batches.last().map_or(0, |batch| batch.entries.end)
    }

    /// Returns the bytes uploaded. It does nothing if neither the eye nor the version changed.
    pub fn cull(
        &mut self,
        gpu: &Gpu,
        pool: &Pool,
        banks: &[Bank; BANKS],
        eye: Eye,
        version: u64,
    ) -> u64 {
        if self.seen.replace((eye, version)) == Some((eye, version)) {
            return 0;
        }
        let frustum = Frustum::new(eye.clip_from_world);
        self.batches.clear();
        self.order.resize(banks.iter().map(|bank| bank.members.len()).sum(), 0);
        let mut count = 0;
        for (index, (bank, is_visible)) in banks.iter().zip(&mut self.is_visible).enumerate() {
            is_visible.resize(bank.placed.len(), false);
            pool.for_each_chunk_mut(is_visible, GRAIN, |first, verdicts| {
                for (verdict, placed) in verdicts.iter_mut().zip(&bank.placed[first..]) {
                    let counts =
                        eye.layer_mask.map_or(placed.shadow, |mask| mask & placed.layer) != 0;
                    *verdict = counts & frustum.may_hold(placed);
                }
            });
            for (span, _) in bank.dressed() {
                let start = count;
                // Writing every entry and keeping some leaves no branch to mispredict.
                for &slot in &bank.members[span.members.clone()] {
                    self.order[count] = entry(index, slot);
                    count += usize::from(is_visible[slot as usize]);
                }
                let batch =
                    Batch { bank: index, group: span.group, entries: start as u32..count as u32 };
                self.batches.extend((count > start).then_some(batch));
            }
        }
        self.entries.write(gpu, &self.order[..count])
    }
}
