//! A shorter look-up, for a query that reads one column of several tables.
//!
//! Random look-ups overlap their cache misses, and the CPU can hold only so many instructions that
//! wait for them. So each instruction between an entity's slot and its value counts. Here a table's
//! entry is one word, which needs no shift to index, and the slot's row needs no mask.

use std::ptr::NonNull;

use super::QueryData;
use super::data::Pointer;
use crate::storage::Slot;

/// Describes query data whose item is just a shared reference into one column.
pub struct OneColumn<Fetch, Cursor> {
    pub(super) item_size: usize,
    pub(super) first_value: fn(Fetch) -> NonNull<u8>,
    pub(super) cursor_at: fn(*const u8) -> Cursor,
}

/// The address from which a column's values are counted by their [keys](Slot::key). It lies outside
/// the column, so all arithmetic on it wraps.
#[derive(Clone, Copy)]
pub(super) struct Origin(Pointer<u8>);

/// It keeps an origin from being null, since a column's address and a table's first key are even.
/// A column of empty values may have an odd address, but its origin is not moved back.
const ODD: usize = 1;

impl Origin {
    /// The origin of `D`'s column in this table, if `D` is one column.
    #[inline]
    pub fn new<D: QueryData>(fetch: D::Fetch, table: usize) -> Option<Self> {
        let column = D::ONE_COLUMN?;
        let before = Slot::first_key(table).wrapping_mul(column.item_size);
        let origin = (column.first_value)(fetch).as_ptr().wrapping_sub(before).wrapping_add(ODD);
        Some(Self(Pointer(NonNull::new(origin).expect("a column starts on a cache line"))))
    }

    /// Borrows the row that has this key.
    ///
    /// # Safety
    /// The origin was made for `D` at the tables' current version, `key` is that of a row of its
    /// table, and the caller may read that row for `'w`.
    #[inline(always)]
    pub unsafe fn item<'w, D: QueryData>(self, key: usize) -> Option<D::Item<'w>> {
        let column = D::ONE_COLUMN?;
        let offset = key.wrapping_mul(column.item_size).wrapping_sub(ODD);
        let cursor = (column.cursor_at)(self.0.0.as_ptr().wrapping_add(offset));
        // SAFETY: the key is the table's first plus the row, so this undoes what `new` did and moves
        // on to that row, within the column that the pointer came from. The caller may read it.
        Some(unsafe { D::item(cursor, 0) })
    }
}
