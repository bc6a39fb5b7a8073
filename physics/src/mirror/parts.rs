//! Gives bodies their parts.

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use filbert_scene::{BodyKind, Collider, RigidBody};
use glam::Affine2;
use rustc_hash::FxHashMap;

use super::{ColliderLink, Mirror, PartLink, Simulation};
use crate::describe::colliders::{self, Mount};
use crate::describe::{self, validate::Checked};
use crate::placement;
use crate::slots::{BodyId, PartId};
use crate::solver::{Part, Solver};

impl Simulation {
    /// Makes the colliders of an entity with no body of its own match the ECS.
    pub fn sync_child(&mut self, world: &World, entity: Entity, edited: bool) {
        let is_active = !world.has::<Disabled>(entity);
        if is_active && world.has::<RigidBody>(entity) {
            return;
        }
        self.revisit_joints(world, entity);
        let is_wanted = is_active && describe::is_physical(world, entity);
        let owner = is_wanted.then(|| placement::body_above(world, entity)).flatten();
        let owner =
            owner.and_then(|(body, within)| Some((*self.mirror.body_ids.get(&body)?, within)));
        let outcome = owner.map(|(body, within)| self.mount(world, entity, body, within, edited));
        if !matches!(outcome, Some(Ok(()))) {
            self.remove_colliders(entity);
            self.described.traced.remove(&entity);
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
            colliders::parts(world, entity, mount, &mut self.described)?;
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
        if known.is_none() && entity != collider.body {
            self.mirror.bodies[body].children.push(entity);
        }
        let mut old: Vec<_> = known.into_iter().flat_map(|it| it.parts).map(Some).collect();
        let key = |part: &Part| {
            let points = part.outline.hull().points;
            [points[0], points[points.len() / 2]].map(|point| point.to_array().map(f32::to_bits))
        };
        let keys = old.iter().flatten().map(|&id| key(&self.mirror.parts[id].part));
        let places: FxHashMap<_, usize> = keys.zip(0..).collect();

        let described = std::mem::take(&mut self.described.parts);
        let keep_or_add = |&part: &Part| {
            let place = places.get(&key(&part));
            let kept =
                place.and_then(|&at| old[at].take_if(|id| self.mirror.parts[*id].part == part));
            kept.unwrap_or_else(|| self.add_part(PartLink { part, collider, body }))
        };
        let parts = described.iter().map(keep_or_add).collect();
        self.described.parts = described;
        old.into_iter().flatten().for_each(|id| self.remove_part(id));
        self.mirror.colliders.insert(entity, ColliderLink { body, space, parts });
    }

    pub(super) fn remove_colliders(&mut self, entity: Entity) {
        if let Some(ColliderLink { body, parts, .. }) = self.mirror.colliders.remove(&entity) {
            self.mirror.bodies[body].children.retain(|&child| child != entity);
            parts.into_iter().for_each(|id| self.remove_part(id));
        }
    }

    fn add_part(&mut self, link: PartLink) -> PartId {
        let id = self.mirror.parts.insert(link);
        self.mirror.one_way.extend(link.part.one_way.map(|_| id));
        self.solver.add_part(id, link.body, &link.part);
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

impl Mirror {
    pub(super) fn forget_part(&mut self, id: PartId) {
        self.parts.remove(id);
        self.one_way.remove(&id);
        self.contacts.forget(id);
    }

    pub(super) fn movers_near(&self, id: PartId, solver: &dyn Solver, movers: &mut Vec<BodyId>) {
        /// In metres: parts this near may count as touching.
        const MARGIN: f32 = 0.05;
        let PartLink { part, body, .. } = &self.parts[id];
        let bounds = part.outline.hull().bounds(self.bodies[*body].frame.pose).grown(MARGIN);
        solver.parts_near(bounds, &mut |other| {
            let body = self.parts[other].body;
            movers.extend((self.bodies[body].body.kind != BodyKind::Static).then_some(body));
        });
    }
}
