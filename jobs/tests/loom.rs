//! Models that run the pool's real code under loom, through every interleaving up to a bound.
//!
//! Results go through loom's cells, which fail on any two accesses that the pool hasn't ordered. A
//! lost wake-up shows as a deadlock. `scripts/loom` runs these.

#![cfg(loom)]
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use filbert_jobs::Affinity::{self, Any, Caller};
use filbert_jobs::{Pool, TaskGraph, worker_index};
use loom::cell::Cell;
use loom::sync::{Condvar, Mutex};

/// Plain counters, with no synchronisation of their own.
struct Cells<const N: usize>([Cell<u32>; N]);

// SAFETY: loom runs one thread at a time, and stops the model at an access that would race.
unsafe impl<const N: usize> Sync for Cells<N> {}

impl<const N: usize> Cells<N> {
    fn new() -> Self {
        Self(std::array::from_fn(|_| Cell::new(0)))
    }

    fn get(&self, index: usize) -> u32 {
        self.0[index].get()
    }

    fn add(&self, index: usize, amount: u32) {
        self.0[index].set(self.get(index) + amount);
    }

    fn all(&self) -> [u32; N] {
        std::array::from_fn(|index| self.get(index))
    }
}

/// Blocks until that many threads have come, so the model deadlocks unless the pool brings them.
#[derive(Default)]
struct Meeting(Mutex<usize>, Condvar);

impl Meeting {
    fn of(&self, threads: usize) {
        let mut arrived = self.0.lock().unwrap();
        *arrived += 1;
        self.1.notify_all();
        while *arrived < threads {
            arrived = self.1.wait(arrived).unwrap();
        }
    }
}

fn model(threads: usize, preemptions: usize, test: fn(&Pool)) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 10_000;
    builder.check(move || {
        let pool = Pool::new(threads);
        test(&pool);
        // Stopping has a model of its own; exploring it here would multiply every search.
        loom::stop_exploring();
    });
}

/// Reaches the states with every worker asleep without spending preemptions on getting there.
fn let_others_sleep() {
    loom::thread::yield_now();
}

#[test]
fn workers_stop_at_any_moment() {
    model(1, 3, |_| drop(Pool::new(3)));
    model(1, 3, |_| Pool::new(2).for_each(2, |_| ()));
}

#[test]
fn loops_reuse_a_slot_and_publish_their_writes() {
    model(2, 2, |pool| {
        let cells = Cells::<2>::new();
        pool.for_each(2, |index| cells.add(index, 1));
        pool.for_each(2, |index| cells.add(1 - index, 1));
        assert_eq!(cells.all(), [2, 2]);
    });
}

#[test]
fn no_wake_up_is_lost() {
    model(2, 4, |pool| {
        let meeting = Meeting::default();
        pool.for_each(2, |_| meeting.of(2));
    });
}

#[test]
fn one_of_two_sleepers_is_woken() {
    model(3, 1, |pool| {
        let_others_sleep();
        let meeting = Meeting::default();
        pool.for_each(2, |_| meeting.of(2));
    });
}

#[test]
fn woken_workers_wake_the_rest() {
    model(3, 1, |pool| {
        let_others_sleep();
        let meeting = Meeting::default();
        pool.for_each(3, |_| meeting.of(3));
    });
}

#[test]
fn nested_loops_finish_even_with_the_board_full() {
    model(2, 1, |pool| {
        let cells = Cells::<4>::new();
        pool.for_each(2, |outer| pool.for_each(2, |inner| cells.add(outer * 2 + inner, 1)));
        assert_eq!(cells.all(), [1; 4]);
    });
}

#[test]
fn a_waiting_owner_comes_to_help_a_nested_loop() {
    model(2, 2, |pool| {
        let meeting = Meeting::default();
        pool.join(|| (), || pool.for_each(2, |_| meeting.of(2)));
    });
}

#[test]
fn two_callers_share_a_worker() {
    fn call(pool: &Pool) {
        let (cells, caller) = (Cells::<2>::new(), loom::thread::current().id());
        pool.for_each(2, |index| {
            assert!(worker_index().is_some() || loom::thread::current().id() == caller);
            cells.add(index, 1);
        });
        assert_eq!(cells.all(), [1, 1]);
    }
    model(2, 1, |pool| {
        let shared = Arc::new(pool.clone());
        let other = loom::thread::spawn(move || call(&shared));
        call(pool);
        other.join().unwrap();
    });
}

#[test]
fn a_waiting_owner_leaves_a_strangers_loop_alone() {
    model(2, 1, |pool| {
        let (inside, over) = (Arc::new(Meeting::default()), Arc::new(Meeting::default()));
        let owner = loom::thread::current().id();
        let shared = (pool.clone(), Arc::clone(&inside), Arc::clone(&over));
        let stranger = loom::thread::spawn(move || {
            let (pool, inside, over) = shared;
            inside.of(3);
            pool.for_each(2, |_| {
                assert_ne!(loom::thread::current().id(), owner);
                let_others_sleep();
            });
            over.of(2);
        });
        pool.for_each(2, |index| {
            inside.of(3);
            if index == 1 {
                over.of(2);
            }
        });
        stranger.join().unwrap();
    });
}

#[test]
fn a_diamond_orders_its_tasks_and_keeps_the_callers_on_the_caller() {
    fn diamond(pool: &Pool, last: Affinity) {
        let mut graph = TaskGraph::new();
        let top = graph.add(Any, &[]);
        let sides = [graph.add(Any, &[top]), graph.add(Any, &[top])];
        graph.add(last, &sides);
        let cells = Cells::<4>::new();
        pool.run_graph(&mut graph, |task| match task.index() {
            0 => cells.add(0, 1),
            3 => {
                assert!(last == Any || worker_index().is_none());
                cells.add(3, cells.get(1) + cells.get(2));
            }
            side => cells.add(side, cells.get(0) + 1),
        });
        assert_eq!(cells.all(), [1, 2, 2, 4]);
    }
    model(2, 2, |pool| diamond(pool, Any));
    model(2, 2, |pool| diamond(pool, Caller));
    model(3, 1, |pool| diamond(pool, Caller));
}

#[test]
fn a_callers_task_overlaps_with_another() {
    model(2, 3, |pool| {
        let mut graph = TaskGraph::new();
        let gate = graph.add(Any, &[]);
        graph.add(Any, &[gate]);
        graph.add(Caller, &[gate]);
        let meeting = Meeting::default();
        pool.run_graph(&mut graph, |task| {
            if task != gate {
                meeting.of(2);
            }
        });
    });
}

#[test]
fn a_workers_panic_reaches_the_caller() {
    model(2, 2, |pool| {
        let body = |index| {
            if index > 0 {
                resume_unwind(Box::new(index))
            }
        };
        let payload = catch_unwind(AssertUnwindSafe(|| pool.for_each(3, body))).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&1_usize));
    });
}
