//! The rows of the scripted entities as they were last seen, for finding the few that have changed.

use filbert_ecs::{Entity, RowPosition, World};
use filbert_scene::Scripts;

/// How many rows are compared at once, with no branch.
const CHUNK: usize = 64;

/// A set of script classes, which may hold more than was put in it. Bit `n` stands for each class
/// whose index is `n` modulo 64.
#[derive(Clone, Copy, Default)]
pub(super) struct ClassFilter(u64);

impl ClassFilter {
    const BITS: usize = u64::BITS as usize;

    pub fn insert(&mut self, class: usize) {
        self.0 |= 1 << (class % Self::BITS);
    }

    /// The indices below `count` that may be in the set.
    pub fn classes(mut self, count: usize) -> impl Iterator<Item = usize> {
        let bits = std::iter::from_fn(move || {
            let bit = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(bit)
        });
        bits.flat_map(move |bit| (bit..count).step_by(Self::BITS))
    }
}

/// The rows of each table, by the table's number.
#[derive(Clone, Default)]
pub(super) struct Rows(Vec<TableRows>);

#[derive(Clone, Default)]
struct TableRows {
    entities: Vec<Entity>,
    /// For each row, the classes whose update orders have a script of it.
    classes: Vec<ClassFilter>,
}

/// A row that must be looked at again.
#[derive(Clone, Copy)]
pub(super) struct StaleRow {
    pub position: RowPosition,
    /// The entity that is there now, unless the table no longer has the row.
    pub entity: Option<Entity>,
}

impl Rows {
    /// Appends the rows that hold another entity than before, or with `everything`, all the rows
    /// that there are or were.
    pub fn compare(&self, world: &World, everything: bool, stale: &mut Vec<StaleRow>) {
        let mut compare = |table: u32, new: &[Entity]| {
            let old = self.0.get(table as usize).map_or(&[][..], |rows| &rows.entities);
            let mut push = |row: usize| {
                let position = RowPosition { table, row: row as u32 };
                stale.push(StaleRow { position, entity: new.get(row).copied() });
            };
            let common = if everything { 0 } else { old.len().min(new.len()) };
            let chunks = old[..common].chunks(CHUNK).zip(new[..common].chunks(CHUNK));
            for (start, (old, new)) in (0..).step_by(CHUNK).zip(chunks) {
                let pairs = || old.iter().zip(new);
                if pairs().fold(0, |bits, (a, b)| bits | (a.to_bits() ^ b.to_bits())) != 0 {
                    let differing = (start..).zip(pairs()).filter(|(_, (a, b))| a != b);
                    differing.for_each(|(row, _)| push(row));
                }
            }
            (common..old.len().max(new.len())).for_each(push);
        };
        let id = world.component_id::<Scripts>();
        let mut next = 0;
        for (table, entities) in id.into_iter().flat_map(|id| world.entities_by_table(id)) {
            (next..table).for_each(|empty| compare(empty, &[]));
            compare(table, entities);
            next = table + 1;
        }
        (next..self.0.len() as u32).for_each(|empty| compare(empty, &[]));
    }

    /// The entity that was at a position, and the classes that it had there.
    pub fn get(&self, position: RowPosition) -> Option<(Entity, ClassFilter)> {
        let (rows, row) = (self.0.get(position.table as usize)?, position.row as usize);
        Some((*rows.entities.get(row)?, rows.classes[row]))
    }

    /// Records what is at a position, which is at most one past its table's last row.
    pub fn set(&mut self, position: RowPosition, entity: Entity, classes: ClassFilter) {
        let (table, row) = (position.table as usize, position.row as usize);
        self.0.resize_with(self.0.len().max(table + 1), TableRows::default);
        let rows = &mut self.0[table];
        if row == rows.entities.len() {
            rows.entities.push(entity);
            rows.classes.push(classes);
        } else {
            (rows.entities[row], rows.classes[row]) = (entity, classes);
        }
    }

    /// Records that a table ends at this position, or before it.
    pub fn truncate(&mut self, position: RowPosition) {
        let rows = &mut self.0[position.table as usize];
        rows.entities.truncate(position.row as usize);
        rows.classes.truncate(position.row as usize);
    }

    /// The entities, in row order.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().flat_map(|rows| &rows.entities).copied()
    }
}
