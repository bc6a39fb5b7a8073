//! The system that brings [`Meshes`] up to date with the instances and assets that changed.

use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{MeshRenderer, WorldTransform};

use super::bounds::InstanceBounds;
use super::resolved::{MeshResolver, ResolvedMesh};
use super::{Meshes, SourceMeshes, instance_id};
use crate::instances::{InstanceData, Instances};
use crate::materials::MaterialCache;
use crate::quads::{ExternalItem, ExternalItems, ExternalKind};
use crate::{Gpu, Output};

/// Labels [`prepare_meshes`]. Every mesh source's system runs before it.
#[derive(Clone, Copy)]
pub(crate) struct PrepareMeshes;

/// The instances to draw, and the materials that they refer to.
#[derive(SystemParam)]
pub(crate) struct MeshInputs<'w> {
    instances: Res<'w, Instances<MeshRenderer>>,
    renderers: Query<'w, InstanceData<MeshRenderer>>,
    source_meshes: ResMut<'w, SourceMeshes>,
    materials: ResMut<'w, MaterialCache>,
}

/// Updates the groups, resolved meshes and bounds of the instances that changed.
pub(crate) fn prepare_meshes(
    gpu: Res<Gpu>,
    output: Res<Output>,
    pool: &Pool,
    scopes: &Scopes,
    MeshInputs { instances, renderers, mut source_meshes, mut materials }: MeshInputs,
    mut externals: ResMut<ExternalItems>,
    mut meshes: ResMut<Meshes>,
) {
    if output.target.is_none() {
        return;
    }
    let meshes = &mut *meshes;
    let Meshes { sets: [entity_set, source_set], mesh_cache, caster_changes, .. } = meshes;
    mesh_cache.begin_frame();
    caster_changes.spheres.clear();
    let materials_changed =
        std::mem::replace(&mut meshes.material_version, materials.version) != materials.version;
    let source_bytes = source_meshes.upload(&gpu);
    let (groups_changed, sources_changed) =
        (instances.changes.groups_changed(), source_bytes.is_some());
    if groups_changed {
        entity_set.sort_by_group(
            instances.groups(),
            instances.visible().map(|(slot, key)| (slot, key.group)),
        );
    }
    if sources_changed {
        source_set.sort_by_group(
            &source_meshes.groups,
            (0..).zip(source_meshes.all.iter().map(|source_mesh| source_mesh.group)),
        );
    }

    let resolver = &mut MeshResolver { gpu: &gpu, scopes, materials: &mut materials, mesh_cache };
    let needs_resolving = materials_changed || groups_changed || sources_changed;
    let silhouettes_changed = needs_resolving
        && entity_set.resolve_meshes(instances.groups(), resolver, materials_changed)
            | source_set.resolve_meshes(&source_meshes.groups, resolver, materials_changed);
    caster_changes.all_changed = silhouettes_changed || meshes.is_animated;

    // A changed silhouette invalidates all the bounds, and not only the uploaded slots' bounds.
    let count = instances.slot_count();
    let stale = instances
        .uploaded_slots()
        .filter(|_| !silhouettes_changed)
        .chain(silhouettes_changed.then_some(0..count));
    entity_set.buffer = instances.buffer().clone();
    entity_set.update_bounds(pool, (count, stale), caster_changes, |slot, resolved| {
        let group = instances.key(slot)?.group;
        let (_, renderer, WorldTransform(transform), layer) =
            renderers.get(instances.entity(slot)?)?;
        let mesh = resolved[group as usize].as_ref()?;
        Some(InstanceBounds::new(
            (group, mesh),
            renderer,
            transform,
            layer.copied().unwrap_or_default(),
        ))
    });
    if sources_changed || silhouettes_changed {
        let count = source_meshes.all.len();
        source_set.buffer = source_meshes.buffer.get().clone();
        source_set.update_bounds(
            pool,
            (count, std::iter::once(0..count)),
            caster_changes,
            |slot, resolved| {
                let source_mesh = &source_meshes.all[slot as usize];
                let mesh = resolved[source_mesh.group as usize].as_ref()?;
                Some(InstanceBounds::new(
                    (source_mesh.group, mesh),
                    &source_mesh.renderer,
                    &source_mesh.transform,
                    source_mesh.layer,
                ))
            },
        );
    }

    meshes.casters_culled = 0;
    meshes.uploaded_bytes = instances.uploaded_bytes
        + source_bytes.unwrap_or(0)
        + mesh_cache.uploaded_bytes
        + materials.uploaded_bytes;
    if needs_resolving {
        meshes.is_animated = meshes
            .sets
            .iter()
            .flat_map(|set| set.resolved.iter().flatten())
            .any(ResolvedMesh::is_animated);
    }
    if groups_changed
        || sources_changed
        || silhouettes_changed
        || instances.uploaded_slots().next().is_some()
    {
        meshes.version += 1;
        meshes.has_casters =
            meshes.sets.iter().flat_map(|set| &set.bounds).any(|it| it.shadow_hash != 0);
        externals.set(ExternalKind::BlendedMesh, &meshes.list_blended());
    }
}

impl Meshes {
    /// Lists the instances that have a blended submesh. They are sorted along with the quads.
    fn list_blended(&mut self) -> Vec<ExternalItem> {
        self.blended.clear();
        let mut items = Vec::new();
        for (index, set) in self.sets.iter().enumerate() {
            for (range, _) in set.drawable_groups().filter(|(_, mesh)| mesh.has_blended) {
                for &slot in &set.sorted_slots[range.slots.clone()] {
                    let (id, position) = (items.len() as u32, set.bounds[slot as usize].center);
                    items.push(ExternalItem { id, position, sorting_layer: 0, is_flat: false });
                    self.blended.push((instance_id(index, slot), range.group));
                }
            }
        }
        items
    }
}
