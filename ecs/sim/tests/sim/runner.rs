//! What a simulation does around its systems.

use std::num::NonZeroUsize;

use filbert_sim::ecs::profile::SystemBench;
use filbert_sim::prelude::*;

#[derive(Clone, Default, Reflect)]
struct Age(u32);

fn grow(mut all: Query<(Entity, &mut Age)>, before: Res<Previous<Age>>) {
    all.iter_mut().for_each(|(entity, age)| age.0 = before[entity].0 + 1);
}

fn ageing() -> Simulation {
    let mut sim = Simulation::new(0);
    sim.keep_previous::<Age>().add_system(grow);
    sim.world.register_state::<Age>();
    sim.world.spawn((Age(5),));
    sim
}

fn age(world: &World) -> u32 {
    world.iter::<&Age>().next().unwrap().0
}

#[test]
fn a_run_keeps_the_pool_unless_it_is_given_threads() {
    let (mut sim, mut options) = (ageing(), RunOptions::default());
    sim.world.set_pool(Pool::new(7));
    for (threads, expected) in [(None, 7), (NonZeroUsize::new(3), 3)] {
        options.threads = threads;
        sim.run(&options, age).unwrap();
        assert_eq!(sim.world.pool().threads(), expected);
    }
}

#[test]
fn a_system_that_reads_the_previous_step_can_be_benchmarked() {
    assert_eq!(age(&SystemBench::new(grow, || ageing().world).outcome()), 6);
    let mut sim = ageing();
    sim.run_to(2).unwrap();
    assert_eq!(age(&SystemBench::on_forks(grow, &sim.world).unwrap().outcome()), 8);
}

#[test]
fn the_profiler_shows_the_copy_even_in_a_schedule_that_was_replaced() {
    let mut sim = ageing();
    sim.schedule = Schedule::new();
    sim.add_system(grow).schedule.start_profiling();
    sim.run_to(3).unwrap();
    let profile = sim.schedule.profile().unwrap();
    assert_eq!(
        (profile.system("keep_previous<Age>").unwrap().timing.calls, age(&sim.world)),
        (3, 8)
    );
}

#[test]
fn a_checkpoint_of_systems_that_look_alike_is_refused_until_their_order_is_trusted() {
    let build = || {
        let mut sim = ageing();
        for step in [1, 10] {
            sim.add_system(move |mut total: Local<u32>| *total += step);
        }
        sim
    };
    let (file, mut saved, mut sim) = (tempfile::NamedTempFile::new().unwrap(), build(), build());
    saved.run_to(2).unwrap();
    saved.save(&file).unwrap();
    let error = sim.load(&file).unwrap_err().to_string();
    assert!(error.contains("no telling whose the saved `Local`s are"), "{error}");
    assert_eq!(sim.steps(), 0);

    sim.schedule.trust_system_order();
    sim.load(&file).unwrap();
    [&mut saved, &mut sim].into_iter().for_each(|sim| sim.run_to(4).unwrap());
    assert_eq!(sim.hash().unwrap(), saved.hash().unwrap());
}
