//! Streams are keyed, and look random.

use std::collections::HashSet;

use filbert_sim::prelude::*;
use filbert_sim::rand::Rng;

#[test]
fn seed_step_entity_and_purpose_each_change_the_stream_and_nothing_else_does() {
    let mut world = World::new();
    let (first, second) = (world.spawn(()), world.spawn(()));
    world.despawn(first).unwrap();
    let reborn = world.spawn(());
    let (random, mut later) = (Random::new(1), Random::new(1));
    later.advance();

    let streams = || {
        let entities = [first, second, reborn].map(|entity| random.stream(entity, "a"));
        let others = [Random::new(2).stream(first, "a"), later.stream(first, "a")];
        entities.into_iter().chain(others).chain([random.stream(first, "b"), random.shared("a")])
    };
    let draws = || streams().flat_map(|mut rng| [(); 10].map(|()| rng.next_u64()));
    assert_eq!(draws().collect::<HashSet<_>>().len(), 70);
    assert!(draws().eq(draws()));
}

/// Counter-based generators fail, if at all, between neighbouring keys.
#[test]
fn the_first_draws_of_neighbouring_entities_are_uniform_and_independent() {
    let (mut world, random) = (World::new(), Random::new(0));
    let entities = world.spawn_batch((0..20_000).map(|_| ())).to_vec();
    let mut counts = [0.0_f64; 100];
    for pair in entities.chunks(2) {
        let [a, b] = [0, 1].map(|one| random.stream(pair[one], "digit").random_range(0..10_usize));
        counts[a * 10 + b] += 1.0;
    }
    // With 99 degrees of freedom, 998 in 1,000 samples fall in this range.
    let chi_squared: f64 = counts.iter().map(|count| (count - 100.0).powi(2) / 100.0).sum();
    assert!((61.0..149.0).contains(&chi_squared), "{chi_squared}");
}

#[test]
fn previous_state_ignores_this_steps_writes_and_a_slots_earlier_owner() {
    let mut sim = Simulation::new(0);
    let old = sim.world.spawn((1_u32,));
    sim.keep_previous::<u32>()
        .add_system(|mut all: Query<&mut u32>| all.iter_mut().for_each(|n| *n += 1));
    sim.run_to(3).unwrap();
    let previous =
        |sim: &Simulation, entity| sim.world.resource::<Previous<u32>>()?.get(entity).copied();
    assert_eq!((previous(&sim, old), sim.world.get(old)), (Some(3), Some(&4_u32)));

    sim.world.despawn(old).unwrap();
    let new = sim.world.spawn(());
    assert_eq!((new.index(), previous(&sim, new)), (old.index(), None));
    sim.step().unwrap();
    assert_eq!(previous(&sim, old), None);
}
