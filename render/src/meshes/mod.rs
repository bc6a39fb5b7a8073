//! Meshes, which are culled for each view and drawn with one instanced call for each submesh and
//! material.
//!
//! There are two instance sets: one for entities with a `MeshRenderer`, and one for the meshes that
//! [`MeshSource`]s write.

mod bounds;
mod cull;
mod draw;
mod gpu_mesh;
mod instance;
mod instance_set;
mod pipeline;
mod prepare;
mod primitives;
mod resolved;
mod sources;

use filbert_ecs::prelude::*;
use filbert_scene::MeshRenderer;
use glam::{Mat4, Vec3};

use self::bounds::CasterChanges;
use self::cull::{CullView, DrawList};
pub(crate) use self::draw::MeshPass;
use self::gpu_mesh::MeshCache;
use self::instance_set::InstanceSet;
pub(crate) use self::prepare::{PrepareMeshes, prepare_meshes};
use self::sources::SourceMeshes;
pub use self::sources::{MeshSource, MeshWriter, add_mesh_source};
use crate::Gpu;
use crate::cameras::Views;
use crate::gpu::MirroredBuffer;
use crate::instances::{Instances, SLOT_BITS};

const INSTANCE_SETS: usize = 2;
/// Enough bytes for the `View` of `common.wgsl`.
const VIEW_BYTES: u64 = 512;

/// The id that draw lists and picking use for an instance.
fn instance_id(set: usize, slot: u32) -> u32 {
    (set as u32) << SLOT_BITS | slot
}

fn split_instance_id(instance_id: u32) -> (usize, u32) {
    ((instance_id >> SLOT_BITS) as usize, instance_id & ((1 << SLOT_BITS) - 1))
}

/// Every mesh instance that can be drawn, and the draw lists of each view.
pub(crate) struct Meshes {
    sets: [InstanceSet; INSTANCE_SETS],
    mesh_cache: MeshCache,
    /// Increases whenever culling might give a different result.
    version: u64,
    /// The material cache's version when the groups were last resolved.
    material_version: u64,
    caster_changes: CasterChanges,
    /// Whether any shadow changes with time, so that all must be redrawn in every frame.
    is_animated: bool,
    has_casters: bool,
    /// The instance id and group of each blended instance, by its `ExternalItem` id.
    blended: Vec<(u32, u32)>,
    /// The draw list of each camera's view.
    camera_lists: Vec<DrawList>,
    /// The draw lists of shadow maps, each with a view uniform. Only the first `casters_culled`
    /// belong to this frame.
    caster_lists: Vec<(DrawList, MirroredBuffer)>,
    casters_culled: usize,
    pub uploaded_bytes: u64,
}

impl Meshes {
    pub fn install(world: &mut World, gpu: &Gpu) {
        let (instances, source_meshes) =
            (Instances::<MeshRenderer>::new(gpu), SourceMeshes::new(gpu));
        world.insert_transient(Self {
            sets: [instances.buffer(), source_meshes.buffer.get()]
                .map(|buffer| InstanceSet::new(buffer.clone())),
            mesh_cache: MeshCache::default(),
            version: 0,
            material_version: 0,
            caster_changes: CasterChanges::default(),
            is_animated: false,
            has_casters: false,
            blended: Vec::new(),
            camera_lists: Vec::new(),
            caster_lists: Vec::new(),
            casters_culled: 0,
            uploaded_bytes: 0,
        });
        world.insert_transient(instances);
        world.insert_transient(source_meshes);
    }

    /// How many instances there are, in view or not.
    pub fn count(&self) -> u32 {
        self.sets.iter().map(|set| set.sorted_slots.len() as u32).sum()
    }

    /// How many instances passed culling, summed over the cameras.
    pub fn count_in_view(&self) -> u32 {
        self.camera_lists.iter().map(DrawList::count).sum()
    }

    /// The entity that owned this instance in the last frame.
    pub fn entity(world: &World, instance_id: u32) -> Option<Entity> {
        match split_instance_id(instance_id) {
            (0, slot) => world.resource::<Instances<MeshRenderer>>()?.entity(slot),
            (_, slot) => world
                .resource::<SourceMeshes>()?
                .all
                .get(slot as usize)
                .map(|source_mesh| source_mesh.owner),
        }
    }

    /// The old and new bounding spheres of the shadow casters that appeared, disappeared or changed
    /// in this frame.
    pub fn changed_casters(&self) -> &[(Vec3, f32)] {
        &self.caster_changes.spheres
    }

    /// Whether every caster must be treated as changed. If so,
    /// [`changed_casters`](Self::changed_casters) is incomplete.
    pub fn all_casters_changed(&self) -> bool {
        self.caster_changes.all_changed
    }

    pub fn has_casters(&self) -> bool {
        self.has_casters
    }

    /// Culls the shadow casters for one shadow map, and returns an id for the list, which is valid
    /// in this frame.
    pub fn cull_casters(&mut self, gpu: &Gpu, pool: &Pool, clip_from_world: Mat4) -> usize {
        let id = self.casters_culled;
        self.casters_culled += 1;
        if id == self.caster_lists.len() {
            let view =
                MirroredBuffer::new(gpu, "shadow view", wgpu::BufferUsages::UNIFORM, VIEW_BYTES);
            self.caster_lists.push((DrawList::new(gpu), view));
        }
        let (list, view) = &mut self.caster_lists[id];
        let cull_view = CullView { clip_from_world, layer_mask: None };
        // The matrix is the first member of a `View`, and a shadow pass needs no other member.
        self.uploaded_bytes += view.write(gpu, &[clip_from_world]);
        self.uploaded_bytes += list.cull(gpu, pool, &self.sets, cull_view, self.version);
        id
    }
}

/// Culls the meshes for each camera.
pub(crate) fn cull_meshes(
    gpu: Res<Gpu>,
    views: Res<Views>,
    pool: &Pool,
    mut meshes: ResMut<Meshes>,
) {
    let Meshes { sets, camera_lists, version, uploaded_bytes, .. } = &mut *meshes;
    camera_lists.resize_with(views.all.len(), || DrawList::new(&gpu));
    for (view, list) in views.all.iter().zip(camera_lists) {
        let layer_mask = Some(if view.viewport.can_see() { view.camera.layer_mask } else { 0 });
        let cull_view = CullView { clip_from_world: view.viewport.clip_from_world, layer_mask };
        *uploaded_bytes += list.cull(&gpu, pool, sets, cull_view, *version);
    }
}
