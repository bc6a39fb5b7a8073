//! Instances that stay on the GPU between frames, rewritten only where entities changed.
//!
//! Each [`Drawable`] component has an [`Instances`] resource and a [`batch()`] system. An instance
//! keeps its slot in the buffer however it is sorted, because the draw order is a separate and much
//! smaller list of slots.

mod batch;
mod changes;
mod groups;
mod keys;
mod slots;
mod upload;

use std::hash::Hash;
use std::ops::Range;

use bytemuck::Pod;
use filbert_animation::SheetFrame;
use filbert_ecs::Entity;
use filbert_scene::RenderLayer;
use glam::Affine3A;

use crate::Gpu;
use crate::gpu::GrowingBuffer;
use crate::materials::MaterialRef;
pub(crate) use batch::batch;
pub(crate) use changes::{DrawnEntities, InstanceData};
use groups::GroupInterner;
use keys::StoredKey;
pub(crate) use keys::{KeyChanges, SortKey};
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
    /// The instance's group, or `None` if it is invisible.
    fn group(&self, transform: &Affine3A) -> Option<Self::Group>;

    /// The component and transform to draw instead while an animation shows this frame.
    fn with_sheet_frame(&self, _: &Affine3A, _: &SheetFrame) -> Option<(Self, Affine3A)> {
        None
    }

    /// Adjusts the group for an entity that has a `SpriteMaterial`.
    fn with_material(group: Self::Group, _: MaterialRef) -> Self::Group {
        group
    }
}

/// The instances of every enabled entity that has a `D`.
pub(crate) struct Instances<D: Drawable> {
    slots: SlotAllocator,
    /// The sort key of each slot.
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

    /// The sort key of the instance in this slot, or `None` if it is invisible.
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
