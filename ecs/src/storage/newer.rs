//! Compares a block's change ticks with vector instructions.
#![allow(unsafe_code)]

use super::BLOCK;

/// A bit for each of `ticks` that is above `since`. All of them are below 2⁶³.
#[inline]
pub(super) fn newer_than(ticks: &[u64; BLOCK], since: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2, which is all that the function needs.
        return unsafe { with_avx2(ticks, since) };
    }
    portable(ticks, since)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2(ticks: &[u64; BLOCK], since: u64) -> u64 {
    use std::arch::x86_64::*;

    let since = _mm256_set1_epi64x(since as i64);
    let mut mask = 0;
    for (index, four) in ticks.as_chunks::<4>().0.iter().enumerate() {
        // SAFETY: `four` is 32 readable bytes, and this load needs no alignment.
        let four = unsafe { _mm256_loadu_si256(four.as_ptr().cast()) };
        let newer = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(four, since)));
        mask |= (newer as u64) << (4 * index);
    }
    mask
}

/// It is kept out of line, so that the other path saves no registers for it.
#[inline(never)]
fn portable(ticks: &[u64; BLOCK], since: u64) -> u64 {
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
