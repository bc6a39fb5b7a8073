//! Systems: their order, conditions, events and errors.

use filbert_ecs::prelude::*;
use filbert_ecs::schedule::{SystemConfig, SystemErrorKind};

use crate::{A, B, Log, schedule_of, world_on};

fn note<const N: u64>(mut log: ResMut<Log>) {
    log.0.push(N);
}

fn logging_world() -> World {
    let mut world = world_on(3);
    Log::install(&mut world);
    world
}

fn frame(schedule: &mut Schedule, world: &mut World) -> Vec<u64> {
    schedule.run(world).unwrap();
    Log::take(world)
}

#[test]
fn systems_run_by_stage_then_by_constraint_then_as_added() {
    struct Late;
    let (mut world, mut schedule) = (logging_world(), schedule_of(note::<5>.label(Late)));
    schedule.add(Stage::Custom("last"), note::<8>).add(Stage::Render, note::<7>);
    schedule.add(Stage::Update, note::<4>.after(note::<3>).before(Late));
    schedule.add(Stage::Update, note::<6>).add(Stage::Update, note::<3>);
    schedule.add_stage_after(Stage::PreUpdate, Stage::Custom("early"));
    schedule.add(Stage::Custom("early"), note::<2>).add(Stage::Start, note::<1>);
    assert_eq!(frame(&mut schedule, &mut world), [1, 2, 3, 4, 5, 6, 7, 8]);
    schedule.add(Stage::Start, note::<0>);
    assert_eq!(frame(&mut schedule, &mut world), [0, 2, 3, 4, 5, 6, 7, 8]);
    schedule.run_stage(Stage::Render, &mut world).unwrap();
    assert_eq!(Log::take(&mut world), [7]);
}

#[test]
fn a_cycle_is_named_before_anything_runs() {
    fn walk() {}
    fn jump() {}
    fn land() {}
    let (mut world, mut schedule) = (logging_world(), schedule_of(walk.after(land)));
    schedule.add(Stage::Update, jump.after(walk)).add(Stage::Update, land.after(jump));
    let error = schedule.add(Stage::Start, note::<1>).run(&mut world).unwrap_err();
    let expected = "system `walk` is in an ordering cycle: walk -> jump -> land -> walk";
    assert_eq!((error.to_string().as_str(), Log::take(&mut world)), (expected, vec![]));
}

#[test]
fn failures_are_named_in_order_and_the_frame_finishes() {
    fn hungry(_: Res<A>) {}
    fn parse() -> Result<(), std::num::ParseIntError> {
        "x".parse::<u8>().map(drop)
    }
    fn queues(mut commands: Commands) {
        commands.queue(|_| Err("no luck"));
    }
    let (mut world, mut schedule) = (logging_world(), schedule_of(hungry));
    schedule.add(Stage::Update, parse).add(Stage::Update, queues).add(Stage::Render, note::<1>);
    schedule.add(Stage::Update, |a: Option<Res<A>>| assert!(a.is_none()));
    let error = schedule.run(&mut world).unwrap_err();
    assert_eq!(
        error.to_string(),
        "system `hungry` needs the resource `A`, which is missing\n\
         system `parse` failed: invalid digit found in string\n\
         system `queues` failed: no luck"
    );
    assert!(matches!(error.errors()[0].kind, SystemErrorKind::MissingResource(_)));
    assert_eq!(Log::take(&mut world), [1]);
}

#[test]
fn parameters_that_alias_are_named() {
    let mut world = World::new();
    for (outcome, subject) in [
        (world.run_system(|_: Res<A>, _: ResMut<A>| {}), "resource `A`"),
        (world.run_system(|_: NonSendMut<A>, _: Option<Res<A>>| {}), "resource `A`"),
        (world.run_system(|_: EventReader<A>, _: EventWriter<A>| {}), "events `A`"),
        (world.run_system(|_: (Query<&mut A>, &Pool), _: &World| {}), "the whole world"),
        (world.run_system(|_: EntityIds, _: EntityIds| {}), "the entity allocator"),
    ] {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(&format!("borrows {subject} twice")), "{error}");
    }
}

#[test]
fn commands_wait_for_a_sync_point_or_the_end_of_the_stage() {
    fn spawn(mut commands: Commands) {
        commands.spawn((A(0),));
    }
    fn count(all: Query<&A>, mut log: ResMut<Log>) {
        log.0.push(all.count() as u64);
    }
    let (mut world, mut schedule) = (logging_world(), schedule_of(spawn));
    schedule.add(Stage::Update, count).add(Stage::Update, SyncPoint).add(Stage::Update, spawn);
    schedule.add(Stage::Update, count).add(Stage::PostUpdate, count);
    assert_eq!(frame(&mut schedule, &mut world), [0, 1, 2]);
}

#[test]
fn reserved_ids_become_those_entities() {
    let mut world = logging_world();
    world.spawn_batch([(), ()]);
    world.clear();
    let reserve = |mut ids: EntityIds, mut commands: Commands| {
        commands.spawn((B(0),));
        for entity in [(); 4].map(|()| ids.reserve()) {
            commands.insert_one(entity, A(entity.to_bits()));
        }
    };
    world.run_system(reserve).unwrap();
    assert_eq!(world.iter::<(Entity, &A)>().filter(|(e, a)| e.to_bits() == a.0).count(), 4);
    assert_eq!(world.len(), 5);
}

#[test]
fn each_system_has_its_own_locals_in_each_world() {
    fn count(mut runs: Local<u64>, mut tens: Local<u64>, mut log: ResMut<Log>) {
        (*runs, *tens) = (*runs + 1, *tens + 10);
        log.0.push(*runs + *tens);
    }
    let (mut first, mut second, mut schedule) =
        (logging_world(), logging_world(), schedule_of(count));
    assert_eq!(frame(&mut schedule, &mut first), [11]);
    schedule.add(Stage::Update, count);
    assert_eq!(frame(&mut schedule, &mut second), [11, 11]);
    first.run_system(count).unwrap();
    assert_eq!(frame(&mut schedule, &mut first), [11, 22, 11]);
}

#[test]
fn events_cross_fixed_steps_exactly_once() {
    fn send<E: Send + Sync + 'static>(make: fn(u64) -> E) -> SystemConfig {
        let system = move |mut next: Local<u64>, mut events: EventWriter<E>| {
            *next += 1;
            events.send(make(*next));
        };
        system.into_config()
    }
    #[derive(Default)]
    struct Heard(Vec<u64>, Vec<u64>);
    let (mut world, mut schedule) = (world_on(2), schedule_of(send(A)));
    world.insert_resource(Heard::default());
    schedule.add(Stage::FixedUpdate, send(B));
    schedule.add(Stage::FixedUpdate, |events: EventReader<A>, mut heard: ResMut<Heard>| {
        heard.0.extend(events.iter().map(|event| event.0));
    });
    schedule.add(Stage::PreUpdate, |events: EventReader<B>, mut heard: ResMut<Heard>| {
        heard.1.extend(events.iter().map(|event| event.0));
    });
    let steps = [0, 0, 0, 3, 1, 0, 0, 2, 1, 0];
    let mut due = steps.into_iter().flat_map(|count| (0..=count).map(move |step| step < count));
    schedule.repeat_while(Stage::FixedUpdate, move |_| due.next().unwrap());
    steps.iter().for_each(|_| schedule.run(&mut world).unwrap());
    let heard = world.resource::<Heard>().unwrap();
    assert_eq!((&heard.0, &heard.1), (&(1..=8).collect(), &(1..=7).collect()));
}

#[test]
fn a_reader_that_sleeps_too_long_is_told_what_it_missed() {
    fn read(events: EventReader<A>, mut log: ResMut<Log>) {
        log.0 = vec![events.missed_some().into(), events.len() as u64];
    }
    let (mut world, mut schedule) =
        (logging_world(), schedule_of(read.run_if(|b: Res<B>| b.0 == 1)));
    for (frames_asleep, missed) in [(0, 0), (6, 0), (20, 1), (0, 0)] {
        world.insert_resource(B(0));
        for _ in 0..frames_asleep {
            (0..10_000).for_each(|n| world.send(A(n)));
            assert_eq!(frame(&mut schedule, &mut world), []);
        }
        world.insert_resource(B(1));
        let log = frame(&mut schedule, &mut world);
        assert_eq!(log[0], missed);
        let sent = frames_asleep * 10_000;
        let expected = if missed == 1 { 65_536..=90_000 } else { sent..=sent };
        assert!(expected.contains(&log[1]), "{log:?}");
    }
}

#[test]
fn an_exclusive_system_sees_changes_since_its_last_run() {
    let (mut world, mut schedule) = (
        logging_world(),
        schedule_of(|world: &mut World| {
            let mut seen: Vec<_> = world.iter_filtered::<&A, Changed<A>>().map(|a| a.0).collect();
            seen.extend(world.events::<B>().iter().map(|b| b.0));
            world.insert_resource(Log(seen));
        }),
    );
    world.track_changes::<A>();
    world.spawn((A(1),));
    assert_eq!(frame(&mut schedule, &mut world), [1]);
    world.spawn((A(2),));
    world.send(B(3));
    assert_eq!(frame(&mut schedule, &mut world), [2, 3]);
    assert_eq!(frame(&mut schedule, &mut world), []);
}

#[test]
fn main_thread_systems_run_on_the_caller() {
    let caller = std::thread::current().id();
    let check =
        move |mut log: ResMut<Log>| log.0.push((std::thread::current().id() == caller).into());
    let (mut world, mut schedule) = (logging_world(), schedule_of(|| crate::support::dawdle(1)));
    schedule.add(Stage::Update, check.on_main_thread());
    (0..100).for_each(|_| assert_eq!(frame(&mut schedule, &mut world), [1]));
}

#[test]
fn systems_and_conditions_can_be_made_by_functions() {
    fn every(period: u32) -> impl FnMut(Local<u32>) -> bool {
        move |mut calls| {
            *calls += 1;
            calls.is_multiple_of(period)
        }
    }
    fn add(amount: u64) -> impl FnMut(ResMut<u64>, Query<Entity>) {
        move |mut total, _| *total += amount
    }
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.insert_resource(0_u64);
    schedule.add(Stage::Update, add(5).run_if(every(3)));
    (0..7).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.resource::<u64>(), Some(&10));
}

#[test]
fn an_exclusive_system_hears_events_that_were_sent_after_its_turn() {
    let listen = |world: &mut World| {
        let heard = world.events::<u32>().to_vec();
        world.insert_resource(heard);
    };
    let speak = |mut sent: Local<u32>, mut events: EventWriter<u32>| {
        *sent += 1;
        events.send(*sent);
    };
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.register_state::<Vec<u32>>();
    schedule.add(Stage::PreUpdate, listen).add(Stage::Update, speak);
    let mut heard = |world: &mut World| {
        schedule.run(world).unwrap();
        world.resource::<Vec<u32>>().unwrap().clone()
    };
    assert_eq!([heard(&mut world), heard(&mut world)], [vec![], vec![1]]);
    let snapshot = world.snapshot().unwrap();
    for _ in 0..2 {
        assert_eq!([heard(&mut world), heard(&mut world)], [[2], [3]]);
        world.restore(&snapshot).unwrap();
    }
}

#[test]
fn hooks_between_runs_come_before_each_check_of_a_repeating_stage() {
    fn log<const ENTRY: u64>(world: &mut World) {
        world.resource_mut::<Log>().unwrap().0.push(ENTRY);
    }
    let mut world = world_on(1);
    Log::install(&mut world);
    let mut runs_left = 2_u32;
    let mut schedule = schedule_of(log::<9>);
    schedule.between_runs(Stage::Update, log::<1>).between_runs(Stage::Update, log::<2>);
    schedule.repeat_while(Stage::Update, move |world| {
        log::<3>(world);
        runs_left.checked_sub(1).map(|left| runs_left = left).is_some()
    });
    schedule.run(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), [1, 2, 3, 9, 1, 2, 3, 9, 1, 2, 3]);
    // The hooks run in a frame in which the stage doesn't, too.
    schedule.run(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), [1, 2, 3]);
}
