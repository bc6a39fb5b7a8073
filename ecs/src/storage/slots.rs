//! The entity allocator, and where each entity is.

mod bytes;
mod serialize;

use std::sync::{Mutex, PoisonError};

use super::{TableId, pages};
use crate::Entity;

pub(crate) const ROW_BITS: u32 = 28;
const GENERATION_SHIFT: u32 = Entity::GENERATION_SHIFT;
const _: () = assert!(GENERATION_SHIFT == ROW_BITS + u16::BITS);
const MAX_GENERATION: u32 = (1 << (u64::BITS - GENERATION_SHIFT)) - 1;
/// Ends the free list. It is also the most entities that a world can hold.
const NO_SLOT: u32 = (1 << ROW_BITS) - 1;

/// The table and row of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub table: TableId,
    pub row: usize,
}

/// An entity's handle XORed with its table and row. A lookup touches eight bytes, and one XOR with a
/// handle both tests its generation and leaves its location.
///
/// A free slot has the next handle that it will give. Its table is [`TableId::NONE`], and its row is
/// the index of the next free slot.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Slot(u64);

impl Slot {
    #[inline]
    fn new(entity: Entity, Location { table, row }: Location) -> Self {
        Self(entity.to_bits() ^ (u64::from(table.0) << ROW_BITS | row as u64))
    }

    #[inline]
    fn free(entity: Entity, next: u32) -> Self {
        Self::new(entity, Location { table: TableId::NONE, row: next as usize })
    }

    #[inline]
    fn generation(self) -> u32 {
        (self.0 >> GENERATION_SHIFT) as u32
    }

    /// An index is below [`NO_SLOT`], so it leaves the table's bits as they are.
    #[inline]
    fn is_free(self) -> bool {
        TableId((self.0 >> ROW_BITS) as u16) == TableId::NONE
    }

    /// The slot that follows this free one, whose own index is `index`.
    #[inline]
    fn next_free(self, index: u32) -> u32 {
        (self.0 as u32 ^ index) & NO_SLOT
    }

    /// The slot of `entity`, XORed with the handle. The generation bits of the result are zero only
    /// if the handle is current.
    #[inline]
    fn compared(slots: &[Self], entity: Entity) -> Option<u64> {
        Some(slots.get(entity.index() as usize)?.0 ^ entity.to_bits())
    }

    /// The table and row of `entity`. If it is dead, the table's number is past any table's, so
    /// one bounds check covers that too.
    #[inline]
    pub fn find(slots: &[Self], entity: Entity) -> Option<(usize, usize)> {
        let (table, key) = Self::key(slots, entity)?;
        Some((table, key & NO_SLOT as usize))
    }

    /// Like `find`, but in place of the row it gives a key: the row plus the table's
    /// [first key](Self::first_key), wrapping.
    #[inline]
    pub fn key(slots: &[Self], entity: Entity) -> Option<(usize, usize)> {
        let slot = Self::compared(slots, entity)?;
        Some(((slot >> ROW_BITS).try_into().ok()?, slot as usize))
    }

    /// The key of a table's first row.
    #[inline]
    pub fn first_key(table: usize) -> usize {
        table << ROW_BITS
    }

    /// The row of `entity`, if it is alive and in this table.
    #[inline]
    pub fn find_in(slots: &[Self], entity: Entity, table: usize) -> Option<usize> {
        let row = Self::compared(slots, entity)? ^ (table as u64) << ROW_BITS;
        (row <= NO_SLOT.into()).then_some(row as usize)
    }
}

/// The ids that systems have reserved. The next allocations give out the same ids, in the same
/// order.
#[derive(Clone, Copy, Default)]
struct Reserved {
    count: u32,
    next_free: u32,
    new_slots: u32,
}

pub(crate) struct Slots {
    slots: Vec<Slot>,
    first_free: u32,
    alive: usize,
    reserved: Mutex<Reserved>,
}

impl Default for Slots {
    fn default() -> Self {
        Self { slots: Vec::new(), first_free: NO_SLOT, alive: 0, reserved: Mutex::default() }
    }
}

impl Clone for Slots {
    fn clone(&self) -> Self {
        Self { slots: pages::copy_of(&self.slots), reserved: Mutex::default(), ..*self }
    }
}

impl Slots {
    pub fn alive(&self) -> usize {
        self.alive
    }

    #[inline]
    pub fn as_slice(&self) -> &[Slot] {
        &self.slots
    }

    #[inline]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        let (table, row) = Slot::find(&self.slots, entity)?;
        (table < TableId::NONE.index()).then_some(Location { table: TableId(table as u16), row })
    }

    /// The living entities, in order of index.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        let slots = self.slots.iter().zip(0..);
        slots
            .filter(|(slot, _)| !slot.is_free())
            .map(|(slot, index)| Entity::new(index, slot.generation()))
    }

    /// The ids that are waiting to be reused, in the order that they will be.
    pub fn recycled(&self) -> impl Iterator<Item = Entity> {
        let mut index = self.first_free;
        std::iter::from_fn(move || {
            let slot = self.slots.get(index as usize)?;
            let entity = Entity::new(index, slot.generation());
            index = slot.next_free(index);
            Some(entity)
        })
    }

    /// Makes room for `count` more entities. The capacity grows by half rather than doubling, which
    /// bounds the unused memory for each entity.
    pub fn reserve(&mut self, count: usize) {
        let needed = self.alive.saturating_add(count);
        assert!(needed <= NO_SLOT as usize, "a world holds at most {NO_SLOT} entities");
        self.grow_to(needed);
    }

    #[cold]
    fn grow_to(&mut self, needed: usize) {
        let capacity = self.slots.capacity();
        if needed > capacity {
            assert!(needed <= NO_SLOT as usize, "a world holds at most {NO_SLOT} entities");
            let capacity = needed.max(capacity + capacity / 2).clamp(16, NO_SLOT as usize);
            let more = capacity - self.slots.len();
            pages::reserve_exact(&mut self.slots, more);
        }
    }

    #[inline]
    pub fn allocate(&mut self, location: Location) -> Entity {
        let entity = if let Some(slot) = self.slots.get_mut(self.first_free as usize) {
            let entity = Entity::new(self.first_free, slot.generation());
            self.first_free = slot.next_free(entity.index());
            *slot = Slot::new(entity, location);
            entity
        } else {
            let index = self.slots.len();
            if index == self.slots.capacity() {
                self.grow_to(index + 1);
            }
            let entity = Entity::new(index as u32, 1);
            self.slots.push(Slot::new(entity, location));
            entity
        };
        self.alive += 1;
        entity
    }

    /// Allocates `count` entities for the next rows of `table`, whose entities are `rows`.
    // Inlined, it uses the vectors of `spawn_batch`'s loop.
    #[inline(always)]
    pub fn allocate_rows(&mut self, table: TableId, count: usize, rows: &mut Vec<Entity>) {
        let end = rows.len() + count;
        while rows.len() < end && self.first_free != NO_SLOT {
            rows.push(self.allocate(Location { table, row: rows.len() }));
        }
        let (first, fresh) = (self.slots.len(), end - rows.len());
        self.grow_to(first + fresh);
        let (start, entity) = (rows.len(), |offset| Entity::new((first + offset) as u32, 1));
        let slot = |offset| Slot::new(entity(offset), Location { table, row: start + offset });
        self.slots.extend((0..fresh).map(slot));
        rows.extend((0..fresh).map(entity));
        self.alive += fresh;
    }

    /// Frees a living entity's slot, or retires it for good if its generation would wrap.
    #[inline]
    pub fn release(&mut self, entity: Entity) {
        let slot = &mut self.slots[entity.index() as usize];
        if entity.generation() == MAX_GENERATION {
            *slot = Slot::free(entity, NO_SLOT);
        } else {
            *slot =
                Slot::free(Entity::new(entity.index(), entity.generation() + 1), self.first_free);
            self.first_free = entity.index();
        }
        self.alive -= 1;
    }

    #[inline]
    pub fn relocate(&mut self, entity: Entity, location: Location) {
        self.slots[entity.index() as usize] = Slot::new(entity, location);
    }

    /// Reserves the id that an allocation will give after those reserved so far.
    pub fn reserve_id(&self) -> Entity {
        let mut reserved = self.reserved.lock().unwrap_or_else(PoisonError::into_inner);
        let index = if reserved.count == 0 { self.first_free } else { reserved.next_free };
        reserved.count += 1;
        if let Some(slot) = self.slots.get(index as usize) {
            reserved.next_free = slot.next_free(index);
            return Entity::new(index, slot.generation());
        }
        reserved.next_free = NO_SLOT;
        reserved.new_slots += 1;
        Entity::new(self.slots.len() as u32 + reserved.new_slots - 1, 1)
    }

    /// Returns how many ids were reserved, and resets the count. The caller must allocate that many
    /// next.
    #[inline]
    pub fn take_reserved(&mut self) -> u32 {
        std::mem::take(self.reserved.get_mut().unwrap_or_else(PoisonError::into_inner)).count
    }
}
