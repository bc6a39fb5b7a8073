//! Work inside work, and what a waiting thread may and may not pick up.

use std::thread;

use filbert_jobs::Affinity::{Any, Caller};
use filbert_jobs::{Pool, TaskGraph};

use crate::support::{Count, Flag, pause, pools, wait_until, watchdog};

fn independent(tasks: usize) -> TaskGraph {
    let mut graph = TaskGraph::new();
    for _ in 0..tasks {
        graph.add(Any, &[]);
    }
    graph
}

#[test]
fn more_tasks_with_loops_than_threads_finish_10_000_frames() {
    watchdog(|| {
        for (threads, frames) in [(1, 10_000), (2, 10_000), (3, 10_000), (16, 500)] {
            let (pool, mut graph, rows) = (Pool::new(threads), independent(32), Count::many(32));
            for _ in 0..frames {
                pool.run_graph(&mut graph, |task| pool.for_each(3, |_| rows[task.index()].add()));
            }
            assert!(rows.iter().all(|count| count.get() == frames * 3));
        }
    });
}

#[test]
fn outside_threads_share_pools_that_call_each_other() {
    watchdog(|| {
        let other = Pool::new(2);
        for pool in pools() {
            // More callers than the pool has slots.
            let totals = Count::many(80);
            let call = |total: &Count| {
                pool.run_graph(&mut independent(3), |_| {
                    other.for_each(2, |_| {
                        pool.run_graph(&mut independent(2), |_| pool.for_each(5, |_| total.add()));
                    });
                    thread::yield_now();
                });
                assert_eq!(total.get(), 60);
            };
            thread::scope(|scope| {
                totals.iter().for_each(|total| drop(scope.spawn(|| call(total))));
            });
        }
    });
}

#[test]
fn a_waiting_caller_helps_the_loop_inside_a_workers_task() {
    let pool = Pool::new(2);
    let mut graph = TaskGraph::new();
    let hold = graph.add(Caller, &[]);
    graph.add(Any, &[]);
    let (started, arrived) = (Flag::default(), Count::default());
    pool.run_graph(&mut graph, |task| {
        if task == hold {
            return started.wait();
        }
        started.raise();
        pause();
        pool.for_each(2, |_| arrived.meet(2));
    });
    assert_eq!(arrived.get(), 2);
}

/// Were it to, a task that holds a lock around its loop could meet another that wants the lock.
#[test]
fn a_thread_waiting_in_a_loop_leaves_unrelated_work_alone() {
    let pool = Pool::new(2);
    let (both_inside, offered, ended) = (Count::default(), Flag::default(), Flag::default());
    thread::scope(|scope| {
        let waiter = scope.spawn(|| {
            pool.for_each(2, |index| {
                both_inside.meet(2);
                if index == 1 {
                    offered.wait();
                    pause();
                }
            });
            ended.raise();
        });
        let waiter = waiter.thread().id();
        wait_until(|| both_inside.get() == 2);
        pool.run_graph(&mut independent(8), |_| {
            assert_ne!(thread::current().id(), waiter);
            pool.for_each(8, |_| {
                assert_ne!(thread::current().id(), waiter);
                offered.raise();
                ended.wait();
            });
        });
    });
}
