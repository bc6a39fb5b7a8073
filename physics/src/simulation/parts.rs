//! Gives bodies their parts.

use std::sync::Arc;

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use filbert_scene::WorldTransform;
use glam::Affine2;
use rustc_hash::FxHashMap;

use super::Simulation;
use super::bodies::wanted_body;
use crate::components::{BodyKind, Collider, RigidBody};
use crate::describe::colliders::{self, Mount};
use crate::describe::{self, validate::Checked};
use crate::mirror::{ColliderLink, PartLink};
use crate::placement;
use crate::slots::{BodyId, PartId};
use crate::solver::Part;

impl Simulation {
    /// Makes the colliders of an entity with no body of its own match the ECS.
    pub(super) fn sync_child(&mut self, world: &World, entity: Entity, edited: bool) {
        let is_active = !world.has::<Disabled>(entity);
        if is_active && world.has::<RigidBody>(entity) {
            return;
        }
        // A body above it may have come or gone.
        let is_known = self.mirror.body_ids.contains_key(&entity);
        match wanted_body(world, entity).zip(world.get::<WorldTransform>(entity)) {
            Some(_) if is_known => return,
            Some(_) => return self.sync_body(world, entity, true),
            None => self.destroy_body(entity),
        }
        self.revisit_joints(world, entity);
        let is_wanted = is_active && describe::is_physical(world, entity);
        let owner = is_wanted.then(|| placement::body_above(world, entity)).flatten();
        let owner =
            owner.and_then(|(body, within)| Some((*self.mirror.body_ids.get(&body)?, within)));
        let outcome = owner.map(|(body, within)| self.mount(world, entity, body, within, edited));
        if !matches!(outcome, Some(Ok(()))) {
            self.remove_colliders(entity);
        }
        self.judge(world, (entity, None), outcome.unwrap_or(Ok(())));
    }

    fn mount(
        &mut self,
        world: &World,
        entity: Entity,
        body: BodyId,
        within: Affine2,
        edited: bool,
    ) -> Checked {
        let link = &self.mirror.bodies[body];
        let space = Affine2::from_mat2(link.frame.stretch) * within;
        let known = self.mirror.colliders.get(&entity);
        if edited || known.is_none_or(|known| known.body != body || known.space != space) {
            let mount = Mount { space, kind: link.body.kind, is_v3: self.is_v3() };
            let earlier = self.mirror.traced(entity, body);
            colliders::parts(world, entity, mount, earlier, &mut self.described)?;
            self.set_colliders(entity, body, space);
        }
        Ok(())
    }

    /// Makes the parts just described the entity's. Those that it has already stay in the solver,
    /// with their contacts: mining one tile of a map disturbs only what is near it.
    pub(super) fn set_colliders(&mut self, entity: Entity, body: BodyId, space: Affine2) {
        if self.mirror.colliders.get(&entity).is_some_and(|known| known.body != body) {
            self.remove_colliders(entity);
        }
        let collider = Collider { entity, body: self.mirror.bodies[body].entity };
        let known = self.mirror.colliders.remove(&entity);
        let (old, mut chunks) = known.map(|it| (it.parts, it.chunks)).unwrap_or_default();
        if entity != collider.body {
            self.mirror.bodies[body].children.insert(entity);
        }
        let mut described = std::mem::take(&mut self.described);
        let parts = self.replace_parts(old, &described.parts, collider, body);
        if described.traced.is_none() {
            std::mem::take(&mut chunks).into_values().flatten().for_each(|it| self.remove_part(it));
        }
        for (at, new) in described.chunks.drain(..) {
            let old = chunks.remove(&at.to_array()).unwrap_or_default();
            let parts = self.replace_parts(old, &new, collider, body);
            // A sensor that lies within the chunk may have been buried or dug out.
            let interior =
                parts.iter().find(|&&id| self.mirror.parts[id].part.interior_of.is_some());
            self.mirror.placed.extend(interior);
            chunks.extend((!parts.is_empty()).then_some((at.to_array(), parts)));
        }
        let traced = described.traced.take().map(Arc::new);
        self.described = described;
        self.mirror.colliders.insert(entity, ColliderLink { body, space, parts, chunks, traced });
    }

    fn replace_parts(
        &mut self,
        old: Vec<PartId>,
        new: &[Part],
        collider: Collider,
        body: BodyId,
    ) -> Vec<PartId> {
        let key = |part: &Part| {
            let points = part.outline.hull().points;
            [points[0], points[points.len() / 2]].map(|point| point.to_array().map(f32::to_bits))
        };
        let keys = old.iter().map(|&id| key(&self.mirror.parts[id].part));
        let places: FxHashMap<_, usize> = keys.zip(0..).collect();
        let mut old: Vec<_> = old.into_iter().map(Some).collect();
        let keep_or_add = |&part: &Part| {
            let place = places.get(&key(&part));
            let kept =
                place.and_then(|&at| old[at].take_if(|id| self.mirror.parts[*id].part == part));
            kept.unwrap_or_else(|| self.add_part(part, collider, body))
        };
        let parts = new.iter().map(keep_or_add).collect();
        old.into_iter().flatten().for_each(|id| self.remove_part(id));
        parts
    }

    pub(super) fn remove_colliders(&mut self, entity: Entity) {
        if let Some(link) = self.mirror.colliders.remove(&entity) {
            self.mirror.bodies[link.body].children.remove(&entity);
            link.all_parts().for_each(|id| self.remove_part(id));
        }
    }

    fn add_part(&mut self, part: Part, collider: Collider, body: BodyId) -> PartId {
        let holder = self.find_room(body);
        let id = self.mirror.parts.insert(PartLink { part, collider, body, holder });
        self.mirror.placed.push(id);
        self.mirror.sensors.extend(part.is_sensor.then_some(id));
        let link = &mut self.mirror.bodies[body];
        link.reach = link.reach.max(part.outline.hull().reach());
        // Seams matter on the ground, and under an upright character. Asking about every contact
        // in a heap of loose bodies would slow it.
        let is_loose = link.body.kind == BodyKind::Dynamic && !link.body.fixed_rotation;
        self.solver.add_part(id, holder, &part, !is_loose || part.one_way.is_some());
        self.part_changes(id);
        id
    }

    fn remove_part(&mut self, id: PartId) {
        self.part_changes(id);
        self.solver.remove_part(id);
        self.mirror.forget_part(id);
    }

    fn part_changes(&mut self, id: PartId) {
        let body = &self.mirror.bodies[self.mirror.parts[id].body];
        // Bodies start awake, so the first sync has none to wake.
        let has_run = self.mirror.synced != Tick::NEVER;
        if body.body.kind != BodyKind::Static {
            self.pending.reshaped.push(body.entity);
        } else if has_run {
            self.mirror.movers_near(id, &*self.solver, &mut self.nearby);
            self.nearby.drain(..).for_each(|body| self.solver.wake(body));
        }
    }
}
