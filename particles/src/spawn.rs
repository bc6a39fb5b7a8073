//! Draws a new particle's random position, velocity, size and lifetime.

use std::f32::consts::{PI, TAU};

use filbert_scene::portable;
use glam::{Affine3A, Vec2, Vec3};

use crate::{EmitterShape, Particle, ParticleEmitter, ParticleSpace, Span};

/// A SplitMix64 generator. Each particle seeds its own, so the result doesn't depend on which
/// thread spawns it.
pub(super) struct Rng(u64);

impl Rng {
    pub fn new(keys: [u64; 3]) -> Self {
        Self(keys.into_iter().fold(0, |state, key| Self(state ^ key).next_u64()))
    }

    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    fn between(&mut self, min: f32, max: f32) -> f32 {
        min + (max - min) * ((self.next_u64() >> 40) as f32 / (1 << 24) as f32)
    }

    fn within(&mut self, span: Span) -> f32 {
        self.between(span.min, span.max)
    }

    fn on_circle(&mut self) -> Vec2 {
        Vec2::from_angle(self.between(0.0, TAU))
    }

    /// A unit vector, uniformly distributed over the part of the sphere where Z is at least
    /// `min_z`.
    fn on_cap(&mut self, min_z: f32) -> Vec3 {
        let z = self.between(min_z, 1.0);
        (self.on_circle() * (1.0 - z * z).max(0.0).sqrt()).extend(z)
    }
}

/// A particle of age zero, in the emitter's [`ParticleSpace`].
pub(super) fn new_particle(
    emitter: &ParticleEmitter,
    transform: &Affine3A,
    mut rng: Rng,
) -> Particle {
    let position = start_position(emitter.shape, &mut rng);
    let particle = Particle {
        position,
        life: 0.0,
        velocity: start_direction(emitter, position, &mut rng) * rng.within(emitter.speed),
        aging: portable::at_least_zero(rng.within(emitter.lifetime)).recip(),
        size: rng.within(emitter.size),
        rotation: rng.within(emitter.rotation),
        spin: rng.within(emitter.spin),
    };
    match emitter.space {
        ParticleSpace::Local => particle,
        ParticleSpace::World => Particle {
            position: transform.transform_point3(position),
            velocity: transform.transform_vector3(particle.velocity),
            size: particle.size * transform.matrix3.x_axis.length(),
            ..particle
        },
    }
}

/// A point that is uniformly distributed over the shape, relative to the emitter.
fn start_position(shape: EmitterShape, rng: &mut Rng) -> Vec3 {
    let inner_radius = |thickness: f32| (1.0 - thickness).clamp(0.0, 1.0);
    match shape {
        EmitterShape::Point => Vec3::ZERO,
        EmitterShape::Circle { radius, thickness } => {
            let inner = inner_radius(thickness);
            let area = rng.between(inner * inner, 1.0);
            (rng.on_circle() * radius * area.sqrt()).extend(0.0)
        }
        EmitterShape::Sphere { radius, thickness } => {
            let inner = inner_radius(thickness);
            let volume = rng.between(inner * inner * inner, 1.0);
            rng.on_cap(-1.0) * radius * libm::cbrtf(volume)
        }
        EmitterShape::Box { size } => {
            size * Vec3::from_array([(); 3].map(|()| rng.between(-0.5, 0.5)))
        }
    }
}

/// A unit vector within the emitter's spread of its direction, relative to the emitter.
fn start_direction(emitter: &ParticleEmitter, position: Vec3, rng: &mut Rng) -> Vec3 {
    let aim = emitter.direction.try_normalize().or_else(|| position.try_normalize());
    // With no direction, and a start at the very centre, any direction counts as outwards.
    let (aim, spread) = aim.map_or((Vec3::X, PI), |aim| (aim, emitter.spread.clamp(0.0, PI)));
    if emitter.three_d {
        let (across, up) = aim.any_orthonormal_pair();
        let deviation = rng.on_cap(libm::cosf(spread));
        across * deviation.x + up * deviation.y + aim * deviation.z
    } else {
        Vec2::from_angle(rng.between(-spread, spread)).rotate(aim.truncate()).extend(aim.z)
    }
}
