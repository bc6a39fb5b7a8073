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
///
/// # Changes
///
/// A change takes effect in the next step, and wakes whatever it could set in motion. That covers
/// spawning, despawning, enabling or disabling the entity, and adding or removing a component. A
/// disabled body keeps its velocity. Setting the transform, or moving a parent, teleports the body
/// and keeps its velocity. The number of other bodies doesn't affect the cost of adding, moving or
/// removing one.
///
/// A step writes the transform and the velocities only for bodies that moved. It never writes the
/// scale or the local Z. A dynamic body with no collider or no density weighs 1 kg.
///
/// # Parents, scale and mirroring
///
/// A body is its entity as seen along the Z axis, after every parent's transform.
///
/// - Boxes, polygons, chains, tiles and offsets scale, mirror and shear exactly as a sprite does.
///   Circles and the ends of capsules stay round, and take the X scale.
/// - A moving parent carries its static and kinematic children. If physics moves the parent, a
///   dynamic child goes its own way, and so does a kinematic child that has a velocity or a spin.
/// - Under a parent with unequal scales, a turning body is drawn sheared. Its colliders are
///   rebuilt to match at every step that turns it, which is slow.
///
/// # Interpolation
///
/// A body and its children are drawn between their last two steps, so they appear up to a step
/// behind. Only `WorldTransform` shows this, from the end of `PostUpdate` to the end of `Render`.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct RigidBody {
    /// What moves it.
    pub kind: BodyKind,
    /// Whether collisions are kept from rotating it.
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
    /// Whether it may sleep at rest, costing nothing until something disturbs it.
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
