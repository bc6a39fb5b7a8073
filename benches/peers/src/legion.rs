//! The workloads on legion. Its change filter reports whole archetypes, so it has no `changed_sparse`.

use filbert_bench_workloads::Workload::*;
use filbert_bench_workloads::data::{self, Checksum, Vector};
use filbert_bench_workloads::{Suite, components, for_each_mark, tiny};
use legion::world::Duplicate;
use legion::{
    Entity, EntityStore, IntoQuery, IntoSoa, Query, Resources, Schedule, SystemBuilder, World,
};

components!();

struct State {
    world: World,
    entities: Vec<Entity>,
    movers: Query<(&'static mut Position, &'static Velocity)>,
    count: usize,
    sum: Checksum,
}

fn empty(count: usize) -> State {
    let (world, movers) = (World::default(), Query::new());
    State { world, entities: Vec::new(), movers, count, sum: Checksum::default() }
}

fn filled(count: usize) -> State {
    let mut state = empty(count);
    state.entities = state.world.extend((0..count).map(body)).to_vec();
    state
}

fn fragmented(count: usize) -> State {
    let mut state = filled(count);
    for (index, &entity) in state.entities.iter().enumerate() {
        for_each_mark!(index % data::ARCHETYPES, |mark| state
            .world
            .entry(entity)
            .unwrap()
            .add_component(mark));
    }
    state
}

fn shuffled(count: usize) -> State {
    let state = filled(count);
    State { entities: data::shuffled(&state.entities), ..state }
}

fn digests(world: &World) -> Vec<Vector> {
    <(&Matrix, &Position, &Rotation, &Velocity)>::query().iter(world).map(digest).collect()
}

fn positions(s: &mut State) -> Vec<Vector> {
    <&Position>::query().iter(&s.world).map(|p| p.0).collect()
}

fn healths(s: &mut State) -> Vec<Vector> {
    let mut query = <(&Position, Option<&Health>)>::query();
    query.iter(&s.world).map(|(p, health)| data::with_health(&p.0, health.map(|h| h.0))).collect()
}

pub(crate) fn add_cases(suite: &mut Suite) {
    let all = |s: &mut State| digests(&s.world);
    suite.add(SpawnBatch, "legion", empty, spawn_batch, all);
    suite.add(SpawnBatch, "legion_columns", empty, spawn_columns, all);
    suite.add(SpawnSingle, "legion", empty, spawn_single, all);
    suite.add(Despawn, "legion", filled, despawn, all);
    for (workload, set_up) in [(Iterate, filled as fn(_) -> _), (Fragmented, fragmented)] {
        suite.add(workload, "legion", set_up, iterate, positions);
        suite.add(workload, "legion_slices", set_up, iterate_slices, positions);
    }
    suite.add(RandomGet, "legion", shuffled, random_get, |s| s.sum.rows());
    suite.add(RandomGet, "legion_query", shuffled, random_get_by_query, |s| s.sum.rows());
    suite.add(AddRemove, "legion", filled, add_remove, healths);
    suite.add(AddRemoveBulk, "legion", filled, add_remove, healths);
    suite.add(TinySystems, "legion", tiny_systems, run_systems, |_| tiny::totals());
    suite.add(TinySystems, "legion_serial", serial_systems, run_systems, |_| tiny::totals());
    suite.add(HeavyParallel, "legion", filled, heavy, positions);
    let two_worlds = |count| (filled(count).world, World::default());
    suite.add(Snapshot, "legion", two_worlds, snapshot, |(_, copy)| digests(copy));
}

fn spawn_batch(s: &mut State, _: usize) {
    s.world.extend((0..s.count).map(body));
}

fn spawn_columns(s: &mut State, _: usize) {
    let columns: (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = (0..s.count).map(body).collect();
    s.world.extend(columns.into_soa());
}

fn spawn_single(s: &mut State, _: usize) {
    for index in 0..s.count {
        s.world.push(body(index));
    }
}

fn despawn(s: &mut State, _: usize) {
    for &entity in &s.entities {
        assert!(s.world.remove(entity));
    }
}

fn iterate(s: &mut State, _: usize) {
    s.movers.for_each_mut(&mut s.world, |(p, v)| data::advance(&mut p.0, &v.0));
}

fn iterate_slices(s: &mut State, _: usize) {
    for chunk in s.movers.iter_chunks_mut(&mut s.world) {
        let (ps, vs) = chunk.into_components();
        ps.iter_mut().zip(vs).for_each(|(p, v)| data::advance(&mut p.0, &v.0));
    }
}

fn random_get(s: &mut State, _: usize) {
    s.sum = s.entities.iter().fold(Checksum::default(), |sum, &entity| {
        sum.plus(&s.world.entry_ref(entity).unwrap().get_component::<Position>().unwrap().0)
    });
}

fn random_get_by_query(s: &mut State, _: usize) {
    let mut query = <&Position>::query();
    let add = |sum: Checksum, &entity| sum.plus(&query.get(&s.world, entity).unwrap().0);
    s.sum = s.entities.iter().fold(Checksum::default(), add);
}

fn add_remove(s: &mut State, step: usize) {
    for &entity in &s.entities {
        let mut entry = s.world.entry(entity).unwrap();
        if step.is_multiple_of(2) {
            entry.add_component(Health(data::HEALTH));
        } else {
            entry.remove_component::<Health>();
        }
    }
}

type Scheduled = (World, Resources, Schedule);

fn tiny_system(index: usize) -> impl legion::systems::ParallelRunnable {
    SystemBuilder::new("tiny").with_query(<&Position>::query()).build(move |_, world, (), query| {
        let mut sum = Checksum::default();
        query.for_each(world, |p| sum = sum.plus(&p.0));
        tiny::report(index, sum);
    })
}

fn tiny_systems(count: usize) -> Scheduled {
    let mut schedule = Schedule::builder();
    for index in 0..tiny::SYSTEMS {
        schedule.add_system(tiny_system(index));
    }
    (filled(count).world, Resources::default(), schedule.build())
}

fn serial_systems(count: usize) -> Scheduled {
    let mut schedule = Schedule::builder();
    for index in 0..tiny::SYSTEMS {
        schedule.add_thread_local(tiny_system(index));
    }
    (filled(count).world, Resources::default(), schedule.build())
}

fn run_systems((world, resources, schedule): &mut Scheduled, _: usize) {
    schedule.execute(world, resources);
}

fn heavy(s: &mut State, _: usize) {
    s.movers.par_for_each_mut(&mut s.world, |(p, v)| data::relax(&mut p.0, &v.0));
}

fn snapshot((world, copy): &mut (World, World), _: usize) {
    let mut merger = Duplicate::default();
    merger.register_copy::<Matrix>();
    merger.register_copy::<Position>();
    merger.register_copy::<Rotation>();
    merger.register_copy::<Velocity>();
    copy.clone_from(world, &legion::any(), &mut merger);
}
