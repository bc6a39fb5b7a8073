//! The workloads on flecs, through its Rust binding with the safety locks on.

mod links;

use filbert_bench_workloads::Workload::*;
use filbert_bench_workloads::data::{self, Checksum, Vector};
use filbert_bench_workloads::{Suite, components, for_each_mark, tiny};
use flecs_ecs::prelude::*;

components!(#[derive(Component)]);

// A query must be dropped before its world, and fields drop in order.
struct State {
    movers: Query<(&'static mut Position, &'static Velocity)>,
    world: World,
    entities: Vec<Entity>,
    count: usize,
    sum: Checksum,
}

fn empty(count: usize) -> State {
    let world = World::new();
    let movers = world.query::<(&mut Position, &Velocity)>().set_cached().build();
    State { movers, world, entities: Vec::new(), count, sum: Checksum::default() }
}

fn filled(count: usize) -> State {
    let mut state = empty(count);
    spawn_batch(&mut state, 0);
    state
}

fn fragmented(count: usize) -> State {
    let state = filled(count);
    for (index, &entity) in state.entities.iter().enumerate() {
        for_each_mark!(index % data::ARCHETYPES, |mark| state
            .world
            .entity_from_id(entity)
            .set(mark));
    }
    state
}

fn shuffled(count: usize) -> State {
    let state = filled(count);
    State { entities: data::shuffled(&state.entities), ..state }
}

fn digests(s: &mut State) -> Vec<Vector> {
    let mut rows = Vec::new();
    s.world.each::<(&Matrix, &Position, &Rotation, &Velocity)>(|body| rows.push(digest(body)));
    rows
}

fn positions(s: &mut State) -> Vec<Vector> {
    let mut rows = Vec::new();
    s.world.each::<&Position>(|p| rows.push(p.0));
    rows
}

fn healths(s: &mut State) -> Vec<Vector> {
    let mut rows = Vec::new();
    s.world.each::<(&Position, Option<&Health>)>(|(p, health)| {
        rows.push(data::with_health(&p.0, health.map(|h| h.0)));
    });
    rows
}

pub(crate) fn add_cases(suite: &mut Suite) {
    links::add_cases(suite);
    suite.add(SpawnBatch, "flecs", empty, spawn_batch, digests);
    suite.add(SpawnSingle, "flecs", empty, spawn_single, digests);
    suite.add(SpawnSingle, "flecs_direct", empty, spawn_single_direct, digests);
    suite.add(Despawn, "flecs", filled, despawn, digests);
    for (workload, set_up) in [(Iterate, filled as fn(_) -> _), (Fragmented, fragmented)] {
        suite.add(workload, "flecs", set_up, iterate, positions);
        suite.add(workload, "flecs_slices", set_up, iterate_slices, positions);
    }
    suite.add(RandomGet, "flecs", shuffled, random_get, |s| s.sum.rows());
    let mixed = |count| {
        let mut state = fragmented(count);
        state.entities = data::shuffled(&state.entities);
        state
    };
    suite.add(RandomGetMixed, "flecs", mixed, random_get, |s| s.sum.rows());
    suite.add(AddRemove, "flecs", filled, add_remove, healths);
    suite.add(AddRemoveBulk, "flecs", filled, add_remove_bulk, healths);
    suite.add(TinySystems, "flecs", tiny_systems, run_systems, |_| tiny::totals());
}

fn spawn_batch(s: &mut State, _: usize) {
    let (ms, ps, rs, vs): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = (0..s.count).map(body).collect();
    s.entities = s.world.entity_bulk(s.count as u32).set(&ms).set(&ps).set(&rs).set(&vs).build();
}

fn spawn_single(s: &mut State, _: usize) {
    for (m, p, r, v) in (0..s.count).map(body) {
        s.world.entity().set(m).set(p).set(r).set(v);
    }
}

/// Spawning a batch of one goes straight to the final table, whereas `set` passes through three
/// others.
fn spawn_single_direct(s: &mut State, _: usize) {
    for (m, p, r, v) in (0..s.count).map(body) {
        s.world.entity_bulk(1).set(&[m]).set(&[p]).set(&[r]).set(&[v]).build();
    }
}

fn despawn(s: &mut State, _: usize) {
    for &entity in &s.entities {
        s.world.entity_from_id(entity).destruct();
    }
}

fn iterate(s: &mut State, _: usize) {
    s.movers.each(|(p, v)| data::advance(&mut p.0, &v.0));
}

fn iterate_slices(s: &mut State, _: usize) {
    s.movers.run(|mut tables| {
        while tables.next() {
            let (mut ps, vs) = (tables.field_mut::<Position>(0), tables.field::<Velocity>(1));
            let rows = ps.as_mut_slice().iter_mut().zip(vs.as_slice());
            rows.for_each(|(p, v)| data::advance(&mut p.0, &v.0));
        }
    });
}

fn random_get(s: &mut State, _: usize) {
    s.sum = s.entities.iter().fold(Checksum::default(), |sum, &entity| {
        sum.plus(&s.world.entity_from_id(entity).cloned::<&Position>().0)
    });
}

fn add_remove(s: &mut State, step: usize) {
    for &entity in &s.entities {
        if step.is_multiple_of(2) {
            s.world.entity_from_id(entity).set(Health(data::HEALTH));
        } else {
            s.world.entity_from_id(entity).remove(Health::id());
        }
    }
}

/// flecs removes a component from a whole table at once, but adds it one entity at a time. Going
/// from the end avoids swapping rows.
fn add_remove_bulk(s: &mut State, step: usize) {
    if step.is_multiple_of(2) {
        for &entity in s.entities.iter().rev() {
            s.world.entity_from_id(entity).set(Health(data::HEALTH));
        }
        s.entities.reverse();
    } else {
        s.world.remove_all(Health::id());
    }
}

/// flecs spreads one system's entities over threads, but never runs different systems in parallel,
/// so threads would only add overhead here.
fn tiny_systems(count: usize) -> State {
    let state = filled(count);
    for index in 0..tiny::SYSTEMS {
        state.world.system::<&Position>().run(move |mut tables| {
            let mut sum = Checksum::default();
            while tables.next() {
                let ps = tables.field::<Position>(0);
                sum = ps.as_slice().iter().fold(sum, |sum, p| sum.plus(&p.0));
            }
            tiny::report(index, sum);
        });
    }
    state
}

fn run_systems(s: &mut State, _: usize) {
    s.world.progress_time(1.0 / 60.0);
}
