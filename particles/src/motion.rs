//! One particle, and the forces on it.

use filbert_ecs::Reflect;
use glam::{Affine3A, Vec3};

use super::{ParticleEmitter, ParticleSpace};

/// A living particle, in its emitter's [`ParticleSpace`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct Particle {
    /// Where it is.
    pub position: Vec3,
    /// How much of its life has passed, from 0 to 1.
    pub life: f32,
    /// Units a second.
    pub velocity: Vec3,
    /// How much of its life passes in a second.
    pub aging: f32,
    /// The length of its side, before the emitter's curve.
    pub size: f32,
    /// Its angle in radians, before the emitter's curve.
    pub rotation: f32,
    /// How fast it rotates, in radians a second.
    pub spin: f32,
}

impl Particle {
    /// False for NaN, which is what a lifetime of zero leads to.
    #[inline]
    pub(super) fn is_alive(&self) -> bool {
        self.life < 1.0
    }
}

/// An emitter's forces, in the space of its particles.
pub(super) struct Forces {
    gravity: Vec3,
    drag: f32,
    center: Vec3,
    radial: f32,
    /// The axis of the swirl, as long as its acceleration.
    swirl: Vec3,
    has_center: bool,
}

/// A length of time, with what drag does in it.
#[derive(Clone, Copy)]
pub(super) struct Step {
    seconds: f32,
    /// The share of a velocity that is left at the end.
    kept: f32,
    /// How far a unit of velocity carries, and how much velocity a unit of acceleration gives.
    carry: f32,
    /// How far a unit of acceleration carries.
    push: f32,
}

impl Forces {
    pub fn new(emitter: &ParticleEmitter, transform: &Affine3A) -> Self {
        let (gravity, center, axis) = match emitter.space {
            ParticleSpace::World => {
                let axis = transform.matrix3.z_axis.normalize_or_zero();
                (emitter.gravity, transform.translation.into(), axis.into())
            }
            ParticleSpace::Local => {
                let gravity = transform.matrix3.inverse() * emitter.gravity;
                (if gravity.is_finite() { gravity } else { Vec3::ZERO }, Vec3::ZERO, Vec3::Z)
            }
        };
        let (radial, tangential) = (emitter.radial_acceleration, emitter.tangential_acceleration);
        let (drag, has_center) = (emitter.drag.max(0.0), radial != 0.0 || tangential != 0.0);
        Self { gravity, drag, center, radial, swirl: axis * tangential, has_center }
    }

    /// Gravity and drag are solved exactly, so a path is the same at any frame rate.
    pub fn step(&self, seconds: f32) -> Step {
        let (drag, time) = (f64::from(self.drag), f64::from(seconds));
        if drag * time < 1e-7 {
            return Step { seconds, kept: 1.0, carry: seconds, push: 0.5 * seconds * seconds };
        }
        let lost = -libm::expm1(-drag * time);
        let [kept, carry, push] = [1.0 - lost, lost / drag, (time - lost / drag) / drag];
        Step { seconds, kept: kept as f32, carry: carry as f32, push: push as f32 }
    }

    #[inline]
    pub fn advance(&self, particle: &mut Particle, step: Step) {
        let mut acceleration = self.gravity;
        if self.has_center {
            let outwards = (particle.position - self.center).normalize_or_zero();
            acceleration += outwards * self.radial + self.swirl.cross(outwards);
        }
        particle.position += particle.velocity * step.carry + acceleration * step.push;
        particle.velocity = particle.velocity * step.kept + acceleration * step.carry;
        particle.rotation += particle.spin * step.seconds;
        particle.life += particle.aging * step.seconds;
    }
}
