//! The entities that have exactly one set of components.
#![allow(unsafe_code)]

use std::ops::Range;
use std::{mem, ptr};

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

    /// Removes a row by moving the last into its place, and returns the entity that moved.
    /// Values that need dropping are parked.
    ///
    /// # Safety
    /// `row` exists.
    #[inline(always)]
    pub(super) unsafe fn swap_remove(&mut self, row: usize) -> Option<Entity> {
        /// It is kept out of line, so that the loop for plain values stays tight.
        #[inline(never)]
        unsafe fn park(columns: &[Column], row: usize, last: usize) {
            for column in columns {
                // SAFETY: the caller passes two different rows that exist and are not borrowed.
                unsafe {
                    match column.needs_drop() {
                        true => column.swap_values(row, last),
                        false => column.copy_value(last, column, row),
                    }
                }
            }
        }
        let last = self.len() - 1;
        // SAFETY: `row` and `last` both exist, values are moved only if they differ, and `&mut self`
        // rules out borrows of them.
        unsafe {
            if row != last && self.needs_drop {
                park(&self.columns, row, last);
            } else if row != last {
                for column in &self.columns {
                    column.copy_value(last, column, row);
                }
            }
        }
        self.close_gap(row)
    }

    /// Moves a row's values to row `to` of `target`, parks those that `plan` removes, and fills
    /// the gap with the last row. Returns the entity that moved into the gap.
    ///
    /// # Safety
    /// `plan` leads from this table to `target`, `row` exists, and `target` has room for `to`.
    #[inline]
    pub(super) unsafe fn move_row(
        &mut self,
        row: usize,
        plan: &Plan,
        target: &mut Self,
        to: usize,
    ) -> Option<Entity> {
        let last = self.len() - 1;
        // SAFETY: the caller guarantees that the plan leads from this table to `target`, so its
        // columns exist and each pair holds one component. `row` and `last` exist, and `target` has
        // room for `to`.
        unsafe {
            let kept = plan.kept.iter().map(|&(from, into)| {
                (self.columns.get_unchecked(from), target.columns.get_unchecked(into))
            });
            if row == last {
                for (from, into) in kept {
                    from.copy_value(row, into, to);
                }
            } else {
                for (from, into) in kept {
                    from.copy_and_refill(row, into, to, last);
                }
                for &column in &plan.removed {
                    self.columns.get_unchecked(column).swap_values(row, last);
                }
            }
        }
        if self.has_ticks_or_flags() {
            self.copy_ticks_and_flags(row, plan, target, to);
        }
        self.close_gap(row)
    }

    #[inline]
    fn has_ticks_or_flags(&self) -> bool {
        self.tracked || self.flags.any_in_use()
    }

    #[inline(never)]
    fn copy_ticks_and_flags(&self, row: usize, plan: &Plan, target: &mut Self, to: usize) {
        if self.tracked {
            for &(from, into) in &plan.kept {
                self.columns[from].push_ticks(row, &target.columns[into], to);
            }
        }
        self.flags.copy_row(row, &mut target.flags, to);
    }

    #[inline]
    fn close_gap(&mut self, row: usize) -> Option<Entity> {
        if self.has_ticks_or_flags() {
            self.close_gap_in_ticks_and_flags(row);
        }
        let last = self.entities.pop()?;
        *self.entities.get_mut(row)? = last;
        Some(last)
    }

    #[inline(never)]
    fn close_gap_in_ticks_and_flags(&mut self, row: usize) {
        let last = self.len() - 1;
        self.flags.swap_remove(row, last);
        if self.tracked && row != last {
            for column in &self.columns {
                column.all_ticks().for_each(|ticks| ticks.place(row, ticks.of_row(last)));
            }
        }
    }

    /// Moves every row of `source` to the end of this table; an empty table takes the columns
    /// over without copying. The values that `plan` removes stay parked in `source`.
    ///
    /// # Safety
    /// `plan` leads from `source` to this table, and the columns that the plan adds already hold
    /// the new rows' values, just past this table's last row.
    pub(super) unsafe fn append(&mut self, source: &mut Self, plan: &Plan) {
        let (start, count) = (self.len(), source.len());
        if start == 0 {
            for &(from, into) in &plan.kept {
                mem::swap(&mut source.columns[from], &mut self.columns[into]);
            }
            mem::swap(&mut source.entities, &mut self.entities);
            self.measure_capacity();
            source.measure_capacity();
            self.flags.append(start, &mut source.flags, count);
            return;
        }
        self.grow(count);
        for &(from, into) in &plan.kept {
            let (from, into) = (&source.columns[from], &self.columns[into]);
            // SAFETY: the columns hold the same component in different tables, and `grow` has made
            // room. `source` gives up its rows below, so each value has one owner.
            unsafe {
                ptr::copy_nonoverlapping(from.item(0), into.item(start), count * from.item_size())
            }
            if source.tracked {
                (0..count).for_each(|row| from.push_ticks(row, into, start + row));
            }
        }
        self.flags.append(start, &mut source.flags, count);
        self.entities.append(&mut source.entities);
    }

    /// Forgets every row, which parks all the values, and returns how many there were.
    pub(super) fn park_all(&mut self) -> usize {
        let count = self.len();
        self.entities.clear();
        self.flags.clear(count);
        count
    }

    /// Drops `count` parked rows in every column.
    ///
    /// # Safety
    /// Every column has `count` removed values just past the last row, which have not been dropped.
    #[inline]
    pub(crate) unsafe fn drop_parked(&self, count: usize) {
        if self.needs_drop {
            // SAFETY: the caller guarantees `count` undropped values just past the last row, where
            // nothing else reads them.
            self.columns.iter().for_each(|column| unsafe { column.drop_values(self.len(), count) });
        }
    }

    /// Drops `count` parked rows in the columns that `plan` removes.
    ///
    /// # Safety
    /// Each of those columns has `count` removed values just past the last row, which have not been
    /// dropped or taken.
    #[inline]
    pub(crate) unsafe fn drop_removed(&self, plan: &Plan, count: usize) {
        if self.needs_drop {
            for &column in &plan.removed {
                // SAFETY: the caller guarantees that the plan left `count` undropped values just
                // past this column's last row, where nothing else reads them.
                unsafe { self.columns[column].drop_values(self.len(), count) }
            }
        }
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
