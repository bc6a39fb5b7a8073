//! Loops, reductions, `join` and the pool's own life.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use filbert_jobs::{Pool, worker_index};

use crate::support::{Count, Random, pause, pools};

#[test]
fn every_row_is_visited_once_on_1_to_16_threads() {
    const GRAIN: usize = 64;
    for pool in (1..=16).map(Pool::new) {
        for len in [0, 1, 2, GRAIN - 1, GRAIN, GRAIN + 1, 5_000] {
            let visits = Count::many(len);
            pool.for_each(len, |row| visits[row].add());
            pool.for_each_range(len, GRAIN, |rows| {
                assert_eq!((rows.start % GRAIN, rows.end), (0, len.min(rows.start + GRAIN)));
                visits[rows].iter().for_each(Count::add);
            });
            assert!(visits.iter().all(|count| count.get() == 2), "{len} rows on {pool:?}");

            let mut rows = vec![1; len];
            pool.for_each_chunk_mut(&mut rows, GRAIN, |offset, chunk| {
                chunk.iter_mut().zip(offset..).for_each(|(row, index)| *row += index);
            });
            assert!(rows.into_iter().eq(1..=len));
        }
    }
}

#[test]
fn extreme_lengths_and_grains_neither_overflow_nor_divide_by_zero() {
    for pool in pools() {
        let lengths =
            |len, grain| pool.reduce(len, grain, |r| vec![r.len()], |a, b| [a, b].concat());
        assert_eq!(lengths(0, 0), None);
        assert_eq!(lengths(2, 0), Some(vec![1, 1]));
        assert_eq!(lengths(5, usize::MAX), Some(vec![5]));
        assert_eq!(lengths(usize::MAX, usize::MAX - 1), Some(vec![usize::MAX - 1, 1]));
    }
    assert_eq!([0, 1, 5].map(|threads| Pool::new(threads).threads()), [1, 1, 5]);
}

#[test]
fn float_sums_have_the_same_bits_on_every_pool() {
    let mut random = Random(1);
    let values: Vec<f32> = (0..10_000).map(|_| 1.0 / (1 + random.below(1_000)) as f32).collect();
    let sum = |rows: Range<usize>| values[rows].iter().sum::<f32>();
    let wanted: f32 = values.chunks(7).map(|chunk| chunk.iter().sum::<f32>()).sum();
    assert_ne!(wanted, sum(0..values.len()), "the grouping must matter for this to be a test");
    for pool in pools() {
        assert_eq!(pool.reduce(values.len(), 7, sum, |a, b| a + b), Some(wanted));
        let large = pool.reduce(values.len(), 7, |r| [sum(r); 64], |a, b| [a[0] + b[63]; 64]);
        assert_eq!(large, Some([wanted; 64]));
    }
}

#[test]
fn recursive_joins_return_both_results_however_deep() {
    fn fibonacci(pool: &Pool, n: u32) -> u32 {
        if n < 2 {
            return n;
        }
        let (a, b) = pool.join(|| fibonacci(pool, n - 1), || fibonacci(pool, n - 2));
        a + b
    }
    fn depth(pool: &Pool, n: u32) -> u32 {
        let (below, here) = pool.join(|| if n > 1 { depth(pool, n - 1) } else { 0 }, || 1);
        below + here
    }
    for pool in pools() {
        assert_eq!(fibonacci(&pool, 20), 6_765);
        // Deeper than the pool has slots for.
        assert_eq!(depth(&pool, 150), 150);
    }
}

#[test]
fn every_thread_joins_a_loop_even_from_sleep() {
    for pool in pools() {
        for _ in 0..3 {
            pause();
            let (arrived, lanes) = (Count::default(), Mutex::new(Vec::new()));
            pool.for_each(pool.threads(), |_| {
                arrived.meet(pool.threads());
                lanes.lock().unwrap().push(worker_index());
            });
            let mut lanes = lanes.into_inner().unwrap();
            lanes.sort();
            assert!(lanes.into_iter().eq([None].into_iter().chain((1..pool.threads()).map(Some))));
        }
    }
}

#[test]
fn workers_stop_with_the_last_clone() {
    thread_local!(static HELD: RefCell<Option<Arc<()>>> = const { RefCell::new(None) });
    let (token, arrived, pool) = (Arc::new(()), Count::default(), Pool::new(4));
    let clone = pool.clone();
    drop(pool);
    clone.for_each(4, |_| {
        arrived.meet(4);
        HELD.set(worker_index().map(|_| Arc::clone(&token)));
    });
    assert_eq!(Arc::strong_count(&token), 4);
    drop(clone);
    assert_eq!(Arc::strong_count(&token), 1);
}
