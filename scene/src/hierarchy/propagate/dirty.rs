//! The entities whose subtrees need computing.

use std::sync::{Mutex, PoisonError};

use filbert_ecs::Entity;
use filbert_ecs::query::ParallelOutput;

/// A set of living entities, in which every operation costs only as much as the set holds.
#[derive(Default)]
pub(super) struct DirtySet {
    entities: Vec<Entity>,
    /// A bit for each entity index.
    bits: Vec<u64>,
    /// What each batch of a parallel loop has found.
    lanes: Vec<Mutex<Vec<Entity>>>,
}

impl DirtySet {
    /// The members, each once, in order of insertion.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        let (word, bit) = word_and_bit(entity);
        self.bits.get(word).is_some_and(|word| word & bit != 0)
    }

    #[inline]
    pub fn insert(&mut self, entity: Entity) {
        let (word, bit) = word_and_bit(entity);
        if word >= self.bits.len() {
            self.bits.resize(word + 1, 0);
        }
        if self.bits[word] & bit == 0 {
            self.bits[word] |= bit;
            self.entities.push(entity);
        }
    }

    pub fn clear(&mut self) {
        if self.entities.len() > self.bits.len() / 4 {
            self.bits.fill(0);
        } else {
            self.entities.iter().for_each(|&entity| self.bits[word_and_bit(entity).0] = 0);
        }
        self.entities.clear();
    }
}

#[inline]
fn word_and_bit(entity: Entity) -> (usize, u64) {
    (entity.index() as usize / 64, 1 << (entity.index() % 64))
}

impl ParallelOutput for DirtySet {
    type Lane = Vec<Entity>;

    fn open(&mut self, count: usize) {
        self.lanes.resize_with(count.max(self.lanes.len()), Mutex::default);
    }

    fn take(&self, index: usize) -> Vec<Entity> {
        let mut lane = self.lanes[index].lock().unwrap_or_else(PoisonError::into_inner);
        lane.clear();
        std::mem::take(&mut lane)
    }

    fn put(&self, index: usize, lane: Vec<Entity>) {
        *self.lanes[index].lock().unwrap_or_else(PoisonError::into_inner) = lane;
    }

    fn close(&mut self, count: usize) {
        let mut lanes = std::mem::take(&mut self.lanes);
        for lane in &mut lanes[..count] {
            let found = lane.get_mut().unwrap_or_else(PoisonError::into_inner);
            found.iter().for_each(|&entity| self.insert(entity));
        }
        self.lanes = lanes;
    }
}
