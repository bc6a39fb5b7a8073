//! Spreads the parts of a large static body over several of the solver's bodies.
//!
//! To remove one part, Box2D walks all the contacts of its body, and 2.4 all the parts too. With a
//! whole tile layer on one body, every edit would cost the layer.

use filbert_ecs::Entity;

use super::Simulation;
use crate::components::BodyKind;
use crate::mirror::BodyLink;
use crate::slots::BodyId;

const MOST_PARTS: u32 = 1024;

impl Simulation {
    /// The solver's body that is to hold a new part: `body` itself, or one of its annexes.
    pub(super) fn find_room(&mut self, body: BodyId) -> BodyId {
        let bodies = &mut self.mirror.bodies;
        let link = &bodies[body];
        let mut all = std::iter::once(&body).chain(link.annexes.iter().rev()).copied();
        let roomy = match link.body.kind {
            BodyKind::Static => all.find(|&id| bodies[id].part_count < MOST_PARTS),
            _ => Some(body),
        };
        let holder = roomy.unwrap_or_else(|| {
            let BodyLink { body: settings, world, frame, .. } = bodies[body];
            let annex = bodies.insert(BodyLink::new(Entity::default(), settings, world, frame));
            bodies[body].annexes.push(annex);
            self.solver.create_body(annex, frame.pose, &settings);
            annex
        });
        bodies[holder].part_count += 1;
        holder
    }
}
