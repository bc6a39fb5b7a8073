//! Observes the time-of-impact phase at the end of Box2D 2.4's step. In it, Box2D moves bodies back
//! to each moment of impact, and solves the rest of the step from there.

use box2d_rs::b2_body::{B2bodyType, BodyPtr};
use box2d_rs::b2_common::B2_MAX_TOICONTACTS;
use box2d_rs::b2_contact::B2contact;

use super::{BodyData, UserData, body_data, from_b2, pose};
use crate::geometry::Pose;
use crate::ids::BodyId;
use crate::solver::Waypoint;

/// `box2d-rs` has room for this many bodies in one time-of-impact island, and panics if it gathers
/// more.
const MAX_BODIES: usize = 2 * B2_MAX_TOICONTACTS;
/// An impact within this many metres of the previous one adds no waypoint to a body's path.
const MIN_TRAVEL: f32 = 0.01;

/// A dynamic body as it hits something.
struct Impact {
    body: BodyId,
    /// The body's pose at the start of the step.
    start: Pose,
    pose: Pose,
    speed: f32,
}

#[derive(Default)]
pub(super) struct ImpactTracker {
    /// Whether the step has reached the time-of-impact phase.
    has_begun: bool,
    /// The bodies of the island that Box2D is gathering.
    island: Vec<BodyId>,
    impacts: Vec<Impact>,
}

impl ImpactTracker {
    /// Call this when Box2D has solved an island. Any contact that it pre-solves later in the step
    /// belongs to the time-of-impact phase.
    pub fn on_island_solved(&mut self) {
        self.has_begun = true;
        self.island.clear();
    }

    /// Records an enabled contact's bodies as part of the current island. Returns false if the
    /// island has no room for them. The contact must then be disabled, and is found again in the
    /// next step.
    pub fn try_add_contact(&mut self, contact: &B2contact<UserData>) -> bool {
        let bodies =
            [contact.get_fixture_a(), contact.get_fixture_b()].map(|it| it.borrow().get_body());
        // If nothing was touching when the step began, `on_island_solved` hasn't been called. The
        // only sign of the phase is then that a body has moved.
        self.has_begun = self.has_begun || bodies.iter().any(has_moved);
        if !self.has_begun {
            return true;
        }
        for body in &bodies {
            let body = body.borrow();
            let BodyData { id, start } = body_data(&body);
            if !self.island.contains(&id) {
                if self.island.len() == MAX_BODIES {
                    return false;
                }
                self.island.push(id);
                if let (B2bodyType::B2DynamicBody, Some(start)) = (body.get_type(), start) {
                    let speed = from_b2(body.get_linear_velocity()).length();
                    self.impacts.push(Impact { body: id, start, pose: pose(&body), speed });
                }
            }
        }
        true
    }

    /// Turns the step's impacts into waypoints. Box2D doesn't report the time of an impact, so it
    /// is estimated from the body's speed.
    pub fn end_step(&mut self, seconds: f32, waypoints: &mut Vec<Waypoint>) {
        self.impacts.sort_by_key(|it| it.body);
        for impacts in self.impacts.chunk_by(|a, b| a.body == b.body) {
            let (mut time, mut from) = (0.0_f32, impacts[0].start.position);
            for &Impact { body, pose, speed, .. } in impacts {
                let distance = from.distance(pose.position);
                if distance > MIN_TRAVEL {
                    time += (distance / (speed * seconds)).min(0.99 * (1.0 - time));
                    from = pose.position;
                    waypoints.push(Waypoint { body, time, pose });
                }
            }
        }
        self.impacts.clear();
        self.has_begun = false;
    }
}

fn has_moved(body: &BodyPtr<UserData>) -> bool {
    let body = body.borrow();
    body.get_type() != B2bodyType::B2StaticBody && Some(pose(&body)) != body_data(&body).start
}
