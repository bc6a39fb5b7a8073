//! Finds the number that a Rust type was given.

use std::any::TypeId;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// The type in a vacant slot. Nothing else can name it, so no key equals it.
enum Vacant {}

/// A hash table with linear probing, at most half full.
///
/// Every `World::get`, link and triggered event looks in one. The hash of a given type is a
/// constant, so a lookup is usually one comparison, in far fewer instructions than the standard map
/// takes.
#[derive(Clone, Debug)]
pub(crate) struct TypeMap {
    /// Their number is a power of two.
    slots: Box<[(TypeId, u32)]>,
    len: usize,
}

impl Default for TypeMap {
    fn default() -> Self {
        Self::with_slots(32)
    }
}

impl TypeMap {
    fn with_slots(count: usize) -> Self {
        Self { slots: vec![(TypeId::of::<Vacant>(), 0); count].into(), len: 0 }
    }

    #[inline]
    pub fn get(&self, key: TypeId) -> Option<usize> {
        self.find(key).ok()
    }

    /// The type's number, or else the index of the vacant slot where it would go.
    #[inline]
    fn find(&self, key: TypeId) -> Result<usize, usize> {
        let mut index = FxBuildHasher.hash_one(key) as usize;
        loop {
            index &= self.slots.len() - 1;
            let (held, number) = self.slots[index];
            if held == key {
                return Ok(number as usize);
            }
            std::hint::cold_path();
            if held == TypeId::of::<Vacant>() {
                return Err(index);
            }
            index += 1;
        }
    }

    /// Adds a type, unless it is there already.
    pub fn insert(&mut self, key: TypeId, number: usize) {
        if self.len * 2 == self.slots.len() {
            let old = std::mem::replace(self, Self::with_slots(self.slots.len() * 2));
            let held = old.slots.iter().filter(|slot| slot.0 != TypeId::of::<Vacant>());
            held.for_each(|&(key, number)| self.insert(key, number as usize));
        }
        if let Err(vacant) = self.find(key) {
            self.slots[vacant] = (key, number as u32);
            self.len += 1;
        }
    }
}
