//! Particles, where their closed forms put them.

use std::f32::consts::FRAC_PI_2;

use filbert::scene::{
    Blend, Burst, Curve, Gradient, ParticleEmitter, ParticleSpace, Span, Time, Transform,
};
use filbert_render::{Picture, pick};
use glam::{Quat, UVec2, Vec3};

use crate::studio::*;

fn after(studio: &mut Studio, seconds: f64) -> Picture {
    studio.world.resource_mut::<Time>().unwrap().begin_frame(seconds);
    studio.draw()
}

/// One still, white particle that lives for half a second.
fn one(studio: &Studio, size: f32, width: u32, texels: &[Rgba]) -> ParticleEmitter {
    ParticleEmitter {
        rate: 0.0,
        bursts: vec![Burst { count: 1, ..Default::default() }],
        spread: 0.0,
        speed: Span::exactly(0.0),
        lifetime: Span::exactly(0.5),
        size: Span::exactly(size),
        color_over_life: Gradient::default(),
        texture: studio.texture("particle", width, texels),
        ..Default::default()
    }
}

#[test]
fn a_particle_moves_grows_and_changes_colour_over_its_life_and_then_goes() {
    let mut studio = Studio::new(16, 16);
    let emitter = ParticleEmitter {
        speed: Span::exactly(32.0),
        gravity: Vec3::X * 128.0,
        size_over_life: Curve::new([(0.0, 1.0), (1.0, 3.0)]),
        color_over_life: Gradient::new([
            (0.0, color([200, 0, 0, 255])),
            (1.0, color([0, 100, 0, 1])),
        ]),
        ..one(&studio, 2.0, 1, &[WHITE])
    };
    let entity = studio.world.spawn((at(Vec3::new(3.0, 2.0, 0.0)), emitter));
    check(&after(&mut studio, 0.25), 1, |x, y| match (x, y) {
        (5..9, 8..12) => over([100, 50, 0, 128], BLACK),
        _ => BLACK,
    });
    assert_eq!(pick(&studio.world, 6, 6).unwrap(), Some(entity));
    check(&after(&mut studio, 0.26), 0, |_, _| BLACK);
    assert_eq!((studio.stats().other_quads, studio.stats().draw_calls), (0, 0));
}

#[test]
fn spin_curves_velocity_and_local_space_each_turn_a_particle() {
    let turned = Transform { rotation: Quat::from_rotation_z(FRAC_PI_2), ..at(Vec3::ZERO) };
    let cases: [(Transform, fn(&mut ParticleEmitter)); 4] = [
        (at(Vec3::ZERO), |it| it.spin = Span::exactly(4.0 * FRAC_PI_2)),
        (at(Vec3::ZERO), |it| {
            it.rotation_over_life = Curve::new([(0.0, 0.0), (1.0, 2.0 * FRAC_PI_2)])
        }),
        (at(Vec3::ZERO), |it| (it.align_to_velocity, it.speed) = (true, Span::exactly(1e-4))),
        (turned, |it| it.space = ParticleSpace::Local),
    ];
    for (place, change) in cases {
        let mut studio = Studio::new(2, 2);
        let mut emitter = one(&studio, 2.0, 2, &[RED, GREEN, BLUE, WHITE]);
        change(&mut emitter);
        studio.world.spawn((Transform { translation: Vec3::new(1.0, 1.0, 0.0), ..place }, emitter));
        check(&after(&mut studio, 0.25), 1, |x, y| {
            [[RED, BLUE], [GREEN, WHITE]][y as usize][x as usize]
        });
    }
}

#[test]
fn cells_play_in_reading_order_and_additive_particles_add() {
    let mut studio = Studio::new(4, 4);
    let cells = [[90, 0, 0, 255], [0, 90, 0, 255], [0, 0, 90, 255], [90, 90, 0, 255]];
    let plain = one(&studio, 4.0, 2, &cells);
    let emitter = ParticleEmitter { cells: UVec2::splat(2), blend: Blend::Additive, ..plain };
    studio.world.spawn_batch([0, 1].map(|_| (at(Vec3::new(2.0, 2.0, 0.0)), emitter.clone())));
    for cell in cells {
        check(&after(&mut studio, 0.11), 1, |_, _| {
            encode([0, 1, 2].map(|i| 2.0 * decode(cell[i])))
        });
    }
}

#[test]
fn three_d_particles_face_the_camera_and_plain_ones_are_round() {
    let mut studio = Studio::new(32, 32);
    studio.look_from(Vec3::new(3.0, 4.0, 0.0), Vec3::ZERO);
    let emitter = ParticleEmitter { three_d: true, ..one(&studio, 5.0, 1, &[RED]) };
    let entity = studio.world.spawn((Transform::default(), emitter));
    check(
        &after(&mut studio, 0.1),
        0,
        |x, y| if let (8..24, 8..24) = (x, y) { RED } else { BLACK },
    );
    studio.world.get_mut::<ParticleEmitter>(entity).unwrap().texture = Default::default();
    check(&studio.draw(), 0, |x, y| match (x as f32 - 15.5).hypot(y as f32 - 15.5) {
        ..4.0 => Some(WHITE),
        8.0.. => Some(BLACK),
        _ => None,
    });
}

#[test]
fn every_particle_of_many_blocks_and_emitters_is_drawn_once() {
    let mut studio = Studio::new(100, 2);
    let plain = ParticleEmitter {
        bursts: Vec::new(),
        direction: Vec3::X,
        ..one(&studio, 1.0, 1, &[WHITE])
    };
    // A row of particles, 25 to a pixel in the lower and 1 in the upper, each a pixel wide.
    for (y, rate, shade) in [(0.5, 10_000.0, 8), (1.5, 400.0, 200)] {
        let (speed, color_over_life) =
            (Span::exactly(400.0), Gradient::constant(color([255, 0, 0, shade])));
        let emitter = ParticleEmitter { rate, speed, color_over_life, ..plain.clone() };
        studio.world.spawn((at(Vec3::new(0.01, y, 0.0)), emitter));
    }
    after(&mut studio, 0.2);
    let picture = after(&mut studio, 0.1);
    let layered = (0..25).fold(BLACK, |below, _| over([255, 0, 0, 8], below));
    check(&picture, 3, |x, y| {
        (x > 0).then(|| [layered, over([255, 0, 0, 200], BLACK)][y as usize])
    });
}

#[test]
fn nonsense_draws_nothing() {
    let mut studio = Studio::new(4, 4);
    for bad in [f32::NAN, f32::INFINITY, 0.0] {
        let cells = UVec2::new(0, u32::MAX);
        studio
            .world
            .spawn((at(Vec3::ONE), ParticleEmitter { cells, ..one(&studio, bad, 1, &[RED]) }));
        let flat = Transform { scale: Vec3::splat(bad), ..at(Vec3::ONE) };
        for space in [ParticleSpace::World, ParticleSpace::Local] {
            studio.world.spawn((flat, ParticleEmitter { space, ..one(&studio, 9.0, 1, &[RED]) }));
        }
    }
    check(&after(&mut studio, 0.1), 0, |_, _| BLACK);
}
