//! The totals of the `tiny_systems` workload. They are outside every library's world, so the
//! systems need no write access and may all run at once.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::data::{Checksum, Vector};

/// How many systems there are.
pub const SYSTEMS: usize = 100;

#[repr(align(128))]
struct Total(AtomicU32);

static TOTALS: [Total; SYSTEMS] = [const { Total(AtomicU32::new(0)) }; SYSTEMS];

/// Adds what `system` has just read to its total.
#[inline]
pub fn report(system: usize, sum: Checksum) {
    let total = &TOTALS[system].0;
    total.store(total.load(Relaxed).wrapping_add(sum.0), Relaxed);
}

/// Takes each system's total since the last call.
pub fn totals() -> Vec<Vector> {
    TOTALS.iter().flat_map(|total| Checksum(total.0.swap(0, Relaxed)).rows()).collect()
}
