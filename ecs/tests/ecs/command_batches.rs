//! Commands for batches, whole queries, resources and events.

use std::sync::Arc;

use filbert_ecs::CommandBuffer;
use filbert_ecs::prelude::*;
use filbert_ecs::system::Target;

use crate::support::meter::Meter;
use crate::support::{Random, panic_of};
use crate::{A, B, C, schedule_of, world_on};

#[test]
fn a_batch_does_what_its_separate_commands_would() {
    for seed in 0..10 {
        let [batched, separate] = [true, false].map(|is_batched| {
            let (mut world, mut random, mut buffer) =
                (world_on(1), Random(seed), CommandBuffer::new());
            for step in 0..60 {
                let mut targets = Vec::from_iter(world.entities().map(Target::from));
                targets.push(buffer.spawn((C(step),)).into());
                for _ in 0..3 {
                    let some = Vec::from_iter((0..random.below(9)).map(|_| random.pick(&targets)));
                    let bundles = (0..).map(|n| (A(step), B(n)));
                    let (pairs, count) = (some.iter().copied().zip(bundles.clone()), some.len());
                    match (random.below(5), is_batched) {
                        (0, true) => buffer.insert_batch(pairs),
                        (0, _) => pairs.for_each(|(target, bundle)| buffer.insert(target, bundle)),
                        (1, true) => buffer.remove_batch::<(A,)>(some),
                        (1, _) => some.into_iter().for_each(|it| buffer.remove_one::<A>(it)),
                        (2, true) => buffer.despawn_batch(some),
                        (2, _) => some.into_iter().for_each(|it| buffer.despawn(it)),
                        // The filter hides the number of items.
                        (_, true) => buffer.spawn_batch(bundles.take(count).filter(|_| true)),
                        (_, _) => bundles.take(count).for_each(|it| _ = buffer.spawn(it)),
                    }
                }
                buffer.apply(&mut world).unwrap();
            }
            (world.len(), world.state_hash().unwrap())
        });
        assert!(batched == separate && batched.0 > 100, "seed {seed}");
    }
}

#[test]
fn a_batch_may_hold_items_of_any_size_and_alignment() {
    #[repr(align(64))]
    struct Aligned(u8);
    let (mut world, mut buffer) = (World::new(), CommandBuffer::new());
    buffer.spawn_batch((0..3).map(|n| (n as u8,)));
    buffer.spawn_batch((0..4).map(|n| (Aligned(n),)));
    buffer.spawn_batch([(); 5]);
    buffer.apply(&mut world).unwrap();
    assert_eq!(Vec::from_iter(world.iter::<&Aligned>().map(|it| it.0)), [0, 1, 2, 3]);
    assert_eq!(world.len(), 12);
}

#[test]
fn each_item_is_dropped_once_whatever_happens_to_its_batch() {
    let (mut world, mut buffer, token) = (world_on(1), CommandBuffer::new(), Arc::new(()));
    let held = || Arc::strong_count(&token) - 1;
    buffer.spawn_batch((0..3).map(|_| (token.clone(),)));
    buffer.clear();
    assert_eq!(held(), 0);

    // The items before the iterator's panic stay queued.
    let items = (0..3).map(|n| (if n < 2 { token.clone() } else { panic!("third") },));
    assert_eq!(panic_of(|| buffer.spawn_batch(items)), "third");
    buffer.apply(&mut world).unwrap();
    assert_eq!((world.len(), held()), (2, 2));

    // A hook's panic drops the rest of its batch, and leaves later commands queued.
    world.on_add::<A>(|_, _| panic!("hook"));
    buffer.insert_batch(world.entities().map(|entity| (entity, (A(0), token.clone()))));
    buffer.despawn_all::<()>();
    assert_eq!(panic_of(|| buffer.apply(&mut world)), "hook");
    assert_eq!(held(), 2);
    buffer.apply(&mut world).unwrap();
    assert_eq!((world.len(), held()), (0, 0));
}

#[test]
fn another_buffers_pending_entity_is_an_error_that_stops_no_other_item() {
    let (mut world, mut buffer) = (world_on(1), CommandBuffer::new());
    let (foreign, own) = (CommandBuffer::new().spawn(()), buffer.spawn(()));
    buffer.insert_batch([(foreign, (A(1),)), (own, (A(2),))]);
    assert!(buffer.apply(&mut world).unwrap_err().to_string().contains("outside the buffer"));
    assert_eq!(world.query::<&A>().single(), Some(&A(2)));
}

#[test]
fn commands_for_queries_resources_and_events_apply_in_order() {
    let mut world = world_on(1);
    let system = |mut commands: Commands| {
        commands.spawn_batch([(A(1), C(0)), (A(2), C(0))]);
        commands.insert_all::<With<A>>((B(3),));
        commands.spawn((A(4),));
        commands.despawn_all::<Without<B>>();
        commands.remove_all::<With<B>, (C,)>();
        commands.insert_resource(A(5));
        commands.init_resource::<A>();
        commands.insert_resource(B(6));
        commands.remove_resource::<B>();
        commands.init_resource::<B>();
        commands.send(C(7));
    };
    world.run_system(system).unwrap();
    let all = Vec::from_iter(world.iter::<(&A, &B, Has<C>)>());
    assert_eq!((all, world.len()), (vec![(&A(1), &B(3), false), (&A(2), &B(3), false)], 2));
    assert_eq!((world.resource(), world.resource()), (Some(&A(5)), Some(&B(0))));
    assert_eq!(world.events::<C>(), [C(7)]);
}

#[test]
fn batches_from_parallel_lanes_keep_their_order_and_allocate_nothing() {
    static METER: Meter = Meter::new();
    fn churn(parents: Query<&A>, sparks: Query<Entity, With<B>>, mut commands: Commands) {
        commands.despawn_batch(&sparks);
        commands.insert_resource(C(sparks.count() as u64));
        parents.par_iter().min_rows(64).for_each_with(&mut commands, |commands, a| {
            commands.spawn_batch((0..a.0 % 3).map(|n| (B(a.0 + n),)));
        });
    }
    let hashes = [1, 2, 3, 8, 16].map(|threads| {
        let (mut world, mut schedule) = (world_on(threads), schedule_of(churn));
        METER.watch(world.pool());
        world.spawn_batch((0..999).map(|n| (A(n),)));
        (0..5).for_each(|_| schedule.run(&mut world).unwrap());
        let before = METER.allocations();
        schedule.run(&mut world).unwrap();
        assert_eq!((METER.allocations(), world.resource()), (before, Some(&C(999))));
        world.state_hash().unwrap()
    });
    assert_eq!(hashes, [hashes[0]; 5]);
}
