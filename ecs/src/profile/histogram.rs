//! Sums up any number of durations in a fixed amount of memory.

use std::time::Duration;

/// Each doubling of time has `1 << FINE_BITS` buckets, so a bucket is at most 1/32 wide.
const FINE_BITS: u32 = 5;

/// How long the calls of something took. All but `p99` are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// How many times it ran.
    pub calls: u64,
    /// The sum of all calls.
    pub total: Duration,
    /// The average call.
    pub mean: Duration,
    /// 99% of calls took no longer. It is at most 1/32 too high, and never too low.
    pub p99: Duration,
    /// The slowest call.
    pub max: Duration,
}

impl Timing {
    /// The key that tables are sorted by. A first call often loads or compiles something, which
    /// would hide the steady cost, so the slowest call only breaks ties.
    pub(super) fn rank(&self) -> (Duration, Duration) {
        (self.total - self.max, self.max)
    }

    /// The total time, with the slowest call replaced by the mean of the others.
    pub(crate) fn steady_total(&self) -> Duration {
        match self.calls {
            0 | 1 => self.total,
            calls => (self.total - self.max).mul_f64(calls as f64 / (calls - 1) as f64),
        }
    }
}

#[derive(Default)]
pub(super) struct Histogram {
    total: u64,
    max: u64,
    /// Grows to the slowest call's bucket: 15 kB at most.
    buckets: Vec<u64>,
}

#[inline]
fn bucket_of(nanoseconds: u64) -> usize {
    let shift = (nanoseconds | 1 << FINE_BITS).ilog2() - FINE_BITS;
    ((u64::from(shift) << FINE_BITS) + (nanoseconds >> shift)) as usize
}

fn highest_in(bucket: usize) -> u64 {
    let shift = (bucket >> FINE_BITS).saturating_sub(1);
    let lowest = ((bucket - (shift << FINE_BITS)) as u64) << shift;
    lowest + ((1 << shift) - 1)
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, nanoseconds: u64) {
        let bucket = bucket_of(nanoseconds);
        if nanoseconds >= self.max {
            self.max = nanoseconds;
            self.buckets.resize(bucket + 1, 0);
        }
        self.buckets[bucket] += 1;
        self.total = self.total.saturating_add(nanoseconds);
    }

    pub fn timing(&self) -> Timing {
        let calls: u64 = self.buckets.iter().sum();
        let (wanted, mut seen) = (calls - calls / 100, 0);
        let bucket = self.buckets.iter().position(|count| {
            seen += count;
            seen >= wanted
        });
        Timing {
            calls,
            total: Duration::from_nanos(self.total),
            mean: Duration::from_nanos(self.total / calls.max(1)),
            p99: Duration::from_nanos(bucket.map_or(0, highest_in).min(self.max)),
            max: Duration::from_nanos(self.max),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_tile_every_duration() {
        for bucket in 0..bucket_of(u64::MAX) {
            assert_eq!(bucket_of(highest_in(bucket)), bucket);
            assert_eq!(bucket_of(highest_in(bucket) + 1), bucket + 1);
        }
        assert_eq!(highest_in(bucket_of(u64::MAX)), u64::MAX);
        assert!((bucket_of(u64::MAX) + 1) * size_of::<u64>() <= 15 * 1024);
    }

    #[test]
    fn figures_match_those_of_the_sorted_calls() {
        assert_eq!(Histogram::default().timing(), Timing::default());
        let mut random = 1_u64;
        for count in [1_usize, 2, 99, 100, 101, 250, 10_000] {
            let mut next = || {
                random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                random >> (30 + (random >> 20) % 34)
            };
            let mut calls: Vec<_> = (0..count).map(|_| next()).collect();
            let mut histogram = Histogram::default();
            calls.iter().for_each(|&call| histogram.add(call));
            calls.sort_unstable();

            let (timing, total) = (histogram.timing(), calls.iter().sum::<u64>());
            let exact = [total, total / count as u64, calls[count - 1]].map(Duration::from_nanos);
            assert_eq!(timing.calls, count as u64);
            assert_eq!([timing.total, timing.mean, timing.max], exact);
            let p99 = Duration::from_nanos(calls[(count * 99).div_ceil(100) - 1]);
            assert!((p99..=p99 + p99 / 32).contains(&timing.p99), "{timing:?}, not {p99:?}");
        }
    }
}
