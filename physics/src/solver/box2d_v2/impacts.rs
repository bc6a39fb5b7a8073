//! Follows the last phase of Box2D 2.4's step, in which it takes bodies back to each moment of
//! impact and solves the rest of the step from there.

use box2d_rs::b2_body::{B2bodyType, BodyPtr};
use box2d_rs::b2_common::B2_MAX_TOICONTACTS;
use box2d_rs::b2_contact::B2contact;

use super::{Data, label, pose};
use crate::slots::BodyId;

/// `box2d-rs` has room for this many bodies in one impact, and panics if it gathers more.
const MOST_BODIES: usize = 2 * B2_MAX_TOICONTACTS;

#[derive(Default)]
pub(super) struct Impacts {
    /// Whether the step has reached that phase.
    has_begun: bool,
    /// The bodies of the impact that is being gathered.
    gathered: Vec<BodyId>,
}

impl Impacts {
    pub fn begin_step(&mut self) {
        self.has_begun = false;
    }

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
            let id = label(&body).id;
            if !self.gathered.contains(&id) {
                if self.gathered.len() == MOST_BODIES {
                    return false;
                }
                self.gathered.push(id);
            }
        }
        true
    }
}

fn has_moved(body: &BodyPtr<Data>) -> bool {
    let body = body.borrow();
    body.get_type() != B2bodyType::B2StaticBody && Some(pose(&body)) != label(&body).start
}
