//! One frame's update of 200,000 particles, of which about 1,700 die and as many are born.

use criterion::{Criterion, criterion_group, criterion_main};
use filbert_ecs::prelude::*;
use filbert_particles::{EmitterShape, ParticleEmitter, Particles, Span};
use filbert_scene::{Time, Transform};
use glam::Vec3;

const PARTICLES: usize = 200_000;

fn frame(world: &mut World, schedule: &mut Schedule) {
    world.resource_mut::<Time>().unwrap().begin_frame(1.0 / 60.0);
    schedule.run(world).unwrap();
}

/// A world that has run until births and deaths balance.
fn fountains(emitters: usize, threads: usize) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_pool(Pool::new(threads));
    filbert_scene::install(&mut world, &mut schedule);
    filbert_particles::install(&mut world, &mut schedule);
    let emitter = ParticleEmitter {
        rate: (PARTICLES / emitters) as f32 / 2.0,
        lifetime: Span::new(1.0, 3.0),
        max_particles: 2 * PARTICLES as u32,
        shape: EmitterShape::Circle { radius: 1.0, thickness: 1.0 },
        gravity: Vec3::NEG_Y,
        drag: 0.5,
        tangential_acceleration: 1.0,
        ..Default::default()
    };
    let spawn = |_| world.spawn((Transform::default(), emitter.clone()));
    let entities: Vec<_> = (0..emitters).map(spawn).collect();
    (0..200).for_each(|_| frame(&mut world, &mut schedule));
    let particles = world.resource::<Particles>().unwrap();
    let alive: usize = entities.into_iter().map(|entity| particles.count(entity)).sum();
    assert!(alive.abs_diff(PARTICLES) < PARTICLES / 100, "{alive} are alive");
    (world, schedule)
}

fn particles(criterion: &mut Criterion) {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    for emitters in [1, 1000] {
        for threads in [1, 2, 4, 8, 16].into_iter().filter(|&threads| threads <= cores) {
            let name = format!("particles/{emitters} emitters/{threads} threads");
            let mut built = None;
            criterion.bench_function(&name, |bencher| {
                let (world, schedule) = built.get_or_insert_with(|| fountains(emitters, threads));
                bencher.iter(|| frame(world, schedule));
            });
        }
    }
}

criterion_group!(benches, particles);
criterion_main!(benches);
