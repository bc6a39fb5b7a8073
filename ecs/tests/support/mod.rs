//! What the tests of the ECS and of the scene share.
#![allow(dead_code)]

pub mod meter;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// SplitMix64: the same numbers for a seed on every machine.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 20) as f32 / (1 << 20) as f32
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// Sleeps about once in `rarity` calls. It is unseeded on purpose: no result may depend on it.
pub fn dawdle(rarity: u64) {
    use std::hash::{BuildHasher, RandomState};
    let bits = RandomState::new().hash_one(0);
    if bits.is_multiple_of(rarity) {
        std::thread::sleep(Duration::from_micros(bits >> 57));
    }
}

/// The message with which `work` panics.
#[track_caller]
pub fn panic_of<T>(work: impl FnOnce() -> T) -> String {
    let Err(panic) = catch_unwind(AssertUnwindSafe(work)) else { panic!("it did not panic") };
    let text = panic.downcast_ref::<&str>().map(ToString::to_string);
    text.or_else(|| panic.downcast_ref::<String>().cloned()).unwrap_or_default()
}

/// Fails the test, rather than hanging it, if `work` deadlocks.
pub fn with_watchdog(work: impl FnOnce() + Send + 'static) {
    let (alive, ended) = std::sync::mpsc::channel::<()>();
    let thread = std::thread::spawn(move || {
        let _alive = alive;
        work();
    });
    let outcome = ended.recv_timeout(Duration::from_secs(600));
    assert_ne!(outcome, Err(std::sync::mpsc::RecvTimeoutError::Timeout), "it never finished");
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}
