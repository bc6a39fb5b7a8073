//! Fountains of particles that spin, shrink and fade. World units are pixels.

use filbert::scene::{Camera, Curve, ParticleEmitter, Particles, Projection, Span, Transform};
use glam::Vec3;

use crate::{Harness, Result, SCREEN, Settings, scatter};

/// The workload's size.
#[derive(clap::Args)]
pub struct Options {
    /// How many particles are alive at once.
    #[arg(long, default_value_t = 200_000)]
    pub count: u32,
    /// How many emitters share them.
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    pub emitters: u32,
}

/// Prints the frame's times, once births and deaths balance.
pub fn measure(settings: &Settings, &Options { count, emitters }: &Options) -> Result<()> {
    let mut harness = Harness::new(settings.threads, SCREEN)?;
    let projection = Projection::Orthographic { height: SCREEN.y, near: -1.0, far: 1.0 };
    harness.world.spawn((Transform::IDENTITY, Camera { projection, ..Camera::default() }));
    let emitter = ParticleEmitter {
        rate: count as f32 / emitters as f32,
        max_particles: count.saturating_mul(2),
        lifetime: Span::new(0.5, 1.5),
        speed: Span::new(100.0, 400.0),
        size: Span::new(3.0, 6.0),
        spin: Span::new(-3.0, 3.0),
        gravity: Vec3::NEG_Y * 300.0,
        drag: 0.5,
        size_over_life: Curve::new([(0.0, 1.0), (1.0, 0.5)]),
        ..ParticleEmitter::default()
    };
    let mut random = scatter(emitters);
    let mut place = || Transform::from_xyz(random() * SCREEN.x, random() * SCREEN.y / 2.0, 0.0);
    let all: Vec<_> =
        (0..emitters).map(|_| harness.world.spawn((place(), emitter.clone()))).collect();
    harness.run(90, true)?;

    let stats = harness.report(settings)?;
    let particles = harness.world.resource::<Particles>().ok_or("no particles")?;
    let alive: usize = all.into_iter().map(|entity| particles.count(entity)).sum();
    println!("{alive} particles from {emitters} emitters");
    match stats.other_quads as usize >= alive {
        true => Ok(()),
        false => Err(format!("only {} particles were drawn", stats.other_quads).into()),
    }
}
