//! What it costs to hand work to other threads: Filbert's pool beside rayon, with as many threads.

use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use filbert_bench_workloads::threads;
use filbert_jobs::{Affinity, Pool, TaskGraph};
use rayon::prelude::*;

const TASKS: usize = 64;

#[repr(align(128))]
struct Counter(AtomicU64);

/// Times `runs` calls of `dispatch`, which must run each of `TASKS` tasks once.
fn time(runs: u64, rounds: u64, mut dispatch: impl FnMut(&(dyn Fn(usize) + Sync))) -> Duration {
    let counters = [const { Counter(AtomicU64::new(0)) }; TASKS];
    let counters = black_box(&counters);
    let task = |index: usize| {
        black_box((0..rounds).fold(index as u64, |x, _| black_box(x.wrapping_mul(31))));
        counters[index].0.store(counters[index].0.load(Relaxed) + 1, Relaxed);
    };
    let start = Instant::now();
    (0..runs).for_each(|_| dispatch(&task));
    let elapsed = start.elapsed();
    assert!(counters.iter().all(|counter| counter.0.load(Relaxed) == runs));
    elapsed
}

fn on_rayon(task: &(dyn Fn(usize) + Sync)) {
    (0..TASKS).into_par_iter().for_each(task);
}

fn dispatch(criterion: &mut Criterion) {
    let pool = Pool::new(threads());
    let rayon = rayon::ThreadPoolBuilder::new().num_threads(threads()).build().unwrap();
    let mut graph = TaskGraph::new();
    for _ in 0..TASKS {
        graph.add(Affinity::Any, &[]);
    }

    for (name, rounds) in [("dispatch_empty", 0), ("dispatch_short", 500)] {
        let mut group = criterion.benchmark_group(name);
        let mut case = |name: &str, timer: &mut dyn FnMut(u64) -> Duration| {
            group.bench_function(name, |bencher| bencher.iter_custom(&mut *timer));
        };
        case("filbert", &mut |runs| time(runs, rounds, |task| pool.for_each(TASKS, task)));
        case("filbert_graph", &mut |runs| {
            time(runs, rounds, |task| pool.run_graph(&mut graph, |id| task(id.index())))
        });
        case("rayon", &mut |runs| time(runs, rounds, |task| rayon.install(|| on_rayon(task))));
        // This is rayon's best case: the caller is already one of its workers.
        case("rayon_inside", &mut |runs| rayon.install(|| time(runs, rounds, on_rayon)));
        case("one_thread", &mut |runs| time(runs, rounds, |task| (0..TASKS).for_each(task)));
    }
}

criterion_group!(benches, dispatch);
criterion_main!(benches);
