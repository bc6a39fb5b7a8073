//! Finds the id of a Rust type.

use std::any::TypeId;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::ComponentId;

/// The type in a vacant slot. Nothing else can name it, so no key equals it.
enum Vacant {}

/// A hash table with linear probing, at most half full.
///
/// Every `World::get` looks here. The hash of a given type is a constant, so a lookup is usually one
/// comparison, in far fewer instructions than the standard map takes.
#[derive(Clone, Debug)]
pub(super) struct TypeMap {
    /// Their number is a power of two.
    slots: Box<[(TypeId, ComponentId)]>,
    len: usize,
}

impl Default for TypeMap {
    fn default() -> Self {
        Self::with_slots(32)
    }
}

impl TypeMap {
    fn with_slots(count: usize) -> Self {
        Self { slots: vec![(TypeId::of::<Vacant>(), ComponentId::UNKNOWN); count].into(), len: 0 }
    }

    #[inline]
    pub fn get(&self, key: TypeId) -> Option<ComponentId> {
        self.find(key).ok()
    }

    /// The type's id, or else the index of the vacant slot where it would go.
    #[inline]
    fn find(&self, key: TypeId) -> Result<ComponentId, usize> {
        let mut index = FxBuildHasher.hash_one(key) as usize;
        loop {
            index &= self.slots.len() - 1;
            let (held, id) = self.slots[index];
            if held == key {
                return Ok(id);
            }
            std::hint::cold_path();
            if id == ComponentId::UNKNOWN {
                return Err(index);
            }
            index += 1;
        }
    }

    /// Adds a type, unless it is there already.
    pub fn insert(&mut self, key: TypeId, id: ComponentId) {
        if self.len * 2 == self.slots.len() {
            let old = std::mem::replace(self, Self::with_slots(self.slots.len() * 2));
            let held = old.slots.iter().filter(|slot| slot.1 != ComponentId::UNKNOWN);
            held.for_each(|&(key, id)| self.insert(key, id));
        }
        if let Err(vacant) = self.find(key) {
            self.slots[vacant] = (key, id);
            self.len += 1;
        }
    }
}
