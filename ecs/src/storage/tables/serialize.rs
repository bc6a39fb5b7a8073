//! Serialises the tables, empty ones included, with their rows and change ticks in order.

use std::ptr;

use super::{TableId, Tables};
use crate::reflect::{DecodeError, Reflect};
use crate::storage::{Location, Slots, Tick, Ticks, Tracking};
use crate::world::{SerializationError, WorldReader, WorldWriter};

const TRACKING: [Tracking; 2] = [Tracking::Changed, Tracking::Added];

impl Tables {
    pub fn serialize(&self, out: &mut WorldWriter<'_>) -> Result<(), SerializationError> {
        out.bytes.length(self.tables.len());
        for table in &self.tables {
            out.bytes.length(table.components().len());
            table.components().iter().try_for_each(|&id| out.type_of(id))?;
            out.bytes.length(table.len());
            table.entities().iter().for_each(|entity| entity.index().encode(&mut out.bytes));
            for (id, column) in table.columns() {
                // SAFETY: the column holds values of the type `id`, and its first `table.len()` are
                // initialised.
                unsafe { out.raw_values(id, column.item(0), table.len()) };
            }
            for ticks in table.columns().flat_map(|(_, column)| column.all_ticks()) {
                write_ticks(ticks, table.len(), out);
            }
        }
        Ok(())
    }

    /// Reads the tables, and points each living entity's slot at its row. Change ticks that this
    /// world tracks but the input lacks are set to `now`.
    pub fn deserialize(
        input: &mut WorldReader<'_>,
        slots: &mut Slots,
        now: Tick,
    ) -> Result<Self, DecodeError> {
        let mut new = Self::new(input.components);
        let count = input.bytes.length()?;
        if count > TableId::NONE.index() {
            return Err(DecodeError::Invalid("number of tables"));
        }
        (0..count).try_for_each(|index| new.read_table(index, input, slots, now))?;
        slots.retire_unclaimed().map(|()| new)
    }

    fn read_table(
        &mut self,
        index: usize,
        input: &mut WorldReader<'_>,
        slots: &mut Slots,
        now: Tick,
    ) -> Result<(), DecodeError> {
        let types = input.list(WorldReader::saved_type)?;
        let mut sorted: Box<[_]> = types.iter().map(|saved| saved.id).collect();
        sorted.sort_unstable();
        if !sorted.is_sorted_by(|a, b| a < b) {
            return Err(DecodeError::Invalid("table, with a component twice"));
        }
        let id = self.find_or_add(sorted, input.components);
        if id.index() != index {
            return Err(DecodeError::Invalid("order of tables"));
        }

        let mut rows = 0..;
        let entities = input.list(|input| {
            let at = Location { table: id, row: rows.next().unwrap_or_default() };
            slots.claim(u32::decode(&mut input.bytes)?, at)
        })?;
        let len = entities.len();
        // Decode every column before touching the table, so that it never holds half a row.
        let columns = types.iter().map(|saved| input.values(saved.id, len));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;

        self.reserve(id, len);
        self.index.set_occupied(id, len != 0);
        let table = &mut self.tables[index];
        for mut values in columns {
            let column = table.column(values.id()).expect("the table was made for these types");
            // SAFETY: `values` and the column hold the same type, `reserve` made room for `len`
            // rows, and `values` gives up ownership straight afterwards.
            unsafe {
                ptr::copy_nonoverlapping(values.item(0), column.item(0), len * column.item_size());
            }
            values.leak();
        }
        // SAFETY: `reserve` made room for `len` rows, and every column has just been filled.
        entities.into_iter().for_each(|entity| unsafe { table.push(entity) });

        for saved in types {
            let column = table.column(saved.id).expect("the table was made for these types");
            for (tracking, is_saved) in TRACKING.into_iter().zip(saved.tracked) {
                match column.ticks(tracking) {
                    Some(ticks) if is_saved => read_ticks(ticks, len, input)?,
                    Some(ticks) => ticks.stamp_rows(0, len, len, now),
                    None => {}
                }
            }
        }
        Ok(())
    }
}

/// Writes the column's newest tick, and then the rows' ticks, run-length encoded.
fn write_ticks(ticks: &Ticks, len: usize, out: &mut WorldWriter<'_>) {
    out.tick(ticks.newest());
    let mut row = 0;
    while row < len {
        let tick = ticks.of_row(row);
        let run = (row..len).take_while(|&row| ticks.of_row(row) == tick).count();
        out.tick(tick);
        (run as u32).encode(&mut out.bytes);
        row += run;
    }
}

fn read_ticks(ticks: &Ticks, len: usize, input: &mut WorldReader<'_>) -> Result<(), DecodeError> {
    // The column's tick may be later than any row's. It must be restored exactly, because it
    // decides how a filtered parallel loop is split into batches.
    ticks.stamp_rows(0, 0, len, input.tick()?);
    let mut row = 0;
    while row < len {
        let (tick, run) = (input.tick()?, u32::decode(&mut input.bytes)? as usize);
        if run > len - row {
            return Err(DecodeError::Invalid("run of ticks"));
        }
        (row..row + run).for_each(|row| ticks.push(row, tick));
        row += run;
    }
    Ok(())
}
