//! The workloads that run systems.

use bevy_ecs::message::Messages;
use bevy_ecs::system::ScheduleSystem;
use filbert_bench_workloads::Workload;

use super::*;

#[derive(Default, Resource)]
struct Sum(Checksum);

#[derive(Default, Resource)]
pub(super) struct Count(pub usize);

#[derive(Resource)]
struct Paused(bool);

#[derive(Message)]
struct Moved(Vector);

pub(super) fn add_cases(suite: &mut Suite) {
    let sum = |s: &mut State| s.world.resource::<Sum>().0.rows();
    let both = move |s: &mut State| [positions(s), sum(s)].concat();
    add(suite, ForLoop, filled, || advance, positions);
    add(suite, ForSum, filled, || add_up, sum);
    let rounds = || (advance, add_up, advance, add_up, advance, add_up, advance, add_up).chain();
    add(suite, SmallFrame, filled, rounds, both);
    add(suite, ChangedAll, filled, || (write_all, add_up_changed).chain(), both);
    add(suite, ChangedTenth, filled, || (write_tenth, add_up_changed).chain(), both);
    add(suite, Events, with_messages, || (send, receive).chain(), sum);
    add(suite, CommandsSpawn, counted, || spawn_or_despawn, digests);
    add(suite, CommandsInsert, filled, || insert_or_remove, healths);
    let conditions = || {
        let system = |index: usize| {
            let wanted = index.is_multiple_of(2);
            (|mut count: ResMut<Count>| count.0 += 1).run_if(move |p: Res<Paused>| p.0 == wanted)
        };
        (1..tiny::SYSTEMS).fold(system(0), |all, index| (all, system(index)).into_configs())
    };
    add(suite, Conditions, filled, conditions, count);

    let set_up = |count| {
        let mut world = many_archetypes(count);
        let id = world.register_system(find);
        (world, id)
    };
    let read = |(world, _): &mut (World, _)| world.resource::<Sum>().0.rows();
    suite.add(RunSystem, "bevy", set_up, |(w, _), _| w.run_system_cached(find).unwrap(), read);
    suite.add(RunSystem, "bevy_registered", set_up, |(w, id), _| w.run_system(*id).unwrap(), read);
}

pub(super) fn count(s: &mut State) -> Vec<Vector> {
    data::count(s.world.resource::<Count>().0)
}

/// A schedule on the single-threaded executor, which is the faster one when systems form a chain.
pub(super) fn serial<M>(systems: impl IntoScheduleConfigs<ScheduleSystem, M>) -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new()).add_systems(systems);
    schedule
}

/// Adds a case whose step is one run of some systems.
pub(super) fn add<M, S: IntoScheduleConfigs<ScheduleSystem, M>>(
    suite: &mut Suite,
    workload: Workload,
    set_up: fn(usize) -> State,
    systems: impl Fn() -> S + 'static,
    read: impl Fn(&mut State) -> Vec<Vector> + 'static,
) {
    let set_up = move |count| {
        let mut state = set_up(count);
        state.world.init_resource::<Sum>();
        state.world.init_resource::<Count>();
        state.world.insert_resource(Paused(false));
        let mut schedule = serial(systems());
        if workload == ChangedTenth {
            // A system's first run sees everything as changed, so that run writes nothing.
            state.world.insert_resource(Paused(true));
            schedule.run(&mut state.world);
            state.world.insert_resource(Paused(false));
        }
        (state, schedule)
    };
    let step = move |(state, schedule): &mut (State, Schedule), _| {
        schedule.run(&mut state.world);
        // An app does these in every frame. Without them, the logs would grow without end.
        match workload {
            Events => state.world.resource_mut::<Messages<Moved>>().update(),
            CommandsSpawn | CommandsInsert => state.world.clear_trackers(),
            _ => {}
        }
    };
    suite.add(workload, "bevy", set_up, step, move |(state, _)| read(state));
}

fn advance(mut movers: Query<(&mut Position, &Velocity)>) {
    for (mut p, v) in &mut movers {
        data::advance(&mut p.0, &v.0);
    }
}

fn add_up(positions: Query<&Position>, mut out: ResMut<Sum>) {
    let mut sum = Checksum::default();
    for p in &positions {
        sum = sum.plus(&p.0);
    }
    out.0 = sum;
}

fn write_all(mut positions: Query<&mut Position>) {
    positions.iter_mut().for_each(|mut p| data::nudge(&mut p.0));
}

fn write_tenth(mut positions: Query<&mut Position>, paused: Res<Paused>) {
    if !paused.0 {
        positions.iter_mut().for_each(|mut p| {
            if data::is_tenth(&p.0) {
                data::nudge(&mut p.0);
            }
        });
    }
}

fn add_up_changed(changed: Query<&Position, Changed<Position>>, mut out: ResMut<Sum>) {
    out.0 = changed.iter().fold(Checksum::default(), |sum, p| sum.plus(&p.0));
}

fn with_messages(count: usize) -> State {
    let mut state = filled(count);
    state.world.init_resource::<Messages<Moved>>();
    state
}

fn send(positions: Query<&Position>, mut moved: MessageWriter<Moved>) {
    for p in &positions {
        moved.write(Moved(p.0));
    }
}

fn receive(mut moved: MessageReader<Moved>, mut out: ResMut<Sum>) {
    out.0 = moved.read().fold(Checksum::default(), |sum, event| sum.plus(&event.0));
}

/// No entities, and their number in [`Count`].
fn counted(count: usize) -> State {
    let mut state = empty(count);
    state.world.insert_resource(Count(count));
    state
}

fn spawn_or_despawn(all: Query<Entity, With<Position>>, count: Res<Count>, mut commands: Commands) {
    if all.is_empty() {
        (0..count.0).for_each(|index| _ = commands.spawn(body(index)));
    }
    all.iter().for_each(|entity| commands.entity(entity).despawn());
}

fn insert_or_remove(all: Query<(Entity, Has<Health>), With<Position>>, mut commands: Commands) {
    for (entity, has_health) in &all {
        match has_health {
            true => _ = commands.entity(entity).remove::<Health>(),
            false => _ = commands.entity(entity).insert(Health(data::HEALTH)),
        };
    }
}

fn many_archetypes(count: usize) -> World {
    let State { mut world, entities, .. } = filled(count);
    for (index, &entity) in entities.iter().enumerate() {
        for_each_mark!(index, |mark| world.entity_mut(entity).insert(mark));
    }
    world.entity_mut(entities[data::NEEDLE]).insert(Health(data::HEALTH));
    world.init_resource::<Sum>();
    world
}

fn find(found: Query<(&Position, &Health)>, mut out: ResMut<Sum>) {
    out.0 = found.iter().fold(Checksum::default(), |sum, (p, _)| sum.plus(&p.0));
}
