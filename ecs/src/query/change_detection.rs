//! Mutable access that counts a row as changed only when it is written.

use std::ops::{Deref, DerefMut};

use super::data::{ColumnFetch, Pointer, QueryData, Span, row_pointer};
use super::resolver::Resolver;
use crate::Tick;
use crate::access::{Columns, TableSet};
use crate::component::{Component, ComponentId};
use crate::storage::Table;

/// The change ticks of a run of rows, and the tick to give those that are written.
#[derive(Clone, Copy)]
pub struct RowTicks {
    /// `None` if the component's changes are not tracked.
    first: Option<Pointer<Tick>>,
    now: Tick,
}

/// A loop that writes part of each larger value would be vectorised with gathers and scatters, which
/// are slower than scalar code. Stamping with a volatile store rules that out.
const fn stays_scalar<T>() -> bool {
    size_of::<T>() > 4
}

impl RowTicks {
    /// Counts a row of a run of `T`s as changed.
    ///
    /// # Safety
    /// The run is still borrowed, and the caller has exclusive access to its row `index`.
    #[inline]
    unsafe fn stamp<T>(self, index: usize) {
        if let Some(first) = self.first {
            // SAFETY: `first` points to a tick for each row of the run, in cells that may be
            // written through a shared reference. Nothing else uses the tick of a borrowed row.
            unsafe {
                match stays_scalar::<T>() {
                    false => first.0.add(index).write(self.now),
                    true => first.0.add(index).write_volatile(self.now),
                }
            }
        }
    }
}

/// A component that [`Changed`](super::Changed) reports only if it is written through this.
///
/// Use it in loops that visit many rows and write few. `&mut T` is faster when most are written.
pub struct Mut<'w, T> {
    value: &'w mut T,
    ticks: RowTicks,
    index: usize,
}

impl<'w, T> Mut<'w, T> {
    /// Counts the component as changed, without writing it.
    #[inline]
    pub fn set_changed(&mut self) {
        // SAFETY: `index` is the value's row in the run, and `value` borrows that row exclusively.
        unsafe { self.ticks.stamp::<T>(self.index) }
    }

    /// The value, for a write that [`Changed`](super::Changed) should not report.
    #[inline]
    pub fn bypass_change_detection(&mut self) -> &mut T {
        self.value
    }

    /// The value, counted as changed, for as long as the query lent it.
    #[inline]
    pub fn into_inner(mut self) -> &'w mut T {
        self.set_changed();
        self.value
    }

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
        self.set_changed();
        self.value
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value.fmt(f)
    }
}

/// A run of a column, whose rows count as changed only when they are indexed mutably.
pub struct SliceMut<'w, T> {
    values: &'w mut [T],
    ticks: RowTicks,
}

impl<T> SliceMut<'_, T> {
    /// One value, counted as changed.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        let value = self.values.get_mut(index)?;
        // SAFETY: `values` borrows the run's rows exclusively, and it has this one.
        unsafe { self.ticks.stamp::<T>(index) };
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
    type Cursor = (*mut T, RowTicks);
    const IS_SCALAR: Option<fn(Self::Cursor) -> bool> =
        if stays_scalar::<T>() { Some(|(_, ticks)| ticks.first.is_some()) } else { None };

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

    #[inline(always)]
    unsafe fn slice<'w>(fetch: Self::Fetch, span: Span) -> SliceMut<'w, T> {
        // SAFETY: the caller guarantees a valid fetch, existing rows, and the declared write access
        // to them.
        let (values, ticks) = unsafe { fetch.parts(span) };
        let first = ticks.map(|ticks| Pointer(ticks.lend_rows(span.start, span.end, span.now)));
        SliceMut { values, ticks: RowTicks { first, now: span.now } }
    }

    #[inline]
    fn cursor(slice: SliceMut<'_, T>) -> Self::Cursor {
        (slice.values.as_mut_ptr(), slice.ticks)
    }

    #[inline]
    unsafe fn item<'w>((values, ticks): Self::Cursor, index: usize) -> Mut<'w, T> {
        // SAFETY: the cursor's values and ticks live for `'w`. The slice contains `index`, and the
        // caller takes each index once, so the reference is unique.
        Mut { value: unsafe { row_pointer(values, index).as_mut() }, ticks, index }
    }
}
