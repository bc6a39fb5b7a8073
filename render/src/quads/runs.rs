//! Runs of quads that one entity owns. They stay on the GPU, and sort as one.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Zeroable, cast_slice};
use filbert_ecs::prelude::*;

use super::instance::{Quad, QuadGroup};
use crate::gpu::GrowingBuffer;
use crate::instances::{Key, KeyChanges, SLOT_BITS};
use crate::textures::TextureRef;
use crate::{Gpu, Output};

/// What a run is to hold.
#[derive(Default)]
pub(crate) struct Draft {
    pub quads: Vec<Quad>,
    /// Each texture in turn, with how many quads in a row use it.
    pub textures: Vec<(TextureRef, u32)>,
}

impl Draft {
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

#[derive(Default)]
pub(super) struct Run {
    /// Empty, or a power of two long, so that freed room fits other runs.
    room: Range<u32>,
    /// `None` if it has no quads.
    key: Option<Key<QuadGroup>>,
    textures: Vec<(TextureRef, u32)>,
}

impl Run {
    /// The place and texture of each quad.
    pub fn quads(&self) -> impl Iterator<Item = (u32, TextureRef)> {
        let each = |&(texture, count): &(_, u32)| std::iter::repeat_n(texture, count as usize);
        self.room.clone().zip(self.textures.iter().flat_map(each))
    }
}

/// A run's owner: an entity, or the renderer itself. They order by entity index.
pub(super) type Owner = Option<(u32, Entity)>;

/// The runs of every source, in one buffer.
pub(crate) struct QuadRuns {
    /// In the order that the sources first ran, which settles ties between them.
    sources: Vec<(TypeId, BTreeMap<Owner, Run>)>,
    quads: Vec<Quad>,
    /// Where there is free room, by the logarithm of its size.
    free: [Vec<u32>; SLOT_BITS as usize + 1],
    capacity: usize,
    stale: Vec<Range<usize>>,
    buffer: GrowingBuffer,
    has_overflowed: bool,
    pending: KeyChanges,
    pub changes: KeyChanges,
    pub uploaded_bytes: u64,
}

impl QuadRuns {
    pub fn new(gpu: &Gpu) -> Self {
        let most = GrowingBuffer::max_size(gpu) / size_of::<Quad>() as u64;
        Self {
            sources: Vec::new(),
            quads: Vec::new(),
            free: Default::default(),
            capacity: most.min(1 << SLOT_BITS) as usize,
            stale: Vec::new(),
            buffer: GrowingBuffer::new(gpu, "quad runs", wgpu::BufferUsages::STORAGE, 4096),
            has_overflowed: false,
            pending: KeyChanges::default(),
            changes: KeyChanges::default(),
            uploaded_bytes: 0,
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        self.buffer.get()
    }

    /// The number by which the other methods know the source `S`.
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

    fn all(&self) -> impl Iterator<Item = (&Owner, &Run)> {
        self.sources.iter().flat_map(|source| &source.1)
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = (&Run, &Key<QuadGroup>)> {
        self.all().filter_map(|(_, run)| Some((run, run.key.as_ref()?)))
    }

    /// The textures in use, with repeats.
    pub fn textures(&self) -> impl Iterator<Item = TextureRef> {
        self.all().flat_map(|(_, run)| run.textures.iter().map(|stretch| stretch.0))
    }

    /// The entity that owns the quad at this place.
    pub fn entity(&self, place: u32) -> Option<Entity> {
        let (owner, _) = self.all().find(|(_, run)| run.room.contains(&place))?;
        owner.map(|(_, entity)| entity)
    }

    pub(super) fn set(&mut self, source: usize, owner: Owner, draft: &Draft, key: Key<QuadGroup>) {
        let Some(places) = self.arrange(source, owner, &draft.textures, key) else { return };
        let quads = &mut self.quads[places.clone()];
        // A bulk write marks components that it did not alter.
        if cast_slice::<_, u8>(quads) != cast_slice::<_, u8>(&draft.quads) {
            quads.copy_from_slice(&draft.quads);
            self.stale.push(places);
        }
    }

    /// Gives a run `count` quads of its key's texture, and returns where in
    /// [`quads_mut`](Self::quads_mut) to write them. Empty quads pad it, so that a count that
    /// wavers does not have everything sorted again in each frame.
    pub(super) fn reserve(
        &mut self,
        source: usize,
        owner: Owner,
        count: usize,
        key: Key<QuadGroup>,
    ) -> Option<usize> {
        let known = self.sources[source].1.get(&owner).and_then(|run| run.textures.first());
        let roomy = (count + count / 8 + 16).min(count.next_power_of_two().max(16));
        let fits = |padded: &u32| (count..=2 * roomy).contains(&(*padded as usize));
        let padded = known.map(|stretch| stretch.1).filter(fits).unwrap_or(roomy as u32);
        let places = self.arrange(source, owner, &[(key.group.texture, padded)], key)?;
        self.quads[places.start + count..places.end].fill(Quad::zeroed());
        self.stale.push(places.clone());
        Some(places.start)
    }

    pub(super) fn quads_mut(&mut self) -> &mut [Quad] {
        &mut self.quads
    }

    /// Finds room for a run with these stretches of quads. `None` if it has none, or none fit.
    fn arrange(
        &mut self,
        source: usize,
        owner: Owner,
        textures: &[(TextureRef, u32)],
        key: Key<QuadGroup>,
    ) -> Option<Range<usize>> {
        let mut run = self.sources[source].1.remove(&owner).unwrap_or_default();
        let count: usize = textures.iter().map(|stretch| stretch.1 as usize).sum();
        if count > run.room.len() {
            self.release(run.room);
            run.room = self.allocate(count.next_power_of_two());
            self.pending = KeyChanges::GROUPS;
        }
        let key = (1..=run.room.len()).contains(&count).then_some(key);
        let textures = if key.is_some() { textures } else { &[] };
        if run.textures != textures {
            textures.clone_into(&mut run.textures);
            self.pending = KeyChanges::GROUPS;
        }
        self.pending = self.pending.union(KeyChanges::between(&run.key, &key));
        run.key = key;
        let start = run.room.start as usize;
        self.sources[source].1.insert(owner, run);
        key.map(|_| start..start + count)
    }

    pub(super) fn remove(&mut self, source: usize, owner: Owner) {
        if let Some(run) = self.sources[source].1.remove(&owner) {
            self.release(run.room);
            self.pending = KeyChanges::GROUPS;
        }
    }

    /// Empty if the buffer is full.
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

    fn release(&mut self, room: Range<u32>) {
        if let Some(class) = room.len().checked_ilog2() {
            self.free[class as usize].push(room.start);
        }
    }
}

/// Labels [`upload_runs`], which every source goes before.
#[derive(Clone, Copy)]
pub(crate) struct UploadRuns;

pub(crate) fn upload_runs(gpu: Res<Gpu>, output: Res<Output>, mut runs: ResMut<QuadRuns>) {
    /// Sending this many quads for nothing is cheaper than another write.
    const GAP: usize = 16;
    if output.target.is_none() {
        return;
    }
    let QuadRuns { quads, stale, buffer, pending, changes, uploaded_bytes, .. } = &mut *runs;
    (*changes, *uploaded_bytes) = (std::mem::take(pending), 0);
    if buffer.reserve(&gpu, size_of_val(&quads[..]) as u64) {
        stale.push(0..quads.len());
    }
    stale.sort_unstable_by_key(|places| places.start);
    stale.dedup_by(|next, kept| {
        let joins = next.start <= kept.end + GAP;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    for places in stale.drain(..) {
        let offset = (places.start * size_of::<Quad>()) as u64;
        let bytes = cast_slice(&quads[places]);
        gpu.queue().write_buffer(buffer.get(), offset, bytes);
        *uploaded_bytes += bytes.len() as u64;
    }
}
