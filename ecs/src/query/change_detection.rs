//! Mutable access that counts a row as changed only when it is written.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::data::{ColumnFetch, QueryData, Span};
use super::resolver::Resolver;
use crate::Tick;
use crate::access::{Columns, TableSet};
use crate::component::{Component, ComponentId};
use crate::storage::{Table, Ticks};

/// A component that [`Changed`](super::Changed) reports only if it is written through this.
///
/// Use it in loops that visit many rows and write few. `&mut T` is faster when most are written.
pub struct Mut<'w, T> {
    value: &'w mut T,
    ticks: Option<&'w Ticks>,
    row: usize,
    now: Tick,
}

impl<T> Mut<'_, T> {
    /// Writes `value` only if it differs, and says whether it did.
    #[inline]
    pub fn set_if_different(&mut self, value: T) -> bool
    where
        T: PartialEq,
    {
        let differs = *self.value != value;
        if differs {
            **self = value;
        }
        differs
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if let Some(ticks) = self.ticks {
            ticks.stamp_row(self.row, self.now);
        }
        self.value
    }
}

/// A run of a column, whose rows count as changed only when they are indexed mutably.
pub struct SliceMut<'w, T> {
    values: &'w mut [T],
    ticks: Option<&'w Ticks>,
    span: Span,
}

impl<T> SliceMut<'_, T> {
    /// One value, counted as changed.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        let value = self.values.get_mut(index)?;
        if let Some(ticks) = self.ticks {
            ticks.stamp_row(self.span.start + index, self.span.now);
        }
        Some(value)
    }
}

impl<T> Deref for SliceMut<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.values
    }
}

// SAFETY: `declare` reports a write of `T`'s column, which is all that the items borrow.
unsafe impl<T: Component> QueryData for Mut<'_, T> {
    type Item<'w> = Mut<'w, T>;
    type Slice<'w> = SliceMut<'w, T>;
    type ReadOnly = &'static T;
    type Ids = ComponentId;
    type Fetch = ColumnFetch<T>;
    type Cursor = (*mut T, Option<NonNull<Ticks>>, Span);

    fn ids(resolver: &mut Resolver<'_>) -> ComponentId {
        resolver.id::<T>()
    }

    fn declare(id: ComponentId, columns: &mut Columns) -> TableSet {
        <&mut T>::declare(id, columns)
    }

    #[inline]
    fn fetch(id: ComponentId, table: &Table) -> Option<Self::Fetch> {
        ColumnFetch::new(id, table)
    }

    #[inline]
    unsafe fn slice<'w>(fetch: Self::Fetch, span: Span) -> SliceMut<'w, T> {
        // SAFETY: the caller guarantees a valid fetch, existing rows, and the declared write access
        // to them.
        let (values, ticks) = unsafe { fetch.parts(span) };
        SliceMut { values, ticks, span }
    }

    #[inline]
    fn cursor(slice: SliceMut<'_, T>) -> Self::Cursor {
        (slice.values.as_mut_ptr(), slice.ticks.map(NonNull::from), slice.span)
    }

    #[inline]
    unsafe fn item<'w>((values, ticks, span): Self::Cursor, index: usize) -> Mut<'w, T> {
        // SAFETY: the cursor's values and ticks live for `'w`. The slice contains `index`, and the
        // caller takes each index once, so the reference is unique.
        let (value, ticks) =
            unsafe { (&mut *values.add(index), ticks.map(|ticks| ticks.as_ref())) };
        Mut { value, ticks, row: span.start + index, now: span.now }
    }
}
