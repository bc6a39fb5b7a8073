//! When each row of a column was last written.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::newer::newer_than;
use super::pages;
use crate::RawTicks;

/// The number of rows in a block. Bulk ticks, filter masks and parallel batches all work in whole
/// blocks.
pub(crate) const BLOCK: usize = 64;

/// A moment in a world's history. Each run of a system has one, from its place in the schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Tick(pub(crate) u64);

impl Tick {
    /// Before everything.
    pub const NEVER: Self = Self(0);

    /// The tick as a number.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub(crate) fn after(self, steps: usize) -> Self {
        Self(self.0 + steps as u64)
    }
}

/// A tick that parallel writers share. They all store the same value, so no ordering is needed.
#[derive(Default)]
#[repr(transparent)]
struct AtomicTick(AtomicU64);

impl AtomicTick {
    #[inline]
    fn get(&self) -> Tick {
        Tick(self.0.load(Relaxed))
    }

    #[inline]
    fn set(&self, tick: Tick) {
        self.0.store(tick.0, Relaxed);
    }

    /// Reads first, so that threads do not fight over the cache line.
    #[inline]
    fn raise(&self, tick: Tick) {
        if self.get() < tick {
            self.set(tick);
        }
    }
}

impl Clone for AtomicTick {
    fn clone(&self) -> Self {
        Self(AtomicU64::new(self.get().0))
    }
}

// `RawTicks` relies on `newest` coming first.
#[derive(Clone, Default)]
#[repr(C)]
struct Block {
    /// No row of the block was written later than this.
    newest: AtomicTick,
    /// The last write to all the rows at once.
    whole: AtomicTick,
}

impl Block {
    /// The tick of every row, if the block can tell that they all have the same.
    #[inline]
    fn uniform(&self) -> Option<Tick> {
        Some(self.whole.get()).filter(|&whole| whole == self.newest.get())
    }

    #[inline]
    fn stamp_whole(&self, tick: Tick) {
        self.whole.set(tick);
        self.newest.set(tick);
    }
}

/// A column's change ticks, for each row, each block and the whole column. A row's tick is the
/// later of its own and its block's `whole`.
#[derive(Clone, Default)]
pub struct Ticks {
    /// They are allocated when a row first differs from its block. Many columns are only ever
    /// written whole, and never need them.
    rows: OnceLock<Vec<AtomicTick>>,
    blocks: Vec<Block>,
    /// No row was written later than this.
    newest: AtomicTick,
}

/// Gives `rows` a tick for each row of this many blocks.
fn grow_rows(rows: &mut Vec<AtomicTick>, blocks: usize) {
    pages::reserve_exact(rows, blocks * BLOCK - rows.len());
    rows.resize_with(blocks * BLOCK, AtomicTick::default);
}

impl Ticks {
    pub(crate) const BLOCK_STRIDE: usize = size_of::<Block>() / size_of::<Tick>();

    pub(crate) fn grow_to(&mut self, capacity: usize) {
        let blocks = capacity.div_ceil(BLOCK).max(self.blocks.len());
        if let Some(rows) = self.rows.get_mut() {
            grow_rows(rows, blocks);
        }
        self.blocks.resize_with(blocks, Block::default);
    }

    /// A copy of the ticks of the first `len` rows.
    pub(crate) fn clone_rows(&self, len: usize) -> Self {
        let blocks = self.blocks[..len.div_ceil(BLOCK)].to_vec();
        let needs_rows = blocks.iter().any(|block| block.uniform().is_none());
        let rows = needs_rows.then(|| pages::copy_of(&self.rows()[..blocks.len() * BLOCK]));
        let rows = rows.map_or_else(OnceLock::new, OnceLock::from);
        Self { rows, blocks, newest: self.newest.clone() }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.rows.get().map_or(0, |rows| size_of_val(&rows[..])) + size_of_val(&self.blocks[..])
    }

    #[inline]
    fn rows(&self) -> &[AtomicTick] {
        self.rows.get_or_init(|| {
            let mut rows = Vec::new();
            grow_rows(&mut rows, self.blocks.len());
            rows
        })
    }

    #[inline]
    pub(crate) fn newest(&self) -> Tick {
        self.newest.get()
    }

    #[inline]
    pub(crate) fn of_row(&self, row: usize) -> Tick {
        let block = &self.blocks[row / BLOCK];
        block.uniform().unwrap_or_else(|| self.rows()[row].get().max(block.whole.get()))
    }

    #[inline]
    pub(crate) fn stamp_row(&self, row: usize, now: Tick) {
        self.rows()[row].set(now);
        self.blocks[row / BLOCK].newest.set(now);
        self.newest.raise(now);
    }

    /// Stamps the row `first + bit` for each bit of `mask`. Those rows lie within one block.
    pub(crate) fn stamp_scattered(&self, first: usize, mut mask: u64, now: Tick) {
        let rows = &self.rows()[first..];
        while mask != 0 {
            rows[mask.trailing_zeros() as usize].set(now);
            mask &= mask - 1;
        }
        self.blocks[first / BLOCK].newest.set(now);
        self.newest.raise(now);
    }

    /// The addresses of the ticks that [`stamp_row`](Self::stamp_row) sets.
    pub(crate) fn addresses(&self) -> RawTicks {
        RawTicks {
            rows: self.rows().as_ptr().cast_mut().cast(),
            blocks: self.blocks.as_ptr().cast_mut().cast(),
            column: self.newest.0.as_ptr(),
        }
    }

    /// The address of the ticks of rows `start..end`, of which there is at least one. To stamp one
    /// of them, store `now` in it.
    ///
    /// Their blocks and the column are stamped here, once, as if some row will be written. That
    /// leaves a single store for each write.
    #[inline]
    pub(crate) fn lend_rows(&self, start: usize, end: usize, now: Tick) -> NonNull<Tick> {
        let rows = NonNull::from(&self.rows()[start..end]).cast();
        self.blocks[start / BLOCK..end.div_ceil(BLOCK)].iter().for_each(|it| it.newest.set(now));
        self.newest.raise(now);
        rows
    }

    /// Stamps rows `start..end` of a table of `len` rows, by whole blocks where it can.
    pub(crate) fn stamp_rows(&self, start: usize, end: usize, len: usize, now: Tick) {
        let mut row = start;
        while row < end {
            let block = &self.blocks[row / BLOCK];
            let block_end = ((row / BLOCK + 1) * BLOCK).min(len);
            if row.is_multiple_of(BLOCK) && block_end <= end {
                block.stamp_whole(now);
            } else if block.whole.get() != now {
                self.rows()[row..block_end.min(end)].iter().for_each(|cell| cell.set(now));
                block.newest.set(now);
            }
            row = block_end;
        }
        self.newest.raise(now);
    }

    /// Gives `row` this tick. No row after it is in use.
    #[inline]
    pub(crate) fn push(&self, row: usize, tick: Tick) {
        if row.is_multiple_of(BLOCK) {
            self.begin_block(row / BLOCK, tick);
        } else {
            self.place(row, tick);
        }
    }

    #[inline(never)]
    fn begin_block(&self, block: usize, tick: Tick) {
        // Rows that have since left the block may have had later ticks.
        if let Some(rows) = self.rows.get().filter(|_| self.blocks[block].newest.get() > tick) {
            rows[block * BLOCK..][..BLOCK].iter().for_each(|cell| cell.set(Tick::NEVER));
        }
        self.blocks[block].stamp_whole(tick);
        self.newest.raise(tick);
    }

    /// Gives `row` the tick that its value had elsewhere.
    #[inline]
    pub(crate) fn place(&self, row: usize, tick: Tick) {
        let block = &self.blocks[row / BLOCK];
        if block.uniform() == Some(tick) {
            return;
        }
        if block.whole.get() > tick {
            self.spread_block_tick(row / BLOCK);
        }
        self.rows()[row].set(tick);
        block.newest.raise(tick);
        self.newest.raise(tick);
    }

    /// Copies a block's `whole` tick to its rows and clears it, so that a row moved into the block
    /// does not inherit it.
    #[cold]
    fn spread_block_tick(&self, block: usize) {
        let whole = &self.blocks[block].whole;
        self.rows()[block * BLOCK..][..BLOCK].iter().for_each(|cell| cell.raise(whole.get()));
        whole.set(Tick::NEVER);
    }

    /// A bit for each row of `block` written after `since`. Bits past the table's end mean nothing.
    ///
    /// # Safety
    /// No other thread writes the ticks of the block's rows until this returns.
    #[inline]
    pub(crate) unsafe fn newer_rows(&self, block: usize, since: Tick) -> u64 {
        let ticks = &self.blocks[block];
        if ticks.newest.get() <= since {
            0
        } else if ticks.whole.get() > since {
            u64::MAX
        } else {
            // SAFETY: the caller rules out writers of the block's ticks.
            unsafe { self.compare_rows(block, since) }
        }
    }

    /// It is kept out of line, so that a query's loop stays small.
    ///
    /// # Safety
    /// No other thread writes the ticks of the block's rows until this returns.
    #[inline(never)]
    unsafe fn compare_rows(&self, block: usize, since: Tick) -> u64 {
        let rows = &self.rows()[block * BLOCK..][..BLOCK];
        // SAFETY: an `AtomicTick` is laid out as a `u64`, the slice has `BLOCK` of them, and the
        // caller rules out writers, so plain loads race with nothing.
        newer_than(unsafe { &*rows.as_ptr().cast() }, since.0)
    }
}
