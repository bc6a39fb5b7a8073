//! The workloads that spawn entities, or add and remove components.

use super::systems::{Count, count};
use super::*;

struct Named(#[allow(dead_code, reason = "it is stored and never read")] String);

pub(super) fn add_cases(suite: &mut Suite) {
    suite.add(SpawnNamed, "filbert", empty, spawn_named, positions);
    suite.add(Replace, "filbert", healthy, replace, healths);
    suite.add(Clear, "filbert", filled, |s, _| s.world.clear(), |s| digests(&s.world));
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
