//! Decides what may land on a one-way platform.
//!
//! A contact's normal isn't enough: it points up as soon as a jumper's feet near the top, and the
//! solver would then lift onto the platform one who didn't make it.

use glam::Vec2;

use crate::geometry::{Pose, cast};
use crate::mirror::{Mirror, Pair};
use crate::slots::PartId;

/// In metres: feet this far below the top count as on it.
pub(crate) const STEP_UP: f32 = 0.04;
/// In metres a second: one who rises faster isn't landing.
const RISING: f32 = 0.5;

/// Whether a surface's normal is within 60° of a platform's up.
pub(crate) fn faces(normal: Vec2, up: Vec2) -> bool {
    normal.dot(up) > 0.5
}

/// Whether the first part stops the second, as any does that isn't one-way. `normal` points out of it.
pub(super) fn holds(mirror: &Mirror, parts: [PartId; 2], normal: Vec2, seconds: f32) -> bool {
    let [platform, visitor] = parts.map(|id| &mirror.parts[id]);
    let Some(up) = platform.part.one_way else { return true };
    let [body, other] = [platform, visitor].map(|it| &mirror.bodies[it.body]);
    let up = body.frame.pose.rotation.rotate(up);
    let is_landing = || {
        let velocity = other.body.linear_velocity - body.body.linear_velocity;
        // A fall sinks in by a step's travel, so it is judged by where it was a step ago.
        let position = other.frame.pose.position + up * STEP_UP - velocity * seconds;
        let earlier = Pose { position, ..other.frame.pose }.relative_to(body.frame.pose);
        let earlier = visitor.part.outline.hull().placed(earlier);
        velocity.dot(up) <= RISING
            && cast::gap(earlier.hull(), platform.part.outline.hull()).distance >= 0.0
    };
    let is_riding = Pair::of(mirror, parts).is_some_and(|pair| mirror.contacts.has_pair(pair));
    faces(normal, up) && (is_riding || is_landing())
}
