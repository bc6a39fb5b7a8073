//! The mesh instances of one GPU buffer, sorted by group, with their bounds.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use filbert_ecs::prelude::Pool;
use filbert_scene::Mesh;

use super::bounds::{CasterChanges, InstanceBounds};
use super::instance::MeshGroup;
use super::resolved::{MeshResolver, ResolvedMesh};

/// How many slots one job takes. Fewer are not worth waking a thread for.
const GRAIN: usize = 2048;

/// One group's range of [`InstanceSet::sorted_slots`].
pub(super) struct GroupRange {
    pub group: u32,
    pub slots: Range<usize>,
}

/// What the CPU keeps for one buffer of instances, in order to cull and batch them.
pub(super) struct InstanceSet {
    pub buffer: wgpu::Buffer,
    /// The bounds of the instance in each slot.
    pub bounds: Vec<InstanceBounds>,
    /// The mesh of each group, or `None` if the group is empty or is still loading.
    pub resolved: Vec<Option<ResolvedMesh>>,
    /// The slots of the visible instances, sorted by group.
    pub sorted_slots: Vec<u32>,
    pub group_ranges: Vec<GroupRange>,
}

impl InstanceSet {
    pub fn new(buffer: wgpu::Buffer) -> Self {
        let (bounds, resolved, sorted_slots, group_ranges) = Default::default();
        Self { buffer, bounds, resolved, sorted_slots, group_ranges }
    }

    /// The groups whose mesh and materials have loaded.
    pub fn drawable_groups(&self) -> impl Iterator<Item = (&GroupRange, &ResolvedMesh)> {
        self.group_ranges
            .iter()
            .filter_map(|range| Some((range, self.resolved[range.group as usize].as_ref()?)))
    }

    /// Sorts `(slot, group)` pairs by group, and the groups by material and model. Ties keep the
    /// order of the pairs, and never depend on the groups' ids.
    pub fn sort_by_group(
        &mut self,
        groups: &[MeshGroup],
        instances: impl Iterator<Item = (u32, u32)>,
    ) {
        let instances: Vec<_> = instances.collect();
        let mut counts = vec![0; groups.len()];
        self.group_ranges.clear();
        for &(_, group) in &instances {
            if counts[group as usize] == 0 {
                self.group_ranges.push(GroupRange { group, slots: 0..0 });
            }
            counts[group as usize] += 1;
        }
        self.group_ranges.sort_by_key(|range| match groups[range.group as usize] {
            MeshGroup { material, mesh: Mesh::Model { model, .. }, .. } => {
                (material.id(), model.id())
            }
            MeshGroup { material, .. } => (material.id(), None),
        });
        self.resolved.resize_with(groups.len(), || None);
        for ((mesh, group), &count) in self.resolved.iter_mut().zip(groups).zip(&counts) {
            mesh.take_if(|mesh| count == 0 || mesh.group != *group);
        }
        // From here on, each count is the next free index in its group's range.
        let mut start = 0;
        for range in &mut self.group_ranges {
            let count = std::mem::replace(&mut counts[range.group as usize], start);
            range.slots = start..start + count;
            start += count;
        }
        self.sorted_slots.resize(instances.len(), 0);
        for (slot, group) in instances {
            self.sorted_slots[counts[group as usize]] = slot;
            counts[group as usize] += 1;
        }
    }

    /// Resolves the mesh and materials of each new group, or of every group if `is_stale`. Returns
    /// true if instances that did not change themselves may need new bounds.
    pub fn resolve_meshes(
        &mut self,
        groups: &[MeshGroup],
        resolver: &mut MeshResolver<'_>,
        is_stale: bool,
    ) -> bool {
        let mut silhouettes_changed = false;
        for &GroupRange { group, .. } in &self.group_ranges {
            let mesh = &mut self.resolved[group as usize];
            if is_stale || mesh.is_none() {
                let old =
                    std::mem::replace(mesh, ResolvedMesh::new(groups[group as usize], resolver));
                silhouettes_changed |= match (&old, &*mesh) {
                    (Some(old), Some(new)) => !old.has_same_silhouette(new),
                    (None, None) => false,
                    _ => true,
                };
            }
        }
        silhouettes_changed && is_stale
    }

    /// Resizes to `count` slots, and recomputes the bounds in `stale`, whose ranges must ascend.
    /// Shadow casters whose bounds changed are recorded in `caster_changes`.
    pub fn update_bounds(
        &mut self,
        pool: &Pool,
        (count, stale): (usize, impl Iterator<Item = Range<usize>>),
        caster_changes: &mut CasterChanges,
        bounds_of: impl Fn(u32, &[Option<ResolvedMesh>]) -> Option<InstanceBounds> + Sync,
    ) {
        for removed in self.bounds.iter().skip(count) {
            caster_changes.record(removed, &InstanceBounds::default());
        }
        self.bounds.resize(count, InstanceBounds::default());
        let (mut jobs, mut rest, mut done) = (Vec::new(), &mut self.bounds[..], 0);
        for Range { start, end } in stale {
            let slots = rest.split_off_mut(..end.min(count) - done).expect("the ranges ascend");
            let skipped = start - std::mem::replace(&mut done, end.min(count));
            jobs.extend((start..).step_by(64).zip(slots[skipped..].chunks_mut(64)));
        }
        let (all_changed, caster_changes) =
            (AtomicBool::new(caster_changes.all_changed), Mutex::new(caster_changes));
        pool.for_each_chunk_mut(&mut jobs, GRAIN / 64, |_, jobs| {
            let mut local = CasterChanges {
                all_changed: all_changed.load(Relaxed),
                ..CasterChanges::default()
            };
            for (first, slots) in jobs {
                for (slot, old) in (*first as u32..).zip(&mut **slots) {
                    let new = bounds_of(slot, &self.resolved).unwrap_or_default();
                    local.record(old, &new);
                    *old = new;
                }
            }
            let mut caster_changes = caster_changes.lock().unwrap_or_else(PoisonError::into_inner);
            caster_changes.merge(local);
            all_changed.store(caster_changes.all_changed, Relaxed);
        });
    }
}
