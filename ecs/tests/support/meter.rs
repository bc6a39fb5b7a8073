//! Counts the allocations of one test's threads, whatever other tests do meanwhile.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use filbert_ecs::Pool;

thread_local!(static METER: Cell<Option<&'static Meter>> = const { Cell::new(None) });

pub struct Meter {
    allocations: AtomicUsize,
    live_bytes: AtomicIsize,
}

impl Meter {
    pub const fn new() -> Self {
        Self { allocations: AtomicUsize::new(0), live_bytes: AtomicIsize::new(0) }
    }

    /// Starts counting for the caller and every worker of `pool`.
    pub fn watch(&'static self, pool: &Pool) {
        METER.set(Some(self));
        let watched = AtomicUsize::new(1);
        while watched.load(Relaxed) < pool.threads() {
            pool.for_each(4 * pool.threads(), |_| {
                watched.fetch_add(METER.replace(Some(self)).is_none().into(), Relaxed);
                std::thread::sleep(Duration::from_millis(1));
            });
        }
    }

    pub fn allocations(&self) -> usize {
        self.allocations.load(Relaxed)
    }

    pub fn live_bytes(&self) -> isize {
        self.live_bytes.load(Relaxed)
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes every call to the system's allocator. `realloc` is built on these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(meter) = METER.get() {
            meter.allocations.fetch_add(1, Relaxed);
            meter.live_bytes.fetch_add(layout.size() as isize, Relaxed);
        }
        // SAFETY: the caller guarantees that the layout's size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        if let Some(meter) = METER.get() {
            meter.live_bytes.fetch_sub(layout.size() as isize, Relaxed);
        }
        // SAFETY: the caller passes a block that `alloc` got from `System` with this layout.
        unsafe { System.dealloc(memory, layout) }
    }
}
