//! Systems that run outside a schedule.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use filbert_ecs::prelude::*;

use crate::sets::{logging_world, note};
use crate::{A, B, C, Log};

fn sum(all: Query<&A, Changed<A>>, mut log: ResMut<Log>) {
    log.0.push(all.iter().map(|a| a.0).sum());
}

#[test]
fn every_call_is_a_first_run_with_its_own_captures() {
    let (mut world, token) = (logging_world(1), Arc::new(()));
    world.spawn((A(5),));
    world.send(B(0));
    for step in 1..4 {
        let held = token.clone();
        let system = move |mut runs: Local<u64>,
                           mut kept: Scratch<Vec<Arc<()>>>,
                           events: EventReader<B>,
                           mut log: ResMut<Log>| {
            *runs += step;
            kept.push(held.clone());
            log.0.extend([*runs, kept.len() as u64, events.len() as u64]);
        };
        world.run_system(system).unwrap();
        world.run_system(sum).unwrap();
        assert_eq!((Log::take(&mut world), Arc::strong_count(&token)), (vec![step, 1, 1, 5], 1));
    }
}

#[test]
fn calls_follow_new_tables_restores_and_swaps() {
    let mut world = logging_world(1);
    world.spawn((A(1),));
    let snapshot = world.snapshot().unwrap();
    world.run_system(sum).unwrap();
    world.spawn((A(10), B(0)));
    world.run_system(sum).unwrap();
    assert_eq!(Log::take(&mut world), [1, 11]);

    world.restore(&snapshot).unwrap();
    world.spawn((C(0),));
    world.run_system(sum).unwrap();
    assert_eq!(Log::take(&mut world), [1]);

    let swap = |all: Query<&A>, mut commands: Commands| {
        let seen = all.iter().map(|a| a.0).sum::<u64>();
        commands.queue(move |world| {
            *world = logging_world(1);
            world.spawn((B(0), A(seen + 1)));
        });
    };
    (0..3).for_each(|_| world.run_system(swap).unwrap());
    assert_eq!(Vec::from_iter(world.iter::<&A>()), [&A(4)]);
}

#[test]
fn earlier_calls_leave_no_trace_in_a_hash_or_a_checkpoint() {
    let mut world = logging_world(1);
    world.spawn((A(1),));
    world.run_system(sum).unwrap();
    let mut fork = world.fork().unwrap();
    for world in [&mut world, &mut fork] {
        let nested = |world: &mut World| world.run_system(sum);
        let mut schedule = Schedule::new();
        schedule.add(Stage::Update, nested).run(world).unwrap();
        world.insert_transient(std::sync::Mutex::new(schedule));
    }
    assert_eq!(world.state_hash().unwrap(), fork.state_hash().unwrap());
    assert_eq!(world.image(), fork.image());
}

#[test]
fn a_system_may_call_itself_fail_or_panic() {
    fn again(all: Query<&A>, mut commands: Commands) {
        commands.spawn((A(0),));
        if all.count() < 3 {
            commands.queue(|world| world.run_system(again));
        }
    }
    let mut world = logging_world(1);
    world.run_system(again).unwrap();
    assert_eq!(world.len(), 4);

    fn risky(b: Res<B>, mut commands: Commands) -> Result<(), String> {
        commands.spawn((C(0),));
        assert_ne!(b.0, 1);
        if b.0 == 2 { Err("two".into()) } else { Ok(()) }
    }
    let error = world.run_system(risky).unwrap_err().to_string();
    assert_eq!(error, "system `risky` needs the resource `B`, which is missing");
    world.insert_resource(B(1));
    assert!(catch_unwind(AssertUnwindSafe(|| world.run_system(risky))).is_err());
    world.insert_resource(B(2));
    assert_eq!(world.run_system(risky).unwrap_err().to_string(), "system `risky` failed: two");
    assert_eq!(world.iter::<&C>().count(), 1);
}

#[test]
fn tuples_and_conditions_run_once_too() {
    let mut world = logging_world(2);
    let spawn = |mut commands: Commands| _ = commands.spawn((A(3),));
    world.run_system((spawn, sum, note(9).run_if(|| false)).chain()).unwrap();
    assert_eq!(Log::take(&mut world), [3]);
}
