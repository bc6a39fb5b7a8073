//! Carries a convoy over from a legion world, and drives it on with a Filbert system.
//!
//! `cargo run -p filbert-ecs --features legion --example from_legion`

use filbert_ecs::legion::Importer;
use filbert_ecs::prelude::*;

#[derive(Clone)]
struct Position(f32);

/// The component as the legion program has it.
struct OldFollows(legion::Entity);

struct Follows(Entity);

/// Moves each follower half of the way to whoever it follows.
fn close_up(followers: Query<(Entity, &Follows)>, mut positions: Query<&mut Position>) {
    for (follower, leader) in &followers {
        if let Some([own, ahead]) = positions.get_many_mut([follower, leader.0]) {
            own.0 += (ahead.0 - own.0) / 2.0;
        }
    }
}

fn main() -> Result<(), ScheduleError> {
    let mut old = legion::World::default();
    let mut last = old.push((Position(100.0),));
    for x in [60.0, 20.0] {
        last = old.push((Position(x), OldFollows(last)));
    }

    let mut world = World::new();
    Importer::new()
        .component::<Position>()
        .convert(|follows: &OldFollows, entities| Follows(entities.map(follows.0)))
        .import(&old, &mut world);

    world.run_system(close_up)?;
    for (entity, position) in world.iter::<(Entity, &Position)>() {
        println!("{entity} is at {}", position.0);
    }
    Ok(())
}
