//! The flags of one table's rows, a bit each.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::BLOCK;

/// A bit for each row and each of the world's flags. Flags are numbered by their position in
/// [`Tables::flags`](super::Tables::flags).
///
/// Bits past the last row are zero, so a new row starts with its flags off at no cost. The words are
/// atomic because a query may lend the rows of one word to different threads.
#[derive(Default)]
pub(crate) struct FlagBits {
    /// For each block of rows, a word for each flag. A row's flags thus lie close together.
    words: Vec<AtomicU64>,
    flags: usize,
    /// Bit `flag % 64` is set if that flag may be on in some row. A row move skips the others.
    in_use: AtomicU64,
}

impl FlagBits {
    pub(super) fn new(flags: usize) -> Self {
        Self { flags, ..Self::default() }
    }

    /// A copy with room for `rows` rows and `flags` flags, which are no fewer than are present.
    pub(super) fn resized(&self, rows: usize, flags: usize) -> Self {
        let mut copy = Self { in_use: self.in_use.load(Relaxed).into(), ..Self::new(flags) };
        copy.grow_to(rows);
        for flag in self.flags_in_use() {
            for block in 0..rows.div_ceil(BLOCK) {
                *copy.word_mut(flag, block) = self.word(flag, block);
            }
        }
        copy
    }

    pub(super) fn grow_to(&mut self, rows: usize) {
        let words = self.words.len().max(rows.div_ceil(BLOCK) * self.flags);
        self.words.resize_with(words, AtomicU64::default);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    /// How many flags there are, which is also the distance from one block's word to the next's.
    pub fn count(&self) -> usize {
        self.flags
    }

    /// The address of a flag's word in the first block. It may be used if the table has rows.
    pub fn first_word(&self, flag: usize) -> *const AtomicU64 {
        self.words.as_ptr().wrapping_add(flag)
    }

    /// It must be called before a flag is switched on through [`first_word`](Self::first_word).
    #[inline]
    pub fn mark_in_use(&self, flag: usize) {
        if self.in_use.load(Relaxed) >> (flag % 64) & 1 == 0 {
            self.in_use.fetch_or(1 << (flag % 64), Relaxed);
        }
    }

    /// Whether any flag may be on.
    #[inline]
    pub fn any_in_use(&self) -> bool {
        self.in_use.load(Relaxed) != 0
    }

    /// The flags that may be on in some row.
    #[inline]
    fn flags_in_use(&self) -> impl Iterator<Item = usize> + use<> {
        let (mut left, flags, mut next) = (self.in_use.load(Relaxed), self.flags, usize::MAX);
        std::iter::from_fn(move || {
            if next >= flags {
                next = (left != 0).then(|| left.trailing_zeros() as usize)?;
                left &= left - 1;
            }
            next += 64;
            Some(next - 64)
        })
    }

    #[inline]
    pub fn word(&self, flag: usize, block: usize) -> u64 {
        self.words[block * self.flags + flag].load(Relaxed)
    }

    #[inline]
    fn word_mut(&mut self, flag: usize, block: usize) -> &mut u64 {
        self.words[block * self.flags + flag].get_mut()
    }

    #[inline]
    pub fn get(&self, flag: usize, row: usize) -> bool {
        self.word(flag, row / BLOCK) >> (row % BLOCK) & 1 != 0
    }

    #[inline]
    pub(super) fn set(&mut self, flag: usize, row: usize, on: bool) {
        if on {
            self.mark_in_use(flag);
        }
        let word = self.word_mut(flag, row / BLOCK);
        *word = *word & !(1 << (row % BLOCK)) | u64::from(on) << (row % BLOCK);
    }

    /// Switches a flag on in row `first + n`, for each bit `n` of `bits`. Those rows must exist.
    pub(super) fn set_bits(&mut self, flag: usize, first: usize, bits: u64) {
        let shifted = u128::from(bits) << (first % BLOCK);
        for (bits, block) in
            [shifted as u64, (shifted >> 64) as u64].into_iter().zip(first / BLOCK..)
        {
            if bits != 0 {
                self.mark_in_use(flag);
                *self.word_mut(flag, block) |= bits;
            }
        }
    }

    /// Gives the new row `to` of `target` the flags of `row`.
    #[inline]
    pub(super) fn copy_row(&self, row: usize, target: &mut Self, to: usize) {
        for flag in self.flags_in_use().filter(|&flag| self.get(flag, row)) {
            target.set(flag, to, true);
        }
    }

    /// Moves the flags of the last row into `row`, which may be the same one.
    #[inline]
    pub(super) fn swap_remove(&mut self, row: usize, last: usize) {
        for flag in self.flags_in_use() {
            self.set(flag, row, self.get(flag, last));
            self.set(flag, last, false);
        }
    }

    /// Moves the flags of all `count` rows of `source` to the new rows from `start` on.
    pub(super) fn append(&mut self, start: usize, source: &mut Self, count: usize) {
        for flag in source.flags_in_use() {
            for block in 0..count.div_ceil(BLOCK) {
                self.set_bits(flag, start + block * BLOCK, source.word(flag, block));
            }
        }
        source.clear(count);
    }

    /// Switches off the flags of all `len` rows. Flags stay marked as in use, since a query may
    /// still hold their addresses.
    pub(super) fn clear(&mut self, len: usize) {
        if self.any_in_use() {
            self.words[..len.div_ceil(BLOCK) * self.flags].fill_with(AtomicU64::default);
        }
    }
}
