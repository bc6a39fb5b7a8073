//! Makes, retunes and destroys joints.

use filbert_ecs::prelude::*;

use super::Simulation;
use crate::components::BodyKind;
use crate::describe::joints;
use crate::mirror::{JointKey, JointLink};
use crate::slots::BodyId;
use crate::solver::{Joint, JointKind};

impl Simulation {
    /// Queues the joints that the entity has, or had.
    pub(super) fn revisit_joints(&mut self, world: &World, entity: Entity) {
        let is_known = |key: &JointKey| {
            self.mirror.joint_ids.contains_key(key) || self.mirror.idle_joints.contains(key)
        };
        let keys = JointKind::ALL.into_iter().map(|kind| (entity, kind));
        self.pending.joints.extend(keys.filter(|key| key.1.is_on(world, entity) || is_known(key)));
    }

    /// Takes a body's joints out of the solver, and queues them.
    pub(super) fn remake_joints(&mut self, body: BodyId) {
        while let Some(&key) = self.mirror.bodies[body].joints.last() {
            self.destroy_joint(key);
            self.pending.joints.push(key);
        }
    }

    pub(super) fn sync_joint(&mut self, world: &mut World, key @ (entity, kind): JointKey) {
        let exists = kind.is_on(world, entity) && !world.has::<Disabled>(entity);
        let id_of = |body| self.mirror.body_ids.get(&body).copied();
        let frame_of = |body| Some(self.mirror.bodies[id_of(body)?].frame);
        let outcome =
            if exists { joints::resolve(world, key, self.is_v3(), frame_of) } else { Ok(None) };

        let wanted = outcome.as_ref().ok().and_then(Option::as_ref).and_then(|resolved| {
            resolved.fill_in(world, entity)?;
            let (body, other) = (id_of(resolved.body)?, resolved.other.and_then(id_of));
            let mut kinds = other.iter().chain([&body]).map(|&id| self.mirror.bodies[id].body.kind);
            let can_act = kinds.any(|kind| kind == BodyKind::Dynamic);
            can_act.then_some(JointLink { joint: resolved.joint, body, other })
        });
        match wanted {
            Some(link) => self.set_joint(key, link),
            None => self.destroy_joint(key),
        }
        match exists && wanted.is_none() {
            true => self.mirror.idle_joints.insert(key),
            false => self.mirror.idle_joints.remove(&key),
        };
        self.judge(world, (entity, Some(kind)), outcome.map(drop));
    }

    fn set_joint(&mut self, key: JointKey, link: JointLink) {
        if let Some(&id) = self.mirror.joint_ids.get(&key) {
            let old = std::mem::replace(&mut self.mirror.joints[id].joint, link.joint);
            let JointLink { body, other, .. } = self.mirror.joints[id];
            let is_alike = (body, other) == (link.body, link.other)
                && (Joint { motor: link.joint.motor, ..old }) == link.joint;
            match (old.motor, link.joint.motor) {
                (old, new) if is_alike && old == new => return,
                // A driven wheel is retuned at every step, and would sag if it were made anew.
                (Some(_), Some(motor)) if is_alike => {
                    self.solver.set_motor(id, key.1, motor);
                    return link.bodies().for_each(|body| self.solver.wake(body));
                }
                _ => self.destroy_joint(key),
            }
        }
        let id = self.mirror.joints.insert(link);
        self.mirror.joint_ids.insert(key, id);
        self.solver.create_joint(id, link.body, link.other, &link.joint);
        for body in link.bodies() {
            self.mirror.bodies[body].joints.insert(key);
            self.solver.wake(body);
        }
    }

    fn destroy_joint(&mut self, key: JointKey) {
        let Some(id) = self.mirror.joint_ids.remove(&key) else { return };
        self.solver.destroy_joint(id);
        for body in self.mirror.joints.remove(id).bodies() {
            self.mirror.bodies[body].joints.remove(&key);
        }
    }
}
