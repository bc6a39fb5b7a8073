//! Components that are drawn as any number of meshes.

use std::any::TypeId;
use std::collections::BTreeMap;

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{MeshRenderer, RenderLayer};
use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::PlaceMeshes;
use super::instance::MeshGroup;
use crate::gpu::{GrowingBuffer, MirroredBuffer};
use crate::instances::{Altered, Drawable, Drawn, SLOT_BITS, UpToDate};
use crate::{Gpu, Output};

/// A component that is drawn as many meshes. Pass it to [`add_mesh_source`].
///
/// Each is culled, instanced and lit as an entity would be, and picking gives their owner.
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
    /// In the plural, for the name of its system.
    const NAME: &'static str;

    /// Lists the meshes, relative to the entity. It is asked again when the component or the
    /// transform changes, or an asset is replaced.
    fn write(&self, meshes: &mut MeshWriter<'_>);
}

/// Takes the meshes of a [`MeshSource`].
pub struct MeshWriter<'a> {
    assets: &'a Assets,
    transform: &'a Affine3A,
    /// In world space.
    pub(crate) meshes: Vec<(MeshRenderer, Affine3A)>,
}

impl<'a> MeshWriter<'a> {
    /// Adds a mesh, as if a child at `place` had it.
    pub fn mesh(&mut self, renderer: &MeshRenderer, place: Affine3A) {
        self.meshes.push((*renderer, *self.transform * place));
    }

    /// The world's assets, for a source that reads some or makes its own models.
    pub fn assets(&self) -> &'a Assets {
        self.assets
    }
}

/// Has the renderer draw every `S`. Call it after [`install`](crate::install).
pub fn add_mesh_source<S: MeshSource>(schedule: &mut Schedule) {
    let name = format!("gather {}", S::NAME);
    schedule.add(Stage::Render, gather::<S>.named(name).before(PlaceMeshes));
}

/// One mesh of a source, in world space.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub renderer: MeshRenderer,
    pub transform: Affine3A,
    pub layer: RenderLayer,
    pub group: u32,
    pub owner: Entity,
}

/// One entity's meshes, in world space.
#[derive(PartialEq)]
struct Listed {
    meshes: Vec<(MeshRenderer, Affine3A)>,
    layer: RenderLayer,
}

/// The meshes of every source, in one buffer.
pub(crate) struct Pieces {
    /// In the order that the sources first ran, and then by entity index.
    sources: Vec<(TypeId, BTreeMap<(u32, Entity), Listed>)>,
    has_changed: bool,
    /// By slot.
    pub(super) all: Vec<Piece>,
    pub(super) groups: Vec<MeshGroup>,
    numbers: FxHashMap<MeshGroup, u32>,
    pub(super) buffer: MirroredBuffer,
}

impl Pieces {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let buffer = MirroredBuffer::new(gpu, "pieces", wgpu::BufferUsages::STORAGE, 4096);
        let (sources, all, groups, numbers) = Default::default();
        Self { sources, has_changed: false, all, groups, numbers, buffer }
    }

    /// Lays the pieces out again if any changed, and then returns the bytes uploaded.
    pub(super) fn refresh(&mut self, gpu: &Gpu) -> Option<u64> {
        if !std::mem::take(&mut self.has_changed) {
            return None;
        }
        // Groups keep their numbers, so that shadows see no change, until most must be empty.
        if self.groups.len() > 2 * self.all.len() + 1024 {
            (self.groups, self.numbers) = Default::default();
        }
        self.all.clear();
        for (&(_, owner), &Listed { ref meshes, layer }) in self.sources.iter().flat_map(|it| &it.1)
        {
            for &(renderer, transform) in meshes.iter().filter(|mesh| mesh.1.is_finite()) {
                let Some(group) = renderer.group(&transform) else { continue };
                let group = *self.numbers.entry(group).or_insert_with(|| {
                    self.groups.push(group);
                    self.groups.len() as u32 - 1
                });
                self.all.push(Piece { renderer, transform, layer, group, owner });
            }
        }
        let room = (GrowingBuffer::max_size(gpu) / 64).min(1 << SLOT_BITS) as usize;
        if self.all.len() > room {
            log::warn!("this GPU can hold only {room} of the {} pieces of meshes", self.all.len());
            self.all.truncate(room);
        }
        let instances: Vec<_> =
            self.all.iter().map(|it| it.renderer.instance(&it.transform, it.layer)).collect();
        Some(self.buffer.write(gpu, &instances))
    }
}

/// Lists the meshes of `S` again where their entities changed.
fn gather<S: MeshSource>(
    (output, assets): (Res<Output>, Option<Res<Assets>>),
    (all, altered): (Query<Drawn<S>>, Query<Entity, Altered<S>>),
    (removed, enabled, unlayered): (Removed<S>, Removed<Disabled>, Removed<RenderLayer>),
    (mut up_to_date, mut seen): (Scratch<UpToDate>, Scratch<(Assets, u64)>),
    mut pieces: ResMut<Pieces>,
) {
    let was_up_to_date = std::mem::replace(&mut up_to_date.0, output.target.is_some());
    if output.target.is_none() {
        return;
    }
    let assets = assets.as_deref().unwrap_or(&seen.0).clone();
    let (old, revision) = std::mem::replace(&mut *seen, (assets.clone(), assets.revision()));
    let has_same_assets = old.is(&assets) && revision == seen.1;

    let Pieces { sources, has_changed, .. } = &mut *pieces;
    let source =
        sources.iter().position(|source| source.0 == TypeId::of::<S>()).unwrap_or_else(|| {
            sources.push((TypeId::of::<S>(), BTreeMap::new()));
            sources.len() - 1
        });
    let lists = &mut sources[source].1;
    let mut refresh = |lists: &mut BTreeMap<_, Listed>, entity: Entity| {
        let key = (entity.index(), entity);
        let Some((_, component, transform, layer)) = all.get(entity) else {
            return *has_changed |= lists.remove(&key).is_some();
        };
        let mut writer =
            MeshWriter { assets: &assets, transform: &transform.0, meshes: Vec::new() };
        component.write(&mut writer);
        let listed = Listed { meshes: writer.meshes, layer: layer.copied().unwrap_or_default() };
        *has_changed |= lists.get(&key) != Some(&listed);
        lists.insert(key, listed);
    };
    if was_up_to_date && has_same_assets {
        for entity in
            removed.iter().chain(enabled.iter()).chain(unlayered.iter()).chain(altered.iter())
        {
            refresh(lists, entity);
        }
    }
    // The rarer ways to go, too: being disabled, or losing the transform.
    if !was_up_to_date || !has_same_assets || lists.len() != all.count() {
        let gone: Vec<_> =
            lists.keys().map(|key| key.1).filter(|&it| all.get(it).is_none()).collect();
        for entity in gone.into_iter().chain(all.iter().map(|(entity, ..)| entity)) {
            refresh(lists, entity);
        }
    }
}
