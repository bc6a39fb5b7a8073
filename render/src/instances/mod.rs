//! Instances that stay on the GPU between frames, rewritten only where entities changed.
//!
//! Each [`Drawable`] component has an [`Instances`] resource and a [`batch`] system. An instance
//! keeps its place in the buffer however it is sorted: draw order is a separate, much smaller
//! list of places.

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
use groups::Groups;
use slots::Slots;
use upload::{BLOCK_BYTES, Uploader};

/// Draw lists keep a slot's number in this many bits.
pub(crate) const SLOT_BITS: u32 = 23;

/// A component that is drawn as one instance at its entity's transform.
pub(crate) trait Drawable: Send + Sync + Sized + 'static {
    /// In the plural, for labels and messages.
    const NAME: &'static str;
    /// What the shader reads. Its size must divide a block's.
    type Instance: Pod;
    /// What decides, beside position, which instances can share a draw call.
    type Group: Copy + Eq + Hash + Send + Sync;

    fn instance(&self, transform: &Affine3A, layer: RenderLayer) -> Self::Instance;
    /// `None` if there is nothing to see.
    fn group(&self, transform: &Affine3A) -> Option<Self::Group>;

    /// What is drawn in its place while an animation shows this frame.
    fn in_frame(&self, _: &Affine3A, _: &SheetFrame) -> Option<(Self, Affine3A)> {
        None
    }

    /// Its group when its entity has a [`SpriteMaterial`].
    fn with_material(group: Self::Group, _: MaterialRef) -> Self::Group {
        group
    }
}

/// All that the host keeps of an instance that can be seen: enough to order it.
#[derive(Clone, Copy)]
pub(crate) struct Key<G> {
    pub position: Vec3,
    pub group: G,
}

/// A key as it is stored, with its group as a number.
#[derive(Clone, Copy)]
struct StoredKey {
    position: Vec3,
    group: u32,
}

impl StoredKey {
    const HIDDEN: Self = Self { position: Vec3::ZERO, group: u32::MAX };

    fn shown(self) -> Option<Key<u32>> {
        let Self { position, group } = self;
        (group != Self::HIDDEN.group).then_some(Key { position, group })
    }
}

/// Which parts of any key changed in this frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct KeyChanges(u32);

impl KeyChanges {
    pub const GROUPS: Self = Self(0b1000);

    #[inline]
    pub fn between<G: PartialEq>(old: &Option<Key<G>>, new: &Option<Key<G>>) -> Self {
        match (old, new) {
            (None, None) => Self::default(),
            (Some(old), Some(new)) if old.group == new.group => {
                Self::of_move(old.position, new.position)
            }
            _ => Self::GROUPS,
        }
    }

    #[inline]
    pub fn of_move(from: Vec3, to: Vec3) -> Self {
        Self(from.cmpne(to).bitmask())
    }

    /// Whether an instance came, went, or changed its group.
    pub fn regrouped(self) -> bool {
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
    slots: Slots,
    /// By slot.
    keys: Vec<StoredKey>,
    groups: Groups<D::Group>,
    /// By group number: whether anything in it can be seen.
    in_use: Vec<bool>,
    buffer: GrowingBuffer,
    uploader: Uploader,
    has_overflowed: bool,
    /// The blocks that were written in this frame.
    rewritten: Vec<usize>,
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
            slots: Slots::new(Self::PER_BLOCK, capacity),
            keys: Vec::new(),
            groups: Groups::default(),
            in_use: Vec::new(),
            buffer: GrowingBuffer::new(
                gpu,
                D::NAME,
                wgpu::BufferUsages::STORAGE,
                BLOCK_BYTES as u64,
            ),
            uploader: Uploader::new(gpu),
            has_overflowed: false,
            rewritten: Vec::new(),
            changes: KeyChanges::default(),
            uploaded_bytes: 0,
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        self.buffer.get()
    }

    /// The slot and key of each instance that can be seen, by entity index: an order that
    /// spawning, despawning and adding components never disturb. A key's group is its place in
    /// [`groups`](Self::groups).
    pub fn visible(&self) -> impl Iterator<Item = (u32, Key<u32>)> {
        self.slots.by_entity().filter_map(|slot| Some((slot, self.keys[slot as usize].shown()?)))
    }

    /// By number. Some may be empty by now.
    pub fn groups(&self) -> &[D::Group] {
        self.groups.all()
    }

    /// The groups in which something can be seen, in no set order.
    pub fn groups_in_use(&self) -> impl Iterator<Item = &D::Group> {
        self.groups().iter().zip(&self.in_use).filter_map(|(group, used)| used.then_some(group))
    }

    pub fn entity(&self, slot: u32) -> Option<Entity> {
        self.slots.entity(slot)
    }

    /// `None` if there is nothing to see in this slot.
    pub fn key(&self, slot: u32) -> Option<Key<u32>> {
        self.keys.get(slot as usize)?.shown()
    }

    pub fn slot_count(&self) -> usize {
        self.keys.len()
    }

    /// The slots that were written in this frame, in order. The last range may pass the end.
    pub fn rewritten(&self) -> impl Iterator<Item = Range<usize>> {
        self.rewritten.iter().map(|block| block * Self::PER_BLOCK..(block + 1) * Self::PER_BLOCK)
    }
}

/// Whether the system has seen every change so far. A restored snapshot resets it.
#[derive(Default)]
pub(crate) struct UpToDate(pub bool);

/// Everything that an entity's instances are made from.
pub(crate) type Drawn<D> =
    (Entity, &'static D, &'static WorldTransform, Option<&'static RenderLayer>);

pub(crate) type Altered<D> = (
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

/// Brings the instances of `D` up to date.
pub(crate) fn batch<D: Drawable>(
    (gpu, output, pool): (Res<Gpu>, Res<Output>, &Pool),
    (all, altered): (Query<Drawn<D>>, Query<Entity, Altered<D>>),
    (removed, enabled, unlayered): (Removed<D>, Removed<Disabled>, Removed<RenderLayer>),
    (frames, materials): (Query<&SheetFrame>, Query<&SpriteMaterial>),
    (unframed, bared): (Removed<SheetFrame>, Removed<SpriteMaterial>),
    mut up_to_date: Scratch<UpToDate>,
    mut instances: ResMut<Instances<D>>,
) {
    let was_up_to_date = std::mem::replace(&mut up_to_date.0, output.target.is_some());
    if output.target.is_none() {
        return;
    }
    let Instances { slots, keys, groups, in_use, buffer, uploader, rewritten, .. } =
        &mut *instances;

    if was_up_to_date {
        let stripped = unlayered.iter().chain(unframed.iter()).chain(bared.iter());
        for entity in removed.iter().chain(enabled.iter()).chain(stripped) {
            match all.get(entity) {
                Some(_) => slots.touch_or_insert(entity),
                None => slots.remove(entity),
            }
        }
        let has_newcomers = AtomicBool::new(false);
        altered.par_iter().for_each(|entity| {
            if !slots.touch(entity) && !has_newcomers.load(Relaxed) {
                has_newcomers.store(true, Relaxed);
            }
        });
        if has_newcomers.into_inner() {
            altered.iter().for_each(|entity| slots.touch_or_insert(entity));
        }
    } else {
        slots.clear();
    }

    // The first frame, and the rarer ways to go: being disabled, or losing the transform.
    let count = all.count();
    if slots.len() != count {
        slots.retain(|entity| all.get(entity).is_some());
        all.iter().for_each(|(entity, ..)| slots.insert_if_absent(entity));
    }
    let held = slots.len();

    let mut changes = KeyChanges::default();
    // Groups are never dropped one by one, so start again once most must be empty.
    if groups.all().len() > 2 * held + 1024 {
        *groups = Groups::default();
        slots.touch_all();
        changes = KeyChanges::GROUPS;
    }
    if slots.take_reshuffled() {
        changes = KeyChanges::GROUPS;
    }
    keys.resize(held, StoredKey::HIDDEN);
    if buffer.reserve(&gpu, (held.div_ceil(Instances::<D>::PER_BLOCK) * BLOCK_BYTES) as u64) {
        slots.touch_all();
    }

    let frames = (!frames.is_empty()).then_some(&frames);
    let materials = (!materials.is_empty()).then_some(&materials);
    let dirty = slots.take_dirty_blocks(keys);
    rewritten.clear();
    rewritten.extend(dirty.iter().map(|block| block.index));
    let uploaded_bytes = (dirty.len() * BLOCK_BYTES) as u64;
    changes = changes.union(uploader.write(&gpu, pool, buffer.get(), dirty, |block, bytes| {
        let mut changes = KeyChanges::default();
        let places = bytes.chunks_exact_mut(size_of::<D::Instance>());
        for ((&entity, key), place) in block.entities.iter().zip(&mut *block.keys).zip(places) {
            let new =
                all.get(entity).and_then(|(_, drawable, WorldTransform(transform), layer)| {
                    let framed =
                        frames.and_then(|it| drawable.in_frame(transform, it.get(entity)?));
                    let (drawable, transform) =
                        framed.as_ref().map_or((drawable, transform), |it| (&it.0, &it.1));
                    let instance = drawable.instance(transform, layer.copied().unwrap_or_default());
                    place.copy_from_slice(bytemuck::bytes_of(&instance));
                    let mut group = drawable.group(transform).filter(|_| transform.is_finite())?;
                    if let Some(coat) = materials.and_then(|it| it.get(entity)) {
                        group = D::with_material(group, coat.material);
                    }
                    let group = groups.number(group, key.group);
                    Some(StoredKey { position: transform.translation.into(), group })
                });
            let old = std::mem::replace(key, new.unwrap_or(StoredKey::HIDDEN));
            changes = changes.union(KeyChanges::between(&old.shown(), &key.shown()));
        }
        changes
    }));
    if changes.regrouped() {
        groups.settle();
        in_use.clear();
        in_use.resize(groups.all().len(), false);
        for key in keys.iter().filter_map(|key| key.shown()) {
            in_use[key.group as usize] = true;
        }
    }

    (instances.changes, instances.uploaded_bytes) = (changes, uploaded_bytes);
    if held < count && !std::mem::replace(&mut instances.has_overflowed, true) {
        log::warn!("this GPU can hold only {held} of the {count} {}", D::NAME);
    }
}
