//! Allocation, bookkeeping and scale.

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Value;
use filbert_ecs::{ComponentId, PlainComponent};

use crate::support::meter::Meter;
use crate::{A, B, C, schedule_of, world_on};

#[test]
fn a_steady_frame_allocates_nothing() {
    static METER: Meter = Meter::new();
    fn advance(mut all: Query<(&mut A, Option<&B>)>) {
        all.par_iter_mut().min_rows(64).for_each(|(a, _)| a.0 += 1);
    }
    fn emit(all: Query<Entity, Changed<A>>, mut commands: Commands, mut events: EventWriter<C>) {
        let output = &mut (&mut commands, &mut events);
        all.par_iter().min_rows(64).for_each_with(output, |(commands, events), _| {
            let spark = commands.spawn((C(0),));
            commands.insert_one(spark, B(0));
            events.send(C(1));
        });
    }
    fn sweep(sparks: Query<Entity, With<C>>, mut ids: EntityIds, mut commands: Commands) {
        sparks.iter().for_each(|spark| commands.despawn(spark));
        commands.insert_one(ids.reserve(), C(0));
    }
    fn tally(all: Query<&A>, events: EventReader<C>, lost: Removed<B>, mut total: ResMut<B>) {
        let sum: u64 = all.par_iter().min_rows(64).sum(|a| a.0);
        total.0 = sum + (events.len() + lost.iter().len()) as u64;
    }
    fn tag_and_untag(world: &mut World) {
        world.insert_all::<With<A>>((0u8,));
        world.remove_all::<With<A>, (u8,)>();
    }
    for threads in [1, 4] {
        let (mut world, mut schedule) = (world_on(threads), schedule_of(advance));
        METER.watch(world.pool());
        world.insert_resource(B(0));
        world.on_add::<C>(|hook, entity| hook.commands().insert_one(entity, 0u16));
        world.spawn_batch((0..300).map(|_| (A(0),)));
        schedule.add(Stage::Update, emit).add(Stage::Update, sweep.run_if(|_: Res<B>| true));
        schedule.add(Stage::Update, SyncPoint).add(Stage::Update, tally);
        schedule.add(Stage::PostUpdate, tag_and_untag);
        let mut allocations_in = |frames| {
            let before = METER.allocations();
            (0..frames).for_each(|_| schedule.run(&mut world).unwrap());
            METER.allocations() - before
        };
        assert_ne!(allocations_in(10), 0);
        assert_eq!(allocations_in(40), 0, "on {threads} threads");
        assert_eq!(world.resource(), Some(&B(300 * 52)));
    }
}

fn churn(meter: &'static Meter, rounds: usize) {
    let (mut world, mut entities) = (world_on(1), Vec::with_capacity(100));
    meter.watch(world.pool());
    let mut live_after = |rounds| {
        for _ in 0..rounds {
            entities.extend((0..100).map(|n| world.spawn((A(n),))));
            entities.drain(..).for_each(|entity| world.despawn(entity).unwrap());
        }
        meter.live_bytes()
    };
    let warm = live_after(2);
    assert!(warm > 0);
    assert_eq!(live_after(rounds), warm);
}

#[test]
fn churn_leaves_memory_flat() {
    static METER: Meter = Meter::new();
    churn(&METER, 3_000);
}

#[test]
#[ignore = "slow without optimisation"]
fn long_churn_leaves_memory_flat() {
    static METER: Meter = Meter::new();
    churn(&METER, 100_000);
}

#[test]
fn bookkeeping_is_at_most_24_bytes_an_entity() {
    static METER: Meter = Meter::new();
    let mut world = world_on(1);
    world.spawn(((),));
    METER.watch(world.pool());
    // One at a time, which covers the moment just after each growth.
    for count in 1..200_000 {
        world.spawn(((),));
        assert!(count < 100 || METER.live_bytes() <= 24 * count, "{count} entities");
    }
    assert!(METER.live_bytes() > 200_000);
}

#[test]
fn ten_thousand_archetypes_work() {
    let mut world = world_on(3);
    let tag = |bit| PlainComponent::new(format!("Tag{bit}"), 0, 1, Vec::new());
    let tags: Vec<ComponentId> = (0..14).map(|n| world.register_plain(tag(n)).unwrap()).collect();
    let entities = world.spawn_batch((0..10_000).map(|n| (A(n),))).to_vec();
    for (n, &entity) in entities.iter().enumerate() {
        for (_, &tag) in tags.iter().enumerate().filter(|(bit, _)| n >> bit & 1 == 1) {
            world.insert_value(entity, tag, &Value::default()).unwrap();
        }
    }
    assert_eq!(world.table_stats().filter(|table| table.rows == 1).count(), 10_000);
    assert_eq!(world.query::<&A>().par_iter().min_rows(64).sum(|a| a.0), 49_995_000);
    entities[..9_999].iter().for_each(|&entity| world.despawn(entity).unwrap());
    assert_eq!(world.query::<&A>().single(), Some(&A(9_999)));
}

#[test]
#[ignore = "slow without optimisation"]
fn ten_million_entities_work() {
    let mut world = world_on(4);
    let last = *world.spawn_batch((0..10_000_000).map(|n| (A(n),))).last().unwrap();
    world.insert_all::<()>((B(1),));
    world.query::<(&mut A, &B)>().par_iter_mut().for_each(|(a, b)| a.0 += b.0);
    assert_eq!(world.query::<&A>().par_iter().sum(|a| a.0), 50_000_005_000_000);
    assert_eq!(world.get(last), Some(&A(10_000_000)));
    world.clear();
    assert!(world.is_empty() && !world.contains(last));
}
