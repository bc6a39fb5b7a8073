//! Adds and removes the shapes of bodies.

use std::sync::Arc;

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use filbert_scene::WorldTransform;
use glam::Affine2;
use rustc_hash::FxHashMap;

use super::Simulation;
use super::bodies::wanted_body;
use crate::components::{BodyKind, Collider, RigidBody};
use crate::extract::colliders::{self, BodyContext};
use crate::extract::{self, validate::Checked};
use crate::ids::{BodyId, ShapeId};
use crate::placement;
use crate::registry::{ColliderRecord, ShapeRecord};
use crate::solver::Shape;

impl Simulation {
    /// Makes the colliders of an entity with no body of its own match the ECS.
    pub(super) fn sync_child(&mut self, world: &World, entity: Entity, edited: bool) {
        let is_active = !world.has::<Disabled>(entity);
        if is_active && world.has::<RigidBody>(entity) {
            return;
        }
        // An ancestor may have gained or lost a body, which decides whether this entity needs an
        // implied one.
        let is_known = self.registry.body_ids.contains_key(&entity);
        match wanted_body(world, entity).zip(world.get::<WorldTransform>(entity)) {
            Some(_) if is_known => return,
            Some(_) => return self.sync_body(world, entity, true),
            None => self.destroy_body(entity),
        }
        self.queue_joints(world, entity);
        let is_wanted = is_active && extract::is_physical(world, entity);
        let owner = is_wanted.then(|| placement::nearest_body(world, entity)).flatten();
        let owner =
            owner.and_then(|(body, within)| Some((*self.registry.body_ids.get(&body)?, within)));
        let outcome =
            owner.map(|(body, within)| self.attach_colliders(world, entity, body, within, edited));
        if !matches!(outcome, Some(Ok(()))) {
            self.remove_colliders(entity);
        }
        self.record_validity(world, (entity, None), outcome.unwrap_or(Ok(())));
    }

    fn attach_colliders(
        &mut self,
        world: &World,
        entity: Entity,
        body: BodyId,
        within: Affine2,
        edited: bool,
    ) -> Checked {
        let record = &self.registry.bodies[body];
        let space = Affine2::from_mat2(record.frame.scale) * within;
        let known = self.registry.colliders.get(&entity);
        if edited || known.is_none_or(|known| known.body != body || known.space != space) {
            let context = BodyContext { space, kind: record.body.kind, is_v3: self.is_v3() };
            let earlier = self.registry.tile_cache(entity, body);
            colliders::build_shapes(world, entity, context, earlier, &mut self.built)?;
            self.set_colliders(entity, body, space);
        }
        Ok(())
    }

    /// Gives the entity the shapes in `self.built`. Shapes that are unchanged stay in the solver
    /// with their contacts, so removing one tile of a map disturbs only what is near it.
    pub(super) fn set_colliders(&mut self, entity: Entity, body: BodyId, space: Affine2) {
        if self.registry.colliders.get(&entity).is_some_and(|known| known.body != body) {
            self.remove_colliders(entity);
        }
        let collider = Collider { entity, body: self.registry.bodies[body].entity };
        let known = self.registry.colliders.remove(&entity);
        let (old, mut chunks) = known.map(|it| (it.shapes, it.chunks)).unwrap_or_default();
        if entity != collider.body {
            self.registry.bodies[body].children.insert(entity);
        }
        let mut built = std::mem::take(&mut self.built);
        let shapes = self.replace_shapes(old, &built.shapes, collider, body);
        if built.tile_cache.is_none() {
            for id in std::mem::take(&mut chunks).into_values().flatten() {
                self.remove_shape(id);
            }
        }
        for (at, new) in built.chunks.drain(..) {
            let old = chunks.remove(&at.to_array()).unwrap_or_default();
            let shapes = self.replace_shapes(old, &new, collider, body);
            // A sensor inside the chunk may have been covered or uncovered by the edit.
            let interior =
                shapes.iter().find(|&&id| self.registry.shapes[id].shape.interior_of.is_some());
            self.registry.placed_shapes.extend(interior);
            chunks.extend((!shapes.is_empty()).then_some((at.to_array(), shapes)));
        }
        let tile_cache = built.tile_cache.take().map(Arc::new);
        self.built = built;
        let record = ColliderRecord { body, space, shapes, chunks, tile_cache };
        self.registry.colliders.insert(entity, record);
    }

    fn replace_shapes(
        &mut self,
        old: Vec<ShapeId>,
        new: &[Shape],
        collider: Collider,
        body: BodyId,
    ) -> Vec<ShapeId> {
        let key = |shape: &Shape| {
            let points = shape.geometry.hull().points;
            [points[0], points[points.len() / 2]].map(|point| point.to_array().map(f32::to_bits))
        };
        let keys = old.iter().map(|&id| key(&self.registry.shapes[id].shape));
        let places: FxHashMap<_, usize> = keys.zip(0..).collect();
        let mut old: Vec<_> = old.into_iter().map(Some).collect();
        let keep_or_add = |&shape: &Shape| {
            let place = places.get(&key(&shape));
            let kept = place
                .and_then(|&at| old[at].take_if(|id| self.registry.shapes[*id].shape == shape));
            kept.unwrap_or_else(|| self.add_shape(shape, collider, body))
        };
        let shapes = new.iter().map(keep_or_add).collect();
        old.into_iter().flatten().for_each(|id| self.remove_shape(id));
        shapes
    }

    pub(super) fn remove_colliders(&mut self, entity: Entity) {
        if let Some(record) = self.registry.colliders.remove(&entity) {
            self.registry.bodies[record.body].children.remove(&entity);
            record.all_shapes().for_each(|id| self.remove_shape(id));
        }
    }

    fn add_shape(&mut self, shape: Shape, collider: Collider, body: BodyId) -> ShapeId {
        let solver_body = self.solver_body_for_shape(body);
        let id = self.registry.shapes.insert(ShapeRecord { shape, collider, body, solver_body });
        self.registry.placed_shapes.push(id);
        self.registry.sensors.extend(shape.is_sensor.then_some(id));
        let record = &mut self.registry.bodies[body];
        record.extent = record.extent.max(shape.geometry.hull().extent());
        // Seams matter for the ground, and for a character with fixed rotation. Filtering every
        // contact in a heap of tumbling bodies would slow it down.
        let is_loose = record.body.kind == BodyKind::Dynamic && !record.body.fixed_rotation;
        self.solver.add_shape(id, solver_body, &shape, !is_loose || shape.one_way.is_some());
        self.on_shape_changed(id);
        id
    }

    fn remove_shape(&mut self, id: ShapeId) {
        self.on_shape_changed(id);
        self.solver.remove_shape(id);
        self.registry.remove_shape(id);
    }

    fn on_shape_changed(&mut self, id: ShapeId) {
        let body = &self.registry.bodies[self.registry.shapes[id].body];
        // Bodies start awake, so the first sync has none to wake.
        let has_run = self.registry.synced != Tick::NEVER;
        if body.body.kind != BodyKind::Static {
            self.pending.reshaped.push(body.entity);
        } else if has_run {
            self.registry.movers_near(id, &*self.solver, &mut self.nearby);
            self.nearby.drain(..).for_each(|body| self.solver.wake(body));
        }
    }
}
