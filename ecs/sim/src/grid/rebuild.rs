//! Sorting agents by cell, in two parallel passes that each stay within the cache.
//!
//! First, each batch of the query sorts its agents by band. Then each band collects its agents from
//! the batches, in order, and sorts them by cell. Both are counting sorts, so they are stable.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use filbert_ecs::query::{ParallelOutput, QueryData, QueryFilter, ReadOnlyItem};
use filbert_ecs::{Entity, Pool, Query};

use super::cells::{Cells, MAX_BANDS};
use super::{Agent, Band, Grid, LANES};

impl<const D: usize, const N: usize> Grid<D, N> {
    /// Replaces the grid's agents with the query's. `extract` gives each one's position and numbers.
    pub fn rebuild<Q: QueryData, F: QueryFilter>(
        &mut self,
        pool: &Pool,
        query: &Query<'_, (Entity, Q), F>,
        extract: impl Fn(ReadOnlyItem<'_, Q>) -> ([f32; D], [f32; N]) + Sync,
    ) {
        let cells = &self.cells;
        query.par_iter().for_each_with(&mut self.sorter, |entries, (entity, item)| {
            let (position, values) = extract(item);
            entries.push(Entry::new(cells, Agent { entity, position, values }));
        });
        self.has_distinct_entities = true;
        self.fill_bands(pool);
    }

    /// Like [`rebuild`](Self::rebuild), from a list. [`par_update`](Self::par_update) can't be used
    /// afterwards, since a list may name an entity twice.
    pub fn rebuild_from<T: Sync>(
        &mut self,
        pool: &Pool,
        items: &[T],
        extract: impl Fn(&T) -> (Entity, [f32; D], [f32; N]) + Sync,
    ) {
        const BATCH: usize = 8192;
        let count = items.len().div_ceil(BATCH);
        self.sorter.open(count);
        pool.for_each_range(items.len(), BATCH, |range| {
            let index = range.start / BATCH;
            let mut entries = self.sorter.take(index);
            entries.extend(items[range].iter().map(&extract).map(|(entity, position, values)| {
                Entry::new(&self.cells, Agent { entity, position, values })
            }));
            self.sorter.put(index, entries);
        });
        self.sorter.close(count);
        self.has_distinct_entities = false;
        self.fill_bands(pool);
    }

    fn fill_bands(&mut self, pool: &Pool) {
        let batches = &self.sorter.sorted;
        pool.for_each_chunk_mut(&mut self.bands, 1, |index, band| band[0].fill(index, batches));
        for (index, band) in self.bands.iter().enumerate() {
            self.band_starts[index + 1] = self.band_starts[index] + band.len();
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry<const D: usize, const N: usize> {
    agent: Agent<D, N>,
    band: u32,
    /// The cell's index within the band.
    cell: u32,
}

impl<const D: usize, const N: usize> Entry<D, N> {
    #[inline(always)]
    fn new(cells: &Cells<D>, agent: Agent<D, N>) -> Self {
        let (position, cell) = cells.locate(agent.position);
        let (band, cell) = cells.place(cell);
        Self { agent: Agent { position, ..agent }, band: band as u32, cell: cell as u32 }
    }
}

/// The agents of one batch of the query, sorted by band.
#[derive(Default)]
struct Batch<const D: usize, const N: usize> {
    entries: Vec<Entry<D, N>>,
    starts: Vec<u32>,
}

impl<const D: usize, const N: usize> Batch<D, N> {
    fn fill(&mut self, unsorted: &[Entry<D, N>]) {
        let mut next = [0; MAX_BANDS + 1];
        unsorted.iter().for_each(|entry| next[entry.band as usize] += 1);
        counts_to_starts(&mut next);
        self.starts.clear();
        self.starts.extend(next);

        // Only the length matters here, since the loop below overwrites every item.
        self.entries.truncate(unsorted.len());
        self.entries.extend_from_slice(&unsorted[self.entries.len()..]);
        for entry in unsorted {
            let place = &mut next[entry.band as usize];
            self.entries[*place as usize] = *entry;
            *place += 1;
        }
    }

    fn of_band(&self, band: usize) -> &[Entry<D, N>] {
        &self.entries[self.starts[band] as usize..self.starts[band + 1] as usize]
    }
}

/// Collects the output of the first pass. Its buffers are kept, so that a steady step allocates
/// nothing.
#[derive(Default)]
pub(super) struct BandSorter<const D: usize, const N: usize> {
    sorted: Vec<Batch<D, N>>,
    /// The same batches, while threads fill them.
    filling: Vec<Mutex<Batch<D, N>>>,
    /// Empty buffers for batches to write to; about one for each thread.
    spare: Mutex<Vec<Vec<Entry<D, N>>>>,
}

impl<const D: usize, const N: usize> ParallelOutput for BandSorter<D, N> {
    type Lane = Vec<Entry<D, N>>;

    fn open(&mut self, count: usize) {
        self.filling.extend(self.sorted.drain(..).map(Mutex::new));
        self.filling.resize_with(count, Mutex::default);
    }

    fn take(&self, _: usize) -> Self::Lane {
        lock(&self.spare).pop().unwrap_or_default()
    }

    fn put(&self, index: usize, mut lane: Self::Lane) {
        lock(&self.filling[index]).fill(&lane);
        lane.clear();
        lock(&self.spare).push(lane);
    }

    fn close(&mut self, _: usize) {
        let filled = self.filling.drain(..).map(Mutex::into_inner);
        self.sorted.extend(filled.map(|batch| batch.unwrap_or_else(PoisonError::into_inner)));
    }
}

impl<const D: usize, const N: usize> Band<D, N> {
    fn fill(&mut self, index: usize, batches: &[Batch<D, N>]) {
        let incoming = || batches.iter().map(|batch| batch.of_band(index));
        // Cell `n` is counted in `starts[n + 1]`. Placing its agents advances that entry from the
        // cell's start to its end, which is the next cell's start.
        let next = &mut self.starts[1..];
        next.fill(0);
        incoming().flatten().for_each(|entry| next[entry.cell as usize] += 1);
        let len = counts_to_starts(next) as usize + LANES;

        fit(&mut self.entities, len);
        let entities = &mut self.entities[..len];
        let mut positions = self.positions.each_mut().map(|column| fit(column, len));
        let mut values = self.values.each_mut().map(|column| fit(column, len));
        for entries in incoming() {
            for &Entry { agent, cell, .. } in entries {
                let place = next[cell as usize] as usize;
                next[cell as usize] += 1;
                entities[place] = agent.entity;
                (0..D).for_each(|axis| positions[axis][place] = agent.position[axis]);
                (0..N).for_each(|value| values[value][place] = agent.values[value]);
            }
        }
    }
}

/// Replaces each count with the sum of those before it, and returns the total.
fn counts_to_starts(counts: &mut [u32]) -> u32 {
    counts.iter_mut().fold(0, |start, count| start + mem::replace(count, start))
}

/// Sets the length. It also releases spare capacity, or a moving crowd would leave every band that
/// it crossed huge.
#[inline]
fn fit<T: Clone + Default>(column: &mut Vec<T>, len: usize) -> &mut [T] {
    column.resize(len, T::default());
    if column.capacity() > 4 * len + 256 {
        column.shrink_to(2 * len);
    }
    &mut column[..len]
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
