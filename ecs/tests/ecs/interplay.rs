//! Places where two features meet, and one could leak into the other's results.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use filbert_ecs::prelude::*;
use filbert_ecs::{On, OnTargetDespawn, Relation, Relations};

use crate::support::panic_of;
use crate::{A, B, C, Log, schedule_of, world_on};

/// A kind of link whose sources die with their target.
#[derive(Clone, Default, Reflect)]
struct Owned<T>(T);

impl<T: Reflect> Relation for Owned<T> {
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

#[test]
fn a_kind_whose_store_lookup_moves_rows_cannot_corrupt_a_despawn() {
    /// The entity that the next lookup despawns.
    struct Victim(Entity);

    #[derive(Clone, Default, Reflect)]
    struct Meddling;

    impl Relation for Meddling {
        fn store_mut(world: &mut World) -> Option<&mut Relations<Self>> {
            if let Some(Victim(entity)) = world.remove_resource() {
                world.despawn(entity).unwrap();
            }
            world.resource_mut()
        }
    }

    let mut world = World::new();
    world.register_state_relation::<Meddling>();
    let [victim, target, source] = ["a", "b", "c"].map(|it| world.spawn((String::from(it),)));
    world.relate(source, Meddling, target).unwrap();
    world.insert_resource(Victim(victim));
    world.despawn(source).unwrap();
    assert_eq!(Vec::from_iter(world.iter::<(Entity, &String)>()), [(target, &"b".into())]);
    assert!(world.entities().eq([target]));
}

#[test]
fn despawning_a_formerly_linked_entity_changes_no_store() {
    let mut world = world_on(1);
    Log::install(&mut world);
    world.register_state_relation::<Owned<u8>>();
    let [source, target] = [(); 2].map(|()| world.spawn(()));
    world.relate(source, Owned(0_u8), target).unwrap();
    world.unrelate_all::<Owned<u8>>(source);
    let mut schedule = schedule_of(|links: Res<Relations<Owned<u8>>>, mut log: ResMut<Log>| {
        log.0.push(links.is_changed().into());
    });
    schedule.run(&mut world).unwrap();

    // A restored world does not know which entities once had links.
    let snapshot = world.snapshot().unwrap();
    for _ in 0..2 {
        world.despawn(source).unwrap();
        schedule.run(&mut world).unwrap();
        assert_eq!(Log::take(&mut world), [1, 0]);
        world.restore(&snapshot).unwrap();
    }
}

#[test]
fn a_cascade_does_not_depend_on_the_order_that_kinds_were_registered() {
    let hashes = [[0, 1], [1, 0]].map(|order| {
        let mut world = World::new();
        let register = [
            World::register_state_relation::<Owned<u8>>,
            World::register_state_relation::<Owned<u16>>,
        ];
        order.into_iter().for_each(|kind| register[kind](&mut world));
        let [owner, first, second] = [(); 3].map(|()| world.spawn(()));
        world.relate(first, Owned(0_u8), owner).unwrap();
        world.relate(second, Owned(0_u16), owner).unwrap();
        let before = world.state_hash().unwrap();
        world.despawn(owner).unwrap();
        (before, world.spawn(()), world.state_hash().unwrap())
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_restore_drops_the_commands_that_a_panic_left_waiting() {
    let mut world = world_on(1);
    Log::install(&mut world);
    world.on_add::<A>(|hook, _| {
        hook.commands().queue(|_| -> () { panic!("a command fails") });
        hook.commands().insert_resource(Log(vec![1]));
    });
    world.on_add::<B>(|hook, _| hook.commands().queue(|_| {}));
    let snapshot = world.snapshot().unwrap();
    panic_of(|| world.spawn((A(0),)));

    world.restore(&snapshot).unwrap();
    world.spawn((B(0),));
    assert_eq!(Log::take(&mut world), []);
}

#[test]
fn a_restore_forgets_a_log_of_removals_that_began_after_the_snapshot() {
    let mut world = world_on(1);
    world.spawn((A(0),));
    world.spawn((B(0),));
    let snapshot = world.snapshot().unwrap();
    let next_id = |world: &mut World| {
        world.clear();
        world.spawn(())
    };
    let expected = next_id(&mut world);

    world.run_system(|_: Removed<A>| {}).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!(next_id(&mut world), expected);
}

#[test]
fn an_id_that_a_panicking_observer_reserved_goes_to_no_other_entity() {
    let mut world = World::new();
    let fail = |_: On<()>, mut ids: EntityIds, mut kept: ResMut<Vec<Entity>>| -> () {
        kept.push(ids.reserve());
        panic!("an observer fails");
    };
    world.add_observer(fail).unwrap();
    world.insert_resource(Vec::<Entity>::new());
    let target = world.spawn(());
    panic_of(|| world.trigger(target, ()));

    let reserved = world.resource::<Vec<Entity>>().unwrap()[0];
    assert!(world.contains(reserved));
    assert_ne!(world.spawn(()), reserved);
}

#[test]
fn an_observer_that_panics_while_it_is_added_is_not_added() {
    struct Stunned;

    let mut world = World::new();
    let target = world.spawn(());
    world.set_flag::<Stunned>(target, true).unwrap();
    world.add_observer(|mut count: On<u8>| *count += 1).unwrap();
    panic_of(|| world.add_observer(|_: On<u8, With<Stunned>>| {}));
    assert_eq!(world.trigger(target, 0_u8).unwrap(), 1);
}

#[test]
fn an_exclusive_systems_filter_is_hashed_though_its_shared_cache_was_warm() {
    let count = |world: &World| world.iter_filtered::<Entity, Changed<A>>().count();
    let mut world = world_on(1);
    world.track_changes::<A>();
    let entity = world.spawn((A(0),));
    count(&world);
    let mut schedule = schedule_of(move |world: &mut World| _ = count(world));
    schedule.run(&mut world).unwrap();

    let before = world.state_hash().unwrap();
    world.get_mut::<A>(entity);
    assert_ne!(world.state_hash().unwrap(), before);
}

#[test]
fn a_write_to_a_table_that_has_since_emptied_is_hashed_as_it_moves_batches() {
    fn batches(changed: Query<&A, Changed<A>>, mut log: ResMut<Log>) {
        let (rows, count) = (changed.par_iter().min_rows(65), |n: Vec<u64>, _| vec![n[0] + 1]);
        log.0 = rows.fold(|| vec![0], count, |a, b| [a, b].concat());
    }

    let [written, unwritten] = [true, false].map(|writes| {
        let (mut world, mut schedule) = (world_on(1), schedule_of(batches));
        Log::install(&mut world);
        let mover = world.spawn((A(0),));
        world.spawn_batch((0..200).map(|_| (A(0), B(0))));
        let doomed = world.spawn((A(0),));
        world.insert_one(mover, C(0)).unwrap();
        schedule.run(&mut world).unwrap();
        if writes {
            world.get_mut::<A>(doomed);
        }
        world.despawn(doomed).unwrap();
        let hash = world.state_hash().unwrap();

        world.remove::<(C,)>(mover).unwrap();
        world.query_filtered::<&mut A, With<B>>().iter_mut().for_each(|a| a.0 += 1);
        schedule.run(&mut world).unwrap();
        (hash, Log::take(&mut world))
    });
    assert_eq!([written.1, unwritten.1], [[64, 128, 8].to_vec(), [128, 72].to_vec()]);
    assert_ne!(written.0, unwritten.0);
}

#[test]
fn a_hash_that_a_system_takes_does_not_depend_on_who_runs_beside_it() {
    let hash_on = |threads| {
        let (hash, has_read) = (Arc::new(Mutex::new(0)), Arc::new(AtomicBool::new(false)));
        let (kept, seen) = (hash.clone(), has_read.clone());
        let mut schedule = schedule_of(move |world: &World| {
            // This gives the later system every chance to overtake.
            for _ in (0..50).take_while(|_| !seen.load(Relaxed)) {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            std::thread::sleep(std::time::Duration::from_millis(2));
            *kept.lock().unwrap() = world.state_hash().unwrap();
        });
        schedule.add(Stage::Update, move |_: EventReader<A>| has_read.store(true, Relaxed));
        let mut world = world_on(threads);
        world.send(A(1));
        schedule.run(&mut world).unwrap();
        *hash.lock().unwrap()
    };
    assert_eq!(hash_on(3), hash_on(1));
}
