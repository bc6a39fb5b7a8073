//! When each row of a column was last written.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The number of rows in a block. Bulk ticks, filter masks and parallel batches all work in whole
/// blocks.
pub(crate) const BLOCK: usize = 64;

/// A moment in a world's history. Each run of a system has one, from its place in the schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

#[derive(Clone, Default)]
struct Block {
    /// The newest write to any row of the block.
    newest: AtomicTick,
    /// The last write to all the rows at once.
    whole: AtomicTick,
}

/// A column's change ticks, for each row, each block and the whole column. A row's tick is the
/// later of its own and its block's `whole`.
#[derive(Clone, Default)]
pub struct Ticks {
    rows: Vec<AtomicTick>,
    blocks: Vec<Block>,
    newest: AtomicTick,
}

impl Ticks {
    pub(crate) fn grow_to(&mut self, capacity: usize) {
        let blocks = capacity.div_ceil(BLOCK).max(self.blocks.len());
        self.rows.reserve_exact(blocks * BLOCK - self.rows.len());
        self.rows.resize_with(blocks * BLOCK, AtomicTick::default);
        self.blocks.resize_with(blocks, Block::default);
    }

    /// A copy of the ticks of the first `len` rows.
    pub(crate) fn clone_rows(&self, len: usize) -> Self {
        let blocks = len.div_ceil(BLOCK);
        let (rows, blocks) = (self.rows[..blocks * BLOCK].to_vec(), self.blocks[..blocks].to_vec());
        Self { rows, blocks, newest: self.newest.clone() }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.rows[..]) + size_of_val(&self.blocks[..])
    }

    #[inline]
    pub(crate) fn newest(&self) -> Tick {
        self.newest.get()
    }

    #[inline]
    pub(crate) fn of_row(&self, row: usize) -> Tick {
        self.rows[row].get().max(self.blocks[row / BLOCK].whole.get())
    }

    #[inline]
    pub(crate) fn stamp_row(&self, row: usize, now: Tick) {
        self.rows[row].set(now);
        self.blocks[row / BLOCK].newest.raise(now);
        self.newest.raise(now);
    }

    /// The addresses of the three ticks that [`stamp_row`](Self::stamp_row) sets.
    pub(crate) fn row_tick_addresses(&self, row: usize) -> [*mut u64; 3] {
        [&self.rows[row], &self.blocks[row / BLOCK].newest, &self.newest].map(|s| s.0.as_ptr())
    }

    /// Stamps rows `start..end` of a table of `len` rows, by whole blocks where it can.
    pub(crate) fn stamp_rows(&self, start: usize, end: usize, len: usize, now: Tick) {
        let mut row = start;
        while row < end {
            let block = &self.blocks[row / BLOCK];
            let block_end = ((row / BLOCK + 1) * BLOCK).min(len);
            if row.is_multiple_of(BLOCK) && block_end <= end {
                block.whole.set(now);
            } else {
                self.rows[row..block_end.min(end)].iter().for_each(|cell| cell.set(now));
            }
            block.newest.set(now);
            row = block_end;
        }
        self.newest.raise(now);
    }

    /// Gives `row` the tick that its value had elsewhere.
    #[inline]
    pub(crate) fn place(&self, row: usize, tick: Tick) {
        let block = &self.blocks[row / BLOCK];
        if block.whole.get() > tick {
            self.spread_block_tick(row / BLOCK);
        }
        self.rows[row].set(tick);
        block.newest.raise(tick);
        self.newest.raise(tick);
    }

    /// Copies a block's `whole` tick to its rows and clears it, so that a row moved into the block
    /// does not inherit it.
    #[cold]
    fn spread_block_tick(&self, block: usize) {
        let whole = &self.blocks[block].whole;
        self.rows[block * BLOCK..][..BLOCK].iter().for_each(|cell| cell.raise(whole.get()));
        whole.set(Tick::NEVER);
    }

    /// A bit for each row of `block` written after `since`. Bits past the table's end mean nothing.
    #[inline]
    pub(crate) fn newer_rows(&self, block: usize, since: Tick) -> u64 {
        let ticks = &self.blocks[block];
        if ticks.newest.get() <= since {
            0
        } else if ticks.whole.get() > since {
            u64::MAX
        } else {
            let rows = self.rows[block * BLOCK..][..BLOCK].iter().rev();
            rows.fold(0, |mask, cell| mask << 1 | u64::from(cell.get() > since))
        }
    }
}
