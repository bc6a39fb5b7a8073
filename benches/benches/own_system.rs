//! Times one system, on a fresh world each time. Copy this file to measure a system of your own.

use criterion::{Criterion, criterion_group, criterion_main};
use filbert_ecs::prelude::*;
use filbert_ecs::profile::SystemBench;

struct Health(u32);

fn bury(all: Query<(Entity, &Health)>, mut commands: Commands) {
    for (entity, _) in all.iter().filter(|(_, health)| health.0 == 0) {
        commands.despawn(entity);
    }
}

fn own_system(criterion: &mut Criterion) {
    let mut bench = SystemBench::new(bury, || {
        let mut world = World::new();
        world.spawn_batch((0..10_000).map(|index| (Health(index % 10),)));
        world
    });
    assert_eq!(bench.outcome().len(), 9_000);
    criterion.bench_function("own_system/bury", |bencher| bencher.iter_custom(|n| bench.time(n)));
}

criterion_group!(benches, own_system);
criterion_main!(benches);
