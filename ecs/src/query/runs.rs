//! Splits a query's tables into runs of consecutive rows that pass its filter.

use super::cache::MatchedTable;
use super::data::Span;
use super::{QueryData, QueryFilter};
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

/// An iterator over runs of rows. Holding one grants `D`'s declared access to the rows that it has
/// not yet yielded.
pub(super) struct Runs<'q, D: QueryData, F: QueryFilter> {
    active: &'q [MatchedTable<D::Fetch, F::Fetch>],
    tables: &'q [Table],
    /// The next row of the first active table; while `mask` has bits, the start of their block.
    start: usize,
    /// Where to stop in the last active table.
    end: usize,
    /// Rows of the current block that pass and have not been yielded.
    mask: u64,
    pub since: Tick,
    pub now: Tick,
    pub use_avx2: bool,
}

impl<'q, D: QueryData, F: QueryFilter> Runs<'q, D, F> {
    #[inline]
    pub fn new(active: &'q [MatchedTable<D::Fetch, F::Fetch>], cx: &Context<'q>) -> Self {
        let (tables, use_avx2) = (cx.world.state.tables.as_slice(), cx.world.use_avx2);
        Self {
            active,
            tables,
            start: 0,
            end: usize::MAX,
            mask: 0,
            since: cx.since,
            now: cx.now,
            use_avx2,
        }
    }

    /// A copy with the same access. The caller must use only one of the two at a time, or disjoint
    /// batches of them.
    #[inline]
    pub fn duplicate(&self) -> Runs<'_, D, F> {
        Runs { ..*self }
    }

    #[inline]
    pub fn read_only(&self) -> Runs<'_, D::ReadOnly, F> {
        let Self { active, tables, start, end, mask, since, now, use_avx2 } = *self;
        Runs { active, tables, start, end, mask, since, now, use_avx2 }
    }

    /// The rows of one batch. The caller must ask for each batch only once.
    #[inline]
    pub fn batch(&self, batch: Batch) -> Self {
        let active = &self.active[batch.first_table.into()..=batch.last_table.into()];
        Self { active, start: batch.start as usize, end: batch.end as usize, ..*self }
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

    /// The next rows of the first table that pass, up to `end`.
    #[inline]
    fn next_filtered(&mut self, filter: F::Fetch, end: usize) -> Option<(usize, usize)> {
        let since = self.since;
        let mask_at = |row: usize| {
            // SAFETY: `filter` comes from a refreshed cache, and the code below passes only rows
            // before `end`, which exist.
            let mask = unsafe { F::block_mask(filter, row / BLOCK, since) };
            mask & u64::MAX >> BLOCK.saturating_sub(end - row)
        };
        // SAFETY: `filter` comes from a refreshed cache, and no table changes while it is borrowed.
        if self.mask == 0 && !unsafe { F::may_match(filter, since) } {
            return None;
        }
        while self.mask == 0 {
            if self.start >= end {
                return None;
            }
            self.mask = mask_at(self.start);
            if self.mask == 0 {
                self.start += BLOCK;
            }
        }
        let offset = self.mask.trailing_zeros();
        let first = self.start + offset as usize;
        let mut last = first + (self.mask >> offset).trailing_ones() as usize;
        self.mask &= self.mask.wrapping_add(1 << offset);
        // A run that reaches the end of its block goes on into the next.
        while self.mask == 0 {
            self.start += BLOCK;
            if last != self.start || last >= end {
                break;
            }
            self.mask = mask_at(self.start);
            last += self.mask.trailing_ones() as usize;
            self.mask &= self.mask.wrapping_add(1);
        }
        Some((first, last))
    }
}

impl<D: QueryData, F: QueryFilter> Iterator for Runs<'_, D, F> {
    /// The span is never empty.
    type Item = (D::Fetch, Span);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (first, rest) = self.active.split_first()?;
            // SAFETY: the index is in bounds, since the cache lists only tables of this world, and
            // tables are never removed.
            let table_len = unsafe { self.tables.get_unchecked(first.table) }.len();
            let limit = if rest.is_empty() { self.end.min(table_len) } else { table_len };
            let rows = match F::WHOLE_TABLES {
                true => Some((self.start, limit)),
                false => self.next_filtered(first.filter, limit),
            };
            if F::WHOLE_TABLES || rows.is_none() {
                (self.active, self.start) = (rest, 0);
            }
            if let Some((start, end)) = rows {
                return Some((first.data, Span { start, end, table_len, now: self.now }));
            }
        }
    }
}
