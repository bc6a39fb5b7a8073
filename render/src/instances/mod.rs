//! Instances that stay on the GPU between frames, rewritten only where entities changed.
//!
//! Each [`Drawable`] component has an [`Instances`] resource and a [`batch`] system. An instance
//! keeps its slot in the buffer however it is sorted, because the draw order is a separate and much
//! smaller list of slots.

mod groups;
mod slots;
mod upload;

use std::hash::Hash;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;
use filbert_animation::SheetFrame;
use filbert_ecs::prelude::*;
use filbert_scene::{RenderLayer, SpriteMaterial, WorldTransform};
use glam::{Affine3A, BVec3, Vec3};

use crate::gpu::GrowingBuffer;
use crate::materials::MaterialRef;
use crate::{Gpu, Output};
use groups::GroupInterner;
use slots::SlotAllocator;
use upload::{BLOCK_BYTES, Uploader};

/// Draw lists store a slot in this many bits.
pub(crate) const SLOT_BITS: u32 = 23;

/// A component that is drawn as one instance at its entity's transform.
pub(crate) trait Drawable: Send + Sync + Sized + 'static {
    /// A plural noun, for GPU labels and messages.
    const NAME: &'static str;
    /// The data that the shader reads. Its size must divide [`BLOCK_BYTES`].
    type Instance: Pod;
    /// The properties, apart from position, that decide which instances can share a draw call.
    type Group: Copy + Eq + Hash + Send + Sync;

    fn instance(&self, transform: &Affine3A, layer: RenderLayer) -> Self::Instance;
    /// `None` if the instance is invisible.
    fn group(&self, transform: &Affine3A) -> Option<Self::Group>;

    /// The component and transform to draw instead while an animation shows this frame.
    fn with_sheet_frame(&self, _: &Affine3A, _: &SheetFrame) -> Option<(Self, Affine3A)> {
        None
    }

    /// Adjusts the group for an entity that has a [`SpriteMaterial`].
    fn with_material(group: Self::Group, _: MaterialRef) -> Self::Group {
        group
    }
}

/// What the CPU keeps of a visible instance, which is just enough to sort it.
#[derive(Clone, Copy)]
pub(crate) struct SortKey<G> {
    pub position: Vec3,
    pub group: G,
}

/// A [`SortKey`] in compact form: the group is an id, and a reserved id means hidden.
#[derive(Clone, Copy)]
struct StoredKey {
    position: Vec3,
    group: u32,
}

impl StoredKey {
    const HIDDEN: Self = Self { position: Vec3::ZERO, group: u32::MAX };

    fn to_visible(self) -> Option<SortKey<u32>> {
        let Self { position, group } = self;
        (group != Self::HIDDEN.group).then_some(SortKey { position, group })
    }
}

/// How any of the sort keys changed in this frame: one bit for movement along each axis, and one
/// for groups.
#[derive(Clone, Copy, Default)]
pub(crate) struct KeyChanges(u32);

impl KeyChanges {
    pub const GROUPS: Self = Self(0b1000);

    #[inline]
    pub fn between<G: PartialEq>(old: &Option<SortKey<G>>, new: &Option<SortKey<G>>) -> Self {
        match (old, new) {
            (None, None) => Self::default(),
            (Some(old), Some(new)) if old.group == new.group => {
                Self::from_move(old.position, new.position)
            }
            _ => Self::GROUPS,
        }
    }

    #[inline]
    pub fn from_move(from: Vec3, to: Vec3) -> Self {
        Self(from.cmpne(to).bitmask())
    }

    /// Whether any instance appeared, disappeared or changed its group.
    pub fn groups_changed(self) -> bool {
        self.0 & Self::GROUPS.0 != 0
    }

    /// Whether an instance moved along one of these world axes.
    pub fn moved_along(self, axes: BVec3) -> bool {
        self.0 & axes.bitmask() != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The instances of every enabled entity that has a `D`.
pub(crate) struct Instances<D: Drawable> {
    slots: SlotAllocator,
    /// By slot.
    keys: Vec<StoredKey>,
    groups: GroupInterner<D::Group>,
    /// By group id: whether the group has a visible instance.
    in_use: Vec<bool>,
    buffer: GrowingBuffer,
    uploader: Uploader,
    has_overflowed: bool,
    /// The indices of the blocks that were uploaded in this frame.
    uploaded_blocks: Vec<usize>,
    pub changes: KeyChanges,
    pub uploaded_bytes: u64,
}

impl<D: Drawable> Instances<D> {
    const PER_BLOCK: usize = {
        assert!(BLOCK_BYTES.is_multiple_of(size_of::<D::Instance>()));
        BLOCK_BYTES / size_of::<D::Instance>()
    };

    pub fn new(gpu: &Gpu) -> Self {
        let blocks = (GrowingBuffer::max_size(gpu) / BLOCK_BYTES as u64) as usize;
        let capacity = (blocks * Self::PER_BLOCK).min(1 << SLOT_BITS);
        Self {
            slots: SlotAllocator::new(Self::PER_BLOCK, capacity),
            keys: Vec::new(),
            groups: GroupInterner::default(),
            in_use: Vec::new(),
            buffer: GrowingBuffer::new(
                gpu,
                D::NAME,
                wgpu::BufferUsages::STORAGE,
                BLOCK_BYTES as u64,
            ),
            uploader: Uploader::new(gpu),
            has_overflowed: false,
            uploaded_blocks: Vec::new(),
            changes: KeyChanges::default(),
            uploaded_bytes: 0,
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        self.buffer.get()
    }

    /// The slot and key of each visible instance, in order of entity index. Spawning, despawning
    /// and adding components never disturb that order. A key's group is an index into
    /// [`groups`](Self::groups).
    pub fn visible(&self) -> impl Iterator<Item = (u32, SortKey<u32>)> {
        self.slots
            .by_entity()
            .filter_map(|slot| Some((slot, self.keys[slot as usize].to_visible()?)))
    }

    /// The groups, by id. Some may have no instances left.
    pub fn groups(&self) -> &[D::Group] {
        self.groups.all()
    }

    /// The groups that have a visible instance, in no particular order.
    pub fn groups_in_use(&self) -> impl Iterator<Item = &D::Group> {
        self.groups().iter().zip(&self.in_use).filter_map(|(group, used)| used.then_some(group))
    }

    pub fn entity(&self, slot: u32) -> Option<Entity> {
        self.slots.entity(slot)
    }

    /// `None` if the instance in this slot is invisible.
    pub fn key(&self, slot: u32) -> Option<SortKey<u32>> {
        self.keys.get(slot as usize)?.to_visible()
    }

    pub fn slot_count(&self) -> usize {
        self.keys.len()
    }

    /// The ranges of slots that were uploaded in this frame, in order. The last may extend past
    /// [`slot_count`](Self::slot_count).
    pub fn uploaded_slots(&self) -> impl Iterator<Item = Range<usize>> {
        self.uploaded_blocks
            .iter()
            .map(|block| block * Self::PER_BLOCK..(block + 1) * Self::PER_BLOCK)
    }
}

/// Whether the system has seen every change so far. A restored snapshot resets it.
#[derive(Default)]
pub(crate) struct UpToDate(pub bool);

/// The components that an entity's instances are made from.
pub(crate) type InstanceData<D> =
    (Entity, &'static D, &'static WorldTransform, Option<&'static RenderLayer>);

/// Selects the entities whose instances are out of date.
pub(crate) type InstanceChanged<D> = (
    With<D>,
    With<WorldTransform>,
    Or<(
        Changed<D>,
        Changed<WorldTransform>,
        Changed<RenderLayer>,
        Changed<SheetFrame>,
        Changed<SpriteMaterial>,
    )>,
);

/// Updates the instances of `D` whose entities changed, and uploads their blocks.
pub(crate) fn batch<D: Drawable>(
    (gpu, output, pool): (Res<Gpu>, Res<Output>, &Pool),
    (all, changed): (Query<InstanceData<D>>, Query<Entity, InstanceChanged<D>>),
    (removed, enabled, removed_layers): (Removed<D>, Removed<Disabled>, Removed<RenderLayer>),
    (frames, materials): (Query<&SheetFrame>, Query<&SpriteMaterial>),
    (unframed, bared): (Removed<SheetFrame>, Removed<SpriteMaterial>),
    mut up_to_date: Scratch<UpToDate>,
    mut instances: ResMut<Instances<D>>,
) {
    let was_up_to_date = std::mem::replace(&mut up_to_date.0, output.target.is_some());
    if output.target.is_none() {
        return;
    }
    let Instances { slots, keys, groups, in_use, buffer, uploader, uploaded_blocks, .. } =
        &mut *instances;

    if was_up_to_date {
        let stripped = removed_layers.iter().chain(unframed.iter()).chain(bared.iter());
        for entity in removed.iter().chain(enabled.iter()).chain(stripped) {
            match all.get(entity) {
                Some(_) => slots.mark_dirty_or_insert(entity),
                None => slots.remove(entity),
            }
        }
        // Marking runs in parallel, but inserting can't. New entities take a second, serial pass.
        let has_new_entities = AtomicBool::new(false);
        changed.par_iter().for_each(|entity| {
            if !slots.mark_dirty(entity) && !has_new_entities.load(Relaxed) {
                has_new_entities.store(true, Relaxed);
            }
        });
        if has_new_entities.into_inner() {
            changed.iter().for_each(|entity| slots.mark_dirty_or_insert(entity));
        }
    } else {
        slots.clear();
    }

    // A full scan handles the first frame, and entities that were disabled or lost their transform.
    let count = all.count();
    if slots.len() != count {
        slots.retain(|entity| all.get(entity).is_some());
        all.iter().for_each(|(entity, ..)| slots.insert_if_absent(entity));
    }
    let slot_count = slots.len();

    let mut changes = KeyChanges::default();
    // Groups are never removed singly, so the table is rebuilt once most of it must be unused.
    if groups.all().len() > 2 * slot_count + 1024 {
        *groups = GroupInterner::default();
        slots.mark_all_dirty();
        changes = KeyChanges::GROUPS;
    }
    if slots.take_layout_changed() {
        changes = KeyChanges::GROUPS;
    }
    keys.resize(slot_count, StoredKey::HIDDEN);
    if buffer.reserve(&gpu, (slot_count.div_ceil(Instances::<D>::PER_BLOCK) * BLOCK_BYTES) as u64) {
        slots.mark_all_dirty();
    }

    let frames = (!frames.is_empty()).then_some(&frames);
    let materials = (!materials.is_empty()).then_some(&materials);
    let dirty = slots.take_dirty_blocks(keys);
    uploaded_blocks.clear();
    uploaded_blocks.extend(dirty.iter().map(|block| block.index));
    let uploaded_bytes = (dirty.len() * BLOCK_BYTES) as u64;
    changes = changes.union(uploader.write(&gpu, pool, buffer.get(), dirty, |block, bytes| {
        let mut changes = KeyChanges::default();
        let destinations = bytes.chunks_exact_mut(size_of::<D::Instance>());
        for ((&entity, key), destination) in
            block.entities.iter().zip(&mut *block.keys).zip(destinations)
        {
            let new =
                all.get(entity).and_then(|(_, drawable, WorldTransform(transform), layer)| {
                    let animated =
                        frames.and_then(|it| drawable.with_sheet_frame(transform, it.get(entity)?));
                    let (drawable, transform) =
                        animated.as_ref().map_or((drawable, transform), |it| (&it.0, &it.1));
                    let instance = drawable.instance(transform, layer.copied().unwrap_or_default());
                    destination.copy_from_slice(bytemuck::bytes_of(&instance));
                    let mut group = drawable.group(transform).filter(|_| transform.is_finite())?;
                    if let Some(sprite_material) = materials.and_then(|it| it.get(entity)) {
                        group = D::with_material(group, sprite_material.material);
                    }
                    let group = groups.intern(group, key.group);
                    Some(StoredKey { position: transform.translation.into(), group })
                });
            let old = std::mem::replace(key, new.unwrap_or(StoredKey::HIDDEN));
            changes = changes.union(KeyChanges::between(&old.to_visible(), &key.to_visible()));
        }
        changes
    }));
    if changes.groups_changed() {
        groups.commit();
        in_use.clear();
        in_use.resize(groups.all().len(), false);
        for key in keys.iter().filter_map(|key| key.to_visible()) {
            in_use[key.group as usize] = true;
        }
    }

    (instances.changes, instances.uploaded_bytes) = (changes, uploaded_bytes);
    if slot_count < count && !std::mem::replace(&mut instances.has_overflowed, true) {
        log::warn!("this GPU can hold only {slot_count} of the {count} {}", D::NAME);
    }
}
