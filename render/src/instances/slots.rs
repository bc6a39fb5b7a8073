//! Assigns entities to slots of an instance buffer, and tracks which blocks are dirty.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use filbert_ecs::Entity;

const NONE: u32 = u32::MAX;

/// A dense set of entities. Removing one moves the last entity into its slot.
pub(super) struct SlotAllocator {
    /// The entity in each slot.
    entities: Vec<Entity>,
    /// The slot of each entity, by its index.
    slot_by_entity: Vec<u32>,
    /// Whether each block is dirty. The flags are atomic, so that a parallel query can set them.
    dirty: Vec<AtomicBool>,
    layout_changed: bool,
    per_block: usize,
    capacity: usize,
}

/// A block of consecutive slots that must be uploaded again, with their sort keys.
pub(super) struct Block<'a, K> {
    pub index: usize,
    pub entities: &'a [Entity],
    pub keys: &'a mut [K],
}

impl SlotAllocator {
    pub fn new(per_block: usize, capacity: usize) -> Self {
        let (entities, slot_by_entity, dirty) = Default::default();
        Self { entities, slot_by_entity, dirty, layout_changed: false, per_block, capacity }
    }

    pub fn len(&self) -> usize {
        self.entities.len()
    }

    pub fn entity(&self, slot: u32) -> Option<Entity> {
        self.entities.get(slot as usize).copied()
    }

    /// Every slot in use, in order of entity index.
    pub fn by_entity(&self) -> impl Iterator<Item = u32> {
        self.slot_by_entity.iter().copied().filter(|&slot| slot != NONE)
    }

    /// The slot of `entity`, or of a despawned entity that had the same index.
    fn slot_at(&self, entity: Entity) -> Option<usize> {
        self.slot_by_entity
            .get(entity.index() as usize)
            .filter(|&&slot| slot != NONE)
            .map(|&s| s as usize)
    }

    fn slot(&self, entity: Entity) -> Option<usize> {
        self.slot_at(entity).filter(|&slot| self.entities[slot] == entity)
    }

    fn mark_slot_dirty(&self, slot: usize) {
        // Loading before storing keeps threads from contending for a cache line that is already
        // marked.
        let dirty = &self.dirty[slot / self.per_block];
        if !dirty.load(Relaxed) {
            dirty.store(true, Relaxed);
        }
    }

    /// Marks the entity's block as dirty. Returns false if the entity has no slot.
    pub fn mark_dirty(&self, entity: Entity) -> bool {
        self.slot(entity).map(|slot| self.mark_slot_dirty(slot)).is_some()
    }

    pub fn mark_all_dirty(&mut self) {
        self.dirty.fill_with(|| true.into());
    }

    pub fn mark_dirty_or_insert(&mut self, entity: Entity) {
        self.insert_if_absent(entity);
        self.mark_dirty(entity);
    }

    /// Gives the entity a slot, unless it has one or the buffer is full.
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
                self.slot_by_entity.resize(self.slot_by_entity.len().max(index + 1), NONE);
                self.slot_by_entity[index] = slot as u32;
                self.entities.push(entity);
                self.dirty.resize_with(slot / self.per_block + 1, AtomicBool::default);
                slot
            }
        };
        self.mark_slot_dirty(slot);
        self.layout_changed = true;
    }

    pub fn remove(&mut self, entity: Entity) {
        let Some(slot) = self.slot(entity) else { return };
        self.entities.swap_remove(slot);
        self.slot_by_entity[entity.index() as usize] = NONE;
        if let Some(moved) = self.entities.get(slot) {
            self.slot_by_entity[moved.index() as usize] = slot as u32;
            self.mark_slot_dirty(slot);
        }
        self.layout_changed = true;
    }

    pub fn retain(&mut self, keep: impl Fn(Entity) -> bool) {
        // Go backwards, so that the entity which moves into a freed slot has already been tested.
        for slot in (0..self.len()).rev() {
            if !keep(self.entities[slot]) {
                self.remove(self.entities[slot]);
            }
        }
    }

    pub fn clear(&mut self) {
        self.entities.clear();
        self.slot_by_entity.clear();
        self.layout_changed = true;
    }

    /// Whether any entity gained, lost or changed its slot since the last call.
    pub fn take_layout_changed(&mut self) -> bool {
        std::mem::take(&mut self.layout_changed)
    }

    /// The dirty blocks in order, each with its part of `keys`. This marks them as clean.
    pub fn take_dirty_blocks<'a, K>(&'a mut self, keys: &'a mut [K]) -> Vec<Block<'a, K>> {
        let blocks = self.entities.chunks(self.per_block).zip(keys.chunks_mut(self.per_block));
        (blocks.zip(&mut self.dirty).enumerate())
            .filter_map(|(index, ((entities, keys), dirty))| {
                std::mem::take(dirty.get_mut()).then_some(Block { index, entities, keys })
            })
            .collect()
    }
}
