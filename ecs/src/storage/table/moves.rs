//! Takes rows out of a table: to drop them, or to move them to another.

use std::{mem, ptr};

use super::Table;
use crate::Entity;
use crate::storage::{Column, Plan};

impl Table {
    /// Removes a row by moving the last into its place, and returns the entity that moved.
    /// Values that need dropping are parked.
    ///
    /// # Safety
    /// `row` exists.
    #[inline(always)]
    pub(in crate::storage) unsafe fn swap_remove(&mut self, row: usize) -> Option<Entity> {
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
    pub(in crate::storage) unsafe fn move_row(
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
    pub(in crate::storage) unsafe fn append(&mut self, source: &mut Self, plan: &Plan) {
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
    pub(in crate::storage) fn park_all(&mut self) -> usize {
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
