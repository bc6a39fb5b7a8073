//! Groups a system's parameters in a struct, with `#[derive(SystemParam)]`.
//!
//! Two systems share the struct and its method. The example uses only the ECS, and opens no window.
//!
//! `cargo run --example system_param`

use filbert::prelude::*;

struct Health(u32);
struct Poisoned;
struct Burning;

/// The number of entities that have died.
struct Deaths(u32);

/// All that it takes to hurt an entity. Each field is an ordinary system parameter, and the
/// schedule orders a system as if it had listed the fields itself.
#[derive(SystemParam)]
struct Combat<'w> {
    healths: Query<'w, (&'static Name, &'static mut Health)>,
    deaths: ResMut<'w, Deaths>,
    commands: Commands<'w>,
}

impl Combat<'_> {
    fn hurt(&mut self, target: Entity, damage: u32) {
        let Some((name, health)) = self.healths.get_mut(target) else { return };
        // Despawning waits for the end of the stage, so a dead entity may be hurt again before then.
        let was_alive = health.0 > 0;
        health.0 = health.0.saturating_sub(damage);
        if was_alive && health.0 == 0 {
            println!("{} dies", name.0);
            self.deaths.0 += 1;
            self.commands.despawn(target);
        }
    }
}

fn poison(victims: Query<Entity, With<Poisoned>>, mut combat: Combat) {
    victims.iter().for_each(|victim| combat.hurt(victim, 1));
}

fn burn(victims: Query<Entity, With<Burning>>, mut combat: Combat) {
    victims.iter().for_each(|victim| combat.hurt(victim, 3));
}

fn main() -> Result<(), ScheduleError> {
    let mut world = World::new();
    world.insert_resource(Deaths(0));
    world.spawn((Name::new("Troll"), Health(10), Poisoned));
    world.spawn((Name::new("Goblin"), Health(10), Burning));
    world.spawn((Name::new("Rat"), Health(5), Poisoned, Burning));

    let mut schedule = Schedule::new();
    schedule.add(Stage::Update, poison).add(Stage::Update, burn);
    for _ in 0..5 {
        schedule.run(&mut world)?;
    }

    for (name, health) in world.iter::<(&Name, &Health)>() {
        println!("{} has {} health left", name.0, health.0);
    }
    println!("deaths: {}", world.resource::<Deaths>().map_or(0, |deaths| deaths.0));
    Ok(())
}
