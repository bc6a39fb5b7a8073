//! One particle, and the forces on it.

use filbert_ecs::Reflect;
use filbert_scene::portable;
use glam::{Affine3A, Vec3};

use crate::{ParticleEmitter, ParticleSpace};

/// A living particle, in its emitter's [`ParticleSpace`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct Particle {
    /// Where it is.
    pub position: Vec3,
    /// How much of its life has passed, from 0 to 1.
    pub life: f32,
    /// Its velocity, in units a second.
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
    /// Whether the particle is still alive. A lifetime of zero can make `life` NaN, which counts as
    /// dead.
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
    /// The axis that particles circle, scaled by the tangential acceleration.
    tangential_axis: Vec3,
    has_central_force: bool,
}

/// A length of time, with the factors that integrate drag over it.
#[derive(Clone, Copy)]
pub(super) struct TimeStep {
    seconds: f32,
    /// The fraction of a velocity that is left at the end: `exp(-drag * seconds)`.
    decay: f32,
    /// The distance that a unit of velocity covers, and the velocity that a unit of acceleration
    /// adds. With no drag, it is `seconds`.
    decay_integral: f32,
    /// The distance that a unit of acceleration covers. With no drag, it is `seconds² / 2`.
    decay_double_integral: f32,
}

impl Forces {
    pub fn new(emitter: &ParticleEmitter, transform: &Affine3A) -> Self {
        let (gravity, center, axis) = match emitter.space {
            ParticleSpace::World => {
                let axis = transform.matrix3.z_axis.normalize_or_zero();
                (emitter.gravity, transform.translation.into(), axis.into())
            }
            ParticleSpace::Local => {
                let gravity = portable::inverse(*transform).transform_vector3(emitter.gravity);
                (if gravity.is_finite() { gravity } else { Vec3::ZERO }, Vec3::ZERO, Vec3::Z)
            }
        };
        let (radial, tangential) = (emitter.radial_acceleration, emitter.tangential_acceleration);
        let (drag, has_central_force) =
            (portable::at_least_zero(emitter.drag), radial != 0.0 || tangential != 0.0);
        Self {
            gravity,
            drag,
            center,
            radial,
            tangential_axis: axis * tangential,
            has_central_force,
        }
    }

    /// The factors for a step of this length. They solve gravity and drag exactly, so a path is the
    /// same at any frame rate.
    pub fn step(&self, seconds: f32) -> TimeStep {
        let (drag, time) = (f64::from(self.drag), f64::from(seconds));
        if drag * time < 1e-7 {
            return TimeStep {
                seconds,
                decay: 1.0,
                decay_integral: seconds,
                decay_double_integral: 0.5 * seconds * seconds,
            };
        }
        let lost = -libm::expm1(-drag * time);
        let [decay, decay_integral, decay_double_integral] =
            [1.0 - lost, lost / drag, (time - lost / drag) / drag];
        TimeStep {
            seconds,
            decay: decay as f32,
            decay_integral: decay_integral as f32,
            decay_double_integral: decay_double_integral as f32,
        }
    }

    #[inline]
    pub fn advance(&self, particle: &mut Particle, step: TimeStep) {
        let mut acceleration = self.gravity;
        if self.has_central_force {
            let outwards = (particle.position - self.center).normalize_or_zero();
            acceleration += outwards * self.radial + self.tangential_axis.cross(outwards);
        }
        particle.position +=
            particle.velocity * step.decay_integral + acceleration * step.decay_double_integral;
        particle.velocity = particle.velocity * step.decay + acceleration * step.decay_integral;
        particle.rotation += particle.spin * step.seconds;
        particle.life += particle.aging * step.seconds;
    }
}
