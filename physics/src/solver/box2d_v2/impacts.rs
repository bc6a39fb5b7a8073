//! Follows the last phase of Box2D 2.4's step, in which it takes bodies back to each moment of
//! impact and solves the rest of the step from there.

use box2d_rs::b2_body::{B2bodyType, BodyPtr};
use box2d_rs::b2_common::B2_MAX_TOICONTACTS;
use box2d_rs::b2_contact::B2contact;

use super::{Data, Label, from_b2, label, pose};
use crate::geometry::Pose;
use crate::slots::BodyId;
use crate::solver::Waypoint;

/// `box2d-rs` has room for this many bodies in one impact, and panics if it gathers more.
const MOST_BODIES: usize = 2 * B2_MAX_TOICONTACTS;
/// In metres: an impact no farther than this from the one before doesn't change a body's path.
const LEAST_LEG: f32 = 0.01;

/// A dynamic body as it hits something.
struct Arrival {
    body: BodyId,
    /// Where it began the step.
    start: Pose,
    pose: Pose,
    speed: f32,
}

#[derive(Default)]
pub(super) struct Impacts {
    /// Whether the step has reached that phase.
    has_begun: bool,
    /// The bodies of the impact that is being gathered.
    gathered: Vec<BodyId>,
    arrivals: Vec<Arrival>,
}

impl Impacts {
    /// Box2D has solved some contacts. Any that it asks about later in the step are impacts.
    pub fn solved(&mut self) {
        self.has_begun = true;
        self.gathered.clear();
    }

    /// Whether there is room for a contact that holds. One that is left out returns in the next step.
    pub fn admit(&mut self, contact: &B2contact<Data>) -> bool {
        let bodies =
            [contact.get_fixture_a(), contact.get_fixture_b()].map(|it| it.borrow().get_body());
        // If nothing touched as the step began, only a body's having moved shows the phase.
        self.has_begun = self.has_begun || bodies.iter().any(has_moved);
        if !self.has_begun {
            return true;
        }
        for body in &bodies {
            let body = body.borrow();
            let Label { id, start } = label(&body);
            if !self.gathered.contains(&id) {
                if self.gathered.len() == MOST_BODIES {
                    return false;
                }
                self.gathered.push(id);
                if let (B2bodyType::B2DynamicBody, Some(start)) = (body.get_type(), start) {
                    let speed = from_b2(body.get_linear_velocity()).length();
                    self.arrivals.push(Arrival { body: id, start, pose: pose(&body), speed });
                }
            }
        }
        true
    }

    /// Box2D doesn't tell the time of an impact, so it is worked out from the speed of arrival.
    pub fn end_step(&mut self, seconds: f32, waypoints: &mut Vec<Waypoint>) {
        self.arrivals.sort_by_key(|it| it.body);
        for arrivals in self.arrivals.chunk_by(|a, b| a.body == b.body) {
            let (mut time, mut from) = (0.0_f32, arrivals[0].start.position);
            for &Arrival { body, pose, speed, .. } in arrivals {
                let distance = from.distance(pose.position);
                if distance > LEAST_LEG {
                    time += (distance / (speed * seconds)).min(0.99 * (1.0 - time));
                    from = pose.position;
                    waypoints.push(Waypoint { body, time, pose });
                }
            }
        }
        self.arrivals.clear();
        self.has_begun = false;
    }
}

fn has_moved(body: &BodyPtr<Data>) -> bool {
    let body = body.borrow();
    body.get_type() != B2bodyType::B2StaticBody && Some(pose(&body)) != label(&body).start
}
