//! Times calls that follow each other on one thread, with few readings of the system's clock.
//!
//! Reading that clock takes longer than a small system does. So it is read only before the first
//! call and after the last, and the time is divided among the calls by the CPU's cheaper cycle
//! counter. The counter's rate need not be known, or be the same on every core.
#![allow(unsafe_code)]

use std::time::{Duration, Instant};

use super::TrackId;
use super::recorder::nanoseconds;

pub(crate) struct Laps {
    started: Instant,
    first_count: u64,
    /// The counter after each call, and the call's track unless it was skipped.
    ends: Vec<(u64, Option<TrackId>)>,
}

impl Laps {
    pub(super) fn new() -> Self {
        Self { started: Instant::now(), first_count: 0, ends: Vec::new() }
    }

    #[inline]
    fn count(&self) -> u64 {
        cfg_select! {
            // SAFETY: every x86-64 CPU has `rdtsc`, and the instruction touches no memory.
            all(target_arch = "x86_64", not(miri)) => unsafe { std::arch::x86_64::_rdtsc() },
            _ => nanoseconds(self.started.elapsed()),
        }
    }

    #[inline]
    pub fn start(&mut self) {
        self.ends.clear();
        self.started = Instant::now();
        self.first_count = self.count();
    }

    #[inline]
    pub fn lap(&mut self, track: Option<TrackId>) {
        self.ends.push((self.count(), track));
    }

    /// When the first call began, and how long ago that is.
    #[inline]
    pub(super) fn stop(&self) -> (Instant, Duration) {
        (self.started, self.started.elapsed())
    }

    /// Each call's track, start and length in nanoseconds, given the total time of all the calls.
    #[inline]
    pub(super) fn share(&self, total: Duration) -> impl Iterator<Item = (TrackId, u64, u64)> {
        let total = nanoseconds(total);
        let counted = |count: u64| count.saturating_sub(self.first_count) as f64;
        let scale = total as f64 / self.ends.last().map_or(0.0, |end| counted(end.0)).max(1.0);
        let mut previous = 0;
        self.ends.iter().filter_map(move |&(count, track)| {
            // The counter can step back when the thread moves to another core.
            let end = ((counted(count) * scale + 0.5) as u64).clamp(previous, total);
            let start = std::mem::replace(&mut previous, end);
            Some((track?, start, end - start))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(counts: &[(u64, bool)]) -> Vec<(u64, u64)> {
        let ends = counts.iter().map(|&(count, ran)| (count, ran.then_some(TrackId::FRAME)));
        let laps = Laps { first_count: 100, ends: ends.collect(), ..Laps::new() };
        laps.share(Duration::from_nanos(1000)).map(|(_, start, length)| (start, length)).collect()
    }

    #[test]
    fn time_is_shared_by_the_counter() {
        assert_eq!(shares(&[(130, true), (160, false), (400, true)]), [(0, 100), (200, 800)]);
    }

    #[test]
    fn a_counter_that_jumps_or_stands_still_stays_within_the_total() {
        let jumps = [(150, true), (7, true), (u64::MAX, true), (200, true)];
        assert_eq!(shares(&jumps), [(0, 500), (500, 0), (500, 500), (1000, 0)]);
        assert_eq!(shares(&[(100, true)]), [(0, 0)]);
    }
}
