//! All of a world's tables, and the moves between them that keep the slots right.
#![allow(unsafe_code)]

mod flags;
mod serialize;

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::{Location, Plan, Slots, Table, TableIndex, Tick, Tracking};
use crate::Entity;
use crate::component::{ComponentId, Components};

/// A table's place in the order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TableId(pub(super) u16);

impl TableId {
    /// The table of entities with no components.
    pub const EMPTY: Self = Self(0);
    /// Indexes no table.
    pub const NONE: Self = Self(u16::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

pub(crate) struct Tables {
    tables: Vec<Table>,
    by_components: FxHashMap<Box<[ComponentId]>, TableId>,
    index: TableIndex,
    /// The flags that the tables have bits for, in order of first use.
    flags: Vec<ComponentId>,
    row_moves: u64,
}

impl Tables {
    pub fn new(registry: &Components) -> Self {
        let (tables, by_components, index, flags) = Default::default();
        let mut new = Self { tables, by_components, index, flags, row_moves: 0 };
        new.find_or_add(Box::new([]), registry);
        new
    }

    /// A copy, whose values `fill(component, source, target, count)` writes.
    ///
    /// # Safety
    /// `fill` initialises `count` values at `target`.
    pub unsafe fn copy_with(
        &self,
        registry: &Components,
        mut fill: impl FnMut(ComponentId, *const u8, *mut u8, usize),
    ) -> Self {
        // SAFETY: the caller guarantees that `fill` initialises the values that it is asked for.
        let tables =
            self.tables.iter().map(|table| unsafe { table.copy_with(registry, &mut fill) });
        let (by_components, index) = (self.by_components.clone(), self.index.clone());
        Self { tables: tables.collect(), by_components, index, flags: self.flags.clone(), ..*self }
    }

    /// Makes both version numbers later than any that `replaced` has given out.
    pub fn advance_versions_past(&mut self, replaced: &Self) {
        self.index.advance_past(replaced.version());
        self.row_moves = self.row_moves.max(replaced.row_moves);
    }

    /// Changes whenever a query's cached pointers may be stale: when a column is reallocated or
    /// gains change ticks, when a flag is first used, and when a table gets its first row or loses its last.
    #[inline]
    pub fn version(&self) -> u64 {
        self.index.version()
    }

    /// Changes whenever a row may have moved.
    #[inline]
    pub fn layout_version(&self) -> u64 {
        self.version() + self.row_moves
    }

    #[inline]
    pub fn as_slice(&self) -> &[Table] {
        &self.tables
    }

    #[inline]
    pub fn index(&self) -> &TableIndex {
        &self.index
    }

    /// `components` is sorted and free of repeats.
    pub fn find_or_add(
        &mut self,
        components: Box<[ComponentId]>,
        registry: &Components,
    ) -> TableId {
        if let Some(&id) = self.by_components.get(&components) {
            return id;
        }
        let limit = TableId::NONE.index();
        assert!(self.tables.len() < limit, "a world holds at most {limit} archetypes");
        let id = TableId(self.tables.len() as u16);
        self.tables.push(Table::new(components.clone(), self.flags.len(), registry));
        self.index.add(id, &components);
        self.by_components.insert(components, id);
        id
    }

    pub fn track(&mut self, id: ComponentId, tracking: Tracking, now: Tick) {
        self.index.touch_all();
        self.tables.iter_mut().for_each(|table| table.track(id, tracking, now));
    }

    /// Makes room for `more` rows.
    #[inline]
    pub fn reserve(&mut self, id: TableId, more: usize) {
        let table = &mut self.tables[id.index()];
        if more > table.capacity() - table.len() {
            self.index.touch(id);
            table.grow(more);
        }
    }

    /// Makes room for `more` rows in the columns that `plan` adds.
    pub fn reserve_added(&mut self, plan: &Plan, more: usize) {
        self.index.touch(plan.target);
        self.tables[plan.target.index()].grow_added_columns(plan, more);
    }

    /// Adds a new entity's row.
    ///
    /// # Safety
    /// The row's values are written before anything can see them or panic.
    #[inline]
    pub unsafe fn spawn_row(&mut self, id: TableId, slots: &mut Slots) -> (Entity, usize) {
        self.reserve(id, 1);
        let table = &mut self.tables[id.index()];
        let row = table.len();
        let entity = slots.allocate(Location { table: id, row });
        // SAFETY: `reserve` made room for the row, and the caller writes its values before anything
        // can see them.
        unsafe { table.push(entity) };
        if row == 0 {
            self.index.set_occupied(id, true);
        }
        (entity, row)
    }

    /// Adds `count` new entities' rows.
    ///
    /// # Safety
    /// Every column of table `id` has `count` initialised values just past its last row.
    #[inline(always)]
    pub unsafe fn spawn_rows(&mut self, id: TableId, count: usize, slots: &mut Slots) {
        let table = &mut self.tables[id.index()];
        // SAFETY: `table` is table `id`, and the caller has written the new rows' values.
        unsafe { table.push_new(id, count, slots) };
        if count != 0 && table.len() == count {
            self.index.set_occupied(id, true);
        }
    }

    /// Frees an entity, and drops its values once the tables are consistent.
    ///
    /// # Safety
    /// The entity is at `at`.
    #[inline(always)]
    pub unsafe fn despawn_row(&mut self, entity: Entity, at: Location, slots: &mut Slots) {
        let table = &mut self.tables[at.table.index()];
        let needs_drop = table.needs_drop();
        // SAFETY: the caller guarantees that the entity is at `at`, so that row exists.
        let moved = unsafe { table.swap_remove(at.row) };
        slots.release(entity);
        self.row_left(at, moved, slots);
        if needs_drop {
            // SAFETY: `swap_remove` left the entity's undropped values just past the last row.
            unsafe { self[at.table].drop_parked(1) }
        }
    }

    /// Moves an entity along `plan`, parks what that removes, and returns its new row.
    ///
    /// # Safety
    /// The entity is at `at`, and `plan` starts from that table. The values that the plan adds are
    /// written before anything can see them or panic.
    #[inline(always)]
    pub unsafe fn move_row(
        &mut self,
        entity: Entity,
        at: Location,
        plan: &Plan,
        slots: &mut Slots,
    ) -> usize {
        if plan.target == at.table {
            return at.row;
        }
        // SAFETY: the caller guarantees the entity's place and the plan's start, and writes the added
        // values next.
        unsafe { self.move_to_other_table(entity, at, plan, slots) }
    }

    /// [`move_row`](Self::move_row), for a plan that leaves the table.
    ///
    /// # Safety
    /// The entity is at `at`, and `plan` starts from that table. The values that the plan adds are
    /// written before anything can see them or panic.
    #[inline(never)]
    unsafe fn move_to_other_table(
        &mut self,
        entity: Entity,
        at: Location,
        plan: &Plan,
        slots: &mut Slots,
    ) -> usize {
        self.reserve(plan.target, 1);
        let [source, target] = self.pair(at.table, plan.target);
        let row = target.len();
        // SAFETY: `reserve` made room in the target. The caller guarantees that the row exists and
        // that the plan starts from its table, and writes the added values next.
        let moved = unsafe {
            target.push(entity);
            source.move_row(at.row, plan, target, row)
        };
        slots.relocate(entity, Location { table: plan.target, row });
        self.row_left(at, moved, slots);
        if row == 0 {
            self.index.set_occupied(plan.target, true);
        }
        row
    }

    #[inline]
    fn row_left(&mut self, at: Location, moved: Option<Entity>, slots: &mut Slots) {
        self.row_moves += 1;
        match moved {
            Some(moved) => slots.relocate(moved, at),
            None if at.row == 0 => self.index.set_occupied(at.table, false),
            None => {}
        }
    }

    /// Moves all the rows of `from` along `plan`, and parks what that removes.
    ///
    /// # Safety
    /// Table `from` has rows, and `plan` leads from there to another table. The columns that the
    /// plan adds already hold the new rows' values.
    pub unsafe fn move_all(&mut self, from: TableId, plan: &Plan, slots: &mut Slots) {
        let [source, target] = self.pair(from, plan.target);
        let start = target.len();
        // SAFETY: the caller guarantees that the plan leads from `source` to `target`, and that the
        // added columns already hold the new rows' values.
        unsafe { target.append(source, plan) };
        for (&entity, row) in target.entities()[start..].iter().zip(start..) {
            slots.relocate(entity, Location { table: plan.target, row });
        }
        self.index.set_occupied(from, false);
        self.index.set_occupied(plan.target, true);
    }

    /// Despawns all of a table's entities.
    pub fn clear(&mut self, id: TableId, slots: &mut Slots) {
        self.index.set_occupied(id, false);
        let table = &mut self.tables[id.index()];
        table.entities().iter().for_each(|&entity| slots.release(entity));
        let count = table.park_all();
        // SAFETY: `park_all` has just emptied the table, which leaves `count` undropped values past
        // its last row in every column.
        unsafe { table.drop_parked(count) }
    }

    #[inline]
    fn pair(&mut self, a: TableId, b: TableId) -> [&mut Table; 2] {
        self.tables.get_disjoint_mut([a.index(), b.index()]).expect("two distinct tables")
    }
}

impl Index<TableId> for Tables {
    type Output = Table;

    #[inline]
    fn index(&self, id: TableId) -> &Table {
        &self.tables[id.index()]
    }
}
