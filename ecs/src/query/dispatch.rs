//! Chooses the width of vector for each loop, by timing its first runs.
//!
//! AVX-512 doubles the speed of a loop that writes whole components. But in one that writes only
//! some fields, the compiler uses scatter instructions, which are slower than no vectors at all.
//! Nothing in a loop's type tells the two apart. Every width gives the same results, so a choice by
//! the clock affects nothing but speed.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use rustc_hash::FxBuildHasher;

use super::simd::{SimdLevel, dispatch_simd};

/// The most loops that a world tries. Any others use AVX2.
const SLOTS: usize = 512;
/// How many slots a loop may look at to find its own.
const PROBES: usize = 8;

/// A round is one run at each width. AVX-512 must win most of eight, so that noise seldom picks it.
const WINS_NEEDED: u8 = 5;
const LOSSES_ALLOWED: u8 = 3;

/// How AVX-512 has done against AVX2 in one loop. It is stored as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Score {
    /// Tells loops apart. It is zero only in a vacant slot.
    tag: u16,
    wins: u8,
    losses: u8,
    /// The nanoseconds that this round's first run took, or zero before that run.
    first_run: u32,
}

impl Score {
    #[inline]
    fn new(tag: u16) -> Self {
        Self { tag, wins: 0, losses: 0, first_run: 0 }
    }

    #[inline]
    fn won(tag: u16) -> Self {
        Self { wins: WINS_NEEDED, ..Self::new(tag) }
    }

    #[inline]
    fn lost(tag: u16) -> Self {
        Self { losses: LOSSES_ALLOWED + 1, ..Self::new(tag) }
    }

    #[inline]
    fn to_bits(self) -> u64 {
        let counts = u32::from(self.wins) << 8 | u32::from(self.losses);
        u64::from(self.first_run) << 32 | u64::from(u32::from(self.tag) << 16 | counts)
    }

    fn from_bits(bits: u64) -> Self {
        let (tag, first_run) = ((bits >> 16) as u16, (bits >> 32) as u32);
        Self { tag, wins: (bits >> 8) as u8, losses: bits as u8, first_run }
    }

    fn verdict(self) -> Option<SimdLevel> {
        let won = (self == Self::won(self.tag)).then_some(SimdLevel::Avx512);
        won.or((self == Self::lost(self.tag)).then_some(SimdLevel::Avx2))
    }

    /// The widths take turns to go first, so that work which alternates or shrinks favours neither.
    fn next_level(self) -> SimdLevel {
        let avx2_is_first = (self.wins + self.losses).is_multiple_of(2);
        if avx2_is_first == (self.first_run == 0) { SimdLevel::Avx2 } else { SimdLevel::Avx512 }
    }

    /// The score after a run at `next_level`. A win takes a lead of a tenth.
    fn after_run(self, nanoseconds: u32) -> Self {
        let nanoseconds = nanoseconds.max(1);
        if self.first_run == 0 {
            return Self { first_run: nanoseconds, ..self };
        }
        let (avx2, avx512) = match self.next_level() {
            SimdLevel::Avx512 => (self.first_run, nanoseconds),
            _ => (nanoseconds, self.first_run),
        };
        match avx512 < avx2 - avx2 / 10 {
            true if self.wins + 1 == WINS_NEEDED => Self::won(self.tag),
            true => Self { wins: self.wins + 1, first_run: 0, ..self },
            false if self.losses == LOSSES_ALLOWED => Self::lost(self.tag),
            false => Self { losses: self.losses + 1, first_run: 0, ..self },
        }
    }
}

/// One timed run of a loop.
struct Trial<'a> {
    slot: &'a AtomicU64,
    /// What the slot held at the start.
    bits: u64,
    score: Score,
    start: Instant,
}

impl Trial<'_> {
    #[cold]
    fn finish(self) {
        let nanoseconds = self.start.elapsed().as_nanos().try_into().unwrap_or(u32::MAX);
        let score = self.score.after_run(nanoseconds);
        // If another thread has scored a run meanwhile, this one is dropped.
        _ = self.slot.compare_exchange(self.bits, score.to_bits(), Relaxed, Relaxed);
    }
}

/// Runs a world's loops with the vector instructions that it allows.
#[derive(Clone)]
pub(crate) struct Dispatcher {
    /// The CPU supports it.
    level: SimdLevel,
    /// Each loop's score, if loops choose between AVX2 and `level`, which is then AVX-512. A score
    /// guards no other memory, so it needs no ordering.
    scores: Option<Arc<[AtomicU64; SLOTS]>>,
}

impl Default for Dispatcher {
    fn default() -> Self {
        let level = SimdLevel::preferred();
        // A program that is compiled for AVX-512 has one copy of each loop.
        let has_choice = level == SimdLevel::Avx512 && !cfg!(target_feature = "avx512vl");
        Self { level, scores: has_choice.then(|| Arc::new([const { AtomicU64::new(0) }; SLOTS])) }
    }
}

impl Dispatcher {
    /// Runs every loop at this level. Panics if the CPU does not support it.
    pub fn fixed(level: SimdLevel) -> Self {
        assert!(
            level.is_supported(),
            "this CPU cannot run `SimdLevel::{level:?}`; choose from `SimdLevel::supported()`"
        );
        Self { level, scores: None }
    }

    /// The widest level that a loop may run at.
    #[inline]
    pub fn level(&self) -> SimdLevel {
        self.level
    }

    /// Runs a loop, which is known by the type of its closure.
    #[inline(always)]
    pub fn run<R, W: FnOnce() -> R>(&self, work: W) -> R {
        let (mut level, mut trial) = (self.level, None);
        if let Some(scores) = &self.scores {
            let hash = FxBuildHasher.hash_one(typeid::of::<W>());
            let (index, tag) = (hash as usize % SLOTS, (hash >> 32) as u16 | 1);
            let bits = scores[index].load(Relaxed);
            if bits == Score::lost(tag).to_bits() {
                level = SimdLevel::Avx2;
            } else if bits != Score::won(tag).to_bits() {
                level = choose(scores, index, tag, &mut trial);
            }
        }
        // SAFETY: the CPU supports `self.level`. The only other level is AVX2, and only if
        // `self.level` is AVX-512, whose support includes AVX2's.
        let result = unsafe { dispatch_simd(level, work) };
        if let Some(trial) = trial {
            trial.finish();
        }
        result
    }
}

/// The level for a loop's next run. It starts a trial if the loop has no verdict yet.
#[cold]
fn choose<'a>(
    scores: &'a [AtomicU64; SLOTS],
    index: usize,
    tag: u16,
    trial: &mut Option<Trial<'a>>,
) -> SimdLevel {
    for slot in (index..index + PROBES).map(|index| &scores[index % SLOTS]) {
        let bits = slot.load(Relaxed);
        let score = if bits == 0 { Score::new(tag) } else { Score::from_bits(bits) };
        if score.tag == tag {
            return score.verdict().unwrap_or_else(|| {
                *trial = Some(Trial { slot, bits, score, start: Instant::now() });
                score.next_level()
            });
        }
    }
    SimdLevel::Avx2
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict on a loop whose runs take `time(run, is_avx512)`, and the runs that it needed.
    fn verdict(time: impl Fn(u32, bool) -> u32) -> (SimdLevel, u32) {
        let mut score = Score::new(7);
        for run in 0..=16 {
            if let Some(level) = score.verdict() {
                return (level, run);
            }
            let next = score.after_run(time(run, score.next_level() == SimdLevel::Avx512));
            score = Score::from_bits(next.to_bits());
        }
        panic!("there is no verdict after eight rounds");
    }

    #[test]
    fn avx512_is_chosen_only_where_it_clearly_wins() {
        use SimdLevel::{Avx2, Avx512};
        assert_eq!(verdict(|_, wide| if wide { 500 } else { 1000 }), (Avx512, 10));
        assert_eq!(verdict(|_, wide| if wide { u32::MAX } else { 1000 }), (Avx2, 8));
        assert_eq!(verdict(|_, wide| if wide { 950 } else { 1000 }), (Avx2, 8));
        assert_eq!(verdict(|_, _| 0), (Avx2, 8));
        // Work that alternates or shrinks is no reason to choose it, and a stall is none to refuse.
        assert_eq!(verdict(|run, _| 1000 >> (run % 2)).0, Avx2);
        assert_eq!(verdict(|run, _| 1 << (20 - run)).0, Avx2);
        let stalls = |run, wide| if run == 1 { 99_000 } else { 1000 >> u32::from(wide) };
        assert_eq!(verdict(stalls), (Avx512, 12));
    }

    #[test]
    fn loops_that_collide_keep_their_own_verdicts() {
        let scores = [const { AtomicU64::new(0) }; SLOTS];
        let last = SLOTS - 1;
        scores[last].store(Score::lost(1).to_bits(), Relaxed);
        scores[0].store(Score::won(3).to_bits(), Relaxed);
        let mut trial = None;
        assert_eq!(choose(&scores, last, 1, &mut trial), SimdLevel::Avx2);
        assert_eq!(choose(&scores, last, 3, &mut trial), SimdLevel::Avx512);
        assert!(trial.is_none());
        assert_eq!(choose(&scores, last, 5, &mut trial), SimdLevel::Avx2);
        trial.unwrap().finish();
        assert_eq!(Score::from_bits(scores[1].load(Relaxed)).tag, 5);
    }
}
