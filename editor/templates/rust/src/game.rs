//! The game's own components and systems, which the game and its editor share.

use filbert::prelude::*;

/// Turns an entity.
#[derive(Clone, Default, Reflect)]
struct Spin {
    /// Radians a second.
    speed: f32,
}

fn spin(time: Res<Time>, mut spinners: Query<(&Spin, &mut Transform)>) {
    for (spin, transform) in spinners.iter_mut() {
        transform.rotation *= Quat::from_rotation_z(spin.speed * time.delta());
    }
}

/// Adds them to a world.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Spin>();
    schedule.add(Stage::Update, spin);
}
