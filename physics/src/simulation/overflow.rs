//! Spreads the shapes of a large static body over several solver bodies.
//!
//! To remove one shape, Box2D walks all the contacts of its body, and 2.4 also walks all the body's
//! shapes. With a whole tile layer on one body, each edit would take time in proportion to the
//! layer.

use filbert_ecs::Entity;

use super::Simulation;
use crate::components::BodyKind;
use crate::ids::BodyId;
use crate::registry::BodyRecord;

const MAX_SHAPES: u32 = 1024;

impl Simulation {
    /// Chooses the solver body for a new shape: `body` itself, or one of its overflow bodies.
    pub(super) fn solver_body_for_shape(&mut self, body: BodyId) -> BodyId {
        let bodies = &mut self.registry.bodies;
        let record = &bodies[body];
        let mut all = std::iter::once(&body).chain(record.overflow_bodies.iter().rev()).copied();
        let with_room = match record.body.kind {
            BodyKind::Static => all.find(|&id| bodies[id].shape_count < MAX_SHAPES),
            _ => Some(body),
        };
        let solver_body = with_room.unwrap_or_else(|| {
            let BodyRecord { body: settings, world, frame, .. } = bodies[body];
            let overflow =
                bodies.insert(BodyRecord::new(Entity::default(), settings, world, frame));
            bodies[body].overflow_bodies.push(overflow);
            self.solver.create_body(overflow, frame.pose, &settings);
            overflow
        });
        bodies[solver_body].shape_count += 1;
        solver_body
    }
}
