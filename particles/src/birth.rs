//! Where a particle starts, and how.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec2, Vec3};

use super::{EmitterShape, Particle, ParticleEmitter, ParticleSpace, Span};

/// SplitMix64. Each particle has a stream of its own, so any thread can make any of them.
pub(super) struct Random(u64);

impl Random {
    pub fn new(keys: [u64; 3]) -> Self {
        Self(keys.into_iter().fold(0, |state, key| Self(state ^ key).bits()))
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    fn between(&mut self, min: f32, max: f32) -> f32 {
        min + (max - min) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    fn within(&mut self, span: Span) -> f32 {
        self.between(span.min, span.max)
    }

    fn on_circle(&mut self) -> Vec2 {
        Vec2::from_angle(self.between(0.0, TAU))
    }

    /// A unit vector whose Z is at least `lowest`, evenly over that cap of the sphere.
    fn on_cap(&mut self, lowest: f32) -> Vec3 {
        let z = self.between(lowest, 1.0);
        (self.on_circle() * (1.0 - z * z).max(0.0).sqrt()).extend(z)
    }
}

/// A new particle of no age.
pub(super) fn particle(
    emitter: &ParticleEmitter,
    transform: &Affine3A,
    mut random: Random,
) -> Particle {
    let position = place(emitter.shape, &mut random);
    let particle = Particle {
        position,
        life: 0.0,
        velocity: heading(emitter, position, &mut random) * random.within(emitter.speed),
        aging: random.within(emitter.lifetime).max(0.0).abs().recip(),
        size: random.within(emitter.size),
        rotation: random.within(emitter.rotation),
        spin: random.within(emitter.spin),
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

fn place(shape: EmitterShape, random: &mut Random) -> Vec3 {
    let hole = |thickness: f32| (1.0 - thickness).clamp(0.0, 1.0);
    match shape {
        EmitterShape::Point => Vec3::ZERO,
        EmitterShape::Circle { radius, thickness } => {
            let area = random.between(hole(thickness) * hole(thickness), 1.0);
            (random.on_circle() * radius * area.sqrt()).extend(0.0)
        }
        EmitterShape::Sphere { radius, thickness } => {
            let volume = random.between(hole(thickness) * hole(thickness) * hole(thickness), 1.0);
            random.on_cap(-1.0) * radius * libm::cbrtf(volume)
        }
        EmitterShape::Box { size } => {
            size * Vec3::from_array([(); 3].map(|()| random.between(-0.5, 0.5)))
        }
    }
}

fn heading(emitter: &ParticleEmitter, position: Vec3, random: &mut Random) -> Vec3 {
    let aim = emitter.direction.try_normalize().or_else(|| position.try_normalize());
    // From the very centre, every way is out.
    let (aim, spread) = aim.map_or((Vec3::X, PI), |aim| (aim, emitter.spread.clamp(0.0, PI)));
    if emitter.three_d {
        let ((across, up), stray) = (aim.any_orthonormal_pair(), random.on_cap(libm::cosf(spread)));
        across * stray.x + up * stray.y + aim * stray.z
    } else {
        Vec2::from_angle(random.between(-spread, spread)).rotate(aim.truncate()).extend(aim.z)
    }
}
