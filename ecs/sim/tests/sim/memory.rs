//! Memory stays flat while agents are born and die.

use filbert_sim::prelude::*;

use crate::examples::boids::{self, Boid, Parameters};
use crate::support::heap_of;

/// A tenth of the flock dies in each step, and as many hatch elsewhere.
fn turn_over(boids: Query<(Entity, &Boid)>, random: Res<Random>, mut commands: Commands) {
    for (me, boid) in boids.iter().filter(|&(me, _)| random.stream(me, "age").random_ratio(1, 10)) {
        commands.despawn(me);
        let position = glam::Vec2::from(random.stream(me, "nest").random::<[f32; 2]>());
        commands.spawn((Boid { position: position * 3.5, ..*boid },));
    }
}

#[test]
fn births_and_deaths_do_not_grow_the_heap() {
    let mut sim = boids::build(&Parameters { agents: 100 }, 0).unwrap();
    sim.keep_previous::<Boid>().add_system(turn_over);
    let warming = heap_of(|| sim.run_to(100).unwrap());
    let steady = heap_of(|| sim.run_to(250).unwrap());
    assert!(sim.world.entities().any(|entity| entity.generation() > 15));
    assert!(warming.live > 5_000, "{warming:?}");
    assert_eq!((steady.live, steady.calls), (0, 0));
}
