//! The flags that a world's tables keep bits for, and their serialised form.

use super::Tables;
use crate::Entity;
use crate::component::ComponentId;
use crate::reflect::{DecodeError, Reflect};
use crate::storage::{BLOCK, Slot, Slots, Table};
use crate::world::{SerializationError, WorldReader, WorldWriter};

impl Tables {
    /// The flags that every table has bits for. Any other flag is off everywhere.
    #[inline]
    pub fn flags(&self) -> &[ComponentId] {
        &self.flags
    }

    #[inline]
    pub fn find_flag(&self, id: ComponentId) -> Option<usize> {
        self.flags.iter().position(|&held| held == id)
    }

    /// A flag's position. Every table gets bits for it, if this is its first use.
    pub fn find_or_add_flag(&mut self, id: ComponentId) -> usize {
        self.find_flag(id).unwrap_or_else(|| {
            self.index.touch_all();
            self.flags.push(id);
            for table in &mut self.tables {
                table.flags = table.flags.resized(table.capacity(), self.flags.len());
            }
            self.flags.len() - 1
        })
    }

    /// Returns `None` if the entity is dead.
    #[inline]
    pub fn set_flag(&mut self, flag: usize, entity: Entity, on: bool, slots: &Slots) -> Option<()> {
        let (table, row) = Slot::find(slots.as_slice(), entity)?;
        self.tables.get_mut(table).map(|table| table.flags.set(flag, row, on))
    }

    /// Each block of rows in which a flag is on: its table, its first row, and the flag's bits.
    pub fn flagged_blocks(&self, flag: usize) -> impl Iterator<Item = (&Table, usize, u64)> {
        let tables = self.tables.iter().filter(|table| table.flags.any_in_use());
        tables.flat_map(move |table| {
            let rows = (0..table.len()).step_by(BLOCK);
            rows.map(move |row| (table, row, table.flags.word(flag, row / BLOCK)))
                .filter(|&(.., bits)| bits != 0)
        })
    }

    /// Writes each flag that is on anywhere: its type, and a word for every block of every table.
    /// No count is written, because the list of types tells which are flags.
    pub fn serialize_flags(&self, out: &mut WorldWriter<'_>) -> Result<(), SerializationError> {
        let mut flags: Vec<_> = self.flags.iter().copied().zip(0..).collect();
        flags.retain(|&(_, flag)| self.flagged_blocks(flag).next().is_some());
        // Sorting keeps the order of first use out of the bytes.
        flags.sort_by_key(|&(id, _)| out.components[id].name());
        for (id, flag) in flags {
            out.type_of(id)?;
            for table in &self.tables {
                for block in 0..table.len().div_ceil(BLOCK) {
                    table.flags.word(flag, block).encode(&mut out.bytes);
                }
            }
        }
        Ok(())
    }

    /// Reads one of the flags that [`serialize_flags`](Self::serialize_flags) wrote.
    pub fn deserialize_flag(&mut self, input: &mut WorldReader<'_>) -> Result<(), DecodeError> {
        let id = input.saved_type()?.id;
        if !input.components[id].is_flag() || self.tables.iter().any(|table| table.has(id)) {
            return Err(DecodeError::Invalid("type of flag"));
        }
        let flag = self.find_or_add_flag(id);
        for table in &mut self.tables {
            for row in (0..table.len()).step_by(BLOCK) {
                let bits = u64::decode(&mut input.bytes)?;
                if bits.unbounded_shr((table.len() - row) as u32) != 0 {
                    return Err(DecodeError::Invalid("flag, past the last row"));
                }
                table.flags.set_bits(flag, row, bits);
            }
        }
        Ok(())
    }
}
