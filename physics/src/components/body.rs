//! The rigid body component.

use filbert_ecs::prelude::*;
use glam::Vec2;

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub enum BodyKind {
    /// Stays where it is put.
    #[default]
    Static,
    /// Moves at its velocity and pushes dynamic bodies; nothing pushes it.
    Kinematic,
    /// Moved by gravity and by collisions.
    Dynamic,
}

/// Takes part in 2D physics, in the world's XY plane, with the shape of the colliders on this
/// entity and on those of its descendants that have no body of their own. A collider with no
/// body on or above it is static.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct RigidBody {
    /// What moves it.
    pub kind: BodyKind,
    /// Collisions never turn it.
    pub fixed_rotation: bool,
    /// Metres a second, in world space. Every step updates it.
    pub linear_velocity: Vec2,
    /// Radians a second, anticlockwise. Every step updates it.
    pub angular_velocity: f32,
    /// How quickly it slows down by itself, per second.
    #[reflect(range = 0.0..=100.0)]
    pub linear_damping: f32,
    /// How quickly it stops turning by itself, per second.
    #[reflect(range = 0.0..=100.0)]
    pub angular_damping: f32,
    /// Multiplies the world's gravity.
    pub gravity_scale: f32,
    /// Keeps a fast body from passing through other dynamic bodies, at some cost.
    pub continuous: bool,
    /// Once at rest, it costs nothing until something disturbs it.
    pub can_sleep: bool,
    /// It is drawn between its last two steps, so that it moves smoothly at any display rate.
    pub interpolate: bool,
}

impl RigidBody {
    /// A body at rest.
    pub fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            fixed_rotation: false,
            linear_velocity: Vec2::ZERO,
            angular_velocity: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            continuous: false,
            can_sleep: true,
            interpolate: true,
        }
    }
}

impl Default for RigidBody {
    fn default() -> Self {
        Self::new(BodyKind::Static)
    }
}
