//! Particles, against closed forms.
#![allow(clippy::disallowed_methods, reason = "expected values need not be exact")]

#[path = "../../scene/tests/support/mod.rs"]
mod rig;

use filbert_ecs::prelude::*;
use filbert_particles::{
    Burst, EmitterShape, Particle, ParticleEmitter, ParticleSpace, Particles, Span, install,
};
use filbert_scene::{Name, Time, Transform};
use glam::{Quat, Vec3};

use rig::Scene;
use rig::scripts::call;

impl Scene {
    fn play(&mut self, frames: u32, seconds: f64) {
        for _ in 0..frames {
            self.world.resource_mut::<Time>().unwrap().begin_frame(seconds / f64::from(frames));
            self.frame();
        }
    }

    fn emit(&mut self, emitter: ParticleEmitter) -> Entity {
        self.world.spawn((Transform::default(), emitter))
    }

    fn particles(&self, entity: Entity) -> Vec<Particle> {
        self.world.resource::<Particles>().unwrap().blocks(entity).flatten().copied().collect()
    }
}

/// This many at time zero, going straight up, and living long.
fn burst(count: u32) -> ParticleEmitter {
    let (bursts, lifetime) = (vec![Burst { count, ..Default::default() }], Span::exactly(9.0));
    ParticleEmitter { rate: 0.0, spread: 0.0, bursts, lifetime, ..Default::default() }
}

fn after_a_moment(emitter: ParticleEmitter) -> Vec<Particle> {
    let mut scene = Scene::on(2);
    let entity = scene.emit(emitter);
    scene.play(1, 1e-6);
    scene.particles(entity)
}

#[track_caller]
fn assert_share(all: &[Particle], expected: f32, test: impl Fn(&Particle) -> bool) {
    let share = all.iter().filter(|it| test(it)).count() as f32 / all.len() as f32;
    assert!((share - expected).abs() < 0.025, "{share} is not {expected}");
}

#[test]
fn gravity_and_drag_follow_their_closed_forms_at_any_frame_rate() {
    let (gravity, start) = (Vec3::new(1.0, -10.0, 0.0), Vec3::Y * 2.0);
    let dragged = gravity / 3.0 + (start - gravity / 3.0) * (1.0 - (-3.0_f32).exp()) / 3.0;
    for (drag, expected) in [(0.0, start + gravity / 2.0), (3.0, dragged)] {
        for frames in [5, 144] {
            let mut scene = Scene::on(1);
            let spin = Span::exactly(2.0);
            let entity = scene.emit(ParticleEmitter { gravity, drag, spin, ..burst(1) });
            scene.play(frames, 1.0);
            let [particle] = scene.particles(entity)[..] else { panic!("one is due") };
            assert!(particle.position.abs_diff_eq(expected, 1e-4), "{particle:?}");
            assert!((particle.rotation - 2.0).abs() + (particle.life - 1.0 / 9.0).abs() < 1e-4);
        }
    }
}

#[test]
fn radial_and_tangential_forces_act_about_the_entity() {
    let mut scene = Scene::on(1);
    let shape = EmitterShape::Circle { radius: 100.0, thickness: 0.0 };
    let still = ParticleEmitter { shape, speed: Span::exactly(0.0), ..burst(20) };
    let forces =
        ParticleEmitter { radial_acceleration: -2.0, tangential_acceleration: 3.0, ..still };
    let entity = scene.world.spawn((Transform::from_xyz(50.0, 0.0, 0.0), forces));
    scene.play(10, 0.5);
    for particle in scene.particles(entity) {
        let out = (particle.position - Vec3::X * 50.0).normalize();
        assert!(particle.velocity.abs_diff_eq(Vec3::Z.cross(out) * 1.5 - out, 0.02));
    }
}

#[test]
fn rates_bursts_and_limits_give_exact_counts_at_any_frame_rate() {
    let repeating = vec![Burst { time: 0.25, count: 7, interval: 0.3 }];
    let lifetime = Span::exactly(0.5);
    let cases = [
        (ParticleEmitter { rate: 10.5, ..burst(0) }, 10),
        (ParticleEmitter { rate: 5002.0, lifetime, ..burst(9) }, 2501),
        (ParticleEmitter { rate: 101.0, duration: 0.5, ..burst(0) }, 50),
        (ParticleEmitter { bursts: repeating, ..burst(0) }, 21),
        (ParticleEmitter { rate: 1e9, max_particles: 3000, ..burst(5) }, 3000),
        (ParticleEmitter { emitting: false, burst_now: 4, rate: 50.0, ..burst(5) }, 4),
    ];
    for frames in [4, 30] {
        let mut scene = Scene::on(2);
        let entities = cases.clone().map(|case| scene.emit(case.0));
        scene.play(frames, 0.9999);
        let counts = entities.map(|entity| scene.particles(entity).len());
        assert_eq!(counts, cases.clone().map(|case| case.1));
        let timed = scene.world.get_mut::<ParticleEmitter>(entities[2]).unwrap();
        assert!(!std::mem::replace(&mut timed.emitting, true));
        scene.play(frames, 1.0);
        assert_eq!(scene.particles(entities[2]).len(), 100);
    }
}

#[test]
fn shapes_and_spreads_are_filled_evenly() {
    let from = |shape| after_a_moment(ParticleEmitter { shape, ..burst(5000) });
    let ring = from(EmitterShape::Circle { radius: 2.0, thickness: 0.5 });
    assert!(ring.iter().all(|it| (0.99..2.01).contains(&it.position.length())));
    assert_share(&ring, 1.25 / 3.0, |it| it.position.length() < 1.5);
    assert_share(&ring, 0.25, |it| it.position.x > 0.0 && it.position.y < 0.0);
    let ball = from(EmitterShape::Sphere { radius: 2.0, thickness: 1.0 });
    assert_share(&ball, 1.0 / 8.0, |it| it.position.length() < 1.0);
    assert_share(&ball, 5.0 / 32.0, |it| it.position.z > 1.0);
    let slab = from(EmitterShape::Box { size: Vec3::new(4.0, 2.0, 0.0) });
    assert_share(&slab, 1.0 / 16.0, |it| it.position.x > 1.0 && it.position.y < -0.5);

    for (three_d, share) in [(false, 0.5), (true, (1.0 - 0.5_f32.cos()) / (1.0 - 1.0_f32.cos()))] {
        let speed = Span::new(1.0, 3.0);
        let fan = after_a_moment(ParticleEmitter { spread: 1.0, three_d, speed, ..burst(5000) });
        assert_share(&fan, share, |it| it.velocity.angle_between(Vec3::Y) < 0.5);
        assert_share(&fan, 0.25, |it| it.velocity.length() < 1.5);
        assert_eq!(fan.iter().any(|it| it.velocity.z != 0.0), three_d);
    }
}

#[test]
fn a_moving_emitter_leaves_an_even_trail_and_local_particles_feel_the_worlds_gravity() {
    let mut scene = Scene::on(1);
    let entity = scene.emit(ParticleEmitter { rate: 32.0, speed: Span::exactly(0.0), ..burst(0) });
    let turned =
        Transform { rotation: Quat::from_rotation_z(90_f32.to_radians()), ..Default::default() };
    let local =
        ParticleEmitter { space: ParticleSpace::Local, gravity: Vec3::Y * 32.0, ..burst(1) };
    let local = scene.world.spawn((turned, local));
    scene.play(1, 0.0);
    scene.world.get_mut::<Transform>(entity).unwrap().translation.x = 8.0;
    scene.play(1, 0.25);
    let trail: Vec<_> = scene.particles(entity).iter().map(|it| it.position.x).collect();
    assert_eq!(trail, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    assert!(scene.particles(local)[0].position.abs_diff_eq(Vec3::new(1.0, 0.5, 0.0), 1e-5));
    scene.world.despawn(entity).unwrap();
    scene.play(1, 0.0);
    assert_eq!(scene.particles(entity), []);
}

#[test]
fn the_bits_depend_on_the_seed_and_not_on_threads_or_snapshots() {
    let run = |threads, seed| {
        let mut scene = Scene::on(threads);
        let lifetime = Span::new(0.0, 0.6);
        let entities = [30_000.0, 10.0, 500.0, 0.0, 9_000.0, 70.0].map(|rate| {
            scene.emit(ParticleEmitter {
                rate,
                seed,
                lifetime,
                spread: 1.0,
                drag: 1.0,
                ..burst(99)
            })
        });
        scene.play(3, 0.3);
        let snapshot = scene.world.snapshot().unwrap();
        scene.play(4, 0.4);
        let result = (scene.particles(entities[0]), scene.world.state_hash().unwrap());
        scene.world.restore(&snapshot).unwrap();
        scene.play(4, 0.4);
        assert!(result.0.len() > 8000 && scene.world.state_hash() == Ok(result.1));
        result
    };
    let serial = run(1, 0);
    assert!(run(2, 0) == serial && run(7, 0) == serial && run(1, 1).0 != serial.0);
}

#[test]
fn nonsense_never_panics_or_passes_the_limit() {
    let mut scene = Scene::on(1);
    let mut entities = Vec::new();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0, f32::MAX, 1e-40] {
        let (span, vector) = (Span::exactly(bad), Vec3::splat(bad));
        let sane = || ParticleEmitter { max_particles: 50, three_d: true, ..burst(u32::MAX) };
        let bursts =
            [(bad, 0.0), (0.0, bad)].map(|(time, interval)| Burst { time, count: 1, interval });
        let shape = EmitterShape::Sphere { radius: bad, thickness: bad };
        entities.extend(
            [
                ParticleEmitter { rate: bad, duration: bad, bursts: bursts.into(), ..sane() },
                ParticleEmitter { lifetime: span, ..sane() },
                ParticleEmitter { direction: vector, spread: bad, shape, speed: span, ..sane() },
                ParticleEmitter { gravity: vector, drag: bad, radial_acceleration: bad, ..sane() },
            ]
            .map(|emitter| scene.emit(emitter)),
        );
        let local = ParticleEmitter { space: ParticleSpace::Local, ..sane() };
        entities
            .push(scene.world.spawn((Transform { scale: vector, ..Default::default() }, local)));
    }
    scene.play(3, 0.1);
    assert!(entities.iter().all(|&entity| scene.particles(entity).len() <= 50));
}

#[test]
fn a_scripts_bursts_add_up_and_need_an_emitter() {
    let mut scene = Scene::on(1);
    let entity = scene.emit(ParticleEmitter { emitting: false, ..Default::default() });
    for count in [3_u32, 4] {
        call(&mut scene.world, "ParticleEmitter.Burst/1").with(entity).with(count).run();
    }
    scene.play(2, 0.1);
    assert_eq!(scene.particles(entity).len(), 7);

    let bare = scene.world.spawn((Name::new("Rock"),));
    let burst = call(&mut scene.world, "ParticleEmitter.Burst/1").with(bare).with(1_u32);
    assert_eq!(burst.refusal(), "The entity \"Rock\" has no ParticleEmitter.");
}
