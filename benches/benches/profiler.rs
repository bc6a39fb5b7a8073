//! What the profiler costs, on 100 systems that each read 16 entities, as in `tiny_systems`.
//! Throughput is counted in systems. The profiler's cost for each system is the difference from the
//! `off` case, divided by 100.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;

const SYSTEMS: usize = 100;

struct Value(u32);

#[inline(always)]
fn sum(values: Query<&Value>) {
    black_box(values.iter().map(|value| value.0).sum::<u32>());
}

fn sum_in_scope(values: Query<&Value>, scopes: &Scopes) {
    let _scope = scopes.enter("sum");
    sum(values);
}

fn many<M>(system: impl IntoSystem<M> + Copy, most_spans: Option<usize>) -> Schedule {
    let mut schedule = Schedule::new();
    (0..SYSTEMS).for_each(|_| _ = schedule.add(Stage::Update, system));
    if let Some(most_spans) = most_spans {
        schedule.start_profiling_with_trace(most_spans);
    }
    schedule
}

fn profiler(criterion: &mut Criterion) {
    let pool = Pool::new(filbert_bench_workloads::threads());
    let mut group = criterion.benchmark_group("profiler");
    group.throughput(Throughput::Elements(SYSTEMS as u64));
    for (name, mut schedule) in [
        ("off", many(sum, None)),
        ("on", many(sum, Some(0))),
        ("trace", many(sum, Some(1_000_000))),
        ("scope_off", many(sum_in_scope, None)),
        ("scope_on", many(sum_in_scope, Some(0))),
    ] {
        let mut world = World::new();
        world.set_pool(pool.clone());
        world.spawn_batch((0..16).map(|index| (Value(index),)));
        let mut frames = 0;
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                frames += 1;
                schedule.run(&mut world).unwrap();
            });
        });
        if let Some(profile) = schedule.profile() {
            let calls = profile.systems.iter().map(|system| system.timing.calls);
            assert_eq!(calls.sum::<u64>(), frames * SYSTEMS as u64);
        }
    }
}

criterion_group!(benches, profiler);
criterion_main!(benches);
