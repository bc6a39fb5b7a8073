//! The workloads that spawn entities, or add and remove components.

use super::systems::{Count, count};
use super::*;

struct Named(#[allow(dead_code, reason = "it is stored and never read")] String);

struct Stunned;

pub(super) fn add_cases(suite: &mut Suite) {
    suite.add(SpawnNamed, "filbert", empty, spawn_named, positions);
    suite.add(Replace, "filbert", healthy, replace, healths);
    let despawn_all = |s: &mut State, _| s.world.despawn_all::<With<Position>>();
    suite.add(DespawnAll, "filbert", filled, despawn_all, |s| digests(&s.world));
    suite.add(Toggle, "filbert", heavy_entities, toggle, |(s, _)| s.sum.rows());
    suite.add(Hooks, "filbert", hooked, add_remove, count);
    suite.add(AddedRemoved, "filbert", watched, add_or_remove_tenth, |(s, _)| count(s));
}

fn spawn_named(s: &mut State, step: usize) {
    if step.is_multiple_of(2) {
        let named = |index| (Position(data::position(index)), Named("a bullet".into()));
        s.entities.extend((0..s.count).map(|index| s.world.spawn(named(index))));
    } else {
        s.entities.drain(..).for_each(|entity| s.world.despawn(entity).unwrap());
    }
}

fn replace(s: &mut State, step: usize) {
    for &entity in &s.entities {
        s.world.insert_one(entity, Health(step as u32)).unwrap();
    }
}

fn heavy_entities(count: usize) -> (State, RandomSubsets<Entity>) {
    let mut state = filled(count);
    state.world.insert_all::<With<Position>>((Ballast(data::BALLAST),));
    let subsets = RandomSubsets::new(&state.entities, count / 10);
    (state, subsets)
}

fn toggle((s, subsets): &mut (State, RandomSubsets<Entity>), step: usize) {
    subsets.of(step).iter().for_each(|&entity| s.world.set_flag::<Stunned>(entity, true).unwrap());
    let flagged = s.world.query_filtered::<&Position, Flagged<Stunned>>();
    s.sum = flagged.iter().fold(Checksum::default(), |sum, p| sum.plus(&p.0));
    subsets.of(step).iter().for_each(|&entity| s.world.set_flag::<Stunned>(entity, false).unwrap());
}

fn hooked(count: usize) -> State {
    let mut state = filled(count);
    state.world.insert_resource(Count(0));
    state.world.on_add::<Health>(|hook, _| hook.resource_mut::<Count>().unwrap().0 += 1);
    state.world.on_remove::<Health>(|hook, _| hook.resource_mut::<Count>().unwrap().0 += 1);
    state
}

fn watched(count: usize) -> (State, Schedule) {
    fn watch(added: Query<Entity, Added<Health>>, removed: Removed<Health>, mut n: ResMut<Count>) {
        n.0 += added.iter().count() + removed.iter().count();
    }
    let (mut state, mut schedule) = (shuffled(count), Schedule::new());
    state.entities.truncate(count / 10);
    state.world.insert_resource(Count(0));
    schedule.add(Stage::Update, watch);
    (state, schedule)
}

fn add_or_remove_tenth((state, schedule): &mut (State, Schedule), step: usize) {
    add_remove(state, step);
    schedule.run(&mut state.world).unwrap();
}
