//! Frustum culling: lists the instances that one camera or one shadow map can see.

use std::ops::Range;

use filbert_ecs::prelude::Pool;
use glam::{Mat4, Vec4};

use super::bounds::InstanceBounds;
use super::instance_set::InstanceSet;
use super::{INSTANCE_SETS, instance_id};
use crate::Gpu;
use crate::gpu::MirroredBuffer;

/// How many bounding boxes one job tests.
const GRAIN: usize = 8192;

/// The view to cull for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CullView {
    pub clip_from_world: Mat4,
    /// The camera's layer mask, or `None` for a shadow map, which sees the shadow casters on every
    /// layer.
    pub layer_mask: Option<u32>,
}

/// A frustum's planes, transposed so that four are tested at once. Each matrix holds four planes:
/// their X components, then Y, Z and offsets.
struct Frustum([Mat4; 2]);

impl Frustum {
    fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        let sides = Mat4::from_cols(w + x, w - x, w + y, w - y);
        Self([sides, Mat4::from_cols(z, w - z, z, z)].map(|planes| planes.transpose()))
    }

    /// Whether a box may be inside the frustum. The test is conservative: it is false only if the
    /// box is wholly outside one plane.
    #[inline]
    fn intersects(&self, bounds: &InstanceBounds) -> bool {
        let (center, half_size) = (bounds.center.extend(1.0), bounds.half_size.extend(0.0));
        let [sides, ends] = self.0.map(|planes| planes * center + planes.abs() * half_size);
        !(sides.cmplt(Vec4::ZERO) | ends.cmplt(Vec4::ZERO)).any()
    }
}

/// The visible instances of one group, as a range of [`DrawList::instance_ids`].
pub(super) struct Batch {
    pub set: usize,
    pub group: u32,
    pub instance_ids: Range<u32>,
}

/// The instances that one view sees, in batches.
pub(super) struct DrawList {
    /// The view and the version of the instances that this list was last culled for.
    culled_for: Option<(CullView, u64)>,
    /// Whether each instance passed culling, by instance set and then by slot.
    pub is_visible: [Vec<bool>; INSTANCE_SETS],
    pub batches: Vec<Batch>,
    host_instance_ids: Vec<u32>,
    pub instance_ids: MirroredBuffer,
}

impl DrawList {
    pub fn new(gpu: &Gpu) -> Self {
        let instance_ids =
            MirroredBuffer::new(gpu, "mesh instance ids", wgpu::BufferUsages::VERTEX, 1024);
        let (culled_for, is_visible, batches, host_instance_ids) = Default::default();
        Self { culled_for, is_visible, batches, host_instance_ids, instance_ids }
    }

    pub fn count(&self) -> u32 {
        self.batches.last().map_or(0, |batch| batch.instance_ids.end)
    }

    /// Rebuilds the list, and returns the bytes uploaded. It does nothing if neither the view nor
    /// the version changed.
    pub fn cull(
        &mut self,
        gpu: &Gpu,
        pool: &Pool,
        sets: &[InstanceSet; INSTANCE_SETS],
        cull_view: CullView,
        version: u64,
    ) -> u64 {
        if self.culled_for.replace((cull_view, version)) == Some((cull_view, version)) {
            return 0;
        }
        let frustum = Frustum::new(cull_view.clip_from_world);
        self.batches.clear();
        self.host_instance_ids.resize(sets.iter().map(|set| set.sorted_slots.len()).sum(), 0);
        let mut count = 0;
        for (index, (set, is_visible)) in sets.iter().zip(&mut self.is_visible).enumerate() {
            is_visible.resize(set.bounds.len(), false);
            pool.for_each_chunk_mut(is_visible, GRAIN, |first, results| {
                for (result, bounds) in results.iter_mut().zip(&set.bounds[first..]) {
                    let is_included = cull_view
                        .layer_mask
                        .map_or(bounds.shadow_hash, |mask| mask & bounds.layer_bit)
                        != 0;
                    *result = is_included & frustum.intersects(bounds);
                }
            });
            for (range, _) in set.drawable_groups() {
                let start = count;
                // Write every id, but advance only past the visible ones: there is no branch to
                // mispredict.
                for &slot in &set.sorted_slots[range.slots.clone()] {
                    self.host_instance_ids[count] = instance_id(index, slot);
                    count += usize::from(is_visible[slot as usize]);
                }
                let batch = Batch {
                    set: index,
                    group: range.group,
                    instance_ids: start as u32..count as u32,
                };
                self.batches.extend((count > start).then_some(batch));
            }
        }
        self.instance_ids.write(gpu, &self.host_instance_ids[..count])
    }
}
