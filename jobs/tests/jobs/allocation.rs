//! No call of a pool allocates, on any of its threads.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use filbert_jobs::{Affinity, Pool, TaskGraph};

use crate::support::{Count, pause};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// Other tests allocate at the same time, so only this test's threads are counted.
thread_local!(static COUNTED: Cell<bool> = const { Cell::new(false) });

struct Counting;

// SAFETY: every request goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(usize::from(COUNTED.get()), SeqCst);
        // SAFETY: the caller guarantees that the layout's size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller passes a block that `alloc` got from `System` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn frames_allocate_nothing() {
    let (pool, arrived) = (Pool::new(4), Count::default());
    let mut graph = TaskGraph::new();
    let first = graph.add(Affinity::Any, &[]);
    for affinity in [Affinity::Any, Affinity::Caller, Affinity::Any] {
        graph.add(affinity, &[first]);
    }
    pool.for_each(4, |_| {
        arrived.meet(4);
        COUNTED.set(true);
    });

    for frame in 0..100 {
        if frame % 50 == 0 {
            pause();
        }
        pool.run_graph(&mut graph, |_| {
            let mut rows = [0; 600];
            pool.for_each_chunk_mut(&mut rows, 16, |_, chunk| chunk.fill(1));
            let sum = || pool.reduce(600, 1, |range| rows[range.start], |a, b| a + b);
            assert_eq!(pool.join(sum, || Pool::serial().threads()), (Some(600), 1));
        });
    }
    assert_eq!(ALLOCATIONS.load(SeqCst), 0);

    black_box(Box::new(0));
    assert_eq!(ALLOCATIONS.load(SeqCst), 1, "the counter must count");
}
