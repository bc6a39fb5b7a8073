//! The workloads that spawn entities, or add and remove components.

use super::systems::{Count, count, serial};
use super::*;

#[derive(Component)]
struct Named(#[allow(dead_code, reason = "it is stored and never read")] String);

#[derive(Component, Default)]
struct Stunned;

#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct SparseStunned;

pub(super) fn add_cases(suite: &mut Suite) {
    suite.add(SpawnNamed, "bevy", empty, spawn_named, positions);
    suite.add(Replace, "bevy", healthy, replace, healths);
    suite.add(DespawnAll, "bevy", last_first, despawn, digests);
    let at_once = |s: &mut State, _| s.world.despawn_all::<With<Position>>();
    suite.add(DespawnAll, "bevy_bulk", filled, at_once, digests);
    suite.add(Hooks, "bevy", hooked, add_remove, count);
    suite.add(AddedRemoved, "bevy", watched, add_or_remove_tenth, |(s, _)| count(s));
    add_toggle::<Stunned>(suite, "bevy");
    add_toggle::<SparseStunned>(suite, "bevy_sparse");
}

/// Going from the end avoids swapping rows.
fn last_first(count: usize) -> State {
    let mut state = filled(count);
    state.entities.reverse();
    state
}

fn spawn_named(s: &mut State, step: usize) {
    if step.is_multiple_of(2) {
        let named = |index| (Position(data::position(index)), Named("a bullet".into()));
        s.entities.extend((0..s.count).map(|index| s.world.spawn(named(index)).id()));
    } else {
        s.entities.drain(..).for_each(|entity| assert!(s.world.despawn(entity)));
        s.world.clear_trackers();
    }
}

fn replace(s: &mut State, step: usize) {
    for &entity in &s.entities {
        s.world.entity_mut(entity).insert(Health(step as u32));
    }
}

fn hooked(count: usize) -> State {
    let mut state = filled(count);
    state.world.init_resource::<Count>();
    let hooks = state.world.register_component_hooks::<Health>();
    hooks.on_add(|mut world, _| world.resource_mut::<Count>().0 += 1);
    hooks.on_remove(|mut world, _| world.resource_mut::<Count>().0 += 1);
    state
}

fn watched(count: usize) -> (State, Schedule) {
    fn watch(
        added: Query<Entity, Added<Health>>,
        mut removed: RemovedComponents<Health>,
        mut count: ResMut<Count>,
    ) {
        count.0 += added.iter().count() + removed.read().count();
    }
    let mut state = shuffled(count);
    state.entities.truncate(count / 10);
    state.world.init_resource::<Count>();
    (state, serial(watch))
}

fn add_or_remove_tenth((state, schedule): &mut (State, Schedule), step: usize) {
    add_remove(state, step);
    schedule.run(&mut state.world);
}

fn add_toggle<Flag: Component + Default>(suite: &mut Suite, name: &'static str) {
    let set_up = |count| {
        let mut s = filled(count);
        s.world.insert_batch(s.entities.iter().map(|&entity| (entity, Ballast(data::BALLAST))));
        let flagged = s.world.query_filtered::<&Position, With<Flag>>();
        (RandomSubsets::new(&s.entities, count / 10), flagged, s)
    };
    suite.add(
        Toggle,
        name,
        set_up,
        |(subsets, flagged, s), step| {
            for &entity in subsets.of(step) {
                s.world.entity_mut(entity).insert(Flag::default());
            }
            s.sum = flagged.iter(&s.world).fold(Checksum::default(), |sum, p| sum.plus(&p.0));
            for &entity in subsets.of(step) {
                s.world.entity_mut(entity).remove::<Flag>();
            }
            s.world.clear_trackers();
        },
        |(_, _, s)| s.sum.rows(),
    );
}
