//! Meshes: culled for each view, and drawn with one instanced call for each part and material.
//!
//! Instances lie in two banks: one for entities with a `MeshRenderer`, and one for the pieces
//! of [`MeshSource`]s.

mod bank;
mod cull;
mod draw;
mod geometry;
mod instance;
mod look;
mod pipeline;
mod placed;
mod primitives;
mod sources;

use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{MeshRenderer, WorldTransform};
use glam::{Mat4, Vec3};

use self::bank::Bank;
use self::cull::{DrawList, Eye};
pub(crate) use self::draw::MeshPass;
use self::geometry::Geometries;
use self::look::{Look, Wardrobe};
use self::placed::{Moved, Placed};
pub(crate) use self::sources::Pieces;
pub use self::sources::{MeshSource, MeshWriter, add_mesh_source};
use crate::cameras::Views;
use crate::gpu::MirroredBuffer;
use crate::instances::{Drawn, Instances, SLOT_BITS};
use crate::materials::Materials;
use crate::quads::{Guest, GuestKind, Guests};
use crate::{Gpu, Output};

const BANKS: usize = 2;
/// Room for the `View` of `common.wgsl`.
const VIEW_BYTES: u64 = 512;

/// How draw lists and picking name an instance.
fn entry(bank: usize, slot: u32) -> u32 {
    (bank as u32) << SLOT_BITS | slot
}

fn locate(entry: u32) -> (usize, u32) {
    ((entry >> SLOT_BITS) as usize, entry & ((1 << SLOT_BITS) - 1))
}

/// Every mesh that can be drawn, and what each view sees of them.
pub(crate) struct Meshes {
    banks: [Bank; BANKS],
    geometries: Geometries,
    /// Rises whenever culling might give another answer.
    version: u64,
    /// That of the materials, when the looks were last found.
    epoch: u64,
    moved: Moved,
    is_animated: bool,
    has_casters: bool,
    /// The entry and group of each guest.
    blended: Vec<(u32, u32)>,
    /// By view.
    camera_lists: Vec<DrawList>,
    /// Each with a view uniform. The first `casters_culled` are of this frame.
    caster_lists: Vec<(DrawList, MirroredBuffer)>,
    casters_culled: usize,
    pub uploaded_bytes: u64,
}

impl Meshes {
    pub fn install(world: &mut World, gpu: &Gpu) {
        let (instances, pieces) = (Instances::<MeshRenderer>::new(gpu), Pieces::new(gpu));
        world.insert_transient(Self {
            banks: [instances.buffer(), pieces.buffer.get()]
                .map(|buffer| Bank::new(buffer.clone())),
            geometries: Geometries::default(),
            version: 0,
            epoch: 0,
            moved: Moved::default(),
            is_animated: false,
            has_casters: false,
            blended: Vec::new(),
            camera_lists: Vec::new(),
            caster_lists: Vec::new(),
            casters_culled: 0,
            uploaded_bytes: 0,
        });
        world.insert_transient(instances);
        world.insert_transient(pieces);
    }

    /// How many there are, in view or not.
    pub fn count(&self) -> u32 {
        self.banks.iter().map(|bank| bank.members.len() as u32).sum()
    }

    /// How many passed culling, summed over the cameras.
    pub fn count_in_view(&self) -> u32 {
        self.camera_lists.iter().map(DrawList::count).sum()
    }

    /// The entity that owns an entry of the last frame.
    pub fn entity(world: &World, entry: u32) -> Option<Entity> {
        match locate(entry) {
            (0, slot) => world.resource::<Instances<MeshRenderer>>()?.entity(slot),
            (_, slot) => {
                world.resource::<Pieces>()?.all.get(slot as usize).map(|piece| piece.owner)
            }
        }
    }

    /// The old and new bounding spheres of the casters that came, went or changed in this frame.
    pub fn moved_casters(&self) -> &[(Vec3, f32)] {
        &self.moved.spheres
    }

    /// Whether [`moved_casters`](Self::moved_casters) leaves some out.
    pub fn everything_moved(&self) -> bool {
        self.moved.is_everything
    }

    pub fn has_casters(&self) -> bool {
        self.has_casters
    }

    /// Finds the casters in a shadow map's view. The id is good for this frame.
    pub fn cull_casters(&mut self, gpu: &Gpu, pool: &Pool, clip_from_world: Mat4) -> usize {
        let id = self.casters_culled;
        self.casters_culled += 1;
        if id == self.caster_lists.len() {
            let view =
                MirroredBuffer::new(gpu, "shadow view", wgpu::BufferUsages::UNIFORM, VIEW_BYTES);
            self.caster_lists.push((DrawList::new(gpu), view));
        }
        let (list, view) = &mut self.caster_lists[id];
        let eye = Eye { clip_from_world, layer_mask: None };
        // The matrix comes first in a `View`, and no more of it is needed.
        self.uploaded_bytes += view.write(gpu, &[clip_from_world]);
        self.uploaded_bytes += list.cull(gpu, pool, &self.banks, eye, self.version);
        id
    }

    /// Lists the instances that have a blended part, which are sorted along with the quads.
    fn list_blended(&mut self) -> Vec<Guest> {
        self.blended.clear();
        let mut guests = Vec::new();
        for (index, bank) in self.banks.iter().enumerate() {
            for (span, _) in bank.dressed().filter(|(_, look)| look.has_blended) {
                for &slot in &bank.members[span.members.clone()] {
                    let (id, position) = (guests.len() as u32, bank.placed[slot as usize].centre);
                    guests.push(Guest { id, position, sorting_layer: 0, is_flat: false });
                    self.blended.push((entry(index, slot), span.group));
                }
            }
        }
        guests
    }
}

/// Labels [`place_meshes`], which every source goes before.
#[derive(Clone, Copy)]
pub(crate) struct PlaceMeshes;

/// Brings the groups, looks and bounds up to date with the instances that changed.
pub(crate) fn place_meshes(
    (gpu, output, pool, scopes): (Res<Gpu>, Res<Output>, &Pool, &Scopes),
    (instances, all): (Res<Instances<MeshRenderer>>, Query<Drawn<MeshRenderer>>),
    (mut pieces, mut materials, mut guests): (ResMut<Pieces>, ResMut<Materials>, ResMut<Guests>),
    mut meshes: ResMut<Meshes>,
) {
    if output.target.is_none() {
        return;
    }
    let meshes = &mut *meshes;
    let Meshes { banks: [of_entities, of_pieces], geometries, moved, .. } = meshes;
    geometries.begin_frame();
    moved.spheres.clear();
    let is_stale = std::mem::replace(&mut meshes.epoch, materials.epoch) != materials.epoch;
    let pieces_bytes = pieces.refresh(&gpu);
    let (has_regrouped, has_new_pieces) = (instances.changes.regrouped(), pieces_bytes.is_some());
    if has_regrouped {
        of_entities
            .regroup(instances.groups(), instances.visible().map(|(slot, key)| (slot, key.group)));
    }
    if has_new_pieces {
        of_pieces.regroup(&pieces.groups, (0..).zip(pieces.all.iter().map(|piece| piece.group)));
    }
    let wardrobe = &mut Wardrobe { gpu: &gpu, scopes, materials: &mut materials, geometries };
    let needs_looks = is_stale || has_regrouped || has_new_pieces;
    let has_reshaped = needs_looks
        && of_entities.dress(instances.groups(), wardrobe, is_stale)
            | of_pieces.dress(&pieces.groups, wardrobe, is_stale);
    moved.is_everything = has_reshaped || meshes.is_animated;

    let count = instances.slot_count();
    let stale =
        instances.rewritten().filter(|_| !has_reshaped).chain(has_reshaped.then_some(0..count));
    of_entities.buffer = instances.buffer().clone();
    of_entities.place(pool, (count, stale), moved, |slot, looks| {
        let group = instances.key(slot)?.group;
        let (_, renderer, WorldTransform(transform), layer) = all.get(instances.entity(slot)?)?;
        let look = looks[group as usize].as_ref()?;
        Some(Placed::new((group, look), renderer, transform, layer.copied().unwrap_or_default()))
    });
    if has_new_pieces || has_reshaped {
        let count = pieces.all.len();
        of_pieces.buffer = pieces.buffer.get().clone();
        of_pieces.place(pool, (count, std::iter::once(0..count)), moved, |slot, looks| {
            let piece = &pieces.all[slot as usize];
            let look = looks[piece.group as usize].as_ref()?;
            Some(Placed::new((piece.group, look), &piece.renderer, &piece.transform, piece.layer))
        });
    }

    meshes.casters_culled = 0;
    meshes.uploaded_bytes = instances.uploaded_bytes
        + pieces_bytes.unwrap_or(0)
        + geometries.uploaded_bytes
        + materials.uploaded_bytes;
    if needs_looks {
        meshes.is_animated =
            meshes.banks.iter().flat_map(|bank| bank.looks.iter().flatten()).any(Look::is_animated);
    }
    if has_regrouped || has_new_pieces || has_reshaped || instances.rewritten().next().is_some() {
        meshes.version += 1;
        meshes.has_casters =
            meshes.banks.iter().flat_map(|bank| &bank.placed).any(|it| it.shadow != 0);
        guests.set(GuestKind::BlendedMesh, &meshes.list_blended());
    }
}

pub(crate) fn cull_meshes(
    (gpu, views, pool): (Res<Gpu>, Res<Views>, &Pool),
    mut meshes: ResMut<Meshes>,
) {
    let Meshes { banks, camera_lists, version, uploaded_bytes, .. } = &mut *meshes;
    camera_lists.resize_with(views.all.len(), || DrawList::new(&gpu));
    for (view, list) in views.all.iter().zip(camera_lists) {
        let layer_mask = Some(if view.frame.can_see() { view.camera.layer_mask } else { 0 });
        let eye = Eye { clip_from_world: view.frame.clip_from_world, layer_mask };
        *uploaded_bytes += list.cull(&gpu, pool, banks, eye, *version);
    }
}
