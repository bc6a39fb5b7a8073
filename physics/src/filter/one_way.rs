//! Decides what may land on a one-way platform.
//!
//! A contact's normal isn't enough. It points up as soon as a jumping body's feet near the top, and
//! the solver would then lift the body onto the platform even though its jump fell short.

use glam::Vec2;

use crate::geometry::{Pose, cast};
use crate::ids::ShapeId;
use crate::registry::{ColliderPair, Registry};

/// How far below a platform's top a body's feet may be and still land on it, in metres.
pub(crate) const STEP_UP: f32 = 0.04;
/// A body that rises faster than this, in metres a second, isn't landing.
const MAX_RISING_SPEED: f32 = 0.5;

/// Whether a surface's normal is within 60° of a platform's up.
pub(crate) fn faces_up(normal: Vec2, up: Vec2) -> bool {
    normal.dot(up) > 0.5
}

/// Whether the first shape stops the second. It always does if it isn't one-way. `normal` points
/// out of the first shape.
pub(super) fn allows(
    registry: &Registry,
    shapes: [ShapeId; 2],
    normal: Vec2,
    seconds: f32,
) -> bool {
    let [platform, visitor] = shapes.map(|id| &registry.shapes[id]);
    let Some(up) = platform.shape.one_way else { return true };
    let [body, other] = [platform, visitor].map(|it| &registry.bodies[it.body]);
    let up = body.frame.pose.rotation.rotate(up);
    let is_landing = || {
        let velocity = other.body.linear_velocity - body.body.linear_velocity;
        // A falling body sinks in by a step's travel, so test where it was one step ago.
        let position = other.frame.pose.position + up * STEP_UP - velocity * seconds;
        let earlier = Pose { position, ..other.frame.pose }.relative_to(body.frame.pose);
        let earlier = visitor.shape.geometry.hull().transformed(earlier);
        velocity.dot(up) <= MAX_RISING_SPEED
            && cast::separation(earlier.hull(), platform.shape.geometry.hull()).distance >= 0.0
    };
    let is_riding =
        ColliderPair::of(registry, shapes).is_some_and(|pair| registry.contacts.has_pair(pair));
    faces_up(normal, up) && (is_riding || is_landing())
}
