//! The entities that have exactly one set of components.
#![allow(unsafe_code)]

mod moves;

use std::ops::Range;
use std::ptr;

use super::buffer::copy_values;
use super::positions::Positions;
use super::{Column, FlagBits, Plan, Slots, TableId, Tick, Tracking, pages};
use crate::Entity;
use crate::component::{ComponentId, Components};

/// An archetype's rows. The first `len()` values of every column are initialised.
///
/// An operation that removes a value *parks* it: it moves the value just past the last row, and
/// leaves the caller to drop it. By then the world is consistent, so a drop that panics can only
/// leak.
pub struct Table {
    entities: Vec<Entity>,
    /// In the order of `components`.
    columns: Box<[Column]>,
    positions: Positions,
    /// Rows that `entities` and every column have room for.
    capacity: usize,
    tracked: bool,
    needs_drop: bool,
    pub(super) flags: FlagBits,
    /// Sorted.
    components: Box<[ComponentId]>,
}

impl Table {
    pub(super) fn new(components: Box<[ComponentId]>, flags: usize, registry: &Components) -> Self {
        let columns = components.iter().map(|&id| Column::new(&registry[id])).collect();
        Self::from_parts(components, columns, Vec::new(), FlagBits::new(flags))
    }

    fn from_parts(
        components: Box<[ComponentId]>,
        columns: Box<[Column]>,
        entities: Vec<Entity>,
        flags: FlagBits,
    ) -> Self {
        let tracked = columns.iter().any(|column| column.all_ticks().next().is_some());
        let needs_drop = columns.iter().any(Column::needs_drop);
        let positions = Positions::new(&components);
        Self {
            capacity: entities.len(),
            entities,
            columns,
            positions,
            tracked,
            needs_drop,
            flags,
            components,
        }
    }

    /// A copy, whose values `fill(component, source, target, count)` writes.
    ///
    /// # Safety
    /// `fill` initialises `count` values at `target`. If it panics, earlier columns' values leak.
    pub(super) unsafe fn copy_with(
        &self,
        registry: &Components,
        fill: &mut impl FnMut(ComponentId, *const u8, *mut u8, usize),
    ) -> Self {
        let columns = self.columns().map(|(id, column)| {
            let copy = column.blank_copy(&registry[id], self.len());
            if self.len() != 0 {
                fill(id, column.item(0), copy.item(0), self.len());
            }
            copy
        });
        let flags = self.flags.resized(self.len(), self.flags.count());
        Self::from_parts(
            self.components.clone(),
            columns.collect(),
            pages::copy_of(&self.entities),
            flags,
        )
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entities.len()
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn handle_bytes(&self) -> usize {
        self.entities.capacity() * size_of::<Entity>()
    }

    #[inline]
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Unlike a slice's pointer, this one also covers rows that are added later.
    #[inline]
    pub(crate) fn entities_base(&self) -> ptr::NonNull<Entity> {
        ptr::NonNull::new(self.entities.as_ptr().cast_mut())
            .expect("a vector's pointer is not null")
    }

    #[inline]
    pub(crate) fn components(&self) -> &[ComponentId] {
        &self.components
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = (ComponentId, &Column)> {
        self.components.iter().copied().zip(&self.columns)
    }

    #[inline]
    pub(crate) fn position(&self, id: ComponentId) -> Option<usize> {
        self.positions.get(id).filter(|&position| position < self.columns.len())
    }

    #[inline]
    pub(crate) fn has(&self, id: ComponentId) -> bool {
        self.position(id).is_some()
    }

    #[inline]
    pub(crate) fn column(&self, id: ComponentId) -> Option<&Column> {
        self.columns.get(self.position(id)?)
    }

    #[inline]
    pub(crate) fn column_at(&self, position: usize) -> &Column {
        &self.columns[position]
    }

    #[inline]
    pub(super) fn needs_drop(&self) -> bool {
        self.needs_drop
    }

    #[inline]
    pub(crate) fn flags(&self) -> &FlagBits {
        &self.flags
    }

    #[inline]
    pub(crate) fn is_disabled(&self) -> bool {
        self.components.first() == Some(&ComponentId::DISABLED)
    }

    pub(super) fn track(&mut self, id: ComponentId, tracking: Tracking, now: Tick) {
        if let Some(position) = self.position(id) {
            self.columns[position].track(tracking, self.entities.len(), now);
            self.tracked = true;
        }
    }

    fn needed(&self, more: usize) -> usize {
        self.len().checked_add(more).expect("too many rows")
    }

    /// The list of entities grows by half rather than doubling, which bounds each entity's overhead
    /// at 24 bytes.
    #[cold]
    pub(super) fn grow(&mut self, more: usize) {
        let needed = self.needed(more);
        if needed > self.entities.capacity() {
            let more = more.max(self.len() / 2);
            pages::reserve_exact(&mut self.entities, more);
        }
        self.columns.iter_mut().for_each(|column| column.make_room(needed));
        self.measure_capacity();
    }

    fn measure_capacity(&mut self) {
        let capacities = self.columns.iter().map(Column::capacity);
        self.capacity = capacities.fold(self.entities.capacity(), usize::min);
        self.flags.grow_to(self.capacity);
    }

    /// Makes room for `more` rows in the columns that `plan` adds, but not in the others, which
    /// [`append`](Self::append) may take over whole.
    pub(super) fn grow_added_columns(&mut self, plan: &Plan, more: usize) {
        let needed = self.needed(more);
        plan.added.iter().for_each(|&column| self.columns[column].make_room(needed));
    }

    /// Adds a row.
    ///
    /// # Safety
    /// The table's capacity is above its length, and the row's values are written before anything
    /// can see them or panic.
    #[inline]
    pub(super) unsafe fn push(&mut self, entity: Entity) {
        let len = self.entities.len();
        // SAFETY: the caller guarantees room for one more row, and `entities` has room for
        // `capacity` rows.
        unsafe {
            self.entities.as_mut_ptr().add(len).write(entity);
            self.entities.set_len(len + 1);
        }
    }

    /// Adds `count` rows, with new entities.
    ///
    /// # Safety
    /// This is table `id`. Every column has `count` initialised values just past the last row.
    #[inline(always)]
    pub(super) unsafe fn push_new(&mut self, id: TableId, count: usize, slots: &mut Slots) {
        slots.allocate_rows(id, count, &mut self.entities);
    }

    /// Writes the components that `plan` adds by requirement.
    ///
    /// # Safety
    /// This table is the plan's target, and the columns that the plan adds have room for `rows`.
    #[inline]
    pub(crate) unsafe fn write_required(&self, plan: &Plan, rows: Range<usize>) {
        for (column, bytes) in &plan.required {
            for row in rows.clone() {
                let target = self.columns[*column].item(row);
                // SAFETY: the bytes are a `Copy` value of this column's type, and the caller
                // guarantees that the column has room for the row.
                unsafe { copy_values([(bytes.as_ptr().cast(), target)], bytes.len()) }
            }
        }
    }

    /// Sets the change ticks of the components that `plan` added or replaced in `row`. If it added
    /// any, that is the last row.
    #[inline(always)]
    pub(crate) fn stamp_inserted(&self, plan: &Plan, row: usize, now: Tick) {
        #[inline(never)]
        fn stamp(columns: &[Column], plan: &Plan, row: usize, now: Tick) {
            for &column in &plan.added {
                columns[column].all_ticks().for_each(|ticks| ticks.push(row, now));
            }
            let replaced = plan.writes.iter().filter(|write| write.replaces);
            replaced.for_each(|write| columns[write.column].stamp_changed(row, now));
        }
        if self.tracked {
            stamp(&self.columns, plan, row, now);
        }
    }

    /// Sets the change ticks of the columns that `plan` added, from `start` to the last row.
    pub(crate) fn stamp_appended(&self, plan: &Plan, start: usize, now: Tick) {
        let added = plan.added.iter().flat_map(|&column| self.columns[column].all_ticks());
        added.for_each(|ticks| ticks.stamp_rows(start, self.len(), self.len(), now));
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        let count = self.park_all();
        // SAFETY: `park_all` has just emptied the table, which leaves `count` undropped values past
        // its last row in every column.
        unsafe { self.drop_parked(count) }
    }
}
