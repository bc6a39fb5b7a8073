//! The baseline for a game that is all C# systems: `Horde.cs`, as Rust systems.

use filbert::scene::{Time, Transform};
use filbert_ecs::prelude::*;
use filbert_sim::{Grid, Space};
use glam::Vec2;

const SIDE: f32 = 200.0;
const SPACING: f32 = 1.0;
const HIT_RADIUS: f32 = 0.25;
const ENEMIES: u32 = 50_000;
const SHOTS: u32 = 5_000;

/// The game in C#.
pub const SCRIPTS: &str = include_str!("Horde.cs");

#[derive(Clone, Default, Reflect)]
struct Enemy {
    health: i32,
}

#[derive(Clone, Default, Reflect)]
struct Shot {
    velocity: Vec2,
}

#[derive(Clone, Default, Reflect)]
struct Arena {
    target: Vec2,
    spawned: u32,
}

#[derive(Clone, Default, Reflect)]
struct Died {
    is_shot: bool,
}

/// One grid for each search: enemies by enemies, enemies by shots, and shots by enemies.
struct Grids([Grid<2>; 3]);

/// Adds the game in Rust.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Enemy>();
    world.register::<Shot>();
    world.register_state::<Arena>();
    world.register_state::<Died>();
    world.insert_resource(Arena::default());
    let space = Space::bounded([-112.0; 2], [112.0; 2]).unwrap();
    let grids = [SPACING, HIT_RADIUS, HIT_RADIUS].map(|radius| Grid::new(space, radius).unwrap());
    world.insert_transient(Grids(grids));
    schedule.add(Stage::Update, (aim, chase, fly, suffer, replace));
}

fn position(transform: &Transform) -> ([f32; 2], [f32; 0]) {
    (transform.translation.truncate().into(), [])
}

fn aim(mut arena: ResMut<Arena>, time: Res<Time>) {
    arena.target.x += 4.0 * time.delta();
}

fn chase(
    mut enemies: Query<(Entity, &mut Transform), With<Enemy>>,
    (arena, mut grids, time, pool): (Res<Arena>, ResMut<Grids>, Res<Time>, &Pool),
) {
    let (grid, target, delta) = (&mut grids.0[0], arena.target, time.delta());
    grid.rebuild(pool, &enemies, position);
    enemies.par_iter_mut().for_each(|(_, transform)| {
        let (position, mut push) = (transform.translation.truncate(), Vec2::ZERO);
        grid.for_each_near(position, |other| {
            push -= Vec2::from(other.offset) * (SPACING * SPACING - other.distance_squared);
        });
        let to_target = target - position;
        let velocity = to_target * (2.0 / (to_target.length() + 1.0)) + push * 4.0;
        transform.translation = (position + velocity * delta).extend(transform.translation.z);
    });
}

fn fly(
    mut shots: Query<(Entity, &mut Transform, &Shot)>,
    enemies: Query<(Entity, &Transform), (With<Enemy>, Without<Shot>)>,
    (mut grids, time, pool): (ResMut<Grids>, Res<Time>, &Pool),
    (mut commands, mut died): (Commands, EventWriter<Died>),
) {
    let grid = &mut grids.0[1];
    grid.rebuild(pool, &enemies, position);
    for (entity, transform, shot) in &mut shots {
        transform.translation += (shot.velocity * time.delta()).extend(0.0);
        let mut has_hit = false;
        grid.for_each_near(transform.translation.truncate(), |_| has_hit = true);
        if has_hit {
            commands.despawn(entity);
            died.send(Died { is_shot: true });
        }
    }
}

fn suffer(
    mut enemies: Query<(Entity, &Transform, &mut Enemy)>,
    shots: Query<(Entity, &Transform), With<Shot>>,
    (mut grids, pool): (ResMut<Grids>, &Pool),
    (mut commands, mut died): (Commands, EventWriter<Died>),
) {
    let grid = &mut grids.0[2];
    grid.rebuild(pool, &shots, position);
    for (entity, transform, enemy) in &mut enemies {
        grid.for_each_near(transform.translation.truncate(), |_| enemy.health -= 1);
        if enemy.health <= 0 {
            commands.despawn(entity);
            died.send(Died { is_shot: false });
        }
    }
}

fn replace(deaths: EventReader<Died>, mut arena: ResMut<Arena>, mut commands: Commands) {
    while arena.spawned < ENEMIES + SHOTS {
        spawn(arena.spawned >= ENEMIES, &mut arena, &mut commands);
    }
    for death in deaths.iter() {
        spawn(death.is_shot, &mut arena, &mut commands);
    }
}

fn spawn(is_shot: bool, arena: &mut Arena, commands: &mut Commands) {
    let number = arena.spawned;
    arena.spawned += 1;
    let place = Vec2::new(scatter(2 * number), scatter(2 * number + 1));
    let transform = Transform::from_translation((place * SIDE).extend(0.0));
    match is_shot {
        true => commands.spawn((transform, Shot { velocity: place * -40.0 })),
        false => commands.spawn((transform, Enemy { health: 1 + (number % 4) as i32 })),
    };
}

/// A number from -0.5 to 0.5 that looks random.
fn scatter(bits: u32) -> f32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x7FEB_352D);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846C_A68B);
    (bits >> 8) as f32 / 16_777_216.0 - 0.5
}
