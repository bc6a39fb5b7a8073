//! Where entities lie in the tables, for indexes that are kept outside the world.
#![allow(unsafe_code)]

use super::World;
use crate::component::ComponentId;
use crate::storage::{BLOCK, Table, Tracking};
use crate::{Entity, Tick};

/// An entity's place in the tables. Queries visit entities in this order.
///
/// It is part of the world's state, and stays the same until a row moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowPosition {
    /// The number of its table, in order of creation.
    pub table: u32,
    /// Its row in that table.
    pub row: u32,
}

impl World {
    /// Where an entity lies, if it is alive.
    #[inline]
    pub fn row_position(&self, entity: Entity) -> Option<RowPosition> {
        let at = self.state.slots.locate(entity)?;
        Some(RowPosition { table: at.table.index() as u32, row: at.row as u32 })
    }

    /// The number and the entities of each table that has rows and a column for this component, in
    /// order. Disabled entities are included.
    pub fn entities_by_table(&self, id: ComponentId) -> impl Iterator<Item = (u32, &[Entity])> {
        self.tables_with(id).map(|(number, table)| (number as u32, table.entities()))
    }

    /// Appends the entities whose component was added or written after the tick `since`, disabled
    /// ones too. From the first call on, changes to the component are recorded.
    ///
    /// Unlike a [`Changed`](crate::Changed) query, it leaves no trace in the state hash when an
    /// exclusive system calls it, so it suits a cache.
    pub fn changed_since(&mut self, id: ComponentId, since: Tick, changed: &mut Vec<Entity>) {
        self.track(id, Tracking::Changed);
        for (_, table) in self.tables_with(id) {
            let ticks = table.column(id).and_then(|column| column.ticks(Tracking::Changed));
            let Some(ticks) = ticks.filter(|ticks| ticks.newest() > since) else { continue };
            for (block, entities) in table.entities().chunks(BLOCK).enumerate() {
                // SAFETY: `&mut self` rules out any other thread that could write the ticks.
                let mut rows = unsafe { ticks.newer_rows(block, since) };
                while rows != 0 {
                    changed.extend(entities.get(rows.trailing_zeros() as usize));
                    rows &= rows - 1;
                }
            }
        }
    }

    fn tables_with(&self, id: ComponentId) -> impl Iterator<Item = (usize, &Table)> {
        let tables = &self.state.tables;
        let numbers = tables.index().occupied_tables(move |group| group.tables_with(id));
        numbers.map(|number| (number, &tables.as_slice()[number]))
    }
}
