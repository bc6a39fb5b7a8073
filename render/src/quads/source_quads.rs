//! The buffer for the quads of text, particles, lines and other quad sources. Each entity has one
//! allocation in it, whose quads stay on the GPU and are sorted as a unit.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Zeroable, cast_slice};
use filbert_ecs::prelude::*;

use super::instance::{Quad, QuadGroup};
use crate::gpu::GrowingBuffer;
use crate::instances::{KeyChanges, SLOT_BITS, SortKey};
use crate::textures::TextureRef;
use crate::{Gpu, Output};

/// Quads in drawing order, before they are uploaded.
#[derive(Default)]
pub(crate) struct QuadList {
    pub quads: Vec<Quad>,
    /// The quads' textures, run-length encoded as a texture and a count.
    pub textures: Vec<(TextureRef, u32)>,
}

impl QuadList {
    pub fn clear(&mut self) {
        self.quads.clear();
        self.textures.clear();
    }

    pub fn push(&mut self, quad: Quad, texture: TextureRef) {
        if !quad.is_finite() {
            return;
        }
        self.quads.push(quad);
        match self.textures.last_mut() {
            Some((last, count)) if *last == texture => *count += 1,
            _ => self.textures.push((texture, 1)),
        }
    }
}

/// One owner's consecutive quads in the buffer.
#[derive(Default)]
pub(super) struct Allocation {
    /// The reserved indices. The length is zero or a power of two, so that a freed range fits other
    /// allocations.
    range: Range<u32>,
    /// The allocation's sort key, or `None` if it has no quads.
    key: Option<SortKey<QuadGroup>>,
    /// The quads' textures, run-length encoded as a texture and a count.
    textures: Vec<(TextureRef, u32)>,
}

impl Allocation {
    /// The buffer index and texture of each quad.
    pub fn quads(&self) -> impl Iterator<Item = (u32, TextureRef)> {
        let expand = |&(texture, count): &(_, u32)| std::iter::repeat_n(texture, count as usize);
        self.range.clone().zip(self.textures.iter().flat_map(expand))
    }
}

/// The entity that owns an allocation, or `None` for the renderer's own. The entity's index comes
/// first, so that owners are ordered by it.
pub(super) type Owner = Option<(u32, Entity)>;

/// The quads of every source, in one buffer.
pub(crate) struct SourceQuads {
    /// The sources, in the order that they first ran. That order breaks ties in depth.
    sources: Vec<(TypeId, BTreeMap<Owner, Allocation>)>,
    quads: Vec<Quad>,
    /// The starts of the free ranges, by the base-2 logarithm of their length.
    free: [Vec<u32>; SLOT_BITS as usize + 1],
    capacity: usize,
    dirty_ranges: Vec<Range<usize>>,
    buffer: GrowingBuffer,
    has_overflowed: bool,
    /// The changes so far in this frame, which become `changes` on upload.
    pending: KeyChanges,
    pub changes: KeyChanges,
    pub uploaded_bytes: u64,
}

impl SourceQuads {
    pub fn new(gpu: &Gpu) -> Self {
        let max_quads = GrowingBuffer::max_size(gpu) / size_of::<Quad>() as u64;
        Self {
            sources: Vec::new(),
            quads: Vec::new(),
            free: Default::default(),
            capacity: max_quads.min(1 << SLOT_BITS) as usize,
            dirty_ranges: Vec::new(),
            buffer: GrowingBuffer::new(gpu, "source quads", wgpu::BufferUsages::STORAGE, 4096),
            has_overflowed: false,
            pending: KeyChanges::default(),
            changes: KeyChanges::default(),
            uploaded_bytes: 0,
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        self.buffer.get()
    }

    /// The index that the other methods take for the source `S`.
    pub(super) fn source<S: 'static>(&mut self) -> usize {
        self.sources.iter().position(|source| source.0 == TypeId::of::<S>()).unwrap_or_else(|| {
            self.sources.push((TypeId::of::<S>(), BTreeMap::new()));
            self.sources.len() - 1
        })
    }

    pub(super) fn owners(&self, source: usize) -> impl ExactSizeIterator<Item = Owner> {
        self.sources[source].1.keys().copied()
    }

    pub(super) fn has(&self, source: usize, owner: Owner) -> bool {
        self.sources[source].1.contains_key(&owner)
    }

    fn all(&self) -> impl Iterator<Item = (&Owner, &Allocation)> {
        self.sources.iter().flat_map(|source| &source.1)
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = (&Allocation, &SortKey<QuadGroup>)> {
        self.all().filter_map(|(_, allocation)| Some((allocation, allocation.key.as_ref()?)))
    }

    /// The textures in use, with repeats.
    pub fn textures(&self) -> impl Iterator<Item = TextureRef> {
        self.all().flat_map(|(_, allocation)| allocation.textures.iter().map(|run| run.0))
    }

    /// The entity that owns the quad at this index of the buffer.
    pub fn entity(&self, index: u32) -> Option<Entity> {
        let (owner, _) = self.all().find(|(_, allocation)| allocation.range.contains(&index))?;
        owner.map(|(_, entity)| entity)
    }

    pub(super) fn set(
        &mut self,
        source: usize,
        owner: Owner,
        list: &QuadList,
        key: SortKey<QuadGroup>,
    ) {
        let Some(range) = self.update_allocation(source, owner, &list.textures, key) else {
            return;
        };
        let quads = &mut self.quads[range.clone()];
        // A mutable query marks components as changed even if it didn't alter them, so compare
        // first.
        if cast_slice::<_, u8>(quads) != cast_slice::<_, u8>(&list.quads) {
            quads.copy_from_slice(&list.quads);
            self.dirty_ranges.push(range);
        }
    }

    /// Allocates `count` quads with the key's texture, and returns the index in
    /// [`quads_mut`](Self::quads_mut) at which to write them. The allocation is padded with empty
    /// quads, so that a fluctuating count doesn't force a new sort in every frame.
    pub(super) fn reserve(
        &mut self,
        source: usize,
        owner: Owner,
        count: usize,
        key: SortKey<QuadGroup>,
    ) -> Option<usize> {
        let previous =
            self.sources[source].1.get(&owner).and_then(|allocation| allocation.textures.first());
        let with_headroom = (count + count / 8 + 16).min(count.next_power_of_two().max(16));
        let fits = |padded: &u32| (count..=2 * with_headroom).contains(&(*padded as usize));
        let padded = previous.map(|run| run.1).filter(fits).unwrap_or(with_headroom as u32);
        let range = self.update_allocation(source, owner, &[(key.group.texture, padded)], key)?;
        self.quads[range.start + count..range.end].fill(Quad::zeroed());
        self.dirty_ranges.push(range.clone());
        Some(range.start)
    }

    pub(super) fn quads_mut(&mut self) -> &mut [Quad] {
        &mut self.quads
    }

    /// Fits an owner's allocation to these texture runs, and returns the range for its quads.
    /// `None` if there are no quads, or the buffer is full.
    fn update_allocation(
        &mut self,
        source: usize,
        owner: Owner,
        textures: &[(TextureRef, u32)],
        key: SortKey<QuadGroup>,
    ) -> Option<Range<usize>> {
        let mut allocation = self.sources[source].1.remove(&owner).unwrap_or_default();
        let count: usize = textures.iter().map(|run| run.1 as usize).sum();
        if count > allocation.range.len() {
            self.release(allocation.range);
            allocation.range = self.allocate(count.next_power_of_two());
            self.pending = KeyChanges::GROUPS;
        }
        let key = (1..=allocation.range.len()).contains(&count).then_some(key);
        let textures = if key.is_some() { textures } else { &[] };
        if allocation.textures != textures {
            textures.clone_into(&mut allocation.textures);
            self.pending = KeyChanges::GROUPS;
        }
        self.pending = self.pending.union(KeyChanges::between(&allocation.key, &key));
        allocation.key = key;
        let start = allocation.range.start as usize;
        self.sources[source].1.insert(owner, allocation);
        key.map(|_| start..start + count)
    }

    pub(super) fn remove(&mut self, source: usize, owner: Owner) {
        if let Some(allocation) = self.sources[source].1.remove(&owner) {
            self.release(allocation.range);
            self.pending = KeyChanges::GROUPS;
        }
    }

    /// Reserves `size` quads, which must be a power of two. Returns an empty range if the buffer is
    /// full.
    fn allocate(&mut self, size: usize) -> Range<u32> {
        let start = match self.free.get_mut(size.ilog2() as usize).and_then(Vec::pop) {
            Some(start) => start,
            None if self.quads.len() + size <= self.capacity => {
                self.quads.resize(self.quads.len() + size, Quad::zeroed());
                (self.quads.len() - size) as u32
            }
            None => {
                if !std::mem::replace(&mut self.has_overflowed, true) {
                    log::warn!(
                        "this GPU has room for only {} quads of text, shapes and particles",
                        self.capacity
                    );
                }
                return 0..0;
            }
        };
        start..start + size as u32
    }

    fn release(&mut self, range: Range<u32>) {
        if let Some(class) = range.len().checked_ilog2() {
            self.free[class as usize].push(range.start);
        }
    }
}

/// Labels [`upload_source_quads`]. Every quad source's system runs before it.
#[derive(Clone, Copy)]
pub(crate) struct UploadSourceQuads;

/// Uploads the ranges that were written in this frame.
pub(crate) fn upload_source_quads(
    gpu: Res<Gpu>,
    output: Res<Output>,
    mut source_quads: ResMut<SourceQuads>,
) {
    /// Dirty ranges this close are merged, since uploading the gap is cheaper than another write.
    const MAX_GAP: usize = 16;
    if output.target.is_none() {
        return;
    }
    let SourceQuads { quads, dirty_ranges, buffer, pending, changes, uploaded_bytes, .. } =
        &mut *source_quads;
    (*changes, *uploaded_bytes) = (std::mem::take(pending), 0);
    if buffer.reserve(&gpu, size_of_val(&quads[..]) as u64) {
        dirty_ranges.push(0..quads.len());
    }
    dirty_ranges.sort_unstable_by_key(|range| range.start);
    dirty_ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end + MAX_GAP;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    for range in dirty_ranges.drain(..) {
        let offset = (range.start * size_of::<Quad>()) as u64;
        let bytes = cast_slice(&quads[range]);
        gpu.queue().write_buffer(buffer.get(), offset, bytes);
        *uploaded_bytes += bytes.len() as u64;
    }
}
