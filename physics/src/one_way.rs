//! Decides what may land on a one-way platform.
//!
//! A contact's normal isn't enough: it points up as soon as a jumper's feet near the top, and the
//! solver would then lift onto the platform one who didn't make it.

use glam::Vec2;

use crate::geometry::{Hull, MAX_CORNERS, cast};
use crate::mirror::{Mirror, PartLink};
use crate::slots::PartId;
use crate::solver::{Gates, Solver};
use crate::touches::{Pair, Touching};

/// In metres: feet this far below the top count as on it.
pub(crate) const STEP_UP: f32 = 0.04;
/// In metres a second: one who rises faster isn't landing.
const RISING: f32 = 0.5;

pub(crate) fn set_gates(
    mirror: &Mirror,
    solver: &dyn Solver,
    touching: &Touching,
    seconds: f32,
    gates: &mut Gates<PartId>,
) {
    gates.clear();
    for &id in &mirror.one_way {
        let platform = &mirror.parts[id];
        let (body, hull) = (&mirror.bodies[platform.body], platform.part.outline.hull());
        let pose = body.frame.pose;
        let up = pose.rotation.rotate(platform.part.one_way.unwrap_or(Vec2::Y));
        gates.ups.insert(id, up);

        let is_passing = |visitor: &PartLink| {
            let other = &mirror.bodies[visitor.body];
            let velocity = other.body.linear_velocity - body.body.linear_velocity;
            // A fall sinks in by a step's travel, so it is judged by where it was a step ago.
            let shift = up * STEP_UP - velocity * seconds;
            let (theirs, mut points) = (visitor.part.outline.hull(), [Vec2::ZERO; MAX_CORNERS]);
            for (point, &corner) in points.iter_mut().zip(theirs.points) {
                *point = pose.unturn(other.frame.pose.place(corner) + shift - pose.position);
            }
            let earlier = Hull { points: &points[..theirs.points.len()], ..theirs };
            velocity.dot(up) > RISING || cast::gap(earlier, hull).distance < 0.0
        };
        solver.parts_near(hull.bounds(pose).grown(STEP_UP), &mut |other| {
            let visitor = &mirror.parts[other];
            if Pair::of(mirror, [id, other]).is_some_and(|pair| !touching.contains(pair))
                && is_passing(visitor)
            {
                gates.passing.insert([id, other]);
            }
        });
    }
}
