//! How much memory each table takes.

use super::World;
use crate::Entity;
use crate::component::ComponentId;
use crate::storage::{Table, Ticks};

/// The size of one archetype's table. What components own on the heap is not counted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableStats<'w> {
    /// The archetype.
    pub components: &'w [ComponentId],
    /// Entities in it.
    pub rows: usize,
    /// Further rows that fit without allocating.
    pub spare_rows: usize,
    /// Bytes of the rows' components and entity handles.
    pub used_bytes: usize,
    /// Bytes allocated, with spare rows, change ticks and flags.
    pub allocated_bytes: usize,
}

pub(super) fn allocated_bytes(table: &Table) -> usize {
    let columns = table.columns().map(|(_, column)| {
        column.capacity() * column.item_size() + column.all_ticks().map(Ticks::bytes).sum::<usize>()
    });
    table.handle_bytes() + table.flags().bytes() + columns.sum::<usize>()
}

impl World {
    /// Each table, in order of creation.
    pub fn table_stats(&self) -> impl Iterator<Item = TableStats<'_>> {
        self.state.tables.as_slice().iter().map(|table| {
            let values: usize = table.columns().map(|(_, column)| column.item_size()).sum();
            TableStats {
                components: table.components(),
                rows: table.len(),
                spare_rows: table.capacity() - table.len(),
                used_bytes: table.len() * (values + size_of::<Entity>()),
                allocated_bytes: allocated_bytes(table),
            }
        })
    }
}
