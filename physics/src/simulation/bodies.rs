//! Makes, edits and destroys bodies.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, WorldTransform};
use glam::{Affine2, Affine3A};

use super::Simulation;
use crate::components::{BodyKind, RigidBody};
use crate::extract;
use crate::extract::colliders::{self, BodyContext};
use crate::extract::validate::{self, Checked};
use crate::ids::BodyId;
use crate::placement::{self, BodyFrame};
use crate::registry::BodyRecord;

/// The body that the entity should have. A collider with no `RigidBody` on its entity or an
/// ancestor gets a static body.
pub(super) fn wanted_body(world: &World, entity: Entity) -> Option<RigidBody> {
    let implied = || {
        let is_alone = || placement::nearest_body(world, entity).is_none();
        (extract::has_collider(world, entity) && is_alone()).then(RigidBody::default)
    };
    world.get(entity).copied().or_else(implied).filter(|_| !world.has::<Disabled>(entity))
}

impl Simulation {
    /// Makes the entity's body, and the colliders on it, match the ECS. Unless it was `edited`,
    /// only its transform and its `RigidBody` can have changed.
    pub(super) fn sync_body(&mut self, world: &World, entity: Entity, edited: bool) {
        let wanted = wanted_body(world, entity).zip(world.get::<WorldTransform>(entity));
        let Some((body, transform)) = wanted else {
            self.destroy_body(entity);
            self.pending.colliders.push((entity, edited));
            if edited {
                self.registry.warned_of_push.remove(&entity);
                self.queue_descendants(world, entity);
            }
            return;
        };
        let outcome = self.create_or_edit_body(world, entity, &body, &transform.0, edited);
        if outcome.is_err() {
            self.destroy_body(entity);
            self.remove_colliders(entity);
            self.queue_descendants(world, entity);
        }
        self.record_validity(world, (entity, None), outcome);
    }

    fn create_or_edit_body(
        &mut self,
        world: &World,
        entity: Entity,
        body: &RigidBody,
        transform: &Affine3A,
        edited: bool,
    ) -> Checked {
        let mut frame = BodyFrame::of(transform);
        validate::body(body, frame)?;

        // Which shapes are valid depends on the body's kind, so a change of kind makes a new body.
        let known = self.registry.body_ids.get(&entity).copied();
        let known = known.filter(|&id| self.registry.bodies[id].body.kind == body.kind);
        let scale = known.map(|id| self.registry.bodies[id].frame.scale);
        let scale = scale.filter(|&old| !placement::is_rescaled(old, frame.scale));
        frame.scale = scale.unwrap_or(frame.scale);
        let (space, reshaped) = (Affine2::from_mat2(frame.scale), edited || scale.is_none());
        if reshaped {
            let context = BodyContext { space, kind: body.kind, is_v3: self.is_v3() };
            let earlier = known.and_then(|id| self.registry.tile_cache(entity, id));
            colliders::build_shapes(world, entity, context, earlier, &mut self.built)?;
        }

        let id = match known {
            Some(id) => self.edit_body(id, body, transform, frame),
            None => self.create_body(entity, body, transform, frame),
        };
        // An implied body doesn't take its descendants' colliders, and joints can't attach to it.
        let is_implied = !world.has::<RigidBody>(entity);
        let was_implied = std::mem::replace(&mut self.registry.bodies[id].is_implied, is_implied);
        self.pending.bodies_changed |= was_implied != is_implied;
        if scale.is_none() || was_implied != is_implied {
            self.pending.joints.extend(&self.registry.bodies[id].joints);
            self.queue_descendants(world, entity);
        }
        if reshaped {
            self.set_colliders(entity, id, space);
            self.queue_joints(world, entity);
        }
        Ok(())
    }

    fn create_body(
        &mut self,
        entity: Entity,
        body: &RigidBody,
        transform: &Affine3A,
        frame: BodyFrame,
    ) -> BodyId {
        self.destroy_body(entity);
        let id = self.registry.bodies.insert(BodyRecord::new(entity, *body, *transform, frame));
        self.registry.body_ids.insert(entity, id);
        self.solver.create_body(id, frame.pose, body);
        self.pending.reshaped.push(entity);
        self.pending.bodies_changed = true;
        id
    }

    fn edit_body(
        &mut self,
        id: BodyId,
        body: &RigidBody,
        transform: &Affine3A,
        frame: BodyFrame,
    ) -> BodyId {
        let record = &mut self.registry.bodies[id];
        let old = std::mem::replace(&mut record.body, *body);
        (record.frame.scale, record.is_rescaled) = (frame.scale, false);
        if std::mem::replace(&mut record.world, *transform) != *transform {
            self.wake_around(id);
            let record = &mut self.registry.bodies[id];
            (record.frame.pose, record.previous) = (frame.pose, frame.pose);
            for &solver_body in record.overflow_bodies.iter().chain([&id]) {
                self.solver.teleport(solver_body, frame.pose);
            }
            let mut placed = std::mem::take(&mut self.registry.placed_shapes);
            placed.extend(self.registry.shapes_of(id));
            self.registry.placed_shapes = placed;
            self.wake_around(id);
        }
        if old != *body {
            let RigidBody { linear_velocity, angular_velocity, .. } = *body;
            if (RigidBody { linear_velocity, angular_velocity, ..old }) != *body {
                self.solver.configure(id, body);
            }
            self.apply_velocity(id);
        }
        id
    }

    /// Recomputes the mass of a body whose shapes have changed.
    pub(super) fn update_mass(&mut self, entity: Entity) {
        let Some(&id) = self.registry.body_ids.get(&entity) else { return };
        let mass = self.solver.mass(id);
        self.solver.configure(id, &self.registry.bodies[id].body);
        // Moving the centre of mass changes the velocity.
        self.apply_velocity(id);
        if !self.is_v3() && mass != self.solver.mass(id) {
            // Box2D 2.4 computes a spring's stiffness from the masses when the joint is made.
            self.requeue_joints(id);
        }
    }

    fn apply_velocity(&mut self, id: BodyId) {
        let body = &self.registry.bodies[id].body;
        if body.kind != BodyKind::Static {
            let is_locked = body.kind == BodyKind::Dynamic && body.fixed_rotation;
            self.solver.wake(id);
            let spin = if is_locked { 0.0 } else { body.angular_velocity };
            self.solver.set_velocity(id, body.linear_velocity, spin);
        }
    }

    pub(super) fn destroy_body(&mut self, entity: Entity) {
        let Some(id) = self.registry.body_ids.remove(&entity) else { return };
        self.wake_around(id);
        self.requeue_joints(id);
        let shapes: Vec<_> = self.registry.shapes_of(id).collect();
        let children = std::mem::take(&mut self.registry.bodies[id].children);
        self.pending.colliders.extend(children.iter().map(|&child| (child, false)));
        for owner in children.into_iter().chain([entity]) {
            self.registry.colliders.remove(&owner);
        }
        shapes.iter().for_each(|&shape| self.registry.remove_shape(shape));
        self.solver.destroy_body(id, &shapes);
        for overflow in self.registry.bodies.remove(id).overflow_bodies {
            self.solver.destroy_body(overflow, &[]);
            self.registry.bodies.remove(overflow);
        }
        self.pending.bodies_changed = true;
    }

    /// Wakes whatever an edit to this body could set in motion. Otherwise a sleeping pile would
    /// hang in the air when its floor is moved. An awake body wakes what it touches, but a static
    /// body is never awake.
    fn wake_around(&mut self, id: BodyId) {
        let record = &self.registry.bodies[id];
        if record.body.kind != BodyKind::Static {
            return self.solver.wake(id);
        }
        for shape in self.registry.shapes_of(id) {
            self.registry.movers_near(shape, &*self.solver, &mut self.nearby);
        }
        for &key in &record.joints {
            self.nearby.extend(self.registry.joints[self.registry.joint_ids[&key]].bodies());
        }
        self.nearby.drain(..).for_each(|body| self.solver.wake(body));
    }

    /// Queues the colliders of an entity's descendants, since they may now belong to another body,
    /// or have moved within their body.
    fn queue_descendants(&mut self, world: &World, entity: Entity) {
        let below =
            world.resource::<Hierarchy>().into_iter().flat_map(|it| it.subtree(entity).skip(1));
        // Most descendants have no physics, and have the same components as the previous
        // descendant. So the last answer is reused.
        let mut last: (&[_], bool) = (&[], false);
        for (child, _) in below {
            let components = world.components_of(child);
            if components != last.0 {
                last = (components, extract::is_physical(world, child));
            }
            self.pending.colliders.extend(last.1.then_some((child, false)));
        }
    }
}
