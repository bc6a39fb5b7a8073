//! Makes, edits and destroys bodies.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, WorldTransform};
use glam::{Affine2, Affine3A};

use super::Simulation;
use crate::components::{BodyKind, RigidBody};
use crate::describe;
use crate::describe::colliders::{self, Mount};
use crate::describe::validate::{self, Checked};
use crate::mirror::BodyLink;
use crate::placement::{self, Frame};
use crate::slots::BodyId;

/// The entity's own body. A collider with none on it or above it has a static one.
pub(super) fn wanted_body(world: &World, entity: Entity) -> Option<RigidBody> {
    let implied = || {
        let is_alone = || placement::body_above(world, entity).is_none();
        (describe::has_collider(world, entity) && is_alone()).then(RigidBody::default)
    };
    world.get(entity).copied().or_else(implied).filter(|_| !world.has::<Disabled>(entity))
}

impl Simulation {
    /// Makes the entity's body, and the colliders on it, match the ECS. Unless it was `edited`,
    /// only its transform and its `RigidBody` can have changed.
    pub(super) fn sync_body(&mut self, world: &World, entity: Entity, edited: bool) {
        let wanted = wanted_body(world, entity).zip(world.get::<WorldTransform>(entity));
        let Some((body, place)) = wanted else {
            self.destroy_body(entity);
            self.pending.colliders.push((entity, edited));
            if edited {
                self.mirror.badly_pushed.remove(&entity);
                self.revisit_descendants(world, entity);
            }
            return;
        };
        let outcome = self.apply(world, entity, &body, &place.0, edited);
        if outcome.is_err() {
            self.destroy_body(entity);
            self.remove_colliders(entity);
            self.revisit_descendants(world, entity);
        }
        self.judge(world, (entity, None), outcome);
    }

    fn apply(
        &mut self,
        world: &World,
        entity: Entity,
        body: &RigidBody,
        place: &Affine3A,
        edited: bool,
    ) -> Checked {
        let mut frame = Frame::of(place);
        validate::body(body, frame)?;

        // Which parts are valid depends on the kind, so a new kind is a new body.
        let known = self.mirror.body_ids.get(&entity).copied();
        let known = known.filter(|&id| self.mirror.bodies[id].body.kind == body.kind);
        let stretch = known.map(|id| self.mirror.bodies[id].frame.stretch);
        let stretch = stretch.filter(|&old| !placement::is_restretched(old, frame.stretch));
        frame.stretch = stretch.unwrap_or(frame.stretch);
        let (space, reshaped) = (Affine2::from_mat2(frame.stretch), edited || stretch.is_none());
        if reshaped {
            let mount = Mount { space, kind: body.kind, is_v3: self.is_v3() };
            let earlier = known.and_then(|id| self.mirror.traced(entity, id));
            colliders::parts(world, entity, mount, earlier, &mut self.described)?;
        }

        let id = match known {
            Some(id) => self.edit_body(id, body, place, frame),
            None => self.create_body(entity, body, place, frame),
        };
        // A body with no component takes no part of its descendants, and joints can't hold it.
        let is_implied = !world.has::<RigidBody>(entity);
        let was_implied = std::mem::replace(&mut self.mirror.bodies[id].is_implied, is_implied);
        self.pending.bodies_changed |= was_implied != is_implied;
        if stretch.is_none() || was_implied != is_implied {
            self.pending.joints.extend(&self.mirror.bodies[id].joints);
            self.revisit_descendants(world, entity);
        }
        if reshaped {
            self.set_colliders(entity, id, space);
            self.revisit_joints(world, entity);
        }
        Ok(())
    }

    fn create_body(
        &mut self,
        entity: Entity,
        body: &RigidBody,
        place: &Affine3A,
        frame: Frame,
    ) -> BodyId {
        self.destroy_body(entity);
        let id = self.mirror.bodies.insert(BodyLink::new(entity, *body, *place, frame));
        self.mirror.body_ids.insert(entity, id);
        self.solver.create_body(id, frame.pose, body);
        self.pending.reshaped.push(entity);
        self.pending.bodies_changed = true;
        id
    }

    fn edit_body(
        &mut self,
        id: BodyId,
        body: &RigidBody,
        place: &Affine3A,
        frame: Frame,
    ) -> BodyId {
        let link = &mut self.mirror.bodies[id];
        let old = std::mem::replace(&mut link.body, *body);
        (link.frame.stretch, link.is_restretched) = (frame.stretch, false);
        if std::mem::replace(&mut link.world, *place) != *place {
            self.disturb(id);
            let link = &mut self.mirror.bodies[id];
            (link.frame.pose, link.previous) = (frame.pose, frame.pose);
            link.annexes.iter().chain([&id]).for_each(|&it| self.solver.teleport(it, frame.pose));
            let mut placed = std::mem::take(&mut self.mirror.placed);
            placed.extend(self.mirror.parts_of(id));
            self.mirror.placed = placed;
            self.disturb(id);
        }
        if old != *body {
            let RigidBody { linear_velocity, angular_velocity, .. } = *body;
            if (RigidBody { linear_velocity, angular_velocity, ..old }) != *body {
                self.solver.configure(id, body);
            }
            self.set_going(id);
        }
        id
    }

    /// Weighs a body whose parts have changed.
    pub(super) fn reweigh(&mut self, entity: Entity) {
        let Some(&id) = self.mirror.body_ids.get(&entity) else { return };
        let mass = self.solver.mass(id);
        self.solver.configure(id, &self.mirror.bodies[id].body);
        // Moving the centre of mass changes the velocity.
        self.set_going(id);
        if !self.is_v3() && mass != self.solver.mass(id) {
            // Box2D 2.4 tunes a spring to the masses that it is made with.
            self.remake_joints(id);
        }
    }

    fn set_going(&mut self, id: BodyId) {
        let body = &self.mirror.bodies[id].body;
        if body.kind != BodyKind::Static {
            let is_locked = body.kind == BodyKind::Dynamic && body.fixed_rotation;
            self.solver.wake(id);
            let spin = if is_locked { 0.0 } else { body.angular_velocity };
            self.solver.set_velocity(id, body.linear_velocity, spin);
        }
    }

    pub(super) fn destroy_body(&mut self, entity: Entity) {
        let Some(id) = self.mirror.body_ids.remove(&entity) else { return };
        self.disturb(id);
        self.remake_joints(id);
        let parts: Vec<_> = self.mirror.parts_of(id).collect();
        let children = std::mem::take(&mut self.mirror.bodies[id].children);
        self.pending.colliders.extend(children.iter().map(|&child| (child, false)));
        for holder in children.into_iter().chain([entity]) {
            self.mirror.colliders.remove(&holder);
        }
        parts.iter().for_each(|&part| self.mirror.forget_part(part));
        self.solver.destroy_body(id, &parts);
        for annex in self.mirror.bodies.remove(id).annexes {
            self.solver.destroy_body(annex, &[]);
            self.mirror.bodies.remove(annex);
        }
        self.pending.bodies_changed = true;
    }

    /// Wakes what an edit to a body could set in motion, or a pile would hang in the air when its
    /// floor is moved away. An awake body wakes what it touches, but a static one is never awake.
    fn disturb(&mut self, id: BodyId) {
        let link = &self.mirror.bodies[id];
        if link.body.kind != BodyKind::Static {
            return self.solver.wake(id);
        }
        for part in self.mirror.parts_of(id) {
            self.mirror.movers_near(part, &*self.solver, &mut self.nearby);
        }
        for &key in &link.joints {
            self.nearby.extend(self.mirror.joints[self.mirror.joint_ids[&key]].bodies());
        }
        self.nearby.drain(..).for_each(|body| self.solver.wake(body));
    }

    /// The colliders below an entity may now belong to another body, or lie otherwise on theirs.
    fn revisit_descendants(&mut self, world: &World, entity: Entity) {
        let below =
            world.resource::<Hierarchy>().into_iter().flat_map(|it| it.subtree(entity).skip(1));
        // Most are only pictures, and share their components with the one before.
        let mut last: (&[_], bool) = (&[], false);
        for (child, _) in below {
            let components = world.components_of(child);
            if components != last.0 {
                last = (components, describe::is_physical(world, child));
            }
            self.pending.colliders.extend(last.1.then_some((child, false)));
        }
    }
}
