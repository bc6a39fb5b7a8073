//! The ECS workloads on Filbert, through its ordinary API.

mod access;
mod edits;
mod links;
mod systems;

use filbert_bench_workloads::Workload::*;
use filbert_bench_workloads::data::{self, Checksum, RandomSubsets, Vector};
use filbert_bench_workloads::{Suite, components, for_each_mark, tiny};
use filbert_ecs::prelude::*;

components!(#[derive(Default, Reflect)]);

struct State {
    world: World,
    entities: Vec<Entity>,
    count: usize,
    sum: Checksum,
}

fn empty(count: usize) -> State {
    state_of(crate::threaded_world(), count)
}

fn state_of(mut world: World, count: usize) -> State {
    if std::env::var_os("FILBERT_BENCH_TRACKING").is_some_and(|value| value == "1") {
        world.track_changes::<Matrix>();
        world.track_changes::<Position>();
        world.track_changes::<Rotation>();
        world.track_changes::<Velocity>();
        world.track_changes::<Health>();
    }
    State { world, entities: Vec::new(), count, sum: Checksum::default() }
}

fn filled(count: usize) -> State {
    fill(empty(count))
}

fn fill(mut state: State) -> State {
    state.entities = state.world.spawn_batch((0..state.count).map(body)).to_vec();
    state
}

/// Every entity has a `Health` of zero.
fn healthy(count: usize) -> State {
    let mut state = filled(count);
    state.world.insert_all::<With<Position>>((Health(0),));
    state
}

fn fragmented(count: usize) -> State {
    let mut state = filled(count);
    for (index, &entity) in state.entities.iter().enumerate() {
        for_each_mark!(index % data::ARCHETYPES, |mark| state
            .world
            .insert_one(entity, mark)
            .unwrap());
    }
    state
}

fn shuffled(count: usize) -> State {
    let state = filled(count);
    State { entities: data::shuffled(&state.entities), ..state }
}

fn digests(world: &World) -> Vec<Vector> {
    world.iter::<(&Matrix, &Position, &Rotation, &Velocity)>().map(digest).collect()
}

fn positions(s: &mut State) -> Vec<Vector> {
    s.world.iter::<&Position>().map(|p| p.0).collect()
}

fn healths(s: &mut State) -> Vec<Vector> {
    let rows = s.world.iter::<(&Position, Option<&Health>)>();
    rows.map(|(p, health)| data::with_health(&p.0, health.map(|h| h.0))).collect()
}

pub fn add_cases(suite: &mut Suite) {
    access::add_cases(suite);
    edits::add_cases(suite);
    links::add_cases(suite);
    systems::add_cases(suite);
    let all = |s: &mut State| digests(&s.world);
    suite.add(SpawnBatch, "filbert", empty, spawn_batch, all);
    suite.add(SpawnSingle, "filbert", empty, spawn_single, all);
    suite.add(Despawn, "filbert", filled, despawn, all);
    suite.add(Iterate, "filbert", filled, iterate, positions);
    suite.add(Fragmented, "filbert", fragmented, iterate, positions);
    suite.add(RandomGet, "filbert", shuffled, random_get, |s| s.sum.rows());
    suite.add(AddRemove, "filbert", filled, add_remove, healths);
    let in_engine = |count| fill(state_of(crate::engine::new().0, count));
    suite.add(EngineAddRemove, "filbert", in_engine, add_remove, healths);
    suite.add(AddRemoveBulk, "filbert", filled, add_remove_bulk, healths);
    suite.add(
        ChangedSparse,
        "filbert",
        ChangedSparseCase::new,
        ChangedSparseCase::step,
        ChangedSparseCase::seen,
    );
    suite.add(TinySystems, "filbert", tiny_systems, run_systems, |_| tiny::totals());
    suite.add(HeavyParallel, "filbert", filled, heavy, positions);
    suite.add(Snapshot, "filbert", copyable, snapshot, restored);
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
        s.world.despawn(entity).unwrap();
    }
}

fn iterate(s: &mut State, _: usize) {
    let mut movers = s.world.query::<(&mut Position, &Velocity)>();
    movers.iter_mut().for_each(|(p, v)| data::advance(&mut p.0, &v.0));
}

fn random_get(s: &mut State, _: usize) {
    let query = s.world.query::<&Position>();
    let add = |sum: Checksum, &entity| sum.plus(&query.get(entity).unwrap().0);
    s.sum = s.entities.iter().fold(Checksum::default(), add);
}

fn add_remove(s: &mut State, step: usize) {
    for &entity in &s.entities {
        if step.is_multiple_of(2) {
            s.world.insert_one(entity, Health(data::HEALTH)).unwrap();
        } else {
            s.world.remove_one::<Health>(entity).unwrap();
        }
    }
}

fn add_remove_bulk(s: &mut State, step: usize) {
    if step.is_multiple_of(2) {
        s.world.insert_all::<With<Position>>((Health(data::HEALTH),));
    } else {
        s.world.remove_all::<With<Health>, (Health,)>();
    }
}

struct ChangedPositions(Vec<Vector>);

struct ChangedSparseCase {
    world: World,
    schedule: Schedule,
    subsets: RandomSubsets<Entity>,
}

impl ChangedSparseCase {
    fn new(count: usize) -> Self {
        fn visit(changed: Query<&Position, Changed<Position>>, mut seen: ResMut<ChangedPositions>) {
            seen.0.clear();
            changed.iter().for_each(|p| seen.0.push(p.0));
        }
        let State { mut world, entities, .. } = filled(count);
        world.insert_transient(ChangedPositions(Vec::new()));
        let mut schedule = Schedule::new();
        schedule.add(Stage::Update, visit);
        // A system's first run sees everything as changed, so get that run out of the way.
        schedule.run(&mut world).unwrap();
        Self { world, schedule, subsets: RandomSubsets::new(&entities, data::SPARSE_WRITES) }
    }

    fn step(&mut self, step: usize) {
        for &entity in self.subsets.of(step) {
            data::nudge(&mut self.world.get_mut::<Position>(entity).unwrap().0);
        }
        self.schedule.run(&mut self.world).unwrap();
    }

    fn seen(&mut self) -> Vec<Vector> {
        self.world.resource::<ChangedPositions>().unwrap().0.clone()
    }
}

fn tiny_systems(count: usize) -> (World, Schedule) {
    let mut schedule = Schedule::new();
    for index in 0..tiny::SYSTEMS {
        schedule.add(Stage::Update, move |positions: Query<&Position>| {
            tiny::report(
                index,
                positions.iter().fold(Checksum::default(), |sum, p| sum.plus(&p.0)),
            );
        });
    }
    (filled(count).world, schedule)
}

fn run_systems((world, schedule): &mut (World, Schedule), _: usize) {
    schedule.run(world).unwrap();
}

fn heavy(s: &mut State, _: usize) {
    let mut movers = s.world.query::<(&mut Position, &Velocity)>();
    movers.par_iter_mut().for_each(|(p, v)| data::relax(&mut p.0, &v.0));
}

type SnapshotCase = (World, Option<filbert_ecs::Snapshot>);

fn copyable(count: usize) -> SnapshotCase {
    let mut world = filled(count).world;
    world.register_state::<Matrix>();
    world.register_state::<Position>();
    world.register_state::<Rotation>();
    world.register_state::<Velocity>();
    (world, None)
}

fn snapshot((world, copy): &mut SnapshotCase, _: usize) {
    *copy = Some(world.snapshot().unwrap());
}

/// Empties the world first, so that every row read comes from the snapshot.
fn restored((world, copy): &mut SnapshotCase) -> Vec<Vector> {
    let Some(copy) = copy else { return Vec::new() };
    for entity in world.iter::<Entity>().collect::<Vec<_>>() {
        world.despawn(entity).unwrap();
    }
    world.restore(copy).unwrap();
    digests(world)
}
