//! What a step reports. Its events come sorted by entity, and every begin is followed by one end,
//! even if an entity is disabled or despawned meanwhile.

use filbert_ecs::prelude::*;
use glam::Vec2;

/// Whether two colliders have met or parted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub enum TouchPhase {
    /// They have met.
    #[default]
    Began,
    /// They have parted. Either entity may be gone.
    Ended,
}

/// A collider, and the body that it is part of: the same entity, or an ancestor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
pub struct Collider {
    /// The entity that has the collider component.
    pub entity: Entity,
    /// The entity that has the [`RigidBody`](super::RigidBody).
    pub body: Entity,
}

/// The solid colliders of two entities began or ceased to touch.
///
/// Two entities give one `Began` and one `Ended`, however many of their parts touch. If one of
/// them is despawned or disabled, the `Ended` comes in the next step. Events are sent after the
/// step and sorted by entity, so a reader may change anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ContactEvent {
    /// Which of the two.
    pub phase: TouchPhase,
    /// The lesser entity.
    pub a: Collider,
    /// The greater entity.
    pub b: Collider,
    /// Where they met, in the world. Zero at an end.
    pub point: Vec2,
    /// The unit vector from `a` towards `b`. Zero at an end.
    pub normal: Vec2,
}

impl ContactEvent {
    /// Makes an event from its fields.
    pub fn new(phase: TouchPhase, a: Collider, b: Collider, point: Vec2, normal: Vec2) -> Self {
        Self { phase, a, b, point, normal }
    }
}

/// A solid collider entered or left a [`Sensor`](super::Sensor).
///
/// A sensor and a solid collider notice each other unless both are static. Their whole paths
/// through the step count, at any speed and without `continuous`. So a bullet that crosses a thin
/// sensor within one step gives `Began` and then `Ended` in that step. A path includes bounces,
/// and the motion of a body that physics carries along with its parent. Setting a transform is a
/// teleport, which crosses nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct SensorEvent {
    /// Which of the two.
    pub phase: TouchPhase,
    /// The sensor.
    pub sensor: Collider,
    /// What entered or left it.
    pub visitor: Collider,
}

impl SensorEvent {
    /// Makes an event from its fields.
    pub fn new(phase: TouchPhase, sensor: Collider, visitor: Collider) -> Self {
        Self { phase, sensor, visitor }
    }
}
