//! Structs of system parameters, made with `#[derive(SystemParam)]`.
#![forbid(unsafe_code)]

use filbert_ecs::prelude::*;
use filbert_ecs::query::QueryFilter;
use filbert_ecs::{Component, ScheduleError};

use crate::{A, B, C, Log, schedule_of, world_on};

#[derive(SystemParam)]
struct Counters<'w> {
    runs: Local<'w, u64>,
    heard: Local<'w, u32>,
}

#[derive(SystemParam)]
struct Everything<'w> {
    counters: Counters<'w>,
    all: Query<'w, (Entity, &'static mut A)>,
    step: Option<Res<'w, B>>,
    commands: Commands<'w>,
    incoming: EventReader<'w, B>,
    outgoing: EventWriter<'w, C>,
    log: ResMut<'w, Log>,
}

fn work(mut it: Everything) {
    *it.counters.runs += 1;
    *it.counters.heard += it.incoming.len() as u32;
    it.commands.spawn((A(*it.counters.runs),));
    for (entity, a) in &mut it.all {
        a.0 += it.step.as_ref().map_or(1, |step| step.0);
        it.outgoing.send(C(entity.to_bits()));
    }
    it.log.0.extend([*it.counters.runs, (*it.counters.heard).into()]);
    it.log.0.push(it.all.iter().map(|(_, a)| a.0).sum());
}

/// A system that is also named `work`, and takes the equivalent tuple.
mod with_tuple {
    use super::*;

    pub fn work(
        ((runs, heard), all, step, commands, incoming, outgoing, log): (
            (Local<u64>, Local<u32>),
            Query<(Entity, &'static mut A)>,
            Option<Res<B>>,
            Commands,
            EventReader<B>,
            EventWriter<C>,
            ResMut<Log>,
        ),
    ) {
        let counters = Counters { runs, heard };
        super::work(Everything { counters, all, step, commands, incoming, outgoing, log });
    }
}

fn logging_world() -> World {
    let mut world = world_on(2);
    Log::install(&mut world);
    world
}

fn frame(schedule: &mut Schedule, world: &mut World) -> Vec<u64> {
    world.send(B(0));
    schedule.run(world).unwrap();
    Log::take(world)
}

#[test]
fn every_field_is_fetched_and_commands_are_applied() {
    let (mut world, mut schedule) = (logging_world(), schedule_of(work));
    assert_eq!(frame(&mut schedule, &mut world), [1, 1, 0]);
    assert_eq!(frame(&mut schedule, &mut world), [2, 2, 2]);
    world.insert_resource(B(10));
    assert_eq!(frame(&mut schedule, &mut world), [3, 3, 24]);
    assert_eq!(world.len(), 3);
    assert!(!world.events::<C>().is_empty());
}

#[test]
fn a_struct_holds_the_same_state_as_its_tuple() {
    let (mut derived, mut derived_schedule) = (logging_world(), schedule_of(work));
    let (mut tuple, mut tuple_schedule) = (logging_world(), schedule_of(with_tuple::work));
    for _ in 0..4 {
        frame(&mut derived_schedule, &mut derived);
        frame(&mut tuple_schedule, &mut tuple);
    }
    assert_eq!(derived.state_hash().unwrap(), tuple.state_hash().unwrap());
    let (snapshot, saved) = (derived.snapshot().unwrap(), tuple.image().unwrap());
    assert_eq!(derived.image().unwrap(), saved);

    let expected = frame(&mut tuple_schedule, &mut tuple);
    assert_eq!(frame(&mut derived_schedule, &mut derived), expected);
    derived.restore(&snapshot).unwrap();
    assert_eq!(frame(&mut derived_schedule, &mut derived), expected);
    derived.restore_image(&saved).unwrap();
    assert_eq!(frame(&mut derived_schedule, &mut derived), expected);
}

#[test]
fn a_struct_declares_the_same_access_as_its_tuple() {
    fn reader(_: Query<&A>, _: EventReader<C>) {}
    let graph_of = |mut schedule: Schedule| {
        let report = schedule.add(Stage::Update, reader).report(&mut logging_world()).unwrap();
        let mut dot = Vec::new();
        report.write_dot(&mut dot).unwrap();
        String::from_utf8(dot).unwrap()
    };
    let derived = graph_of(schedule_of(work));
    assert!(derived.contains("->"), "{derived}");
    assert_eq!(derived, graph_of(schedule_of(with_tuple::work)));
}

#[test]
fn conflicts_and_missing_resources_are_refused_as_for_a_tuple() {
    #[derive(SystemParam)]
    struct Reads<'w> {
        _a: Res<'w, A>,
    }
    #[derive(SystemParam)]
    struct Aliases<'w> {
        _reads: Reads<'w>,
        _writes: ResMut<'w, A>,
    }
    let message = |outcome: Result<(), ScheduleError>| outcome.unwrap_err().to_string();
    let mut world = logging_world();
    for (derived, tuple, expected) in [
        (
            world.run_system(|_: Aliases| {}),
            world.run_system(|_: ((Res<A>,), ResMut<A>)| {}),
            "borrows resource `A` twice",
        ),
        (
            world.run_system(|_: Everything, _: Query<&A>| {}),
            world.run_system(|_: (Query<&mut A>,), _: Query<&A>| {}),
            "borrows component `A` twice",
        ),
        (
            world.run_system(|_: Reads| {}),
            world.run_system(|_: (Res<A>,)| {}),
            "needs the resource `A`",
        ),
    ] {
        let derived = message(derived);
        assert!(derived.contains(expected), "{derived}");
        assert_eq!(derived, message(tuple));
    }
}

#[test]
fn a_struct_may_be_generic() {
    #[derive(SystemParam)]
    struct Tally<'w, 's, T, const N: usize, F: QueryFilter = ()>
    where
        T: Component,
        [u64; N]: Reflect,
    {
        matches: Query<'w, &'static T, F>,
        totals: Local<'s, [u64; N]>,
        pool: &'w Pool,
    }
    fn tally<F: QueryFilter + 'static>(mut it: Tally<A, 2, F>, mut log: ResMut<Log>) {
        it.totals[1] += it.matches.count() as u64;
        log.0.extend([it.totals[1], it.pool.threads() as u64]);
    }
    let (mut world, mut schedule) = (logging_world(), schedule_of(tally::<()>));
    schedule.add(Stage::Update, tally::<With<B>>);
    world.spawn((A(0),));
    world.spawn((A(0), B(0)));
    assert_eq!(frame(&mut schedule, &mut world), [2, 2, 1, 2]);
    assert_eq!(frame(&mut schedule, &mut world), [4, 2, 2, 2]);
}

#[test]
fn a_public_struct_may_have_fields_of_private_types() {
    mod counter {
        use filbert_ecs::prelude::*;

        #[derive(Default)]
        struct Secret(u64);

        #[derive(SystemParam)]
        #[system_param(crate = ::filbert_ecs)]
        pub struct Counter<'w> {
            r#in: Scratch<'w, Secret>,
        }

        impl Counter<'_> {
            pub fn bump(&mut self) -> u64 {
                self.r#in.0 += 1;
                self.r#in.0
            }
        }
    }
    #[derive(SystemParam)]
    struct Nothing {}

    let count = |mut it: counter::Counter, _: Nothing, mut log: ResMut<Log>| log.0.push(it.bump());
    let is_even_run = |mut it: counter::Counter| it.bump().is_multiple_of(2);
    let (mut world, mut schedule) = (logging_world(), schedule_of(count.run_if(is_even_run)));
    let frames = [(); 4].map(|()| frame(&mut schedule, &mut world));
    assert_eq!(frames, [vec![], vec![1], vec![], vec![2]]);
}
