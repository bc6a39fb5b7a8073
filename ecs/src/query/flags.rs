//! Filtering by flags, and reading and switching them in a query.

mod shared_word;

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::data::{Pointer, Span};
use super::resolver::Resolver;
use super::{QueryData, QueryFilter, ReadOnlyData};
use crate::Tick;
use crate::access::{Columns, Mode, TableSet};
use crate::component::{Component, ComponentId};
use crate::misuse::Term;
use crate::storage::{BLOCK, Table};
use shared_word::set_bits;

/// A flag's id, and its position among the tables' flags. Only a query of a shared world, which
/// cannot add a flag, may lack the position.
type FlagIds = (ComponentId, Option<usize>);

/// The address of one flag's bits in one table, valid until the tables' version changes.
#[derive(Clone, Copy)]
pub struct FlagFetch {
    first: Pointer<AtomicU64>,
    /// The distance from one block's word to the next's.
    stride: usize,
}

impl FlagFetch {
    #[inline]
    fn new((_, flag): FlagIds, table: &Table) -> Self {
        /// Stands for every word of a flag that has never been used. Nothing writes it.
        static ALL_OFF: AtomicU64 = AtomicU64::new(0);
        let first = flag.and_then(|flag| NonNull::new(table.flags().first_word(flag).cast_mut()));
        match first {
            Some(first) => Self { first: Pointer(first), stride: table.flags().count() },
            None => Self { first: Pointer(NonNull::from(&ALL_OFF)), stride: 0 },
        }
    }

    /// The word that holds the bits of a block's rows.
    ///
    /// # Safety
    /// The tables' version stays as it was when this was made for `'w`, and the block has rows.
    #[inline]
    unsafe fn word<'w>(self, block: usize) -> &'w AtomicU64 {
        // SAFETY: a table has a word for each flag and each block with rows, `stride` apart, and
        // they move only when the tables' version changes. They are atomic, so they may be shared.
        unsafe { self.first.0.add(block * self.stride).as_ref() }
    }
}

/// Entities whose [flag](crate::World::set_flag) `T` is on. The rest are skipped 64 at a time.
pub struct Flagged<T>(Term<T>);

/// Entities whose [flag](crate::World::set_flag) `T` is off, as it is until it is first set.
pub struct Unflagged<T>(Term<T>);

macro_rules! impl_flag_filter {
    ($Filter:ident, $inverted:expr) => {
        // SAFETY: `declare` returns every table, so `fetch` can match none outside that set.
        // `declare` also reports the read of the flag.
        unsafe impl<T: Component> QueryFilter for $Filter<T> {
            const WHOLE_TABLES: bool = false;
            type Ids = FlagIds;
            type Fetch = FlagFetch;

            fn ids(resolver: &mut Resolver<'_>) -> FlagIds {
                resolver.flag::<T>()
            }

            fn declare((id, _): FlagIds, columns: &mut Columns) -> TableSet {
                columns.watch(id);
                TableSet::all()
            }

            #[inline]
            fn fetch(ids: FlagIds, table: &Table) -> Option<FlagFetch> {
                Some(FlagFetch::new(ids, table))
            }

            #[inline]
            unsafe fn block_mask(fetch: FlagFetch, block: usize, _: Tick) -> u64 {
                // SAFETY: the caller's fetch is up to date, and the block has rows.
                unsafe { fetch.word(block) }.load(Relaxed) ^ $inverted
            }

            #[inline]
            unsafe fn row_matches(fetch: FlagFetch, row: usize, since: Tick) -> bool {
                // SAFETY: the caller's fetch is up to date, and the row exists.
                unsafe { Self::block_mask(fetch, row / BLOCK, since) >> (row % BLOCK) & 1 != 0 }
            }
        }
    };
}

impl_flag_filter!(Flagged, 0);
impl_flag_filter!(Unflagged, u64::MAX);

/// Gives whether the entity's [flag](crate::World::set_flag) `T` is on, as a `bool`.
pub struct HasFlag<T>(Term<T>);

/// One entity's [flag](crate::World::set_flag) `T`, which a system may switch at once.
///
/// ```
/// # use filbert_ecs::prelude::*;
/// struct Health(u32);
/// struct Wounded;
///
/// fn triage(mut all: Query<(&Health, FlagMut<Wounded>)>) {
///     all.par_iter_mut().for_each(|(health, mut wounded)| wounded.set(health.0 < 50));
/// }
/// # let mut world = World::new();
/// # let [hurt, well] = [10, 90].map(|points| world.spawn((Health(points),)));
/// # world.run_system(triage).unwrap();
/// # assert!(world.flag::<Wounded>(hurt) && !world.flag::<Wounded>(well));
/// ```
pub struct FlagMut<'w, T> {
    word: &'w AtomicU64,
    bit: u64,
    flag: PhantomData<T>,
}

impl<T> FlagMut<'_, T> {
    /// Whether it is on.
    #[inline]
    pub fn get(&self) -> bool {
        self.word.load(Relaxed) & self.bit != 0
    }

    /// Switches it on or off.
    #[inline]
    pub fn set(&mut self, on: bool) {
        set_bits(self.word, self.bit, on);
    }
}

/// One flag of a run of rows. It is the slice of [`HasFlag`].
#[derive(Clone, Copy)]
pub struct FlagSlice<'w> {
    /// It is up to date for `'w`, and the span's rows exist.
    fetch: FlagFetch,
    span: Span,
    table: PhantomData<&'w Table>,
}

impl FlagSlice<'_> {
    /// Each row's flag, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> {
        (0..self.span.len()).map(|index| self.get(index))
    }

    /// Whether one row's flag is on. Panics if `index` is past the end of the run.
    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.row(index).get()
    }

    #[inline]
    fn row(&self, index: usize) -> FlagMut<'_, ()> {
        assert!(index < self.span.len(), "row {index} is past the end of the run");
        // SAFETY: the fetch is up to date while the slice lives, and the row is one of its span's.
        unsafe { FlagMut::item((self.fetch, self.span.start), index) }
    }
}

/// One flag of a run of rows, which may be switched. It is the slice of [`FlagMut`].
pub struct FlagSliceMut<'w>(FlagSlice<'w>);

impl FlagSliceMut<'_> {
    /// Each row's flag, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> {
        self.0.iter()
    }

    /// Whether one row's flag is on. Panics if `index` is past the end of the run.
    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.0.get(index)
    }

    /// Switches one row's flag. Panics if `index` is past the end of the run.
    #[inline]
    pub fn set(&mut self, index: usize, on: bool) {
        self.0.row(index).set(on);
    }

    /// Switches every row's flag, up to 64 at a time.
    pub fn fill(&mut self, on: bool) {
        let mut index = 0;
        while index < self.0.span.len() {
            let offset = (self.0.span.start + index) % BLOCK;
            let count = (BLOCK - offset).min(self.0.span.len() - index);
            set_bits(self.0.row(index).word, u64::MAX >> (BLOCK - count) << offset, on);
            index += count;
        }
    }
}

// SAFETY: `declare` reports a read of the flag, which is all that the items and slices look at.
unsafe impl<T: Component> QueryData for HasFlag<T> {
    type Item<'w> = bool;
    type Slice<'w> = FlagSlice<'w>;
    type ReadOnly = Self;
    type Ids = FlagIds;
    type Fetch = FlagFetch;
    type Cursor = (FlagFetch, usize);

    fn ids(resolver: &mut Resolver<'_>) -> FlagIds {
        resolver.flag::<T>()
    }

    fn declare((id, _): FlagIds, columns: &mut Columns) -> TableSet {
        columns.borrow(id, Mode::Read);
        TableSet::all()
    }

    #[inline]
    fn fetch(ids: FlagIds, table: &Table) -> Option<FlagFetch> {
        Some(FlagFetch::new(ids, table))
    }

    #[inline]
    unsafe fn slice<'w>(fetch: FlagFetch, span: Span) -> Self::Slice<'w> {
        FlagSlice { fetch, span, table: PhantomData }
    }

    #[inline]
    fn cursor(slice: Self::Slice<'_>) -> Self::Cursor {
        (slice.fetch, slice.span.start)
    }

    #[inline]
    unsafe fn item<'w>(cursor: Self::Cursor, index: usize) -> Self::Item<'w> {
        // SAFETY: the caller guarantees that the cursor's slice is alive and contains `index`. The
        // flag is only read.
        unsafe { FlagMut::<T>::item(cursor, index) }.get()
    }
}

// SAFETY: the items are `bool`s, and the slices have no method that writes.
unsafe impl<T: Component> ReadOnlyData for HasFlag<T> {}

// SAFETY: `declare` reports a write of the flag, which is all that the items and slices borrow.
unsafe impl<T: Component> QueryData for FlagMut<'_, T> {
    type Item<'w> = FlagMut<'w, T>;
    type Slice<'w> = FlagSliceMut<'w>;
    type ReadOnly = HasFlag<T>;
    type Ids = FlagIds;
    type Fetch = FlagFetch;
    type Cursor = (FlagFetch, usize);

    fn ids(resolver: &mut Resolver<'_>) -> FlagIds {
        resolver.flag::<T>()
    }

    fn declare((id, _): FlagIds, columns: &mut Columns) -> TableSet {
        columns.borrow(id, Mode::Write);
        TableSet::all()
    }

    #[inline]
    fn fetch(ids: FlagIds, table: &Table) -> Option<FlagFetch> {
        table.flags().mark_in_use(ids.1?);
        Some(FlagFetch::new(ids, table))
    }

    #[inline]
    unsafe fn slice<'w>(fetch: FlagFetch, span: Span) -> Self::Slice<'w> {
        FlagSliceMut(FlagSlice { fetch, span, table: PhantomData })
    }

    #[inline]
    fn cursor(slice: Self::Slice<'_>) -> Self::Cursor {
        HasFlag::<T>::cursor(slice.0)
    }

    #[inline]
    unsafe fn item<'w>((fetch, start): Self::Cursor, index: usize) -> Self::Item<'w> {
        let row = start + index;
        // SAFETY: the caller guarantees that the cursor's slice lives for `'w` and contains `index`,
        // so its fetch is up to date and the row exists.
        let word = unsafe { fetch.word(row / BLOCK) };
        FlagMut { word, bit: 1 << (row % BLOCK), flag: PhantomData }
    }
}
