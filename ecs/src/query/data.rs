//! What a query borrows from each entity.

use std::ptr::NonNull;
use std::slice;

use super::origin::OneColumn;
use super::resolver::Resolver;
use crate::Tick;
use crate::access::{Columns, TableSet};
use crate::component::{Component, ComponentId};
use crate::storage::{Table, Ticks, Tracking};

/// Consecutive rows of one table, and the change tick to give any that are written.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) table_len: usize,
    pub(super) now: Tick,
    /// Zero if every row will be given out. Otherwise the rows lie within one block, and this has a
    /// bit for each that will be, counted from `start`.
    pub(super) scattered: u64,
}

impl Span {
    #[inline]
    pub(super) fn row(row: usize, now: Tick) -> Self {
        Self { start: row, end: row + 1, table_len: usize::MAX, now, scattered: 0 }
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.end - self.start
    }

    #[inline(always)]
    pub(super) fn stamp(self, ticks: &Ticks) {
        match self {
            // This is how `row` makes a span, so the choice is made at compile time.
            Self { table_len: usize::MAX, .. } => ticks.stamp_row(self.start, self.now),
            Self { scattered: 0, .. } => {
                ticks.stamp_rows(self.start, self.end, self.table_len, self.now)
            }
            _ => ticks.stamp_scattered(self.start, self.scattered, self.now),
        }
    }
}

/// The first type parameter of a [`Query`](super::Query).
///
/// | Type | Item | Slice |
/// |---|---|---|
/// | [`Entity`](crate::Entity) | `Entity` | `&[Entity]` |
/// | `&T` | `&T` | `&[T]` |
/// | `&mut T` | `&mut T`, counted as changed | `&mut [T]`, all counted as changed |
/// | [`Mut<T>`](super::Mut) | `Mut<T>`, counted as changed when written | [`SliceMut`](super::SliceMut) |
/// | `Option<D>` | `Option` of its item | `Option` of its slice |
/// | [`Has<T>`](crate::Has) | `bool` | `bool` |
/// | a tuple | a tuple of items | a tuple of slices |
/// | a struct that derives `QueryData` | a struct of items | a struct of slices |
///
/// # Deriving it
///
/// The derive gives names to the parts of a tuple, and is as fast as that tuple.
///
/// ```
/// use filbert_ecs::prelude::*;
///
/// struct Position(f32);
/// struct Velocity(f32);
///
/// #[derive(QueryData)]
/// #[query_data(mutable)]
/// struct Body {
///     position: &'static mut Position,
///     velocity: Option<&'static Velocity>,
/// }
///
/// impl BodyItem<'_> {
///     fn advance(&mut self) {
///         self.position.0 += self.velocity.map_or(0.0, |velocity| velocity.0);
///     }
/// }
///
/// let mut world = World::new();
/// world.spawn((Position(1.0), Velocity(2.0)));
/// world.query::<Body>().iter_mut().for_each(|mut body| body.advance());
/// assert_eq!(world.iter::<BodyReadOnly>().next().unwrap().position.0, 3.0);
/// ```
///
/// - The struct has named fields and no lifetime. Each field is query data, and may be another
///   derived struct. References are written `&'static`, since they only name the components.
/// - For a struct `Body`, the items are `BodyItem` and the slices are `BodySlices`.
/// - A struct that writes needs `#[query_data(mutable)]`. It also gets a read-only twin,
///   `BodyReadOnly`, with `BodyReadOnlyItem` and `BodyReadOnlySlices`.
/// - `#[query_data(derive(Debug, …))]` derives traits for the items.
/// - `#[query_data(crate = path)]` says where this crate is, if the derive cannot tell.
///
/// # Safety
/// Only this crate and the derive implement it: `declare` reports every column that the items
/// borrow.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a query can lend",
    label = "not query data",
    note = "to borrow a component, write `&{Self}` or `&mut {Self}`",
    note = "a filter goes in the second parameter, as in `Query<Entity, With<T>>`",
    note = "query data is `Entity`, `&T`, `&mut T`, `Mut<T>`, `Has<T>`, an `Option` or tuple of these, or a struct that derives `QueryData`"
)]
pub unsafe trait QueryData {
    /// What one entity gives.
    type Item<'w>;
    /// What a run of rows gives.
    type Slice<'w>;
    /// The same query, with nothing writable.
    type ReadOnly: ReadOnlyData<Fetch = Self::Fetch>;

    #[doc(hidden)]
    type Ids: Copy + Send + Sync + 'static;
    /// Pointers into one table. They are valid until the tables' version changes.
    #[doc(hidden)]
    type Fetch: Copy + Send + Sync + 'static;
    /// A slice with its lifetime erased.
    #[doc(hidden)]
    type Cursor: Copy;
    #[doc(hidden)]
    const ONE_COLUMN: Option<OneColumn<Self::Fetch, Self::Cursor>> = None;
    /// Set if a cursor may keep a loop from being vectorised. It tells whether this one does.
    #[doc(hidden)]
    const IS_SCALAR: Option<fn(Self::Cursor) -> bool> = None;

    #[doc(hidden)]
    fn ids(resolver: &mut Resolver<'_>) -> Self::Ids;

    /// Records the columns borrowed, and returns the tables that can match.
    #[doc(hidden)]
    fn declare(ids: Self::Ids, columns: &mut Columns) -> TableSet;

    #[doc(hidden)]
    fn fetch(ids: Self::Ids, table: &Table) -> Option<Self::Fetch>;

    /// Borrows a span of a table's rows. It should always be inlined, so that the span's constants
    /// fold and a short table costs no call.
    ///
    /// # Safety
    /// The tables' version has not changed since `fetch` was taken, the span's rows exist, and the
    /// caller holds the declared access to them for `'w`.
    #[doc(hidden)]
    unsafe fn slice<'w>(fetch: Self::Fetch, span: Span) -> Self::Slice<'w>;

    #[doc(hidden)]
    fn cursor(slice: Self::Slice<'_>) -> Self::Cursor;

    /// Borrows one row of a cursor's slice.
    ///
    /// # Safety
    /// The cursor's slice lives for `'w` and contains `index`. Unless the items only read, no
    /// earlier item of that row is still in use.
    #[doc(hidden)]
    unsafe fn item<'w>(cursor: Self::Cursor, index: usize) -> Self::Item<'w>;

    /// Folds over each row of a slice.
    ///
    /// # Safety
    /// The slice has `len` rows.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn fold<'w, B, G>(slice: Self::Slice<'w>, len: usize, sum: B, step: &mut G) -> B
    where
        G: FnMut(B, Self::Item<'w>) -> B,
        Self: Sized,
    {
        // SAFETY: the caller guarantees that the slice, the tuple's only part, has `len` rows.
        unsafe { <(Self,)>::fold((slice,), len, sum, &mut |sum, (item,)| step(sum, item)) }
    }
}

/// [`QueryData`] that writes nothing.
///
/// # Safety
/// The items and slices must give no way to write a component. Only this crate and the derive
/// implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not read-only query data",
    note = "a shared `&World` lends only `Entity`, `&T` and `Has<T>`; to write, use `query` on a `&mut World`"
)]
pub unsafe trait ReadOnlyData: QueryData {}

/// Borrows one row.
///
/// # Safety
/// The tables' version has not changed since `fetch` was taken, `row` is one existing row, and the
/// caller holds `D`'s access to it for `'w`.
#[inline(always)]
pub(super) unsafe fn item_at<'w, D: QueryData>(fetch: D::Fetch, row: Span) -> D::Item<'w> {
    // SAFETY: the caller guarantees a valid fetch and access to the row. The slice has that one
    // row, and index 0 is taken once.
    unsafe { D::item(D::cursor(D::slice(fetch, row)), 0) }
}

/// The address of a slice's row. It tells the optimiser that this is not null, or else a loop would
/// test every row to tell `Some` item from `None`.
///
/// # Safety
/// `first` is the start of a slice that contains `index`.
#[inline(always)]
pub(super) unsafe fn row_pointer<T>(first: *mut T, index: usize) -> NonNull<T> {
    // SAFETY: no slice starts at null, and the caller guarantees that `index` is within this one.
    unsafe {
        std::hint::assert_unchecked(!first.is_null());
        NonNull::new_unchecked(first).add(index)
    }
}

/// A pointer into a table, valid until the tables' version changes.
pub struct Pointer<T>(pub(super) NonNull<T>);

impl<T> Clone for Pointer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Pointer<T> {}

// SAFETY: the pointee is `Send + Sync`, so any thread may use it. Each dereference is in an unsafe
// block that justifies its own access.
unsafe impl<T: Component> Send for Pointer<T> {}
// SAFETY: the pointee is `Send + Sync`, and a shared `Pointer` gives nothing but a copy of the
// address.
unsafe impl<T: Component> Sync for Pointer<T> {}

/// Pointers to a column's values, and to its change ticks if it has them.
pub struct ColumnFetch<T> {
    pub(super) values: Pointer<T>,
    pub(super) ticks: Option<Pointer<Ticks>>,
}

impl<T> Clone for ColumnFetch<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ColumnFetch<T> {}

impl<T> ColumnFetch<T> {
    #[inline]
    pub(super) fn new(id: ComponentId, table: &Table) -> Option<Self> {
        let column = table.column(id)?;
        let ticks = column.ticks(Tracking::Changed).map(|ticks| Pointer(ticks.into()));
        Some(Self { values: Pointer(column.base().cast()), ticks })
    }

    /// Borrows a span's values mutably, and the column's change ticks.
    ///
    /// # Safety
    /// The tables' version has not changed since the pointers were taken, the span's rows exist,
    /// and the caller has exclusive access to them for `'w`.
    #[inline]
    pub(super) unsafe fn parts<'w>(self, span: Span) -> (&'w mut [T], Option<&'w Ticks>) {
        // SAFETY: the caller guarantees valid pointers and exclusive access to the span's rows. The
        // ticks are atomic, so they may be shared.
        unsafe {
            let values =
                slice::from_raw_parts_mut(self.values.0.add(span.start).as_ptr(), span.len());
            (values, self.ticks.map(|ticks| ticks.0.as_ref()))
        }
    }
}
