//! The workloads on hecs, which has no scheduler, threads or change ticks.

mod everyday;

use filbert_bench_workloads::Workload::*;
use filbert_bench_workloads::data::{self, Checksum, Vector};
use filbert_bench_workloads::{Suite, components, for_each_mark};
use hecs::{
    Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, PreparedQuery, World,
};

components!();

struct State {
    world: World,
    entities: Vec<Entity>,
    movers: PreparedQuery<(&'static mut Position, &'static Velocity)>,
    count: usize,
    sum: Checksum,
}

fn empty(count: usize) -> State {
    let (world, movers) = (World::new(), PreparedQuery::new());
    State { world, entities: Vec::new(), movers, count, sum: Checksum::default() }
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
            .insert_one(entity, mark)
            .unwrap());
    }
    state
}

fn shuffled(count: usize) -> State {
    let state = filled(count);
    State { entities: data::shuffled(&state.entities), ..state }
}

fn digests(s: &mut State) -> Vec<Vector> {
    s.world
        .query_mut::<(&Matrix, &Position, &Rotation, &Velocity)>()
        .into_iter()
        .map(digest)
        .collect()
}

fn positions(s: &mut State) -> Vec<Vector> {
    s.world.query_mut::<&Position>().into_iter().map(|p| p.0).collect()
}

fn healths(s: &mut State) -> Vec<Vector> {
    let view = s.world.view_mut::<(&Position, Option<&Health>)>();
    let rows = s.entities.iter().filter_map(|&entity| view.get(entity));
    rows.map(|(p, health)| data::with_health(&p.0, health.map(|h| h.0))).collect()
}

pub(crate) fn add_cases(suite: &mut Suite) {
    everyday::add_cases(suite);
    suite.add(SpawnBatch, "hecs", empty, spawn_batch, digests);
    suite.add(SpawnBatch, "hecs_columns", empty, spawn_columns, digests);
    suite.add(SpawnSingle, "hecs", empty, spawn_single, digests);
    suite.add(Despawn, "hecs", filled, despawn, digests);
    for (workload, set_up) in [(Iterate, filled as fn(_) -> _), (Fragmented, fragmented)] {
        suite.add(workload, "hecs", set_up, iterate, positions);
        suite.add(workload, "hecs_prepared", set_up, iterate_prepared, positions);
        suite.add(workload, "hecs_slices", set_up, iterate_slices, positions);
    }
    suite.add(RandomGet, "hecs", shuffled, random_get, |s| s.sum.rows());
    suite.add(AddRemove, "hecs", filled, add_remove, healths);
    suite.add(AddRemoveBulk, "hecs", filled, add_remove, healths);
    suite.add(AddRemoveBulk, "hecs_columns", filled, add_remove_columns, healths);
}

fn spawn_batch(s: &mut State, _: usize) {
    s.world.spawn_batch((0..s.count).map(body));
}

fn spawn_columns(s: &mut State, _: usize) {
    let mut layout = ColumnBatchType::new();
    layout.add_bundle::<Body>();
    let batch = layout.into_batch(s.count as u32);
    let bodies = || (0..s.count).map(body);
    fill(&batch, bodies().map(|body| body.0));
    fill(&batch, bodies().map(|body| body.1));
    fill(&batch, bodies().map(|body| body.2));
    fill(&batch, bodies().map(|body| body.3));
    s.world.spawn_column_batch(batch.build().unwrap());
}

fn fill<T: Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut column = batch.writer::<T>().unwrap();
    values.for_each(|value| assert!(column.push(value).is_ok()));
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
    let movers = s.world.query_mut::<(&mut Position, &Velocity)>();
    movers.into_iter().for_each(|(p, v)| data::advance(&mut p.0, &v.0));
}

fn iterate_prepared(s: &mut State, _: usize) {
    s.movers.query_mut(&mut s.world).for_each(|(p, v)| data::advance(&mut p.0, &v.0));
}

fn iterate_slices(s: &mut State, _: usize) {
    for table in s.world.archetypes() {
        if let (Some(mut ps), Some(vs)) = (table.get::<&mut Position>(), table.get::<&Velocity>()) {
            ps.iter_mut().zip(vs.iter()).for_each(|(p, v)| data::advance(&mut p.0, &v.0));
        }
    }
}

fn random_get(s: &mut State, _: usize) {
    let view = s.world.view_mut::<&Position>();
    let add = |sum: Checksum, &entity| sum.plus(&view.get(entity).unwrap().0);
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

/// Copies the table column by column, and respawns the copy under the same ids.
fn add_remove_columns(s: &mut State, step: usize) {
    fn copy<T: Component + Copy>(table: &Archetype, batch: &ColumnBatchBuilder) {
        fill(batch, table.get::<&T>().unwrap().iter().copied());
    }
    let adding = step.is_multiple_of(2);
    let mut layout = ColumnBatchType::new();
    layout.add_bundle::<Body>();
    if adding {
        layout.add::<Health>();
    }
    let batch = layout.into_batch(s.count as u32);
    let table = s.world.archetypes().find(|table| !table.is_empty()).unwrap();
    copy::<Matrix>(table, &batch);
    copy::<Position>(table, &batch);
    copy::<Rotation>(table, &batch);
    copy::<Velocity>(table, &batch);
    if adding {
        fill(&batch, (0..s.count).map(|_| Health(data::HEALTH)));
    }
    s.world.clear();
    s.world.spawn_column_batch_at(&s.entities, batch.build().unwrap());
}
