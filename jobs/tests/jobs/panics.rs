//! A panic reaches the caller, late enough and only once, and spoils nothing.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use filbert_jobs::Affinity::{Any, Caller};
use filbert_jobs::{Pool, TaskGraph};

use crate::support::{Count, Flag, fail, failure, pause, pools, watchdog};

fn assert_every_thread_works(pool: &Pool) {
    let arrived = Count::default();
    pool.for_each(pool.threads(), |_| arrived.meet(pool.threads()));
}

#[test]
fn the_panic_of_the_lowest_index_arrives_through_nested_loops() {
    for pool in pools() {
        for first in [0, 1, 37, 99] {
            let body = |i: usize, j: usize| {
                if i >= first && j >= 4 {
                    fail(i * 10 + j);
                }
            };
            let inner = |i| pool.for_each(10, |j| body(i, j));
            assert_eq!(failure(|| pool.for_each(100, inner)), first * 10 + 4);
        }
        assert_every_thread_works(&pool);
    }
}

#[test]
fn a_graph_unwinds_only_when_no_task_runs_and_can_run_again() {
    for failing in [Caller, Any] {
        let (pool, mut graph) = (Pool::new(3), TaskGraph::new());
        let faulty = graph.add(failing, &[]);
        let slow = graph.add(Any, &[]);
        graph.add(Caller, &[faulty]);
        let (started, finished, dependent) = (Flag::default(), Flag::default(), Flag::default());
        let task = |task| {
            if task == faulty {
                started.wait();
                fail(5);
            } else if task == slow {
                started.raise();
                pause();
                finished.raise();
            } else {
                dependent.raise();
            }
        };
        assert_eq!(failure(|| pool.run_graph(&mut graph, task)), 5);
        assert!(finished.is_raised() && !dependent.is_raised());

        let runs = Count::many(3);
        pool.run_graph(&mut graph, |task| runs[task.index()].add());
        assert!(runs.iter().all(|count| count.get() == 1));
    }
}

#[test]
fn partial_results_are_dropped_once_when_a_reduction_or_a_join_panics() {
    for pool in pools() {
        let token = Arc::new(());
        let map = |rows: std::ops::Range<usize>| match rows.start {
            300 => fail(1),
            _ => Arc::clone(&token),
        };
        assert_eq!(failure(|| drop(pool.reduce(600, 1, map, |a, _| a))), 1);
        assert_eq!(failure(|| drop(pool.reduce(200, 1, map, |_, _| fail(2)))), 2);
        assert_eq!(failure(|| drop(pool.join(|| Arc::clone(&token), || fail(3)))), 3);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn a_payload_that_panics_when_dropped_kills_no_worker() {
    struct Bomb(bool);
    impl Drop for Bomb {
        fn drop(&mut self) {
            if self.0 {
                resume_unwind(Box::new(()));
            }
        }
    }
    watchdog(|| {
        let (pool, arrived) = (Pool::new(4), Count::default());
        let explode = |index| {
            arrived.meet(4);
            resume_unwind(Box::new(Bomb(index > 0)));
        };
        let payload = catch_unwind(AssertUnwindSafe(|| pool.for_each(4, explode))).unwrap_err();
        assert!(payload.is::<Bomb>());
        assert_every_thread_works(&pool);
    });
}
