//! The workloads that are written as a user would, with no tuning. A system is a plain function.

use filbert_bench_workloads::data::RandomSubsets;
use hecs::{CommandBuffer, Satisfies, With, Without};

use super::*;

struct Leader(Entity);
struct Named(#[allow(dead_code, reason = "it is stored and never read")] String);
struct Stunned;

pub(super) fn add_cases(suite: &mut Suite) {
    let sum = |s: &mut State| s.sum.rows();
    suite.add(ForLoop, "hecs", filled, advance, positions);
    suite.add(ForSum, "hecs", filled, add_up, sum);
    suite.add(SmallFrame, "hecs", filled, small_frame, move |s| [positions(s), sum(s)].concat());
    let mixed = |count| {
        let state = fragmented(count);
        State { entities: data::shuffled(&state.entities), ..state }
    };
    suite.add(RandomGetMixed, "hecs", mixed, random_get, sum);
    suite.add(WorldGet, "hecs", shuffled, world_get, sum);
    suite.add(WorldGetMut, "hecs", shuffled, world_get_mut, positions);
    suite.add(SharedIter, "hecs", many_archetypes, find, sum);
    suite.add(Toggle, "hecs", heavy_entities, toggle, |(s, _)| s.sum.rows());
    suite.add(Optional, "hecs", fragmented, optional, positions);
    suite.add(Filtered, "hecs", fragmented, filtered, positions);
    suite.add(Follow, "hecs", followers, follow, positions);
    let collect = |(s, rows): &mut (State, _), _| *rows = positions(s);
    suite.add(Collect, "hecs", |count| (filled(count), Vec::new()), collect, |s| s.1.clone());
    suite.add(SpawnNamed, "hecs", empty, spawn_named, positions);
    suite.add(Replace, "hecs", filled, replace, healths);
    suite.add(DespawnAll, "hecs", last_first, despawn, digests);
    let buffered = |state| (state, CommandBuffer::new());
    let (empty, filled) = (move |n| buffered(empty(n)), move |n| buffered(filled(n)));
    suite.add(CommandsSpawn, "hecs", empty, spawn_or_despawn, |(s, _)| digests(s));
    suite.add(CommandsInsert, "hecs", filled, insert_or_remove, |(s, _)| healths(s));
}

fn advance(s: &mut State, _: usize) {
    for (p, v) in s.world.query_mut::<(&mut Position, &Velocity)>() {
        data::advance(&mut p.0, &v.0);
    }
}

fn add_up(s: &mut State, _: usize) {
    let mut sum = Checksum::default();
    for p in s.world.query_mut::<&Position>() {
        sum = sum.plus(&p.0);
    }
    s.sum = sum;
}

fn small_frame(s: &mut State, step: usize) {
    for _ in 0..data::ROUNDS {
        advance(std::hint::black_box(s), step);
        add_up(std::hint::black_box(s), step);
    }
}

fn world_get(s: &mut State, _: usize) {
    s.sum = s.entities.iter().fold(Checksum::default(), |sum, &entity| {
        sum.plus(&s.world.get::<&Position>(entity).unwrap().0)
            .plus(&s.world.get::<&Rotation>(entity).unwrap().0)
            .plus(&s.world.get::<&Velocity>(entity).unwrap().0)
    });
}

fn world_get_mut(s: &mut State, _: usize) {
    for &entity in &s.entities {
        data::nudge(&mut s.world.query_one_mut::<&mut Position>(entity).unwrap().0);
    }
}

fn many_archetypes(count: usize) -> State {
    let mut s = filled(count);
    for (index, &entity) in s.entities.iter().enumerate() {
        for_each_mark!(index, |mark| s.world.insert_one(entity, mark).unwrap());
    }
    s.world.insert_one(s.entities[data::NEEDLE], Health(data::HEALTH)).unwrap();
    s
}

fn find(s: &mut State, _: usize) {
    let mut found = s.world.query::<(&Position, &Health)>();
    s.sum = found.iter().fold(Checksum::default(), |sum, (p, _)| sum.plus(&p.0));
}

fn heavy_entities(count: usize) -> (State, RandomSubsets<Entity>) {
    let mut s = filled(count);
    s.entities.iter().for_each(|&e| s.world.insert_one(e, Ballast(data::BALLAST)).unwrap());
    let subsets = RandomSubsets::new(&s.entities, count / 10);
    (s, subsets)
}

fn toggle((s, subsets): &mut (State, RandomSubsets<Entity>), step: usize) {
    subsets.of(step).iter().for_each(|&entity| s.world.insert_one(entity, Stunned).unwrap());
    let flagged = s.world.query_mut::<With<&Position, &Stunned>>();
    s.sum = flagged.into_iter().fold(Checksum::default(), |sum, p| sum.plus(&p.0));
    subsets.of(step).iter().for_each(|&entity| _ = s.world.remove_one::<Stunned>(entity).unwrap());
}

fn optional(s: &mut State, _: usize) {
    let movers = s.world.query_mut::<(&mut Position, &Velocity, Option<&Mark0>)>();
    movers.into_iter().for_each(|(p, v, mark)| {
        if mark.is_some() {
            data::advance(&mut p.0, &v.0);
        }
    });
}

fn filtered(s: &mut State, _: usize) {
    for (p, v) in s.world.query_mut::<Without<With<(&mut Position, &Velocity), &Mark0>, &Mark1>>() {
        data::advance(&mut p.0, &v.0);
    }
}

fn followers(count: usize) -> State {
    let mut s = filled(count);
    for (&entity, leader) in s.entities.iter().zip(data::shuffled(&s.entities)) {
        s.world.insert_one(entity, Leader(leader)).unwrap();
    }
    s
}

fn follow(s: &mut State, _: usize) {
    let velocities = s.world.view::<&Velocity>();
    for (p, leader) in s.world.query::<(&mut Position, &Leader)>().iter() {
        data::advance(&mut p.0, &velocities.get(leader.0).unwrap().0);
    }
}

/// hecs despawns one entity at a time. Going from the end avoids swapping rows.
fn last_first(count: usize) -> State {
    let mut state = filled(count);
    state.entities.reverse();
    state
}

fn spawn_named(s: &mut State, step: usize) {
    if step.is_multiple_of(2) {
        let named = |index| (Position(data::position(index)), Named("a bullet".into()));
        s.entities.extend((0..s.count).map(|index| s.world.spawn(named(index))));
    } else {
        s.entities.drain(..).for_each(|entity| s.world.despawn(entity).unwrap());
    }
}

/// The first step, which is not timed, adds the component.
fn replace(s: &mut State, step: usize) {
    for &entity in &s.entities {
        s.world.insert_one(entity, Health(step as u32)).unwrap();
    }
}

fn spawn_or_despawn((s, commands): &mut (State, CommandBuffer), _: usize) {
    if s.world.is_empty() {
        (0..s.count).for_each(|index| commands.spawn(body(index)));
    }
    s.world.query_mut::<Entity>().into_iter().for_each(|entity| commands.despawn(entity));
    commands.run_on(&mut s.world);
}

fn insert_or_remove((s, commands): &mut (State, CommandBuffer), _: usize) {
    for (entity, has_health) in s.world.query_mut::<(Entity, Satisfies<&Health>)>() {
        match has_health {
            true => commands.remove_one::<Health>(entity),
            false => commands.insert_one(entity, Health(data::HEALTH)),
        }
    }
    commands.run_on(&mut s.world);
}
