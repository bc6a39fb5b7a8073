//! Writes to a word of flags whose rows are lent to several threads.
//!
//! `tests/loom.rs` includes this file, and gives it loom's atomics.

use super::{AtomicU64, Relaxed};

/// Sets or clears some bits that the caller has borrowed. Other threads may own the word's other
/// bits, so the write is atomic. That is slow, so it is skipped if nothing would change.
#[inline]
pub(super) fn set_bits(word: &AtomicU64, bits: u64, on: bool) {
    let differing = (word.load(Relaxed) ^ if on { u64::MAX } else { 0 }) & bits;
    if differing != 0 {
        word.fetch_xor(differing, Relaxed);
    }
}
