//! Finding entities by their components, and looping over them.
#![allow(unsafe_code)]

mod cache;
mod change_detection;
mod chunks;
mod combinations;
pub(crate) mod data;
mod dispatch;
mod dynamic;
mod dynamic_system;
mod filter;
mod flags;
mod iter;
mod many;
mod origin;
mod parallel;
pub(crate) mod resolver;
mod rows;
mod shared;
mod simd;
mod slices;
mod terms;
mod view;

pub(crate) use cache::{QueryCache, new_cache};
pub use change_detection::{Mut, SliceMut};
pub use combinations::{Combinations, CombinationsMut};
pub use data::{QueryData, ReadOnlyData};
pub(crate) use dispatch::Dispatcher;
pub use dynamic::{DynamicQuery, DynamicRows};
pub use dynamic_system::{DynamicRun, DynamicSystem, QueryIndex};
pub use filbert_ecs_derive::{QueryData, QueryFilter};
pub use filter::{Added, Changed, IncludeDisabled, Or, QueryFilter, With, Without};
pub use flags::{FlagMut, FlagSlice, FlagSliceMut, Flagged, HasFlag, Unflagged};
pub use iter::Iter;
pub use many::ManyMut;
pub(crate) use parallel::Lanes;
pub use parallel::{ParIter, ParallelOutput};
pub(crate) use shared::iter_shared;
pub use simd::SimdLevel;
pub(crate) use simd::dispatch_simd;
pub use slices::Slices;
pub use terms::Has;
pub use view::{Reads, WorldView};

use crate::storage::Slot;
use crate::system::Context;
use crate::{Entity, Pool, Tick};
use cache::{Fetches, MatchedTable};
use chunks::Chunks;
use data::Span;
use origin::Origin;

/// Access to the entities that have the components `D` and pass the filter `F`.
///
/// A system takes one as a parameter; elsewhere, see [`World::query`](crate::World::query).
/// Entities come table by table in order of creation, then row by row.
///
/// Loops use the CPU's widest vectors where they can; see [`Iter`].
pub struct Query<'w, D: QueryData, F: QueryFilter = ()> {
    chunks: Chunks<'w, D, F>,
    by_table: &'w [Option<Fetches<D, F>>],
    origins: &'w [Option<Origin>],
    /// Set if the query matches just one table, as many do. A lookup then skips `by_table`.
    only_table: Option<MatchedTable<D::Fetch, F::Fetch>>,
    slots: &'w [Slot],
    pool: &'w Pool,
}

impl<'w, D: QueryData, F: QueryFilter> Query<'w, D, F> {
    /// Makes a query from its cache, which it refreshes first.
    ///
    /// # Safety
    /// The cache was made for `D`, `F` and this world, and the caller holds the query's access for `'w`.
    #[inline]
    pub(crate) unsafe fn new(cache: &'w mut QueryCache<D, F>, cx: &Context<'w>) -> Self {
        let state = &cx.world.state;
        cache.refresh::<D, F>(&state.tables);
        Self {
            chunks: Chunks::new(cache.active(), cx),
            by_table: cache.by_table(),
            origins: cache.origins(),
            only_table: if let [only] = cache.active() { Some(*only) } else { None },
            slots: state.slots.as_slice(),
            pool: cx.world.pool(),
        }
    }

    /// Makes [`Changed`] and [`Added`] report what happened after `tick`, from
    /// [`World::advance_tick`](crate::World::advance_tick).
    pub fn since(mut self, tick: Tick) -> Self {
        self.chunks.since = tick;
        self
    }

    /// The change tick that is given to components written through this query.
    pub fn tick(&self) -> Tick {
        self.chunks.now
    }

    /// Runs `work`, compiled for the world's [`SimdLevel`]. The query's own loops need no such
    /// call. It is for a hot loop of look-ups, which must be inlined into `work` to gain.
    #[inline(always)]
    pub fn with_simd<R>(&self, work: impl FnOnce() -> R) -> R {
        self.chunks.simd.run(work)
    }

    /// Each entity's components, read-only.
    #[inline]
    pub fn iter(&self) -> Iter<'_, D::ReadOnly, F> {
        Iter::new(self.chunks.read_only())
    }

    /// Each entity's components.
    #[inline]
    pub fn iter_mut(&mut self) -> Iter<'_, D, F> {
        Iter::new(self.chunks.duplicate())
    }

    /// Whole columns, read-only: one run of consecutive rows at a time.
    #[inline]
    pub fn slices(&self) -> Slices<'_, D::ReadOnly, F> {
        Slices::new(self.chunks.read_only())
    }

    /// Whole columns: one run of consecutive rows at a time.
    #[inline]
    pub fn slices_mut(&mut self) -> Slices<'_, D, F> {
        Slices::new(self.chunks.duplicate())
    }

    /// A read-only loop over the world's threads.
    #[inline]
    pub fn par_iter(&self) -> ParIter<'_, D::ReadOnly, F> {
        ParIter::new(self.chunks.read_only(), self.pool)
    }

    /// A loop over the world's threads.
    #[inline]
    pub fn par_iter_mut(&mut self) -> ParIter<'_, D, F> {
        ParIter::new(self.chunks.duplicate(), self.pool)
    }

    /// How many entities match. The cost grows with the number of matching tables, or with the
    /// number of their rows if the filter looks at changes or flags.
    pub fn count(&self) -> usize {
        self.chunks.read_only().map(|chunk| chunk.len()).sum()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.chunks.read_only().next().is_none()
    }

    /// Whether this entity matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.find(entity).is_some()
    }

    #[inline(always)]
    fn find(&self, entity: Entity) -> Option<(D::Fetch, usize)> {
        let ((data, filter), row) = match self.only_table {
            Some(only) => {
                ((only.data, only.filter), Slot::find_in(self.slots, entity, only.table)?)
            }
            None => {
                let (table, row) = Slot::find(self.slots, entity)?;
                ((*self.by_table.get(table)?)?, row)
            }
        };
        // SAFETY: `new` refreshed the cache, no table changes while the query exists, and the
        // entity's slot says that the row exists.
        unsafe { F::row_matches(filter, row, self.chunks.since) }.then_some((data, row))
    }

    /// One entity's components, read-only, if it matches.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<ReadOnlyItem<'_, D>> {
        if D::ReadOnly::ONE_COLUMN.is_some() && F::WHOLE_TABLES && self.only_table.is_none() {
            let (table, key) = Slot::key(self.slots, entity)?;
            // SAFETY: `new` refreshed the origins, no table changes while the query exists, and the
            // slot gave a row of this table. `&self` rules out mutable items of this query.
            return unsafe { (*self.origins.get(table)?)?.item::<D::ReadOnly>(key) };
        }
        let (fetch, row) = self.find(entity)?;
        // SAFETY: `find` gave an existing row, and `&self` rules out mutable items of this query.
        Some(unsafe { data::item_at::<D::ReadOnly>(fetch, Span::row(row, self.chunks.now)) })
    }

    /// One entity's components, if it matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<D::Item<'_>> {
        // SAFETY: every item of this query borrows `self`, so `&mut self` proves that no other item
        // is in use.
        unsafe { self.get_unchecked(entity) }
    }

    /// Like [`get_mut`](Self::get_mut), for callers that give each thread distinct entities.
    ///
    /// # Safety
    /// No other item of this entity from this query is in use while the result is. If the filter
    /// looks at changes, no other thread loops over the query or counts it meanwhile.
    #[inline(always)]
    pub unsafe fn get_unchecked(&self, entity: Entity) -> Option<D::Item<'_>> {
        let (fetch, row) = self.find(entity)?;
        // SAFETY: `find` gave an existing row, and the caller guarantees that no other item of this
        // entity is in use.
        Some(unsafe { data::item_at::<D>(fetch, Span::row(row, self.chunks.now)) })
    }

    /// Several entities' components at once, if they all match and none is listed twice.
    pub fn get_many_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Option<[D::Item<'_>; N]> {
        let mut found = [None; N];
        for (index, &entity) in entities.iter().enumerate() {
            found[index] =
                Some(self.find(entity).filter(|_| !entities[..index].contains(&entity))?);
        }
        Some(found.map(|found| {
            let (fetch, row) = found.expect("all were found");
            // SAFETY: the rows exist and are distinct, and `&mut self` rules out other items.
            unsafe { data::item_at::<D>(fetch, Span::row(row, self.chunks.now)) }
        }))
    }

    /// The components of the only match, read-only; `None` if there are none or several.
    pub fn single(&self) -> Option<ReadOnlyItem<'_, D>> {
        let (fetch, row) = self.find_single()?;
        // SAFETY: `find_single` gave an existing row, and `&self` rules out mutable items of this
        // query.
        Some(unsafe { data::item_at::<D::ReadOnly>(fetch, row) })
    }

    /// The components of the only match; `None` if there are none or several.
    pub fn single_mut(&mut self) -> Option<D::Item<'_>> {
        let (fetch, row) = self.find_single()?;
        // SAFETY: `find_single` gave an existing row, and `&mut self` rules out other items.
        Some(unsafe { data::item_at::<D>(fetch, row) })
    }

    /// The only match. It looks no further than the second.
    fn find_single(&self) -> Option<(D::Fetch, Span)> {
        let mut chunks = self.chunks.read_only();
        let mut first = chunks.next().filter(|first| first.len() == 1)?;
        chunks.next().is_none().then(|| (first.fetch, first.take_run()))
    }
}

/// What a query of `D` gives for one entity when it is only read.
pub type ReadOnlyItem<'w, D> = <<D as QueryData>::ReadOnly as QueryData>::Item<'w>;

impl<'w, D: QueryData, F: QueryFilter> IntoIterator for Query<'w, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = Iter<'w, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        Iter::new(self.chunks)
    }
}

impl<'q, D: QueryData, F: QueryFilter> IntoIterator for &'q Query<'_, D, F> {
    type Item = ReadOnlyItem<'q, D>;
    type IntoIter = Iter<'q, D::ReadOnly, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'q, D: QueryData, F: QueryFilter> IntoIterator for &'q mut Query<'_, D, F> {
    type Item = D::Item<'q>;
    type IntoIter = Iter<'q, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
