//! Which entity has which place in an instance buffer, and which blocks of it are stale.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use filbert_ecs::Entity;

const NONE: u32 = u32::MAX;

/// A gapless set of entities. Removing one moves the last into its slot.
pub(super) struct Slots {
    /// By slot.
    entities: Vec<Entity>,
    /// By entity index.
    slot_of: Vec<u32>,
    /// By block. Atomic, so that a parallel query can mark them.
    dirty: Vec<AtomicBool>,
    is_reshuffled: bool,
    per_block: usize,
    capacity: usize,
}

/// A run of slots to be written again, with their keys.
pub(super) struct Block<'a, K> {
    pub index: usize,
    pub entities: &'a [Entity],
    pub keys: &'a mut [K],
}

impl Slots {
    pub fn new(per_block: usize, capacity: usize) -> Self {
        let (entities, slot_of, dirty) = Default::default();
        Self { entities, slot_of, dirty, is_reshuffled: false, per_block, capacity }
    }

    pub fn len(&self) -> usize {
        self.entities.len()
    }

    pub fn entity(&self, slot: u32) -> Option<Entity> {
        self.entities.get(slot as usize).copied()
    }

    /// Every slot in use, in order of entity index.
    pub fn by_entity(&self) -> impl Iterator<Item = u32> {
        self.slot_of.iter().copied().filter(|&slot| slot != NONE)
    }

    /// The slot of `entity`, or of a dead one that had its index.
    fn slot_at(&self, entity: Entity) -> Option<usize> {
        self.slot_of.get(entity.index() as usize).filter(|&&slot| slot != NONE).map(|&s| s as usize)
    }

    fn slot(&self, entity: Entity) -> Option<usize> {
        self.slot_at(entity).filter(|&slot| self.entities[slot] == entity)
    }

    fn mark(&self, slot: usize) {
        // Reading first keeps threads from fighting over a cache line that is already marked.
        let dirty = &self.dirty[slot / self.per_block];
        if !dirty.load(Relaxed) {
            dirty.store(true, Relaxed);
        }
    }

    /// Marks the entity's block as stale. Returns false if it has no slot.
    pub fn touch(&self, entity: Entity) -> bool {
        self.slot(entity).map(|slot| self.mark(slot)).is_some()
    }

    pub fn touch_all(&mut self) {
        self.dirty.fill_with(|| true.into());
    }

    pub fn touch_or_insert(&mut self, entity: Entity) {
        self.insert_if_absent(entity);
        self.touch(entity);
    }

    /// Does nothing when there is no room.
    pub fn insert_if_absent(&mut self, entity: Entity) {
        let slot = match self.slot_at(entity) {
            Some(slot) if self.entities[slot] == entity => return,
            Some(slot) => {
                self.entities[slot] = entity;
                slot
            }
            None if self.len() == self.capacity => return,
            None => {
                let (index, slot) = (entity.index() as usize, self.len());
                self.slot_of.resize(self.slot_of.len().max(index + 1), NONE);
                self.slot_of[index] = slot as u32;
                self.entities.push(entity);
                self.dirty.resize_with(slot / self.per_block + 1, AtomicBool::default);
                slot
            }
        };
        self.mark(slot);
        self.is_reshuffled = true;
    }

    pub fn remove(&mut self, entity: Entity) {
        let Some(slot) = self.slot(entity) else { return };
        self.entities.swap_remove(slot);
        self.slot_of[entity.index() as usize] = NONE;
        if let Some(moved) = self.entities.get(slot) {
            self.slot_of[moved.index() as usize] = slot as u32;
            self.mark(slot);
        }
        self.is_reshuffled = true;
    }

    pub fn retain(&mut self, keep: impl Fn(Entity) -> bool) {
        // Backwards, so that whatever fills a gap has been looked at already.
        for slot in (0..self.len()).rev() {
            if !keep(self.entities[slot]) {
                self.remove(self.entities[slot]);
            }
        }
    }

    pub fn clear(&mut self) {
        self.entities.clear();
        self.slot_of.clear();
        self.is_reshuffled = true;
    }

    /// Whether any entity gained, lost or changed its slot since the last call.
    pub fn take_reshuffled(&mut self) -> bool {
        std::mem::take(&mut self.is_reshuffled)
    }

    /// The stale blocks in order, each with its part of `keys`. They count as fresh from now on.
    pub fn take_dirty_blocks<'a, K>(&'a mut self, keys: &'a mut [K]) -> Vec<Block<'a, K>> {
        let blocks = self.entities.chunks(self.per_block).zip(keys.chunks_mut(self.per_block));
        (blocks.zip(&mut self.dirty).enumerate())
            .filter_map(|(index, ((entities, keys), dirty))| {
                std::mem::take(dirty.get_mut()).then_some(Block { index, entities, keys })
            })
            .collect()
    }
}
