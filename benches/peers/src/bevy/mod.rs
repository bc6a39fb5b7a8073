//! The ECS workloads on Bevy, with its threads on.

mod access;
mod edits;
mod links;
mod systems;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor, SystemExecutor};
use bevy_tasks::{ComputeTaskPool, TaskPool};
use filbert_bench_workloads::Workload::*;
use filbert_bench_workloads::data::{self, Checksum, RandomSubsets, Vector};
use filbert_bench_workloads::{Suite, components, for_each_mark, tiny};

components!(#[derive(Component)]);

struct State {
    world: World,
    entities: Vec<Entity>,
    movers: QueryState<(&'static mut Position, &'static Velocity)>,
    positions: QueryState<&'static Position>,
    count: usize,
    sum: Checksum,
}

fn empty(count: usize) -> State {
    ComputeTaskPool::get_or_init(TaskPool::default);
    let mut world = World::new();
    let (movers, positions) = (world.query(), world.query());
    State { world, entities: Vec::new(), movers, positions, count, sum: Checksum::default() }
}

fn filled(count: usize) -> State {
    let mut state = empty(count);
    state.entities = state.world.spawn_batch((0..count).map(body)).collect();
    state
}

fn fragmented(count: usize) -> State {
    let mut state = filled(count);
    for (index, &entity) in state.entities.iter().enumerate() {
        for_each_mark!(index % data::ARCHETYPES, |mark| state
            .world
            .entity_mut(entity)
            .insert(mark));
    }
    state
}

fn shuffled(count: usize) -> State {
    let state = filled(count);
    State { entities: data::shuffled(&state.entities), ..state }
}

fn shuffled_fragmented(count: usize) -> State {
    let state = fragmented(count);
    State { entities: data::shuffled(&state.entities), ..state }
}

/// Every entity has a `Health` of zero.
fn healthy(count: usize) -> State {
    let mut state = filled(count);
    state.world.insert_batch(state.entities.iter().map(|&entity| (entity, Health(0))));
    state
}

fn digests(s: &mut State) -> Vec<Vector> {
    let mut query = s.world.query::<(&Matrix, &Position, &Rotation, &Velocity)>();
    query.iter(&s.world).map(digest).collect()
}

fn positions(s: &mut State) -> Vec<Vector> {
    s.positions.iter(&s.world).map(|p| p.0).collect()
}

fn healths(s: &mut State) -> Vec<Vector> {
    let mut query = s.world.query::<(&Position, Option<&Health>)>();
    query.iter(&s.world).map(|(p, health)| data::with_health(&p.0, health.map(|h| h.0))).collect()
}

pub(crate) fn add_cases(suite: &mut Suite) {
    access::add_cases(suite);
    edits::add_cases(suite);
    links::add_cases(suite);
    systems::add_cases(suite);
    suite.add(SpawnBatch, "bevy", empty, spawn_batch, digests);
    suite.add(SpawnSingle, "bevy", empty, spawn_single, digests);
    suite.add(Despawn, "bevy", filled, despawn, digests);
    for (workload, set_up) in [(Iterate, filled as fn(_) -> _), (Fragmented, fragmented)] {
        suite.add(workload, "bevy", set_up, iterate, positions);
        suite.add(workload, "bevy_slices", set_up, iterate_slices, positions);
    }
    suite.add(RandomGet, "bevy", shuffled, random_get, |s| s.sum.rows());
    suite.add(RandomGet, "bevy_world", shuffled, random_get_from_world, |s| s.sum.rows());
    suite.add(AddRemove, "bevy", filled, add_remove, healths);
    suite.add(EngineAddRemove, "bevy", filled, add_remove, healths);
    suite.add(AddRemoveBulk, "bevy", filled, add_remove_bulk, healths);
    suite.add(ChangedSparse, "bevy", ChangedSparseCase::new, ChangedSparseCase::filter, |w| {
        w.seen.clone()
    });
    suite.add(
        ChangedSparse,
        "bevy_slices",
        ChangedSparseCase::new,
        ChangedSparseCase::scan_ticks,
        |w| w.seen.clone(),
    );
    let threaded = |count| tiny_systems(count, MultiThreadedExecutor::new());
    suite.add(TinySystems, "bevy", threaded, run_systems, |_| tiny::totals());
    let serial = |count| tiny_systems(count, SingleThreadedExecutor::new());
    suite.add(TinySystems, "bevy_serial", serial, run_systems, |_| tiny::totals());
    suite.add(HeavyParallel, "bevy", filled, heavy, positions);
    suite.add(HeavyParallel, "bevy_slices", filled, heavy_slices, positions);
}

fn spawn_batch(s: &mut State, _: usize) {
    s.world.spawn_batch((0..s.count).map(body));
}

fn spawn_single(s: &mut State, _: usize) {
    for index in 0..s.count {
        s.world.spawn(body(index));
    }
}

fn despawn(s: &mut State, _: usize) {
    for &entity in &s.entities {
        assert!(s.world.despawn(entity));
    }
}

fn iterate(s: &mut State, _: usize) {
    s.movers.iter_mut(&mut s.world).for_each(|(mut p, v)| data::advance(&mut p.0, &v.0));
}

/// Skips change ticks, as Filbert does by default.
fn iterate_slices(s: &mut State, _: usize) {
    for (mut ps, vs) in s.movers.contiguous_iter_mut(&mut s.world).unwrap() {
        let rows = ps.bypass_change_detection().iter_mut().zip(vs);
        rows.for_each(|(p, v)| data::advance(&mut p.0, &v.0));
    }
}

fn random_get(s: &mut State, _: usize) {
    let query = s.positions.query(&s.world);
    let add = |sum: Checksum, &entity| sum.plus(&query.get(entity).unwrap().0);
    s.sum = s.entities.iter().fold(Checksum::default(), add);
}

fn random_get_from_world(s: &mut State, _: usize) {
    let add = |sum: Checksum, &entity| sum.plus(&s.world.get::<Position>(entity).unwrap().0);
    s.sum = s.entities.iter().fold(Checksum::default(), add);
}

fn add_remove(s: &mut State, step: usize) {
    for &entity in &s.entities {
        if step.is_multiple_of(2) {
            s.world.entity_mut(entity).insert(Health(data::HEALTH));
        } else {
            s.world.entity_mut(entity).remove::<Health>();
        }
    }
    // An app does this in every frame. Without it, the log of removals would grow without end.
    s.world.clear_trackers();
}

/// Takes rows from the end of their table, so that none has to be swapped into the gap.
fn add_remove_bulk(s: &mut State, step: usize) {
    if step.is_multiple_of(2) {
        s.world.insert_batch(s.entities.iter().rev().map(|&entity| (entity, Health(data::HEALTH))));
        s.world.clear_trackers();
    } else {
        add_remove(s, step);
    }
}

struct ChangedSparseCase {
    world: World,
    subsets: RandomSubsets<Entity>,
    writer: QueryState<&'static mut Position>,
    changed: QueryState<&'static Position, Changed<Position>>,
    with_ticks: QueryState<Ref<'static, Position>>,
    seen: Vec<Vector>,
}

impl ChangedSparseCase {
    fn new(count: usize) -> Self {
        let State { mut world, entities, .. } = filled(count);
        let (writer, changed, with_ticks) = (world.query(), world.query_filtered(), world.query());
        let subsets = RandomSubsets::new(&entities, data::SPARSE_WRITES);
        Self { world, subsets, writer, changed, with_ticks, seen: Vec::new() }
    }

    fn write(&mut self, step: usize) {
        self.world.clear_trackers();
        self.seen.clear();
        let mut positions = self.writer.query_mut(&mut self.world);
        for &entity in self.subsets.of(step) {
            data::nudge(&mut positions.get_mut(entity).unwrap().0);
        }
    }

    fn filter(&mut self, step: usize) {
        self.write(step);
        self.changed.iter(&self.world).for_each(|p| self.seen.push(p.0));
    }

    fn scan_ticks(&mut self, step: usize) {
        self.write(step);
        for column in self.with_ticks.contiguous_iter(&self.world).unwrap() {
            let (ps, ticks) = ContiguousRef::split(column);
            let changed = ps.iter().zip(ticks.is_changed_iter()).filter(|&(_, changed)| changed);
            changed.for_each(|(p, _)| self.seen.push(p.0));
        }
    }
}

fn tiny_systems(count: usize, executor: impl SystemExecutor + 'static) -> (World, Schedule) {
    let mut schedule = Schedule::default();
    schedule.set_executor(executor);
    for index in 0..tiny::SYSTEMS {
        schedule.add_systems(move |positions: Query<&Position>| {
            tiny::report(
                index,
                positions.iter().fold(Checksum::default(), |sum, p| sum.plus(&p.0)),
            );
        });
    }
    (filled(count).world, schedule)
}

fn run_systems((world, schedule): &mut (World, Schedule), _: usize) {
    schedule.run(world);
}

fn heavy(s: &mut State, _: usize) {
    s.movers.par_iter_mut(&mut s.world).for_each(|(mut p, v)| data::relax(&mut p.0, &v.0));
}

fn heavy_slices(s: &mut State, _: usize) {
    s.movers.contiguous_par_iter_mut(&mut s.world).unwrap().for_each(|(mut ps, vs)| {
        let rows = ps.bypass_change_detection().iter_mut().zip(vs);
        rows.for_each(|(p, v)| data::relax(&mut p.0, &v.0));
    });
}
