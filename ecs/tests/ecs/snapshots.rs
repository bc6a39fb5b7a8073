//! Snapshots, forks and hashes.

use filbert_ecs::WorldError;
use filbert_ecs::prelude::*;

use crate::{A, B, C, Log, schedule_of, world_on};

/// Systems whose output depends on everything that a snapshot must hold.
fn churning_schedule() -> Schedule {
    fn churn(all: Query<(Entity, &A)>, mut frame: Local<u64>, mut commands: Commands) {
        *frame += 1;
        (0..5).for_each(|n| _ = commands.spawn((A(*frame * 5 + n),)));
        for (entity, a) in &all {
            match (a.0 + *frame * 3) % 11 {
                0 => commands.despawn(entity),
                1 => commands.insert(entity, (B(*frame), A(a.0 + 2))),
                2 => commands.remove::<(B,)>(entity),
                _ => {}
            }
        }
    }
    fn announce(changed: Query<&A, Changed<A>>, mut events: EventWriter<C>) {
        changed.iter().for_each(|a| events.send(C(a.0)));
    }
    fn every_third(mut runs: Local<u64>) -> bool {
        *runs += 1;
        runs.is_multiple_of(3)
    }
    fn note(events: EventReader<C>, lost: Removed<B>, all: Query<Entity>, mut log: ResMut<Log>) {
        log.0.extend(events.iter().map(|event| event.0));
        log.0.extend(lost.iter().chain(&all).map(Entity::to_bits));
    }
    let mut schedule = schedule_of(churn);
    schedule.add(Stage::Start, |mut log: ResMut<Log>| log.0.push(0));
    schedule.add(Stage::PreUpdate, note.run_if(every_third)).add(Stage::PostUpdate, announce);
    schedule
}

fn run(schedule: &mut Schedule, world: &mut World, frames: usize) -> Vec<(Vec<u64>, u64)> {
    let frame = |_| {
        schedule.run(world).unwrap();
        (Log::take(world), world.state_hash().unwrap())
    };
    (0..frames).map(frame).collect()
}

#[test]
fn restored_and_forked_worlds_continue_exactly() {
    let (mut world, mut schedule) = (world_on(2), churning_schedule());
    Log::install(&mut world);
    run(&mut schedule, &mut world, 31);
    let (snapshot, forks) = (world.snapshot().unwrap(), [(); 2].map(|()| world.fork().unwrap()));
    let expected = run(&mut schedule, &mut world, 100);
    assert!(expected[1].0.len() > 30);

    world.restore(&snapshot).unwrap();
    assert!(run(&mut schedule, &mut world, 100) == expected);
    world.restore(&snapshot).unwrap();
    assert!(run(&mut churning_schedule(), &mut world, 100) == expected);
    let [mut first, mut second] = forks;
    assert!(run(&mut schedule, &mut first, 100) == expected);
    drop(schedule);
    assert!(run(&mut churning_schedule(), &mut second, 100) == expected);
    let mut blank = World::new();
    blank.restore(&snapshot).unwrap();
    assert!(run(&mut churning_schedule(), &mut blank, 100) == expected);
    assert_eq!((world.epoch(), blank.epoch()), (2, 1));
}

#[test]
fn a_reader_that_is_gone_holds_no_events_back_in_a_copy() {
    let mut world = world_on(1);
    let mut schedule = schedule_of(|mut events: EventWriter<A>| events.send(A(1)));
    schedule.prepare(&mut world).unwrap();
    world.run_system(|_: EventReader<A>| {}).unwrap();
    let mut fork = world.fork().unwrap();
    for world in [&mut world, &mut fork] {
        (0..5).for_each(|_| schedule.run(world).unwrap());
    }
    assert_eq!(fork.events::<A>(), [A(1)]);
    assert_eq!(fork.state_hash(), world.state_hash());
}

#[test]
fn a_system_does_not_inherit_the_subscriptions_of_one_that_is_gone() {
    let mut world = world_on(1);
    world.run_system(|_: EventReader<A>| {}).unwrap();
    let mut schedule = schedule_of((|| {}).run_if(|| false));
    schedule.add(Stage::Update, |mut events: EventWriter<A>| events.send(A(1)));
    (0..5).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.events::<A>(), [A(1)]);
}

#[test]
fn a_restore_brings_change_tracking_with_it() {
    let (mut source, mut target) = (world_on(1), world_on(1));
    source.track_changes::<A>();
    let [old, written] = [0, 1].map(|n| source.spawn((A(n),)));
    let since = source.advance_tick();
    target.restore(&source.snapshot().unwrap()).unwrap();
    [old, written].into_iter().for_each(|entity| target.insert_one(entity, B(0)).unwrap());
    target.get_mut::<A>(written).unwrap().0 = 2;
    let changed = target.query_filtered::<Entity, Changed<A>>().since(since);
    assert_eq!(changed.single(), Some(written));
}

#[test]
fn undescribed_types_are_named_unless_transient() {
    #[derive(Debug, Default, PartialEq)]
    struct Handle(u32);
    let ways: [fn(&mut World); 3] = [
        |world| _ = world.spawn((Handle(1),)),
        |world| world.insert_resource(Handle(1)),
        |world| world.send(Handle(1)),
    ];
    for add in ways {
        let mut world = World::new();
        add(&mut world);
        let error = Some(WorldError::Undescribed("Handle".into()));
        assert_eq!(world.state_hash().err(), error);
        assert_eq!((world.snapshot().err(), world.fork().err()), (error.clone(), error));
        world.register_transient::<Handle>();
        let fork = world.fork().unwrap();
        let mut handles = fork.iter::<&Handle>().chain(fork.resource()).chain(fork.events());
        assert_eq!(handles.next(), Some(&Handle(0)));
        assert_eq!(fork.state_hash().unwrap(), world.state_hash().unwrap());
    }
}

#[test]
fn a_foreign_snapshot_is_refused_and_changes_nothing() {
    let mut other = World::new();
    other.register::<B>();
    let mut world = world_on(1);
    let entity = world.spawn((A(1),));
    let error = world.restore(&other.snapshot().unwrap());
    assert_eq!(error, Err(WorldError::ForeignSnapshot("B".into())));
    assert_eq!((world.get(entity), world.epoch()), (Some(&A(1)), 0));
}

#[test]
fn outside_state_is_kept_or_restored_by_its_hook() {
    let mut world = world_on(1);
    world.insert_transient(A(1));
    world.insert_transient(B(1));
    world.on_snapshot(
        |world| *world.resource::<B>().unwrap(),
        |world, saved| world.insert_transient(saved.copied().unwrap_or(B(99))),
    );
    let snapshot = world.snapshot().unwrap();
    world.insert_transient(A(2));
    world.insert_transient(B(2));
    world.restore(&snapshot).unwrap();
    assert_eq!((world.resource(), world.resource()), (Some(&A(2)), Some(&B(1))));
    let fork = world.fork().unwrap();
    assert_eq!((fork.resource::<A>(), fork.resource()), (None, Some(&B(99))));
}

#[test]
fn a_system_can_rewind_its_own_world() {
    let mut world = world_on(1);
    let entity = world.spawn((A(0),));
    let snapshot = world.snapshot().unwrap();
    let count = |mut all: Query<&mut A>| all.iter_mut().for_each(|a| a.0 += 1);
    let mut schedule = schedule_of(count);
    schedule.add(Stage::Update, move |world: &mut World| world.restore(&snapshot));
    schedule.add(Stage::Update, count);
    (0..3).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.get(entity), Some(&A(1)));
}

#[test]
fn the_hash_sees_state_and_nothing_else() {
    #[derive(Clone, Default, Reflect)]
    struct Speed {
        value: f32,
        #[reflect(skip)]
        _cache: u8,
    }
    let hash = |edit: fn(&mut World, Entity)| {
        let mut world = world_on(1);
        world.register::<Speed>();
        world.register_derived::<C>();
        let entity = world.spawn((A(1), C(0), Speed { value: f32::NAN, _cache: 0 }));
        world.spawn((A(2), C(0), Speed::default()));
        edit(&mut world, entity);
        world.state_hash().unwrap()
    };
    let unseen: [fn(&mut World, Entity); 3] = [
        |world, e| _ = world.insert_one(e, Speed { value: -f32::NAN, _cache: 1 }),
        |world, e| _ = world.insert_one(e, C(5)),
        |world, _| _ = (world.track_changes::<A>(), world.advance_tick()),
    ];
    let seen: [fn(&mut World, Entity); 10] = [
        |_, _| {},
        // These two leave every hashed value as it was, but change the order of iteration.
        |world, e| _ = (world.insert_one(e, B(0)), world.remove::<(B,)>(e)),
        |world, e| _ = world.remove::<(C,)>(e),
        |world, _| world.query::<&mut A>().iter_mut().for_each(|a| a.0 = 3 - a.0),
        |world, e| _ = world.insert_one(e, Disabled),
        |world, e| _ = (world.remove::<(A,)>(e), world.insert_one(e, B(1))),
        |world, _| _ = world.spawn(()),
        |world, _| {
            let passing = world.spawn(());
            world.despawn(passing).unwrap();
        },
        |world, _| world.insert_resource(A(0)),
        |world, _| world.send(A(0)),
    ];
    assert_eq!(unseen.map(hash), [hash(|_, _| {}); 3]);
    assert_eq!(std::collections::BTreeSet::from(seen.map(hash)).len(), seen.len());
}

#[test]
fn a_fork_gets_a_clone_of_only_the_transient_resources_that_ask_for_one() {
    #[derive(Clone, Debug, PartialEq)]
    struct Shared(u32);
    struct Private;

    let mut world = world_on(1);
    world.clone_into_forks::<Shared>();
    assert_eq!(world.fork().unwrap().resource::<Shared>(), None);

    world.insert_transient(Shared(1));
    world.insert_transient(Private);
    let mut fork = world.fork().unwrap();
    assert_eq!(fork.resource(), Some(&Shared(1)));
    assert!(fork.resource::<Private>().is_none());

    fork.resource_mut::<Shared>().unwrap().0 = 2;
    assert_eq!(world.resource(), Some(&Shared(1)));
    assert_eq!(fork.fork().unwrap().resource(), Some(&Shared(2)));
    assert_eq!(fork.state_hash().unwrap(), world.state_hash().unwrap());
}
