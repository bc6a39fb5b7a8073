//! Serialises the entity allocator: each slot's generation, and the free list.

use super::{Location, MAX_GENERATION, NO_SLOT, Slot, Slots};
use crate::Entity;
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect};

/// Marks a slot that neither the free list nor a table has claimed yet. It cannot be mistaken for a
/// real link, because reading refuses a slot with this index.
const UNCLAIMED: u32 = NO_SLOT - 1;

const INVALID: DecodeError = DecodeError::Invalid("entity slot");

impl Slots {
    pub fn serialize(&self, out: &mut Encoder) {
        out.length(self.slots.len());
        self.slots.iter().for_each(|slot| slot.generation().encode(out));
        out.length(self.recycled().count());
        self.recycled().for_each(|entity| entity.index().encode(out));
    }

    /// Reads the generations and the free list. The tables must then [`claim`](Self::claim) the
    /// living entities' slots.
    pub fn deserialize(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let mut new = Self::default();
        for index in 0..input.length()? {
            let generation = u32::decode(input)?;
            if index >= UNCLAIMED as usize || !(1..=MAX_GENERATION).contains(&generation) {
                return Err(INVALID);
            }
            new.slots.push(Slot::free(Entity::new(index as u32, generation), UNCLAIMED));
        }
        // Allocation checks the limit on entities only when it grows, so the capacity must not
        // exceed that limit.
        new.slots.shrink_to_fit();
        for index in Vec::<u32>::decode(input)?.into_iter().rev() {
            let entity = new.unclaimed(index)?;
            new.slots[index as usize] = Slot::free(entity, new.first_free);
            new.first_free = index;
        }
        Ok(new)
    }

    fn unclaimed(&self, index: u32) -> Result<Entity, DecodeError> {
        let slot = self.slots.get(index as usize).filter(|slot| slot.is_unclaimed(index));
        Ok(Entity::new(index, slot.ok_or(INVALID)?.generation()))
    }

    /// Places a slot's entity at `at`. It fails if the slot is missing, free, or already in another
    /// row.
    pub(in crate::storage) fn claim(
        &mut self,
        index: u32,
        at: Location,
    ) -> Result<Entity, DecodeError> {
        let entity = self.unclaimed(index)?;
        self.relocate(entity, at);
        self.alive += 1;
        Ok(entity)
    }

    /// Retires the slots that nothing claimed. It fails unless each has run out of generations.
    pub(in crate::storage) fn retire_unclaimed(&mut self) -> Result<(), DecodeError> {
        let slots = self.slots.iter_mut().zip(0..);
        for (slot, index) in slots.filter(|(slot, index)| slot.is_unclaimed(*index)) {
            if slot.generation() != MAX_GENERATION {
                return Err(INVALID);
            }
            *slot = Slot::free(Entity::new(index, MAX_GENERATION), NO_SLOT);
        }
        Ok(())
    }
}

impl Slot {
    fn is_unclaimed(self, index: u32) -> bool {
        self.is_free() && self.next_free(index) == UNCLAIMED
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::TableId;

    /// With more than half of the limit in use, a vector that had doubled would have room past the
    /// limit.
    #[test]
    fn slots_that_were_read_have_no_spare_room() {
        let (mut slots, mut out) = (Slots::default(), Encoder::new());
        for row in 0..17 {
            slots.allocate(Location { table: TableId::EMPTY, row });
        }
        slots.serialize(&mut out);
        let read = Slots::deserialize(&mut Decoder::new(out.as_bytes())).unwrap();
        assert_eq!(read.slots.capacity(), 17);
    }
}
