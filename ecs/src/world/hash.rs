//! A hash of a world's state, for checking that two runs agree.
#![allow(unsafe_code)]

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::World;
use super::snapshot::described;
use crate::WorldError;
use crate::component::{ComponentId, Role};
use crate::reflect::{Encoder, Reflect};

impl World {
    /// A hash of the entities, the ids to come, and the reflected fields of authored and state
    /// components, resources, waiting events and systems' locals.
    ///
    /// All NaNs hash alike. Padding, change ticks, the order of rows and of registration, and
    /// derived and transient types are left out. It fails, naming the type, if anything has not
    /// been registered.
    pub fn state_hash(&self) -> Result<u64, WorldError> {
        let (state, mut bytes) = (&self.state, Encoder::for_hashing());
        state.slots.iter().for_each(|entity| entity.encode(&mut bytes));
        bytes.length(state.slots.alive());
        state.slots.recycled().for_each(|entity| entity.encode(&mut bytes));
        // The parts' hashes are summed, so their order doesn't matter. Each part includes its
        // entity or place instead.
        let mut sum = xxh3_64(bytes.as_bytes());

        let mut add = |id: ComponentId, values: &mut dyn Iterator<Item = (u64, *const u8)>| {
            let info = described(&self.components, id)?;
            if let (Role::Authored | Role::State, Some(reflector)) = (info.role(), info.reflector())
            {
                let seed = xxh3_64(info.name().as_bytes());
                for (place, value) in values {
                    bytes.clear();
                    place.encode(&mut bytes);
                    // SAFETY: both loops below pass `add` only initialised values of the type `id`,
                    // and `&self` rules out writers.
                    unsafe { reflector.encode(value, &mut bytes) };
                    sum = sum.wrapping_add(xxh3_64_with_seed(bytes.as_bytes(), seed));
                }
            }
            Ok(())
        };

        for table in state.tables.as_slice().iter().filter(|table| table.len() != 0) {
            for (id, column) in table.columns() {
                let rows = table.entities().iter().enumerate();
                add(
                    id,
                    &mut rows
                        .map(|(row, entity)| (entity.to_bits(), column.item(row).cast_const())),
                )?;
            }
        }
        // These place numbers use bits that are zero in every entity's handle, so they collide with
        // none.
        let resources = state.resources.non_transient().map(|values| (0xA << 40, values));
        let events = state.channels.pending().map(|values| (0xB << 40, values));
        let locals = (0xC << 40..).zip(state.records.locals());
        for (first, values) in resources.chain(events).chain(locals).filter(|(_, v)| v.len() != 0) {
            let items = (0..values.len()).map(|index| values.item(index).cast_const());
            add(values.id(), &mut (first..).zip(items))?;
        }
        Ok(sum.wrapping_add(self.hash_flags()?))
    }
}
