//! Compares a block's change ticks with vector instructions.
#![allow(unsafe_code)]

use super::BLOCK;

/// A bit for each of `ticks` that is above `since`. All of them are below 2⁶³.
#[cfg(target_arch = "x86_64")]
#[inline]
pub(super) fn newer_than(ticks: &[u64; BLOCK], since: u64) -> u64 {
    use std::arch::x86_64::*;

    // SSE2 cannot compare 64-bit numbers, but `since - tick` is negative just where the tick is
    // newer. Saturating packs keep the signs while they narrow 16 differences to 16 bytes.
    #[inline]
    #[target_feature(enable = "sse2")]
    fn sixteen(ticks: &[u64; 16], since: u64) -> u64 {
        let two = |at: usize| {
            let ticks = _mm_set_epi64x(ticks[at + 1] as i64, ticks[at] as i64);
            _mm_castsi128_ps(_mm_sub_epi64(_mm_set1_epi64x(since as i64), ticks))
        };
        let four = |at| _mm_castps_si128(_mm_shuffle_ps::<0b11_01_11_01>(two(at), two(at + 2)));
        let eight = |at| _mm_packs_epi32(four(at), four(at + 4));
        _mm_movemask_epi8(_mm_packs_epi16(eight(0), eight(8))) as u64
    }
    let groups = ticks.as_chunks().0.iter().rev();
    // SAFETY: every x86-64 CPU has SSE2.
    groups.fold(0, |mask, group| mask << 16 | unsafe { sixteen(group, since) })
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) use portable as newer_than;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline]
pub(super) fn portable(ticks: &[u64; BLOCK], since: u64) -> u64 {
    ticks.iter().rev().fold(0, |mask, &tick| mask << 1 | u64::from(tick > since))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_comparison_agrees_with_the_portable_one() {
        let edges = [0, 1, 1 << 15, 1 << 31, (1 << 32) - 1, 1 << 32, 1 << 47, 1 << 62];
        for stride in 1..20 {
            let ticks = std::array::from_fn(|row| edges[(row * stride + row / 7) % edges.len()]);
            for since in edges {
                assert_eq!(newer_than(&ticks, since), portable(&ticks, since));
            }
        }
    }
}
