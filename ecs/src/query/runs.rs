//! Splits a query's tables into runs of consecutive rows that pass its filter.

use super::cache::Active;
use super::data::Span;
use super::{QueryData, QueryFilter};
use crate::Tick;
use crate::storage::{BLOCK, Table};
use crate::system::Context;

/// A part of a query: some of its tables, from a row of the first to a row of the last.
/// Both rows are the start of a block or the end of a table.
#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    pub first_table: u16,
    pub last_table: u16,
    pub start: u32,
    pub end: u32,
}

/// Whoever holds one may borrow the rows that it has yet to yield, as `D` declares.
pub(super) struct Runs<'q, D: QueryData, F: QueryFilter> {
    active: &'q [Active<D::Fetch, F::Fetch>],
    tables: &'q [Table],
    /// The next row of the first active table; while `mask` has bits, the start of their block.
    start: usize,
    /// Where to stop in the last active table.
    end: usize,
    /// Rows of the current block that pass and have not been yielded.
    mask: u64,
    pub since: Tick,
    pub now: Tick,
    pub wide: bool,
}

impl<'q, D: QueryData, F: QueryFilter> Runs<'q, D, F> {
    #[inline]
    pub fn new(active: &'q [Active<D::Fetch, F::Fetch>], cx: &Context<'q>) -> Self {
        let (tables, wide) = (cx.world.state.tables.as_slice(), cx.world.wide_vectors);
        Self {
            active,
            tables,
            start: 0,
            end: usize::MAX,
            mask: 0,
            since: cx.since,
            now: cx.now,
            wide,
        }
    }

    /// The caller uses either this or the original at a time, or distinct parts of each.
    #[inline]
    pub fn duplicate(&self) -> Runs<'_, D, F> {
        Runs { ..*self }
    }

    #[inline]
    pub fn read_only(&self) -> Runs<'_, D::ReadOnly, F> {
        let Self { active, tables, start, end, mask, since, now, wide } = *self;
        Runs { active, tables, start, end, mask, since, now, wide }
    }

    /// The caller hands out each part once.
    #[inline]
    pub fn part(&self, part: Part) -> Self {
        let active = &self.active[part.first_table.into()..=part.last_table.into()];
        Self { active, start: part.start as usize, end: part.end as usize, ..*self }
    }

    /// The rows of each table, or zero where the filter can tell that none passes.
    #[inline]
    pub fn table_lens(&self) -> impl Iterator<Item = usize> {
        self.active.iter().map(|active| {
            // SAFETY: the fetch is fresh.
            let may_match = unsafe { F::may_match(active.filter, self.since) };
            if may_match { self.tables[active.table].len() } else { 0 }
        })
    }

    /// The next rows of the first table that pass, up to `end`.
    #[inline]
    fn next_filtered(&mut self, filter: F::Fetch, end: usize) -> Option<(usize, usize)> {
        let since = self.since;
        let mask_at = |row: usize| {
            // SAFETY: the fetch is fresh, and callers pass a row that exists.
            let mask = unsafe { F::block_mask(filter, row / BLOCK, since) };
            mask & u64::MAX >> BLOCK.saturating_sub(end - row)
        };
        // SAFETY: the fetch is fresh.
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
            // SAFETY: the cache lists only tables of this world.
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
