//! Makes, updates and destroys joints.

use filbert_ecs::prelude::*;

use super::Simulation;
use crate::components::BodyKind;
use crate::extract::joints;
use crate::ids::BodyId;
use crate::registry::{JointKey, JointRecord};
use crate::solver::{Joint, JointKind};

impl Simulation {
    /// Queues the joints that the entity has, or had.
    pub(super) fn queue_joints(&mut self, world: &World, entity: Entity) {
        let is_known = |key: &JointKey| {
            self.registry.joint_ids.contains_key(key) || self.registry.idle_joints.contains(key)
        };
        let keys = JointKind::ALL.into_iter().map(|kind| (entity, kind));
        self.pending.joints.extend(keys.filter(|key| key.1.is_on(world, entity) || is_known(key)));
    }

    /// Takes a body's joints out of the solver, and queues them.
    pub(super) fn requeue_joints(&mut self, body: BodyId) {
        while let Some(&key) = self.registry.bodies[body].joints.last() {
            self.destroy_joint(key);
            self.pending.joints.push(key);
        }
    }

    pub(super) fn sync_joint(&mut self, world: &mut World, key @ (entity, kind): JointKey) {
        let exists = kind.is_on(world, entity) && !world.has::<Disabled>(entity);
        let id_of = |body| self.registry.body_ids.get(&body).copied();
        let frame_of = |body| Some(self.registry.bodies[id_of(body)?].frame);
        let outcome =
            if exists { joints::resolve(world, key, self.is_v3(), frame_of) } else { Ok(None) };

        let wanted = outcome.as_ref().ok().and_then(Option::as_ref).and_then(|resolved| {
            resolved.fill_in(world, entity)?;
            let (body, other) = (id_of(resolved.body)?, resolved.other.and_then(id_of));
            let mut kinds =
                other.iter().chain([&body]).map(|&id| self.registry.bodies[id].body.kind);
            let can_act = kinds.any(|kind| kind == BodyKind::Dynamic);
            can_act.then_some(JointRecord { joint: resolved.joint, body, other })
        });
        match wanted {
            Some(record) => self.set_joint(key, record),
            None => self.destroy_joint(key),
        }
        match exists && wanted.is_none() {
            true => self.registry.idle_joints.insert(key),
            false => self.registry.idle_joints.remove(&key),
        };
        self.record_validity(world, (entity, Some(kind)), outcome.map(drop));
    }

    fn set_joint(&mut self, key: JointKey, record: JointRecord) {
        if let Some(&id) = self.registry.joint_ids.get(&key) {
            let old = std::mem::replace(&mut self.registry.joints[id].joint, record.joint);
            let JointRecord { body, other, .. } = self.registry.joints[id];
            let is_alike = (body, other) == (record.body, record.other)
                && (Joint { motor: record.joint.motor, ..old }) == record.joint;
            match (old.motor, record.joint.motor) {
                (old, new) if is_alike && old == new => return,
                // A driven wheel's motor changes at every step, and its suspension would sag if the
                // joint were made again each time.
                (Some(_), Some(motor)) if is_alike => {
                    self.solver.set_motor(id, key.1, motor);
                    return record.bodies().for_each(|body| self.solver.wake(body));
                }
                _ => self.destroy_joint(key),
            }
        }
        let id = self.registry.joints.insert(record);
        self.registry.joint_ids.insert(key, id);
        self.solver.create_joint(id, record.body, record.other, &record.joint);
        for body in record.bodies() {
            self.registry.bodies[body].joints.insert(key);
            self.solver.wake(body);
        }
    }

    fn destroy_joint(&mut self, key: JointKey) {
        let Some(id) = self.registry.joint_ids.remove(&key) else { return };
        self.solver.destroy_joint(id);
        for body in self.registry.joints.remove(id).bodies() {
            self.registry.bodies[body].joints.remove(&key);
        }
    }
}
