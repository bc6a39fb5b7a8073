//! Conditions on the entities that a query visits.

use super::data::Pointer;
use super::resolver::Resolver;
use crate::access::{Columns, TableSet};
use crate::component::{Component, ComponentId};
use crate::misuse::{Term, refuse_filter};
use crate::storage::{Table, Ticks, Tracking};
use crate::{Disabled, Tick};

/// The second type parameter of a [`Query`](super::Query): [`With`], [`Without`], [`Changed`],
/// [`Added`], [`IncludeDisabled`], a tuple of which all must hold, or an [`Or`].
///
/// A struct whose fields are filters may derive `QueryFilter`. It passes what they all pass.
///
/// ```
/// use filbert_ecs::prelude::*;
///
/// struct Enemy;
/// struct Asleep;
///
/// #[derive(QueryFilter)]
/// struct Threat(With<Enemy>, Without<Asleep>);
///
/// let mut world = World::new();
/// world.spawn((Enemy, Asleep));
/// let awake = world.spawn((Enemy,));
/// assert_eq!(world.query_filtered::<Entity, Threat>().single(), Some(awake));
/// ```
///
/// # Safety
/// Only this crate and the derive implement it: `fetch` matches no table outside what `declare`
/// returns.
///
/// The unsafe methods need a `fetch` that was taken at the tables' current version, and a row or
/// block that exists.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    label = "not a filter",
    note = "all the data goes in the first parameter, in one tuple, as in `Query<(&A, &B)>`",
    note = "to require a component without borrowing it, write `With<T>`",
    note = "a filter is `With`, `Without`, `Changed`, `Added`, `Flagged`, `Unflagged`, `IncludeDisabled`, a tuple of these, `Or<(…)>` around such a tuple, or a struct that derives `QueryFilter`"
)]
#[allow(clippy::missing_safety_doc)]
pub unsafe trait QueryFilter {
    /// Whether a table's rows all pass or all fail.
    #[doc(hidden)]
    const WHOLE_TABLES: bool;
    #[doc(hidden)]
    type Ids: Copy + Send + Sync + 'static;
    #[doc(hidden)]
    type Fetch: Copy + Send + Sync + 'static;

    #[doc(hidden)]
    fn ids(resolver: &mut Resolver<'_>) -> Self::Ids;

    #[doc(hidden)]
    fn declare(ids: Self::Ids, columns: &mut Columns) -> TableSet;

    #[doc(hidden)]
    fn fetch(ids: Self::Ids, table: &Table) -> Option<Self::Fetch>;

    #[doc(hidden)]
    #[inline]
    unsafe fn may_match(_: Self::Fetch, _since: Tick) -> bool {
        true
    }

    /// A bit for each row of a block, set if the row passes.
    #[doc(hidden)]
    #[inline]
    unsafe fn block_mask(_: Self::Fetch, _block: usize, _since: Tick) -> u64 {
        u64::MAX
    }

    #[doc(hidden)]
    #[inline]
    unsafe fn row_matches(_: Self::Fetch, _row: usize, _since: Tick) -> bool {
        true
    }
}

/// Entities that have a `T`.
pub struct With<T>(Term<T>);

/// Entities that have no `T`.
pub struct Without<T>(Term<T>);

macro_rules! impl_presence_filter {
    ($Filter:ident, $tables:path, $wanted:literal) => {
        // SAFETY: `fetch` matches the tables that have `T` (for `With`) or lack it (for `Without`),
        // and `declare` returns exactly those tables.
        unsafe impl<T: Component> QueryFilter for $Filter<T> {
            const WHOLE_TABLES: bool = true;
            type Ids = ComponentId;
            type Fetch = ();

            fn ids(resolver: &mut Resolver<'_>) -> ComponentId {
                refuse_filter::<T>();
                resolver.id::<T>()
            }

            fn declare(id: ComponentId, _: &mut Columns) -> TableSet {
                $tables(id)
            }

            #[inline]
            fn fetch(id: ComponentId, table: &Table) -> Option<()> {
                (table.has(id) == $wanted).then_some(())
            }
        }
    };
}

impl_presence_filter!(With, TableSet::with, true);
impl_presence_filter!(Without, TableSet::without, false);

/// Also visits entities that are [`Disabled`]. So does any query that mentions that tag.
pub struct IncludeDisabled;

// SAFETY: `declare` returns every table, so `fetch` can match none outside that set.
unsafe impl QueryFilter for IncludeDisabled {
    const WHOLE_TABLES: bool = true;
    type Ids = ();
    type Fetch = ();

    fn ids(resolver: &mut Resolver<'_>) {
        resolver.id::<Disabled>();
    }

    fn declare((): (), _: &mut Columns) -> TableSet {
        TableSet::all()
    }

    fn fetch((): (), _: &Table) -> Option<()> {
        Some(())
    }
}

/// Entities whose `T` was added or borrowed mutably since the system last ran.
///
/// It never misses a write. A loop over `&mut T` counts as writing all that it was given; see
/// [`Mut`](super::Mut) for exact writes. Using it switches on tracking for `T`: up to 8 bytes a row.
///
/// Moving a row to another table is not a write, and `get_mut` marks only its own row.
pub struct Changed<T>(Term<T>);

/// Entities that gained their `T` since the system last ran. Replacing a value is not gaining it.
///
/// Using it switches on tracking for `T`: up to 8 bytes a row.
pub struct Added<T>(Term<T>);

macro_rules! impl_tick_filter {
    ($Filter:ident) => {
        // SAFETY: `fetch` matches only tables that have `T`, which `declare` returns. `declare`
        // also reports the read of their change ticks.
        unsafe impl<T: Component> QueryFilter for $Filter<T> {
            const WHOLE_TABLES: bool = false;
            type Ids = ComponentId;
            type Fetch = Option<Pointer<Ticks>>;

            fn ids(resolver: &mut Resolver<'_>) -> ComponentId {
                refuse_filter::<T>();
                resolver.tracked::<T>(Tracking::$Filter)
            }

            fn declare(id: ComponentId, columns: &mut Columns) -> TableSet {
                columns.watch(id);
                TableSet::with(id)
            }

            #[inline]
            fn fetch(id: ComponentId, table: &Table) -> Option<Self::Fetch> {
                Some(table.column(id)?.ticks(Tracking::$Filter).map(|ticks| Pointer(ticks.into())))
            }

            #[inline]
            unsafe fn may_match(ticks: Self::Fetch, since: Tick) -> bool {
                // SAFETY: the caller's fetch is up to date, so it points to the column's live
                // ticks.
                ticks.is_none_or(|ticks| unsafe { ticks.0.as_ref() }.newest() > since)
            }

            #[inline]
            unsafe fn block_mask(ticks: Self::Fetch, block: usize, since: Tick) -> u64 {
                // SAFETY: the caller's fetch is up to date, so it points to the column's live
                // ticks. The declared read keeps other queries from writing them, and this query
                // takes a block's mask before it lends any of the block's rows.
                ticks.map_or(u64::MAX, |ticks| unsafe { ticks.0.as_ref().newer_rows(block, since) })
            }

            #[inline]
            unsafe fn row_matches(ticks: Self::Fetch, row: usize, since: Tick) -> bool {
                // SAFETY: the caller's fetch is up to date, so it points to the column's live
                // ticks.
                let ticks = ticks.map(|ticks| unsafe { ticks.0.as_ref() });
                since == Tick::NEVER || ticks.is_none_or(|ticks| ticks.of_row(row) > since)
            }
        }
    };
}

impl_tick_filter!(Changed);
impl_tick_filter!(Added);

/// Entities that pass any filter of a tuple: `Or<(Changed<A>, With<B>)>`.
pub struct Or<T>(Term<T>);

macro_rules! impl_filter_tuples {
    ($($T:ident $index:tt),*) => {
        // SAFETY: `fetch` needs every part to match, and `declare` returns the intersection of the
        // parts' tables.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($T: QueryFilter),*> QueryFilter for ($($T,)*) {
            const WHOLE_TABLES: bool = true $(&& $T::WHOLE_TABLES)*;
            type Ids = ($($T::Ids,)*);
            type Fetch = ($($T::Fetch,)*);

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

            #[inline]
            unsafe fn may_match(fetch: Self::Fetch, since: Tick) -> bool {
                // SAFETY: the caller's fetch is up to date, and so is each part of it.
                unsafe { true $(&& $T::may_match(fetch.$index, since))* }
            }

            #[inline]
            unsafe fn block_mask(fetch: Self::Fetch, block: usize, since: Tick) -> u64 {
                // SAFETY: each part of the caller's fetch is up to date, and the block exists.
                unsafe { u64::MAX $(& $T::block_mask(fetch.$index, block, since))* }
            }

            #[inline]
            unsafe fn row_matches(fetch: Self::Fetch, row: usize, since: Tick) -> bool {
                // SAFETY: each part of the caller's fetch is up to date, and the row exists.
                unsafe { true $(&& $T::row_matches(fetch.$index, row, since))* }
            }
        }

        // SAFETY: `fetch` needs some part to match, and `declare` returns the union of the parts'
        // tables.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($T: QueryFilter),*> QueryFilter for Or<($($T,)*)> {
            const WHOLE_TABLES: bool = true $(&& $T::WHOLE_TABLES)*;
            type Ids = ($($T::Ids,)*);
            type Fetch = ($(Option<$T::Fetch>,)*);

            fn ids(resolver: &mut Resolver<'_>) -> Self::Ids {
                ($($T::ids(resolver),)*)
            }

            fn declare(ids: Self::Ids, columns: &mut Columns) -> TableSet {
                TableSet::none()$(.or($T::declare(ids.$index, columns)))*
            }

            #[inline]
            fn fetch(ids: Self::Ids, table: &Table) -> Option<Self::Fetch> {
                let fetch = ($($T::fetch(ids.$index, table),)*);
                (false $(|| fetch.$index.is_some())*).then_some(fetch)
            }

            #[inline]
            unsafe fn may_match(fetch: Self::Fetch, since: Tick) -> bool {
                // SAFETY: the caller's fetch is up to date, and so is each part of it.
                unsafe { false $(|| fetch.$index.is_some_and(|f| $T::may_match(f, since)))* }
            }

            #[inline]
            unsafe fn block_mask(fetch: Self::Fetch, block: usize, since: Tick) -> u64 {
                // SAFETY: each part of the caller's fetch is up to date, and the block exists.
                unsafe { 0 $(| fetch.$index.map_or(0, |f| $T::block_mask(f, block, since)))* }
            }

            #[inline]
            unsafe fn row_matches(fetch: Self::Fetch, row: usize, since: Tick) -> bool {
                // SAFETY: each part of the caller's fetch is up to date, and the row exists.
                unsafe { false $(|| fetch.$index.is_some_and(|f| $T::row_matches(f, row, since)))* }
            }
        }
    };
}

for_each_tuple!(impl_filter_tuples);
