//! Loops over a query on many threads, with results that do not depend on how many.

use std::sync::{Mutex, PoisonError};

use super::chunks::{Batch, Chunks};
use super::{Iter, QueryData, QueryFilter, Slices};
use crate::Pool;
use crate::storage::BLOCK;

/// The most batches in a loop: enough to balance many cores, and few enough to list on the stack.
const MAX_BATCHES: usize = 256;

/// A cheap loop over fewer rows than this is faster than waking a thread.
const DEFAULT_MIN_ROWS: usize = 2048;

/// A parallel loop over a query.
///
/// The rows are cut into batches by their number alone, and the batches' results are joined in
/// order. So commands, events and float sums come out the same on one thread as on many.
#[must_use = "a parallel loop does nothing until it is run"]
pub struct ParIter<'q, D: QueryData, F: QueryFilter = ()> {
    chunks: Chunks<'q, D, F>,
    pool: &'q Pool,
    min_rows: usize,
}

// The closures are not redundant: one passed by reference would be called through a shim that is
// not inlined.
#[allow(clippy::redundant_closure)]
impl<'q, D: QueryData, F: QueryFilter> ParIter<'q, D, F> {
    #[inline]
    pub(super) fn new(chunks: Chunks<'q, D, F>, pool: &'q Pool) -> Self {
        Self { chunks, pool, min_rows: DEFAULT_MIN_ROWS }
    }

    /// Sets the minimum number of rows in a batch: 2,048 by default, and at least 64. Lower it if
    /// each row takes long.
    pub fn min_rows(self, min_rows: usize) -> Self {
        Self { min_rows, ..self }
    }

    /// Cuts the rows into batches of whole blocks.
    fn split_into_batches<'a>(&self, batches: &'a mut [Batch; MAX_BATCHES]) -> &'a [Batch] {
        let total: usize = self.chunks.table_lens().sum();
        let wanted = self.min_rows.clamp(BLOCK, u32::MAX as usize).max(total.div_ceil(MAX_BATCHES));
        let (mut count, mut rows) = (0, 0);
        for (len, table) in self.chunks.table_lens().zip(0..=u16::MAX) {
            let mut start = 0;
            while start < len {
                if rows == 0 {
                    batches[count] =
                        Batch { first_table: table, start: start as u32, ..Batch::default() };
                    count += 1;
                }
                let end = (start + (wanted - rows).next_multiple_of(BLOCK)).min(len);
                (batches[count - 1].last_table, batches[count - 1].end) = (table, end as u32);
                rows += end - start;
                rows = if rows >= wanted { 0 } else { rows };
                start = end;
            }
        }
        &batches[..count]
    }

    #[inline]
    fn with_batches<R>(&self, run: impl FnOnce(&[Batch]) -> R) -> R {
        run(self.split_into_batches(&mut [Batch::default(); MAX_BATCHES]))
    }

    /// Calls `visit` on each entity's components.
    #[inline]
    pub fn for_each(self, visit: impl Fn(D::Item<'q>) + Sync) {
        let run_batch = |batch| Iter::new(self.chunks.batch(batch)).for_each(|item| visit(item));
        self.with_batches(|batches| {
            self.pool.for_each(batches.len(), |index| run_batch(batches[index]))
        });
    }

    /// Calls `visit` on runs of consecutive rows.
    #[inline]
    pub fn for_each_slice(self, visit: impl Fn(D::Slice<'q>) + Sync) {
        let run_batch = |batch| Slices::new(self.chunks.batch(batch)).for_each(|item| visit(item));
        self.with_batches(|batches| {
            self.pool.for_each(batches.len(), |index| run_batch(batches[index]))
        });
    }

    /// Like [`for_each`](Self::for_each), with a lane for commands or events. They reach `output`
    /// in the order that a serial loop would give.
    ///
    /// ```
    /// # use filbert_ecs::prelude::*;
    /// struct Health(f32);
    /// struct Died(Entity);
    ///
    /// fn reap(all: Query<(Entity, &Health)>, mut commands: Commands, mut died: EventWriter<Died>) {
    ///     all.par_iter().for_each_with(&mut (&mut commands, &mut died), |(commands, died), (entity, health)| {
    ///         if health.0 <= 0.0 {
    ///             commands.despawn(entity);
    ///             died.send(Died(entity));
    ///         }
    ///     });
    /// }
    /// # let mut world = World::new();
    /// # world.spawn_batch([(Health(1.0),), (Health(0.0),)]);
    /// # world.run_system(reap).unwrap();
    /// # assert_eq!(world.len(), 1);
    /// ```
    #[inline]
    pub fn for_each_with<O: ParallelOutput>(
        self,
        output: &mut O,
        visit: impl Fn(&mut O::Lane, D::Item<'q>) + Sync,
    ) {
        self.with_batches(|batches| {
            output.open(batches.len());
            let shared = &*output;
            self.pool.for_each(batches.len(), |index| {
                let mut lane = shared.take(index);
                Iter::new(self.chunks.batch(batches[index]))
                    .for_each(|item| visit(&mut lane, item));
                shared.put(index, lane);
            });
            output.close(batches.len());
        });
    }

    /// Folds each batch from `start()` with `step`, then joins the batches in order.
    #[inline]
    pub fn fold<T: Send>(
        self,
        start: impl Fn() -> T + Sync,
        step: impl Fn(T, D::Item<'q>) -> T + Sync,
        join: impl FnMut(T, T) -> T,
    ) -> T {
        let run_batch =
            |batch| Iter::new(self.chunks.batch(batch)).fold(start(), |sum, item| step(sum, item));
        self.with_batches(|batches| {
            self.pool.reduce(batches.len(), 1, |one| run_batch(batches[one.start]), join)
        })
        .unwrap_or_else(&start)
    }

    /// Adds up `value` of each entity, in the same order at any thread count.
    #[inline]
    pub fn sum<T>(self, value: impl Fn(D::Item<'q>) -> T + Sync) -> T
    where
        T: Default + std::ops::Add<Output = T> + Send,
    {
        self.fold(T::default, |sum, item| sum + value(item), T::add)
    }
}

/// Where [`ParIter::for_each_with`] sends its output: [`Commands`](crate::Commands), an
/// [`EventWriter`](crate::EventWriter), or a tuple of `&mut` to several outputs.
///
/// Each batch of the loop writes to a buffer of its own, called a lane. The loop calls `open` once,
/// then `take` and `put` once for each batch, from any thread and in any order, and then `close`.
/// If a batch panics, `close` is not called.
pub trait ParallelOutput: Sync {
    /// What one batch writes to.
    type Lane: Send;

    /// Prepares for a loop of `count` batches, and discards anything that an earlier loop left.
    fn open(&mut self, count: usize);
    /// Gives the batch `index` an empty lane.
    fn take(&self, index: usize) -> Self::Lane;
    /// Takes back the lane that the batch `index` has filled.
    fn put(&self, index: usize, lane: Self::Lane);
    /// Joins the `count` lanes in order of index, so that the result does not depend on threads.
    fn close(&mut self, count: usize);
}

macro_rules! impl_output {
    ($($T:ident $index:tt),*) => {
        impl<$($T: ParallelOutput),*> ParallelOutput for ($(&mut $T,)*) {
            type Lane = ($($T::Lane,)*);

            fn open(&mut self, count: usize) {
                $(self.$index.open(count);)*
            }

            fn take(&self, index: usize) -> Self::Lane {
                ($($T::take(self.$index, index),)*)
            }

            fn put(&self, index: usize, lane: Self::Lane) {
                $(self.$index.put(index, lane.$index);)*
            }

            fn close(&mut self, count: usize) {
                $(self.$index.close(count);)*
            }
        }
    };
}

impl_output!(A 0, B 1);
impl_output!(A 0, B 1, C 2);
impl_output!(A 0, B 1, C 2, D 3);

/// Buffers that batches borrow, kept between frames so that a steady frame allocates nothing.
pub struct Lanes<L>(Vec<Mutex<Option<L>>>);

impl<L> Default for Lanes<L> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<L: Default> Lanes<L> {
    /// The first `count` lanes, made if need be.
    pub(crate) fn first(&mut self, count: usize) -> impl Iterator<Item = &mut L> {
        self.0.resize_with(count.max(self.0.len()), Mutex::default);
        let lanes = self.0[..count].iter_mut();
        lanes.map(|lane| {
            lane.get_mut().unwrap_or_else(PoisonError::into_inner).get_or_insert_default()
        })
    }

    pub(crate) fn take(&self, index: usize) -> L {
        self.0[index].lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default()
    }

    pub(crate) fn put(&self, index: usize, lane: L) {
        *self.0[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(lane);
    }
}
