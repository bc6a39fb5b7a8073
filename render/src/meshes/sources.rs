//! Components that are drawn as any number of meshes.

use std::any::TypeId;
use std::collections::BTreeMap;

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{MeshRenderer, RenderLayer};
use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::PrepareMeshes;
use super::instance::MeshGroup;
use crate::gpu::{GrowingBuffer, MirroredBuffer};
use crate::instances::{Drawable, DrawnEntities, SLOT_BITS};
use crate::{Gpu, Output};

/// A component that is drawn as many meshes. Pass it to [`add_mesh_source`].
///
/// Each mesh is culled, instanced and lit as an entity would be. Picking gives its owner.
///
/// ```
/// use filbert_render::{MeshSource, MeshWriter};
/// use filbert_scene::{Mesh, MeshRenderer};
/// use glam::{Affine3A, Vec3};
///
/// struct Fence(u8);
///
/// impl MeshSource for Fence {
///     const NAME: &'static str = "fences";
///
///     fn write(&self, meshes: &mut MeshWriter<'_>) {
///         for post in 0..self.0 {
///             let place = Affine3A::from_translation(Vec3::X * 2.0 * f32::from(post));
///             meshes.mesh(&MeshRenderer::new(Mesh::Cylinder), place);
///         }
///     }
/// }
/// ```
pub trait MeshSource: Send + Sync + 'static {
    /// A plural noun, for the name of its system.
    const NAME: &'static str;

    /// Lists the meshes, relative to the entity. It is called again when the component or the
    /// transform changes, or an asset is replaced.
    fn write(&self, meshes: &mut MeshWriter<'_>);
}

/// Collects the meshes that a [`MeshSource`] writes.
pub struct MeshWriter<'a> {
    assets: &'a Assets,
    transform: &'a Affine3A,
    /// The meshes written so far, in world space.
    pub(crate) meshes: Vec<(MeshRenderer, Affine3A)>,
}

impl<'a> MeshWriter<'a> {
    /// Adds a mesh, as if it were on a child entity with the transform `place`.
    pub fn mesh(&mut self, renderer: &MeshRenderer, place: Affine3A) {
        self.meshes.push((*renderer, *self.transform * place));
    }

    /// The world's assets, for a source that reads some or makes its own models.
    pub fn assets(&self) -> &'a Assets {
        self.assets
    }
}

/// Makes the renderer draw every `S`. Call it after [`install`](crate::install).
pub fn add_mesh_source<S: MeshSource>(schedule: &mut Schedule) {
    let name = format!("gather {}", S::NAME);
    schedule.add(Stage::Render, extract::<S>.named(name).before(PrepareMeshes));
}

/// One mesh that a source wrote, in world space.
#[derive(Clone, Copy)]
pub(super) struct SourceMesh {
    pub renderer: MeshRenderer,
    pub transform: Affine3A,
    pub layer: RenderLayer,
    pub group: u32,
    pub owner: Entity,
}

/// One entity's meshes, in world space.
#[derive(PartialEq)]
struct EntityMeshes {
    meshes: Vec<(MeshRenderer, Affine3A)>,
    layer: RenderLayer,
}

/// The meshes of every source, in one buffer.
pub(crate) struct SourceMeshes {
    /// The sources, in the order that they first ran. Each has its entities' meshes by entity
    /// index.
    sources: Vec<(TypeId, BTreeMap<(u32, Entity), EntityMeshes>)>,
    has_changed: bool,
    /// The mesh in each slot of the buffer.
    pub(super) all: Vec<SourceMesh>,
    pub(super) groups: Vec<MeshGroup>,
    group_ids: FxHashMap<MeshGroup, u32>,
    pub(super) buffer: MirroredBuffer,
}

impl SourceMeshes {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let buffer = MirroredBuffer::new(gpu, "source meshes", wgpu::BufferUsages::STORAGE, 4096);
        let (sources, all, groups, group_ids) = Default::default();
        Self { sources, has_changed: false, all, groups, group_ids, buffer }
    }

    /// If any mesh changed, rebuilds the buffer and returns the bytes uploaded.
    pub(super) fn upload(&mut self, gpu: &Gpu) -> Option<u64> {
        if !std::mem::take(&mut self.has_changed) {
            return None;
        }
        // Groups keep their ids between frames, since a changed id makes shadows redraw. The table
        // is rebuilt only once it has far more groups than there are meshes.
        if self.groups.len() > 2 * self.all.len() + 1024 {
            (self.groups, self.group_ids) = Default::default();
        }
        self.all.clear();
        for (&(_, owner), &EntityMeshes { ref meshes, layer }) in
            self.sources.iter().flat_map(|it| &it.1)
        {
            for &(renderer, transform) in meshes.iter().filter(|mesh| mesh.1.is_finite()) {
                let Some(group) = renderer.group(&transform) else { continue };
                let group = *self.group_ids.entry(group).or_insert_with(|| {
                    self.groups.push(group);
                    self.groups.len() as u32 - 1
                });
                self.all.push(SourceMesh { renderer, transform, layer, group, owner });
            }
        }
        let capacity = (GrowingBuffer::max_size(gpu) / 64).min(1 << SLOT_BITS) as usize;
        if self.all.len() > capacity {
            log::warn!(
                "this GPU can hold only {capacity} of the {} pieces of meshes",
                self.all.len()
            );
            self.all.truncate(capacity);
        }
        let instances: Vec<_> =
            self.all.iter().map(|it| it.renderer.instance(&it.transform, it.layer)).collect();
        Some(self.buffer.write(gpu, &instances))
    }
}

/// Lists the meshes of each entity with an `S` that changed.
fn extract<S: MeshSource>(
    output: Res<Output>,
    assets: Option<Res<Assets>>,
    mut entities: DrawnEntities<S>,
    mut last_assets: Scratch<(Assets, u64)>,
    mut source_meshes: ResMut<SourceMeshes>,
) {
    let was_up_to_date = entities.begin_frame(&output);
    if output.target.is_none() {
        return;
    }
    let assets = assets.as_deref().unwrap_or(&last_assets.0).clone();
    let (old, revision) = std::mem::replace(&mut *last_assets, (assets.clone(), assets.revision()));
    let has_same_assets = old.is(&assets) && revision == last_assets.1;

    let all = &entities.all;
    let SourceMeshes { sources, has_changed, .. } = &mut *source_meshes;
    let source =
        sources.iter().position(|source| source.0 == TypeId::of::<S>()).unwrap_or_else(|| {
            sources.push((TypeId::of::<S>(), BTreeMap::new()));
            sources.len() - 1
        });
    let lists = &mut sources[source].1;
    let mut update = |lists: &mut BTreeMap<_, EntityMeshes>, entity: Entity| {
        let key = (entity.index(), entity);
        let Some((_, component, transform, layer)) = all.get(entity) else {
            return *has_changed |= lists.remove(&key).is_some();
        };
        let mut writer =
            MeshWriter { assets: &assets, transform: &transform.0, meshes: Vec::new() };
        component.write(&mut writer);
        let entity_meshes =
            EntityMeshes { meshes: writer.meshes, layer: layer.copied().unwrap_or_default() };
        *has_changed |= lists.get(&key) != Some(&entity_meshes);
        lists.insert(key, entity_meshes);
    };
    if was_up_to_date && has_same_assets {
        for entity in entities.structural_changes().chain(entities.changed.iter()) {
            update(lists, entity);
        }
    }
    // A full scan handles the first frame, new assets, and entities that were disabled or lost
    // their transform.
    if !was_up_to_date || !has_same_assets || lists.len() != all.count() {
        let removed_entities: Vec<_> =
            lists.keys().map(|key| key.1).filter(|&it| all.get(it).is_none()).collect();
        for entity in removed_entities.into_iter().chain(all.iter().map(|(entity, ..)| entity)) {
            update(lists, entity);
        }
    }
}
