//! The built-in query data: `Entity`, references, `Option`, `Has` and tuples.

use std::slice;

use super::data::{ColumnFetch, Pointer, QueryData, ReadOnlyData, Span, row_pointer};
use super::origin::OneColumn;
use super::resolver::Resolver;
use super::rows::row_loop;
use crate::Entity;
use crate::access::{Columns, Mode, TableSet};
use crate::component::{Component, ComponentId};
use crate::misuse::{Term, refuse_filter};
use crate::storage::Table;

// SAFETY: the items borrow no column, so there is nothing to declare. They read only the table's
// list of entities, which does not change while a query exists.
unsafe impl QueryData for Entity {
    type Item<'w> = Entity;
    type Slice<'w> = &'w [Entity];
    type ReadOnly = Self;
    type Ids = ();
    type Fetch = Pointer<Entity>;
    type Cursor = *const Entity;

    fn ids(_: &mut Resolver<'_>) {}

    fn declare((): (), _: &mut Columns) -> TableSet {
        TableSet::all()
    }

    #[inline]
    fn fetch((): (), table: &Table) -> Option<Self::Fetch> {
        Some(Pointer(table.entities_base()))
    }

    #[inline(always)]
    unsafe fn slice<'w>(fetch: Self::Fetch, span: Span) -> &'w [Entity] {
        // SAFETY: the caller guarantees a valid fetch and existing rows, and nothing writes a
        // table's entities while a query exists.
        unsafe { slice::from_raw_parts(fetch.0.add(span.start).as_ptr(), span.len()) }
    }

    #[inline]
    fn cursor(slice: &[Entity]) -> *const Entity {
        slice.as_ptr()
    }

    #[inline]
    unsafe fn item<'w>(cursor: *const Entity, index: usize) -> Self::Item<'w> {
        // SAFETY: the caller guarantees that the cursor's slice is alive and contains `index`.
        unsafe { *cursor.add(index) }
    }
}

// SAFETY: the items are copies of entity handles, and the slices are shared references.
unsafe impl ReadOnlyData for Entity {}

// SAFETY: `declare` reports a read of `T`'s column, which is all that the items borrow.
unsafe impl<T: Component> QueryData for &T {
    type Item<'w> = &'w T;
    type Slice<'w> = &'w [T];
    type ReadOnly = Self;
    type Ids = ComponentId;
    type Fetch = ColumnFetch<T>;
    type Cursor = *const T;
    const ONE_COLUMN: Option<OneColumn<Self::Fetch, *const T>> = Some(OneColumn {
        item_size: size_of::<T>(),
        first_value: |fetch| fetch.values.0.cast(),
        cursor_at: <*const u8>::cast,
    });

    fn ids(resolver: &mut Resolver<'_>) -> ComponentId {
        resolver.id::<T>()
    }

    fn declare(id: ComponentId, columns: &mut Columns) -> TableSet {
        columns.borrow(id, Mode::Read);
        TableSet::with(id)
    }

    #[inline]
    fn fetch(id: ComponentId, table: &Table) -> Option<Self::Fetch> {
        ColumnFetch::new(id, table)
    }

    #[inline(always)]
    unsafe fn slice<'w>(fetch: Self::Fetch, span: Span) -> &'w [T] {
        // SAFETY: the caller guarantees a valid fetch, existing rows, and read access to them for
        // `'w`.
        unsafe { slice::from_raw_parts(fetch.values.0.add(span.start).as_ptr(), span.len()) }
    }

    #[inline]
    fn cursor(slice: &[T]) -> *const T {
        slice.as_ptr()
    }

    #[inline]
    unsafe fn item<'w>(cursor: *const T, index: usize) -> &'w T {
        // SAFETY: the caller guarantees that the cursor's slice lives for `'w` and contains
        // `index`.
        unsafe { row_pointer(cursor.cast_mut(), index).as_ref() }
    }
}

// SAFETY: the items and slices are shared references.
unsafe impl<T: Component> ReadOnlyData for &T {}

// SAFETY: `declare` reports a write of `T`'s column, which is all that the items borrow.
unsafe impl<T: Component> QueryData for &mut T {
    type Item<'w> = &'w mut T;
    type Slice<'w> = &'w mut [T];
    type ReadOnly = &'static T;
    type Ids = ComponentId;
    type Fetch = ColumnFetch<T>;
    type Cursor = *mut T;

    fn ids(resolver: &mut Resolver<'_>) -> ComponentId {
        resolver.id::<T>()
    }

    fn declare(id: ComponentId, columns: &mut Columns) -> TableSet {
        columns.borrow(id, Mode::Write);
        TableSet::with(id)
    }

    #[inline]
    fn fetch(id: ComponentId, table: &Table) -> Option<Self::Fetch> {
        ColumnFetch::new(id, table)
    }

    #[inline(always)]
    unsafe fn slice<'w>(fetch: Self::Fetch, span: Span) -> &'w mut [T] {
        // SAFETY: the caller guarantees a valid fetch, existing rows, and the declared write access
        // to them.
        let (values, ticks) = unsafe { fetch.parts(span) };
        if let Some(ticks) = ticks {
            span.stamp(ticks);
        }
        values
    }

    #[inline]
    fn cursor(slice: &mut [T]) -> *mut T {
        slice.as_mut_ptr()
    }

    #[inline]
    unsafe fn item<'w>(cursor: *mut T, index: usize) -> &'w mut T {
        // SAFETY: the cursor's slice lives for `'w` and contains `index`. The caller takes each
        // index once, so the reference is unique.
        unsafe { row_pointer(cursor, index).as_mut() }
    }
}

// SAFETY: `declare` reports `D`'s access for every table, and the items borrow only through `D`.
unsafe impl<D: QueryData> QueryData for Option<D> {
    type Item<'w> = Option<D::Item<'w>>;
    type Slice<'w> = Option<D::Slice<'w>>;
    type ReadOnly = Option<D::ReadOnly>;
    type Ids = D::Ids;
    type Fetch = Option<D::Fetch>;
    type Cursor = Option<D::Cursor>;

    fn ids(resolver: &mut Resolver<'_>) -> D::Ids {
        D::ids(resolver)
    }

    fn declare(ids: D::Ids, columns: &mut Columns) -> TableSet {
        D::declare(ids, columns);
        TableSet::all()
    }

    #[inline]
    fn fetch(ids: D::Ids, table: &Table) -> Option<Self::Fetch> {
        Some(D::fetch(ids, table))
    }

    #[inline(always)]
    unsafe fn slice<'w>(fetch: Self::Fetch, span: Span) -> Self::Slice<'w> {
        // SAFETY: `D`'s fetch is part of the one that the caller guarantees is valid. The rows
        // exist, and the caller holds `D`'s access to them.
        fetch.map(|fetch| unsafe { D::slice(fetch, span) })
    }

    #[inline]
    fn cursor(slice: Self::Slice<'_>) -> Self::Cursor {
        slice.map(D::cursor)
    }

    #[inline]
    unsafe fn item<'w>(cursor: Self::Cursor, index: usize) -> Self::Item<'w> {
        // SAFETY: the inner cursor's slice lives for `'w` and contains `index`, which the caller
        // takes once.
        cursor.map(|cursor| unsafe { D::item(cursor, index) })
    }
}

// SAFETY: the items borrow only through `D`, which is read-only.
unsafe impl<D: ReadOnlyData> ReadOnlyData for Option<D> {}

/// Gives whether the entity has a `T`, without borrowing it.
pub struct Has<T>(Term<T>);

// SAFETY: the items are `bool`s that borrow no column, so there is nothing to declare.
unsafe impl<T: Component> QueryData for Has<T> {
    type Item<'w> = bool;
    type Slice<'w> = bool;
    type ReadOnly = Self;
    type Ids = ComponentId;
    type Fetch = bool;
    type Cursor = bool;

    fn ids(resolver: &mut Resolver<'_>) -> ComponentId {
        refuse_filter::<T>();
        resolver.id::<T>()
    }

    fn declare(_: ComponentId, _: &mut Columns) -> TableSet {
        TableSet::all()
    }

    #[inline]
    fn fetch(id: ComponentId, table: &Table) -> Option<bool> {
        Some(table.has(id))
    }

    #[inline(always)]
    unsafe fn slice<'w>(has: bool, _: Span) -> Self::Slice<'w> {
        has
    }

    #[inline]
    fn cursor(has: Self::Slice<'_>) -> bool {
        has
    }

    #[inline]
    unsafe fn item<'w>(has: bool, _: usize) -> Self::Item<'w> {
        has
    }
}

// SAFETY: the items are `bool`s, which give no access to any component.
unsafe impl<T: Component> ReadOnlyData for Has<T> {}

macro_rules! impl_query_data {
    ($($T:ident $index:tt),*) => {
        // SAFETY: `declare` reports every part's access, and the items borrow only through the
        // parts.
        #[allow(unused_variables, unused_unsafe, non_snake_case, clippy::unused_unit)]
        unsafe impl<$($T: QueryData),*> QueryData for ($($T,)*) {
            type Item<'w> = ($($T::Item<'w>,)*);
            type Slice<'w> = ($($T::Slice<'w>,)*);
            type ReadOnly = ($($T::ReadOnly,)*);
            type Ids = ($($T::Ids,)*);
            type Fetch = ($($T::Fetch,)*);
            type Cursor = ($($T::Cursor,)*);

            fn ids(resolver: &mut Resolver<'_>) -> Self::Ids {
                ($($T::ids(resolver),)*)
            }

            fn declare(ids: Self::Ids, columns: &mut Columns) -> TableSet {
                TableSet::all()$(.and($T::declare(ids.$index, columns)))*
            }

            #[inline]
            fn fetch(ids: Self::Ids, table: &Table) -> Option<Self::Fetch> {
                Some(($($T::fetch(ids.$index, table)?,)*))
            }

            #[inline(always)]
            unsafe fn slice<'w>(fetch: Self::Fetch, span: Span) -> Self::Slice<'w> {
                // SAFETY: the caller guarantees a valid fetch for each part, existing rows, and
                // every part's access to them. The parts don't alias, since a query whose parts do
                // is refused when it is made.
                unsafe { ($($T::slice(fetch.$index, span),)*) }
            }

            #[inline]
            fn cursor(slice: Self::Slice<'_>) -> Self::Cursor {
                ($($T::cursor(slice.$index),)*)
            }

            #[inline]
            unsafe fn item<'w>(cursor: Self::Cursor, index: usize) -> Self::Item<'w> {
                // SAFETY: each part's slice lives for `'w` and contains `index`, which the caller
                // takes once.
                unsafe { ($($T::item(cursor.$index, index),)*) }
            }

            #[inline(always)]
            unsafe fn fold<'w, B, G>(slice: Self::Slice<'w>, len: usize, sum: B, step: &mut G) -> B
            where
                G: FnMut(B, Self::Item<'w>) -> B,
            {
                row_loop!(slice, len, sum, step; $($T $index)*)
            }
        }

        // SAFETY: the items borrow only through the parts, and every part is read-only.
        unsafe impl<$($T: ReadOnlyData),*> ReadOnlyData for ($($T,)*) {}
    };
}

for_each_tuple!(impl_query_data);
