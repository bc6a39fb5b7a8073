//! Task graphs: order, overlap and affinity.

use std::sync::Mutex;
use std::thread;

use filbert_jobs::Affinity::{Any, Caller};
use filbert_jobs::{Pool, TaskGraph, TaskId};

use crate::support::{Count, Flag, Random, pause, pools, watchdog};

#[test]
fn random_graphs_run_each_task_once_after_its_predecessors_and_where_it_asked() {
    watchdog(|| {
        let mut random = Random(7);
        let mut graph = TaskGraph::new();
        let caller = thread::current().id();
        for pool in pools() {
            for _ in 0..60 {
                graph.clear();
                let (mut ids, mut tasks) = (Vec::new(), Vec::new());
                for len in 0..random.below(50) {
                    // An edge may come twice.
                    let edges = random.below(4).min(len);
                    let after: Vec<TaskId> = (0..edges).map(|_| ids[random.below(len)]).collect();
                    let affinity = if random.below(5) == 0 { Caller } else { Any };
                    ids.push(graph.add(affinity, &after));
                    tasks.push((affinity, after, random.below(4) == 0));
                }
                let runs = Count::many(tasks.len());
                for round in 1..=5 {
                    pool.run_graph(&mut graph, |task| {
                        let (affinity, after, dawdles) = &tasks[task.index()];
                        assert!(after.iter().all(|earlier| runs[earlier.index()].get() == round));
                        assert!(*affinity == Any || thread::current().id() == caller);
                        if *dawdles {
                            thread::yield_now();
                        }
                        runs[task.index()].add();
                    });
                    assert!(runs.iter().all(|count| count.get() == round));
                }
            }
        }
    });
}

#[test]
fn a_serial_pool_runs_tasks_in_index_order() {
    let mut graph = TaskGraph::new();
    let first = graph.add(Any, &[]);
    graph.add(Any, &[first]);
    graph.add(Caller, &[]);
    let order = Mutex::new(Vec::new());
    Pool::serial().run_graph(&mut graph, |task| order.lock().unwrap().push(task.index()));
    assert_eq!(*order.lock().unwrap(), [0, 1, 2]);
}

#[test]
fn a_callers_task_overlaps_with_one_on_every_worker() {
    for pool in pools() {
        let mut graph = TaskGraph::new();
        let gate = graph.add(Any, &[]);
        for _ in 1..pool.threads() {
            graph.add(Any, &[gate]);
        }
        graph.add(Caller, &[gate]);
        let arrived = Count::default();
        pool.run_graph(&mut graph, |task| {
            if task == gate { pause() } else { arrived.meet(pool.threads()) }
        });
        assert_eq!(arrived.get(), pool.threads());
    }
}

#[test]
fn a_sleeping_caller_wakes_for_its_own_task() {
    watchdog(|| {
        let mut graph = TaskGraph::new();
        let hold = graph.add(Caller, &[]);
        let slow = graph.add(Any, &[]);
        graph.add(Caller, &[slow]);
        let (started, done) = (Flag::default(), Flag::default());
        Pool::new(2).run_graph(&mut graph, |task| match task {
            _ if task == hold => started.wait(),
            _ if task == slow => {
                started.raise();
                pause();
            }
            _ => done.raise(),
        });
        assert!(done.is_raised());
    });
}

#[test]
#[should_panic(expected = "task 0 can't wait for task 0, which isn't in its graph")]
fn a_task_from_another_graph_is_refused() {
    let stranger = TaskGraph::new().add(Any, &[]);
    TaskGraph::new().add(Any, &[stranger]);
}
