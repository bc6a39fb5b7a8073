//! Observers, and the commands that they and hooks queue.

use filbert_ecs::Relation;
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Value;
use filbert_ecs::{EndlessCommands, On, TriggerError};

use crate::relations::{Follows, Likes, PartOf, related_world};
use crate::support::meter::Meter;
use crate::support::{Random, panic_of};
use crate::{A, B, Log, schedule_of};

#[derive(Debug, PartialEq)]
struct Hit(u64);

fn observed_world<const N: usize>(threads: usize) -> (World, [Entity; N]) {
    let (mut world, entities) = related_world(threads);
    Log::install(&mut world);
    (world, entities)
}

fn note_entity(hit: On<Hit>, mut log: ResMut<Log>) {
    log.0.push(hit.entity().index().into());
}

fn is_endless(error: TriggerError) -> bool {
    matches!(error, TriggerError::Failed(cause) if cause.is::<EndlessCommands>())
}

#[test]
fn observers_run_at_once_in_order_and_may_change_the_event() {
    let (mut world, [a, b, dead]) = observed_world(1);
    world.add_observer(|mut hit: On<Hit, With<B>>| hit.0 /= 2).unwrap();
    world
        .add_observer(|hit: On<Hit>, mut all: Query<&mut A, IncludeDisabled>| {
            all.get_mut(hit.entity()).unwrap().0 += hit.0;
        })
        .unwrap();
    world.insert(b, (B(0), Disabled)).unwrap();
    world.despawn(dead).unwrap();
    assert_eq!([a, b].map(|it| world.trigger(it, Hit(8)).unwrap()), [Hit(8), Hit(4)]);
    assert_eq!([a, b].map(|it| world.get::<A>(it).unwrap().0), [8, 4]);
    assert!(matches!(world.trigger(dead, Hit(1)), Err(TriggerError::NoSuchEntity(_))));
    assert_eq!(world.trigger(a, "unobserved").unwrap(), "unobserved");
}

#[test]
fn an_observers_mistakes_are_reported_by_name() {
    fn greedy(_: On<Hit>, _: Query<&mut A>, _: Query<&A>) {}
    fn needy(_: On<Hit>, _: Res<B>) {}
    fn failing(_: On<Hit>) -> Result<(), &'static str> {
        Err("no")
    }
    let (mut world, [a]) = observed_world(1);
    let aliased = world.add_observer(greedy).unwrap_err().to_string();
    assert_eq!(
        aliased,
        "system `greedy on Hit` borrows component `A` twice, at least once mutably"
    );
    world.add_observer(needy).unwrap();
    world.add_observer(failing).unwrap();
    world.add_observer(note_entity).unwrap();
    let first = world.trigger(a, Hit(0)).unwrap_err().to_string();
    assert_eq!(first, "system `needy on Hit` needs the resource `B`, which is missing");
    let rest = Vec::from_iter(world.take_hook_errors().iter().map(ToString::to_string));
    assert_eq!(rest, ["system `failing on Hit` failed: no"]);
    assert_eq!(Log::take(&mut world), [0]);
}

#[test]
fn bubbling_reaches_each_ancestor_once_whatever_the_links() {
    let mut random = Random(3);
    for _ in 0..300 {
        let (mut world, all) = observed_world::<9>(1);
        world.bubble_along::<Hit, Follows>();
        let stop = random.below(14) as u32;
        let stop_there = move |mut hit: On<Hit>| {
            assert_eq!(hit.original_entity().index(), 0);
            if hit.entity().index() == stop {
                hit.stop_bubbling();
            }
        };
        world.add_observer(stop_there).unwrap();
        world.add_observer(note_entity).unwrap();
        let targets = all.map(|_| random.below(10));
        for (&source, target) in all.iter().zip(targets).filter(|it| it.1 < all.len()) {
            world.relate(source, Follows(0), all[target]).unwrap();
        }
        let (mut expected, mut next) = (Vec::new(), 0);
        while next < all.len() && !expected.contains(&(next as u64)) {
            expected.push(next as u64);
            next = if next == stop as usize { all.len() } else { targets[next] };
        }
        world.trigger(all[0], Hit(0)).unwrap();
        assert_eq!(Log::take(&mut world), expected);
    }
}

#[test]
fn a_despawn_waits_until_the_event_has_finished_bubbling() {
    let (mut world, [child, parent]) = observed_world(1);
    world.relate(child, PartOf, parent).unwrap();
    world.bubble_along::<Hit, PartOf>();
    let destroy = |hit: On<Hit>, mut commands: Commands| {
        commands.despawn(hit.entity());
        commands.trigger(hit.entity(), Hit(1));
    };
    world.add_observer(destroy).unwrap();
    world.add_observer(note_entity).unwrap();
    world.trigger(child, Hit(0)).unwrap();
    assert_eq!((Log::take(&mut world), world.len()), (vec![0, 1], 0));
}

#[test]
fn each_run_of_an_observer_keeps_its_own_pending_entities() {
    let (mut world, [child, parent]) = observed_world(1);
    world.relate(child, PartOf, parent).unwrap();
    world.bubble_along::<Hit, PartOf>();
    let tag = |hit: On<Hit>, mut commands: Commands, mut ids: EntityIds| {
        let (pending, reserved) = (commands.spawn(()), ids.reserve());
        commands.relate(pending, Follows(1), hit.entity());
        commands.relate(reserved, Follows(2), hit.entity());
    };
    world.add_observer(tag).unwrap();
    world.trigger(child, Hit(0)).unwrap();
    let links = world.relations::<Follows>().unwrap().iter().map(|(_, data, to)| (data.0, to));
    assert!(links.eq([(2, child), (2, parent), (1, child), (1, parent)]));
}

#[test]
fn an_observer_sees_each_change_and_event_once() {
    fn look(
        _: On<Hit>,
        changed: Query<&A, Changed<A>>,
        sent: EventReader<B>,
        mut log: ResMut<Log>,
    ) {
        log.0.extend(changed.iter().map(|a| a.0).chain(sent.iter().map(|b| b.0)));
    }
    let (mut world, [a, _]) = observed_world(1);
    world.add_observer(look).unwrap();
    world.trigger(a, Hit(0)).unwrap();
    world.get_mut::<A>(a).unwrap().0 = 5;
    world.send(B(6));
    world.trigger(a, Hit(0)).unwrap();
    world.trigger(a, Hit(0)).unwrap();
    assert_eq!(Log::take(&mut world), [0, 0, 5, 6]);
}

#[test]
fn locals_survive_snapshots_forks_and_checkpoints() {
    fn sum(hit: On<Hit>, mut total: Local<u64>, mut log: ResMut<Log>) {
        *total += hit.0;
        log.0.push(*total);
    }
    fn count(_: On<Hit>, mut count: Local<u64>, mut log: ResMut<Log>) {
        *count += 1;
        log.0.push(*count);
    }
    let (mut world, [a]) = observed_world(1);
    world.add_observer(sum).unwrap();
    world.add_observer(count).unwrap();
    let before = world.state_hash();
    world.trigger(a, Hit(10)).unwrap();
    Log::take(&mut world);
    let (snapshot, image, hash) = (world.snapshot(), world.image(), world.state_hash());
    assert_ne!(hash, before);
    let fork = world.fork().unwrap();
    world.trigger(a, Hit(100)).unwrap();
    world.restore(&snapshot.unwrap()).unwrap();

    let (mut loaded, []) = observed_world(1);
    loaded.add_observer(count).unwrap();
    loaded.restore_image(&image.unwrap()).unwrap();
    loaded.add_observer(sum).unwrap();
    for (mut world, expected) in [(world, [15, 2]), (fork, [15, 2]), (loaded, [2, 15])] {
        assert_eq!(world.state_hash(), hash);
        world.trigger(a, Hit(5)).unwrap();
        assert_eq!(Log::take(&mut world), expected);
    }
}

#[test]
fn events_from_parallel_loops_give_one_hash_at_any_thread_count() {
    fn attack(all: Query<(Entity, &A)>, mut commands: Commands) {
        all.par_iter().min_rows(4).for_each_with(&mut commands, |commands, (entity, a)| {
            commands.trigger(entity, Hit(a.0 % 7 + 1));
        });
    }
    fn absorb(mut hit: On<Hit>, mut all: Query<&mut A>, mut order: Local<u64>) {
        *order += 1;
        let a = all.get_mut(hit.entity()).unwrap();
        (a.0, hit.0) = ((a.0 * 3 + hit.0 + *order) % 1009, hit.0 + 1);
    }
    let hashes = [1, 2, 3, 8, 16].map(|threads| {
        let (mut world, all) = observed_world::<64>(threads);
        (1..64).for_each(|index| world.relate(all[index], PartOf, all[index / 3]).unwrap());
        world.bubble_along::<Hit, PartOf>();
        world.add_observer(absorb).unwrap();
        let (mut schedule, before) = (schedule_of(attack), world.state_hash());
        (0..4).for_each(|_| schedule.run(&mut world).unwrap());
        assert_ne!(world.state_hash(), before);
        world.state_hash()
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]));
}

#[test]
fn a_steady_frame_of_links_and_events_allocates_nothing() {
    static METER: Meter = Meter::new();
    fn attack(all: Query<Entity, With<A>>, mut commands: Commands) {
        all.iter().for_each(|entity| commands.trigger(entity, Hit(1)));
    }
    fn shed(hit: On<Hit>, mut count: Local<u64>, mut commands: Commands) {
        *count += 1;
        let [shell, splinter] = [(); 2].map(|()| commands.spawn(()));
        commands.relate(splinter, PartOf, shell);
        commands.relate(hit.entity(), Likes(*count), splinter);
        commands.relate(hit.original_entity(), Follows(*count), hit.entity());
        commands.despawn(shell);
    }
    let (mut world, all) = observed_world::<40>(1);
    METER.watch(world.pool());
    (1..40).for_each(|index| world.relate(all[index], PartOf, all[index / 20]).unwrap());
    world.bubble_along::<Hit, PartOf>();
    world.add_observer(shed).unwrap();
    let mut schedule = schedule_of(attack);
    let mut allocations_in = |frames| {
        let before = METER.allocations();
        (0..frames).for_each(|_| schedule.run(&mut world).unwrap());
        METER.allocations() - before
    };
    assert_ne!(allocations_in(5), 0);
    assert_eq!(allocations_in(20), 0);
    assert_eq!(world.relations::<Follows>().unwrap().sources(all[0]).len(), 40);
}

#[test]
fn a_chain_of_a_million_events_runs_to_its_end() {
    fn pass_on(hit: On<Hit>, mut count: ResMut<B>, mut commands: Commands) {
        count.0 += 1;
        if hit.0 > 1 {
            commands.trigger(hit.entity(), Hit(hit.0 - 1));
        }
    }
    let (mut world, [a]) = observed_world(1);
    world.insert_resource(B(0));
    world.add_observer(pass_on).unwrap();
    world.trigger(a, Hit(1_000_000)).unwrap();
    assert_eq!(world.resource(), Some(&B(1_000_000)));
}

#[test]
fn observers_that_trigger_each_other_without_end_give_an_error() {
    struct Echo;
    for branches in [1, 2, 300] {
        let (mut world, [a]) = observed_world(1);
        world.set_hook_command_limit(10_000);
        let echo = move |hit: On<Hit>, mut commands: Commands| {
            (0..branches * hit.0).for_each(|_| commands.trigger(hit.entity(), Echo));
        };
        world.add_observer(echo).unwrap();
        world
            .add_observer(|on: On<Echo>, mut it: Commands| it.trigger(on.entity(), Hit(1)))
            .unwrap();
        assert!(is_endless(world.trigger(a, Hit(1)).unwrap_err()));
        assert!(is_endless(world.fork().unwrap().trigger(a, Hit(1)).unwrap_err()));
        // Nothing is left over for the next operation.
        assert_eq!(world.trigger(a, Hit(0)).unwrap(), Hit(0));
        assert!(world.take_hook_errors().is_empty());
    }
}

#[test]
fn hooks_that_feed_each_other_without_end_give_an_error() {
    let (mut world, [a]) = observed_world(1);
    world.set_hook_command_limit(1000);
    world.on_add::<B>(|hook, entity| hook.commands().remove::<(B,)>(entity));
    world.on_remove::<B>(|hook, entity| hook.commands().insert_one(entity, B(0)));
    world.insert_one(a, B(0)).unwrap();
    let errors = world.take_hook_errors();
    assert_eq!(errors[0].downcast_ref::<EndlessCommands>().map(|it| it.limit), Some(1032));

    // Growing the world does not earn a chain any more commands.
    world.on_add::<u8>(|hook, _| _ = hook.commands().spawn((0u8,)));
    let error = world.run_system(|mut commands: Commands| _ = commands.spawn((0u8,))).unwrap_err();
    assert!(error.to_string().contains("commands that set each other off"), "{error}");
}

#[test]
fn a_cascade_of_despawns_never_meets_the_limit() {
    #[derive(Clone, Default, Reflect)]
    struct Needs;

    impl Relation for Needs {
        const MANY_TARGETS: bool = true;
        const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
    }
    let (mut world, all) = observed_world::<100>(1);
    world.set_hook_command_limit(0);
    world.register_state_relation::<Needs>();
    for (source, target) in all.into_iter().flat_map(|a| all.map(|b| (a, b))) {
        world.relate(source, Needs, target).unwrap();
    }
    world.despawn(all[0]).unwrap();
    assert!(world.is_empty() && world.take_hook_errors().is_empty());
}

#[test]
fn a_panic_in_an_observer_drops_its_commands_and_keeps_its_locals() {
    fn fragile(hit: On<Hit>, mut runs: Local<u64>, mut commands: Commands) {
        *runs += 1;
        commands.spawn((B(*runs),));
        assert!(hit.0 != 0, "broken");
    }
    let (mut world, [a]) = observed_world(1);
    world.add_observer(fragile).unwrap();
    assert_eq!(panic_of(|| world.trigger(a, Hit(0))), "broken");
    world.trigger(a, Hit(1)).unwrap();
    assert!(world.iter::<&B>().eq([&B(2)]));
}

#[test]
fn an_observer_may_fork_the_world_and_its_commands_may_restore_it() {
    let (mut world, [a]) = observed_world(1);
    let rewind = |hit: On<Hit>, world: &World, mut commands: Commands| {
        if hit.0 == 0 {
            let (mut fork, entity) = (world.fork().unwrap(), hit.entity());
            fork.trigger(entity, Hit(1)).unwrap();
            let snapshot = fork.snapshot().unwrap();
            commands.queue(move |world| world.restore(&snapshot));
            commands.trigger(entity, Hit(2));
        }
    };
    world.add_observer(rewind).unwrap();
    world.add_observer(|hit: On<Hit>, mut log: ResMut<Log>| log.0.push(hit.0)).unwrap();
    world.trigger(a, Hit(0)).unwrap();
    assert_eq!(Log::take(&mut world), [1, 2]);
}

#[test]
fn a_hook_on_replacement_sees_the_old_and_the_new_value() {
    /// It cannot be cloned, and owns memory.
    struct Owned(Box<u64>);

    let (mut world, [a, other]) = observed_world(1);
    world.on_replaced::<Owned>(|hook, _, old, new| {
        hook.resource_mut::<Log>().unwrap().0.extend([*old.0, *new.0]);
    });
    world.on_replaced::<A>(move |hook, entity, old, new| {
        assert_eq!(hook.get::<A>(entity), Some(new));
        hook.resource_mut::<Log>().unwrap().0.extend([old.0, new.0]);
        hook.get_mut::<A>(other).unwrap().0 += 1;
    });
    world.insert_one(a, Owned(1.into())).unwrap();
    world.insert(a, (Owned(2.into()), B(0), A(3))).unwrap();
    world.insert_by_name(a, "A", &Value::UInt(4)).unwrap();
    assert_eq!(Log::take(&mut world), [1, 2, 0, 3, 3, 4]);
    assert_eq!(world.get(other), Some(&A(2)));

    let message = panic_of(|| world.insert_one(other, A(9)));
    assert_eq!(message, "the hook already has this entity's new `A`; queue a command to change it");
    assert_eq!(world.get(other), Some(&A(9)));
}
