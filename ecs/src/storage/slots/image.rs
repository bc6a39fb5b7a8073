//! The entity allocator in an [`Image`](crate::Image): each slot's generation, and the free list.

use super::{Location, MAX_GENERATION, NO_SLOT, Slot, Slots};
use crate::Entity;
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect};
use crate::storage::TableId;

/// The link of a slot that neither the free list nor a table has claimed yet. No slot has that
/// index, and no free list ends so, while an image has fewer slots than this.
const UNCLAIMED: u32 = NO_SLOT - 1;

const INVALID: DecodeError = DecodeError::Invalid("entity slot");

impl Slots {
    pub fn write_image(&self, out: &mut Encoder) {
        out.length(self.slots.len());
        self.slots.iter().for_each(|slot| slot.generation().encode(out));
        out.length(self.recycled().count());
        self.recycled().for_each(|entity| entity.index().encode(out));
    }

    /// The living are yet to be [`claim`](Self::claim)ed by their tables.
    pub fn read_image(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let mut new = Self::default();
        for index in 0..input.length()? {
            let generation = u32::decode(input)?;
            if index >= UNCLAIMED as usize || !(1..=MAX_GENERATION).contains(&generation) {
                return Err(INVALID);
            }
            new.slots.push(Slot::free(generation, UNCLAIMED));
        }
        // Allocation checks the limit on entities only when it must grow, so no room may lie past it.
        new.slots.shrink_to_fit();
        for index in Vec::<u32>::decode(input)?.into_iter().rev() {
            let entity = new.unclaimed(index)?;
            new.slots[index as usize] = Slot::free(entity.generation(), new.first_free);
            new.first_free = index;
        }
        Ok(new)
    }

    fn unclaimed(&self, index: u32) -> Result<Entity, DecodeError> {
        let slot = self.slots.get(index as usize).filter(|slot| slot.is_unclaimed());
        Ok(Entity::new(index, slot.ok_or(INVALID)?.generation()))
    }

    /// Brings a slot's entity to life, unless the slot is missing, free, or in another row.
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

    /// Checks that the slots that nothing claimed are those whose generations have run out.
    pub(in crate::storage) fn retire_unclaimed(&mut self) -> Result<(), DecodeError> {
        for slot in self.slots.iter_mut().filter(|slot| slot.is_unclaimed()) {
            if slot.generation() != MAX_GENERATION {
                return Err(INVALID);
            }
            *slot = Slot::free(MAX_GENERATION, NO_SLOT);
        }
        Ok(())
    }
}

impl Slot {
    fn is_unclaimed(self) -> bool {
        self.location() == Location { table: TableId::NONE, row: UNCLAIMED as usize }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Doubling would take the room for over half of the limit past it.
    #[test]
    fn slots_that_were_read_have_no_spare_room() {
        let (mut slots, mut out) = (Slots::default(), Encoder::new());
        for row in 0..17 {
            slots.allocate(Location { table: TableId::EMPTY, row });
        }
        slots.write_image(&mut out);
        let read = Slots::read_image(&mut Decoder::new(out.as_bytes())).unwrap();
        assert_eq!(read.slots.capacity(), 17);
    }
}
