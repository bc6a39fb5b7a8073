//! Runs a particle fountain, and counts its particles. Space adds a burst.
//!
//! `cargo run --example particles`

use std::process::ExitCode;

use filbert::prelude::*;
use filbert::scene::{Curve, Gradient, Particles, Span};

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(_: &mut World, schedule: &mut Schedule) {
    schedule.add(Stage::Start, set_up).add(Stage::Update, burst).add(Stage::Update, show_count);
}

fn set_up(mut commands: Commands) {
    commands.spawn((Transform::default(), Camera::default()));

    let fountain = ParticleEmitter {
        // Particles a second.
        rate: 300.0,
        // They fly upwards, give or take 0.3 radians.
        direction: Vec3::Y,
        spread: 0.3,
        gravity: Vec3::new(0.0, -9.8, 0.0),
        // Each particle picks its own random value within a span.
        speed: Span::new(9.0, 12.0),
        size: Span::new(0.2, 0.5),
        lifetime: Span::exactly(2.0),
        // These run from a particle's birth, at 0, to its death, at 1.
        color_over_life: Gradient::new([
            (0.0, Color::rgb(1.0, 0.9, 0.4)),
            (1.0, Color::rgb(1.0, 0.2, 0.1)),
        ]),
        size_over_life: Curve::new([(0.0, 1.0), (0.8, 1.0), (1.0, 0.0)]),
        // Overlapping particles add their light.
        blend: Blend::Additive,
        ..ParticleEmitter::default()
    };
    commands.spawn((Transform::from_xyz(0.0, -4.0, 0.0), fountain));
    commands.spawn((Name::new("Count"), Transform::from_xyz(-8.0, 3.5, 0.0), Text::default()));
}

fn burst(input: Res<Input>, mut emitters: Query<&mut ParticleEmitter>) {
    if input.was_pressed(Key::Space) {
        emitters.iter_mut().for_each(|emitter| emitter.burst_now += 500);
    }
}

/// Particles are not entities. The `Particles` resource holds them for each emitter.
fn show_count(
    particles: Res<Particles>,
    emitters: Query<Entity, With<ParticleEmitter>>,
    mut labels: Query<&mut Text>,
) {
    let count: usize = emitters.iter().map(|emitter| particles.count(emitter)).sum();
    labels.iter_mut().for_each(|label| label.text = count.to_string());
}
