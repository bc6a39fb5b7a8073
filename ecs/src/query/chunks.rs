//! Walks a query's tables, and finds the rows that pass its filter.

use super::cache::MatchedTable;
use super::data::Span;
use super::{Dispatcher, QueryData, QueryFilter};
use crate::Tick;
use crate::storage::{BLOCK, Table};
use crate::system::Context;

/// One batch of a parallel loop: consecutive tables, from a row of the first to a row of the last.
/// Each of those rows is the start of a block or the end of a table.
#[derive(Clone, Copy, Default)]
pub(super) struct Batch {
    pub first_table: u16,
    pub last_table: u16,
    pub start: u32,
    pub end: u32,
}

/// Some rows of one table, of which at least one passes the filter.
#[derive(Clone, Copy)]
pub(super) struct Chunk<Fetch> {
    pub table: usize,
    pub fetch: Fetch,
    pub span: Span,
}

impl<Fetch> Chunk<Fetch> {
    /// How many rows pass.
    #[inline]
    pub fn len(&self) -> usize {
        match self.span.scattered {
            0 => self.span.len(),
            scattered => scattered.count_ones() as usize,
        }
    }

    /// Takes the first run of consecutive rows that pass. The chunk is used up if it has no scattered
    /// rows afterwards.
    #[inline]
    pub fn take_run(&mut self) -> Span {
        let scattered = self.span.scattered;
        if scattered == 0 {
            return self.span;
        }
        let offset = scattered.trailing_zeros();
        let start = self.span.start + offset as usize;
        let end = start + (scattered >> offset).trailing_ones() as usize;
        self.span.scattered &= scattered.wrapping_add(1 << offset);
        Span { start, end, scattered: 0, ..self.span }
    }
}

/// An iterator over a query's rows: a table at a time, or a block at a time if the filter tests
/// each row. Holding one grants `D`'s declared access to the rows that it has not yet yielded.
pub(super) struct Chunks<'q, D: QueryData, F: QueryFilter> {
    active: &'q [MatchedTable<D::Fetch, F::Fetch>],
    tables: &'q [Table],
    /// The next row of the first active table. It is the start of a block, or the table's end.
    start: usize,
    /// Where to stop in the last active table.
    end: usize,
    pub since: Tick,
    pub now: Tick,
    pub simd: &'q Dispatcher,
}

impl<'q, D: QueryData, F: QueryFilter> Chunks<'q, D, F> {
    #[inline]
    pub fn new(active: &'q [MatchedTable<D::Fetch, F::Fetch>], cx: &Context<'q>) -> Self {
        let (tables, simd) = (cx.world.state.tables.as_slice(), &cx.world.simd);
        Self { active, tables, start: 0, end: usize::MAX, since: cx.since, now: cx.now, simd }
    }

    /// A copy with the same access. The caller must use only one of the two at a time, or disjoint
    /// batches of them.
    #[inline]
    pub fn duplicate(&self) -> Self {
        Self { ..*self }
    }

    #[inline]
    pub fn read_only(&self) -> Chunks<'_, D::ReadOnly, F> {
        let Self { active, tables, start, end, since, now, simd } = *self;
        Chunks { active, tables, start, end, since, now, simd }
    }

    /// The rows of one batch. The caller must ask for each batch only once.
    #[inline]
    pub fn batch(&self, batch: Batch) -> Self {
        let active = &self.active[batch.first_table.into()..=batch.last_table.into()];
        Self { active, start: batch.start as usize, end: batch.end as usize, ..*self }
    }

    /// How many rows are left, whether or not they pass.
    #[inline]
    pub fn rows_left(&self) -> usize {
        let mut lens = self.active.iter().map(|active| self.tables[active.table].len());
        let last = lens.next_back().map_or(0, |len| len.min(self.end));
        (lens.sum::<usize>() + last).saturating_sub(self.start)
    }

    /// Each table's number of rows, or zero where the filter can tell that no row passes.
    #[inline]
    pub fn table_lens(&self) -> impl Iterator<Item = usize> {
        self.active.iter().map(|active| {
            // SAFETY: `active` comes from a refreshed cache, and no table changes while it is
            // borrowed.
            let may_match = unsafe { F::may_match(active.filter, self.since) };
            if may_match { self.tables[active.table].len() } else { 0 }
        })
    }
}

impl<D: QueryData, F: QueryFilter> Iterator for Chunks<'_, D, F> {
    type Item = Chunk<D::Fetch>;

    // If this stayed a call, the loops that use it would keep their state in memory.
    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (&MatchedTable { table, data: fetch, filter }, rest) = self.active.split_first()?;
            // SAFETY: the index is in bounds, since the cache lists only tables of this world, and
            // tables are never removed.
            let table_len = unsafe { self.tables.get_unchecked(table) }.len();
            let end = if rest.is_empty() { self.end.min(table_len) } else { table_len };
            let mut span = Span { start: self.start, end, table_len, now: self.now, scattered: 0 };
            if F::WHOLE_TABLES {
                (self.active, self.start) = (rest, 0);
                return Some(Chunk { table, fetch, span });
            }
            // SAFETY: `filter` comes from a refreshed cache, and no table changes while it is
            // borrowed.
            if span.start != 0 || unsafe { F::may_match(filter, self.since) } {
                while span.start < end {
                    // SAFETY: `filter` comes from a refreshed cache, and the block has a row before
                    // `end`, which exists. None of the block's rows has been yielded.
                    let mask = unsafe { F::block_mask(filter, span.start / BLOCK, self.since) };
                    let all = u64::MAX >> BLOCK.saturating_sub(end - span.start);
                    if mask & all != 0 {
                        span.end = end.min(span.start + BLOCK);
                        self.start = span.end;
                        span.scattered = if mask & all == all { 0 } else { mask & all };
                        return Some(Chunk { table, fetch, span });
                    }
                    span.start += BLOCK;
                }
            }
            (self.active, self.start) = (rest, 0);
        }
    }
}
