//! Drops rigid bodies, pushes one, and reacts to a sensor.
//!
//! Space kicks the ball through the coin and into the crates.
//!
//! `cargo run --example physics`

use std::process::ExitCode;

use filbert::prelude::*;

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Ball>();
    schedule.add(Stage::Start, set_up);
    // Physics runs in the fixed step. Push bodies before it, and read its events after it.
    schedule.add(Stage::FixedUpdate, kick.before(Physics));
    schedule.add(Stage::FixedUpdate, take_coins.after(Physics));
}

#[derive(Clone, Default, Reflect)]
struct Ball;

fn set_up(mut commands: Commands) {
    commands.spawn((Transform::default(), Camera::default()));

    // A collider with no body is static. The default colliders fit a sprite or a circle, and
    // follow the transform's scale.
    commands.spawn((
        Transform::from_xyz(0.0, -4.5, 0.0).with_scale(Vec3::new(40.0, 1.0, 1.0)),
        Sprite { color: Color::rgb(0.25, 0.5, 0.3), ..Sprite::default() },
        BoxCollider::default(),
    ));

    for level in 0..5 {
        commands.spawn((
            Transform::from_xyz(3.0, -3.0 + 1.2 * level as f32, 0.0),
            Rectangle { color: Color::rgb(0.8, 0.55, 0.3), outline: 0.1, ..Rectangle::default() },
            RigidBody::new(BodyKind::Dynamic),
            BoxCollider::default(),
        ));
    }

    let heavy = Surface { density: 5.0, ..Surface::default() };
    commands.spawn((
        Name::new("Ball"),
        Ball,
        Transform::from_xyz(-7.0, -2.0, 0.0),
        Circle::default(),
        RigidBody::new(BodyKind::Dynamic),
        CircleCollider { material: heavy, ..CircleCollider::default() },
    ));

    // A sensor reports the colliders that overlap it, and stops none of them.
    commands.spawn((
        Name::new("Coin"),
        Transform::from_xyz(-3.0, -3.4, 0.0).with_scale(Vec3::splat(0.6)),
        Circle { color: Color::rgb(1.0, 0.8, 0.2), ..Circle::default() },
        CircleCollider::default(),
        Sensor,
    ));
}

fn kick(input: Res<Input>, balls: Query<Entity, With<Ball>>, mut forces: ResMut<Forces>) {
    if input.was_pressed(Key::Space) {
        // An impulse is in newton-seconds, and the ball weighs about 4 kg.
        balls.iter().for_each(|ball| forces.impulse(ball, Vec2::new(60.0, 0.0)));
    }
}

fn take_coins(events: EventReader<SensorEvent>, mut commands: Commands) {
    for event in events.iter().filter(|event| event.phase == TouchPhase::Began) {
        commands.despawn(event.sensor.entity);
    }
}
