//! An ordered list of entities for each owner, as unrolled linked lists in one arena.
//!
//! A list is read almost as fast as a vector, yet removing an entity takes constant time and keeps
//! the order of the rest. The caller remembers which chunk holds each entity.

mod related;

pub use related::Related;

use super::paged_vec::PagedVec;
use crate::Entity;
use crate::hint::prefetch;

/// Stands in for a chunk's index where there is no chunk.
pub(super) const NONE: u32 = u32::MAX;

/// With its header, a chunk of this many entities takes 128 bytes.
const CAPACITY: usize = 14;

/// Neighbours merge once they fit in this many places. The slack keeps a chunk from being split and
/// merged by turns.
const MERGE_AT: usize = CAPACITY - 2;

/// A part of a list. Only free chunks are empty. The header comes first, so that a short list lies
/// in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Chunk {
    len: u32,
    previous: u32,
    /// The next chunk of its list, or the next free one.
    next: u32,
    entities: [Entity; CAPACITY],
}

impl Chunk {
    #[inline]
    fn as_slice(&self) -> &[Entity] {
        &self.entities[..self.len as usize]
    }

    /// Removes an entity that it holds. There is no branch on the contents, so the CPU need not
    /// wait for them to come from memory.
    #[inline]
    fn remove(&mut self, entity: Entity) {
        let mut is_past = false;
        for index in 0..CAPACITY - 1 {
            let [this, next] = [self.entities[index], self.entities[index + 1]];
            is_past |= this == entity;
            self.entities[index] = std::hint::select_unpredictable(is_past, next, this);
        }
        self.len -= 1;
    }

    #[inline]
    fn offset_of(&self, entity: Entity) -> usize {
        self.as_slice().iter().position(|&it| it == entity).expect("the entity is in its chunk")
    }
}

/// The ends and length of one list.
#[derive(Clone, Copy)]
pub(super) struct Head {
    first: u32,
    last: u32,
    len: u32,
}

impl Default for Head {
    fn default() -> Self {
        Self { first: NONE, last: NONE, len: 0 }
    }
}

/// A place in a list. It is much smaller than an iterator, so a walk can keep one for each level.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    chunk: u32,
    offset: u32,
}

/// The chunks of any number of lists.
///
/// Methods that change a list call `moved` with each other entity that they put in another chunk.
#[derive(Clone)]
pub(super) struct Chunks {
    chunks: PagedVec<Chunk>,
    first_free: u32,
}

impl Default for Chunks {
    fn default() -> Self {
        Self { chunks: PagedVec::default(), first_free: NONE }
    }
}

impl Chunks {
    #[inline]
    pub fn iter(&self, Head { first, last, len }: Head) -> Related<'_> {
        Related { chunks: &self.chunks, first, last, between: len as usize, ..Related::default() }
    }

    /// The entity at `cursor`, which then moves on. `None` at the end of the list.
    #[inline]
    pub fn advance(&self, cursor: &mut Cursor) -> Option<Entity> {
        let chunk = self.chunks.get(cursor.chunk as usize)?;
        let entity = chunk.entities[cursor.offset as usize];
        cursor.offset += 1;
        if cursor.offset == chunk.len {
            *cursor = Cursor { chunk: chunk.next, offset: 0 };
        }
        Some(entity)
    }

    /// The entity after `entity`, which is in `chunk`.
    #[inline]
    pub fn after(&self, entity: Entity, chunk: u32) -> Option<Entity> {
        let chunk = &self.chunks[chunk as usize];
        let next_chunk = || self.chunks.get(chunk.next as usize).map(|next| &next.entities[0]);
        chunk.as_slice().get(chunk.offset_of(entity) + 1).or_else(next_chunk).copied()
    }

    /// Inserts `entity` at `position`, or last if that is past the end. Returns its chunk.
    #[inline]
    pub fn insert(
        &mut self,
        head: &mut Head,
        entity: Entity,
        position: usize,
        moved: impl FnMut(Entity, u32),
    ) -> u32 {
        let (index, offset) = if position < head.len as usize {
            self.open_gap(head, position, moved)
        } else {
            let last = self.chunks.get(head.last as usize);
            if last.is_none_or(|last| last.len as usize == CAPACITY) {
                self.add_after(head, head.last);
            }
            (head.last, self.chunks[head.last as usize].len as usize)
        };
        let chunk = &mut self.chunks[index as usize];
        chunk.entities[offset] = entity;
        chunk.len += 1;
        head.len += 1;
        index
    }

    /// Makes room at an existing position, and returns its chunk and offset.
    fn open_gap(
        &mut self,
        head: &mut Head,
        position: usize,
        moved: impl FnMut(Entity, u32),
    ) -> (u32, usize) {
        const HALF: usize = CAPACITY / 2;
        let (mut index, mut offset) = self.locate(*head, position);
        if self.chunks[index as usize].len as usize == CAPACITY {
            let new = self.add_after(head, index);
            self.move_tail(index, HALF, new, moved);
            if offset > HALF {
                (index, offset) = (new, offset - HALF);
            }
        }
        let chunk = &mut self.chunks[index as usize];
        chunk.entities.copy_within(offset..chunk.len as usize, offset + 1);
        (index, offset)
    }

    /// The chunk and offset of an existing position, found from the nearer end.
    fn locate(&self, head: Head, position: usize) -> (u32, usize) {
        let (mut index, mut start) = (head.first, 0);
        if position > head.len as usize / 2 {
            (index, start) = (head.last, (head.len - self.chunks[head.last as usize].len) as usize);
        }
        loop {
            let chunk = &self.chunks[index as usize];
            if position < start {
                index = chunk.previous;
                start -= self.chunks[index as usize].len as usize;
            } else if position >= start + chunk.len as usize {
                (index, start) = (chunk.next, start + chunk.len as usize);
            } else {
                return (index, position - start);
            }
        }
    }

    /// Removes `entity`, which is in the chunk `index`.
    #[inline]
    pub fn remove(
        &mut self,
        head: &mut Head,
        entity: Entity,
        index: u32,
        moved: impl FnMut(Entity, u32),
    ) {
        let chunk = &mut self.chunks[index as usize];
        chunk.remove(entity);
        head.len -= 1;
        let (len, next) = (chunk.len, chunk.next);
        if len == 0 {
            self.free(head, index);
        } else if self.chunks.get(next as usize).is_some_and(|it| len + it.len <= MERGE_AT as u32) {
            self.move_tail(next, 0, index, moved);
            self.free(head, next);
        }
    }

    /// Moves the entities of the chunk `from`, starting at `offset`, to the end of the chunk `to`.
    fn move_tail(&mut self, from: u32, offset: usize, to: u32, mut moved: impl FnMut(Entity, u32)) {
        let source = self.chunks[from as usize];
        self.chunks[from as usize].len = offset as u32;
        let target = &mut self.chunks[to as usize];
        for &entity in &source.as_slice()[offset..] {
            target.entities[target.len as usize] = entity;
            target.len += 1;
            moved(entity, to);
        }
    }

    /// Adds an empty chunk after `previous`, which is `NONE` only in an empty list.
    fn add_after(&mut self, head: &mut Head, previous: u32) -> u32 {
        if self.first_free == NONE {
            self.first_free = self.chunks.len() as u32;
            let entities = [Entity::DANGLING; CAPACITY];
            let empty = || Chunk { len: 0, previous: NONE, next: NONE, entities };
            self.chunks.grow_with(self.chunks.len() + 1, empty);
        }
        let index = self.first_free;
        self.first_free = self.chunks[index as usize].next;
        let next = self.chunks.get(previous as usize).map_or(NONE, |chunk| chunk.next);
        self.join(head, previous, index);
        self.join(head, index, next);
        index
    }

    fn free(&mut self, head: &mut Head, index: u32) {
        let chunk = &mut self.chunks[index as usize];
        let (previous, next) = (chunk.previous, chunk.next);
        (chunk.next, self.first_free) = (self.first_free, index);
        self.join(head, previous, next);
    }

    /// Makes two chunks neighbours. `NONE` stands for that end of the list.
    #[inline]
    fn join(&mut self, head: &mut Head, left: u32, right: u32) {
        *self.chunks.get_mut(left as usize).map_or(&mut head.first, |it| &mut it.next) = right;
        *self.chunks.get_mut(right as usize).map_or(&mut head.last, |it| &mut it.previous) = left;
    }
}

/// A list for each entity that owns one.
#[derive(Clone, Default)]
pub(super) struct Lists {
    /// Each owner and its list, by the owner's index.
    heads: PagedVec<(Entity, Head)>,
    /// Whether each of those lists has anything in it. Most are empty, and this table is small
    /// enough to stay in the cache.
    is_filled: PagedVec<bool>,
    pub chunks: Chunks,
}

impl Lists {
    /// No owner has this index or a higher one.
    pub fn extent(&self) -> usize {
        self.heads.len()
    }

    /// The entity with this index, if its list has anything in it.
    #[inline]
    pub fn owner_at(&self, index: usize) -> Option<Entity> {
        self.filled_at(index).map(|&(owner, _)| owner)
    }

    #[inline]
    fn filled_at(&self, index: usize) -> Option<&(Entity, Head)> {
        self.is_filled
            .get(index)
            .filter(|&&is_filled| is_filled)
            .and_then(|_| self.heads.get(index))
    }

    #[inline]
    fn head_of(&self, owner: Entity) -> Option<Head> {
        self.filled_at(owner.index() as usize).filter(|(it, _)| *it == owner).map(|&(_, head)| head)
    }

    #[inline]
    pub fn of(&self, owner: Entity) -> Related<'_> {
        self.chunks.iter(self.head_of(owner).unwrap_or_default())
    }

    /// The start of the owner's list, unless that is empty.
    #[inline]
    pub fn start_of(&self, owner: Entity) -> Option<Cursor> {
        let first = self.head_of(owner)?.first;
        // A tree is usually built in about the order that it is walked, so later lists lie ahead.
        // A walk reads at one place for each level, and the CPU's own prefetching falls behind.
        self.chunks.chunks.get(first as usize + 8).into_iter().for_each(prefetch);
        Some(Cursor { chunk: first, offset: 0 })
    }

    /// See [`Chunks::insert`]. No other entity with the owner's index may have a list.
    #[inline]
    pub fn insert(
        &mut self,
        owner: Entity,
        entity: Entity,
        position: usize,
        moved: impl FnMut(Entity, u32),
    ) -> u32 {
        let slot = self.heads.slot(owner);
        slot.0 = owner;
        *self.is_filled.slot(owner) = true;
        self.chunks.insert(&mut slot.1, entity, position, moved)
    }

    #[inline]
    pub fn remove(
        &mut self,
        owner: Entity,
        entity: Entity,
        chunk: u32,
        moved: impl FnMut(Entity, u32),
    ) {
        let head = &mut self.heads[owner.index() as usize].1;
        self.chunks.remove(head, entity, chunk, moved);
        self.is_filled[owner.index() as usize] = head.len != 0;
    }

    /// Moves an entity of the owner's list to `position`. `moved` is told of this entity too.
    pub fn reinsert(
        &mut self,
        owner: Entity,
        entity: Entity,
        chunk: u32,
        position: usize,
        mut moved: impl FnMut(Entity, u32),
    ) {
        self.remove(owner, entity, chunk, &mut moved);
        let chunk = self.insert(owner, entity, position, &mut moved);
        moved(entity, chunk);
    }
}
