//! A record of every body, shape, joint and contact that the solver has, and of the entities that
//! they belong to.

mod contacts;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use glam::{Affine2, Affine3A, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::contacts::{ColliderPair, ContactGraph};
use crate::components::{BodyKind, Collider, RigidBody};
use crate::extract::TileCache;
use crate::extract::validate::Field;
use crate::geometry::{Aabb, Pose};
use crate::ids::{BodyId, JointId, ShapeId, Slab};
use crate::placement::BodyFrame;
use crate::solver::{Joint, JointKind, Shape, Solver};

pub(crate) type JointKey = (Entity, JointKind);

#[derive(Clone)]
pub(crate) struct BodyRecord {
    pub entity: Entity,
    /// The component as physics last read or wrote it. `world` holds the transform in the same way.
    /// Comparing them with the ECS reveals other systems' writes. Change tracking can't do that,
    /// because it also reports physics' own writes, and whole blocks after a bulk write.
    pub body: RigidBody,
    pub world: Affine3A,
    /// The pose in the solver, and the scale that the shapes were built with.
    pub frame: BodyFrame,
    /// The pose before the step that last moved it.
    pub previous: Pose,
    /// The number of the step that last moved it.
    pub moved_in: u64,
    /// An upper bound on the distance from its origin to any corner or centre of its shapes.
    pub extent: f32,
    /// Whether rotating it under a non-uniformly scaled parent has changed its scale, so that its
    /// shapes must be rebuilt.
    pub is_rescaled: bool,
    /// Whether it is the static body that is implied for a collider with no `RigidBody`.
    pub is_implied: bool,
    /// Descendants whose colliders are part of it.
    pub children: BTreeSet<Entity>,
    pub joints: BTreeSet<JointKey>,
    /// The number of shapes on this solver body, without those on its overflow bodies.
    pub shape_count: u32,
    /// Extra solver bodies that hold the rest of a large static body's shapes.
    pub overflow_bodies: Vec<BodyId>,
}

impl BodyRecord {
    pub fn new(entity: Entity, body: RigidBody, world: Affine3A, frame: BodyFrame) -> Self {
        Self {
            entity,
            body,
            world,
            frame,
            previous: frame.pose,
            moved_in: 0,
            extent: 0.0,
            is_rescaled: false,
            is_implied: false,
            children: BTreeSet::new(),
            joints: BTreeSet::new(),
            shape_count: 0,
            overflow_bodies: Vec::new(),
        }
    }
}

/// The colliders of one entity.
#[derive(Clone)]
pub(crate) struct ColliderRecord {
    pub body: BodyId,
    pub space: Affine2,
    /// Its shapes, except for those of its tiles.
    pub shapes: Vec<ShapeId>,
    pub chunks: BTreeMap<[i32; 2], Vec<ShapeId>>,
    pub tile_cache: Option<Arc<TileCache>>,
}

impl ColliderRecord {
    pub fn all_shapes(&self) -> impl Iterator<Item = ShapeId> {
        self.shapes.iter().chain(self.chunks.values().flatten()).copied()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ShapeRecord {
    pub shape: Shape,
    pub collider: Collider,
    pub body: BodyId,
    /// The solver body that holds the shape: `body`, or one of its overflow bodies.
    pub solver_body: BodyId,
}

#[derive(Clone, Copy)]
pub(crate) struct JointRecord {
    pub joint: Joint,
    pub body: BodyId,
    pub other: Option<BodyId>,
}

impl JointRecord {
    pub fn bodies(self) -> impl Iterator<Item = BodyId> {
        self.other.into_iter().chain([self.body])
    }
}

/// Everything that the solver has. The hash maps are never iterated, so their order affects no
/// result.
#[derive(Clone, Default)]
pub(crate) struct Registry {
    /// Changes up to this tick have been seen.
    pub synced: Tick,
    pub bodies: Slab<BodyId, BodyRecord>,
    pub body_ids: FxHashMap<Entity, BodyId>,
    pub shapes: Slab<ShapeId, ShapeRecord>,
    pub colliders: FxHashMap<Entity, ColliderRecord>,
    pub sensors: BTreeSet<ShapeId>,
    /// The shapes that were added or teleported since the last step. A step first sorts them, and
    /// drops any that have been removed.
    pub placed_shapes: Vec<ShapeId>,
    /// For each static or kinematic shape, the other such shapes that lie at its corners.
    pub neighbours: FxHashMap<ShapeId, Vec<ShapeId>>,
    pub joints: Slab<JointId, JointRecord>,
    pub joint_ids: FxHashMap<JointKey, JointId>,
    /// Joints that can't be made at present. They are tried again when a body is added or removed.
    pub idle_joints: BTreeSet<JointKey>,
    pub contacts: ContactGraph,
    /// How many steps have been taken.
    pub steps: u64,
    /// The bodies that the last step moved. Some may be gone by now.
    pub moved: Vec<BodyId>,
    /// The static and kinematic bodies that a moving ancestor carried in the last step, each with
    /// that ancestor, sorted. They are teleported when the next step begins.
    pub carried: Vec<(BodyId, BodyId)>,
    /// The contacts that a flat landing dropped after the last step. They end unless the solver
    /// makes them again. They are kept here because the solver's snapshots don't include its own
    /// end events.
    pub dropped: Vec<[ShapeId; 2]>,
    /// How many shapes the sensors found when they last searched. It estimates the cost of
    /// searching again.
    pub near_sensors: usize,
    /// Each body, collider or joint that is left out of the solver, with the invalid field that the
    /// user was warned about.
    pub rejected: FxHashMap<(Entity, Option<JointKind>), Field>,
    /// The bodies for which the user has been warned about an invalid push.
    pub warned_of_push: FxHashSet<Entity>,
    /// The last gravity seen. It is compared by its bits, so that a NaN is reported only once.
    pub gravity_bits: [u32; 2],
}

impl Registry {
    pub fn shapes_of(&self, body: BodyId) -> impl Iterator<Item = ShapeId> {
        let record = &self.bodies[body];
        let entities = record.children.iter().chain([&record.entity]);
        let colliders = entities.filter_map(|entity| self.colliders.get(entity));
        colliders.filter(move |it| it.body == body).flat_map(ColliderRecord::all_shapes)
    }

    pub fn bounds(&self, id: ShapeId) -> Aabb {
        let ShapeRecord { shape, body, .. } = &self.shapes[id];
        shape.geometry.hull().bounds(self.bodies[*body].frame.pose)
    }

    /// Whether the body has no joint, and touched nothing solid in the last step.
    pub fn is_unconstrained(&self, body: BodyId) -> bool {
        let is_solid = |&id: &ShapeId| self.shapes[id].shape.is_solid();
        let mut touched =
            self.shapes_of(body).filter(is_solid).flat_map(|id| self.contacts.partners(id));
        self.bodies[body].joints.is_empty() && !touched.any(|id| is_solid(&id))
    }

    /// Whether the last step moved the body.
    pub fn has_moved(&self, body: BodyId) -> bool {
        self.bodies[body].moved_in == self.steps
    }

    /// Whether a point, in the body's frame, is in a solid tile of the chunk that this interior
    /// shape covers.
    pub fn is_in_tiles(&self, record: &ShapeRecord, point: Vec2) -> bool {
        let tile_cache = self.tile_cache(record.collider.entity, record.body);
        tile_cache
            .zip(record.shape.interior_of)
            .is_some_and(|(it, chunk)| it.is_solid_at(chunk, point))
    }

    /// The cached tile layer of an entity, if its colliders are on this body.
    pub fn tile_cache(&self, entity: Entity, body: BodyId) -> Option<&TileCache> {
        self.colliders.get(&entity).filter(|it| it.body == body)?.tile_cache.as_deref()
    }

    /// Whether a joint disables collision between the shapes' bodies, in a way that the solver
    /// can't see because the first shape is on an overflow body.
    pub fn is_joined_through_overflow(&self, shapes: [ShapeId; 2]) -> bool {
        let [record, other] = shapes.map(|id| &self.shapes[id]);
        record.solver_body != record.body
            && self.bodies[other.body].joints.iter().any(|key| {
                let joint = self.joints[self.joint_ids[key]];
                !joint.joint.collide && joint.bodies().any(|body| body == record.body)
            })
    }

    pub fn remove_shape(&mut self, id: ShapeId) {
        let solver_body = self.shapes.remove(id).solver_body;
        self.bodies[solver_body].shape_count -= 1;
        self.sensors.remove(&id);
        self.neighbours.remove(&id);
        self.contacts.remove_shape(id);
    }

    /// Adds to `movers` the dynamic and kinematic bodies that are near a solid shape.
    pub fn movers_near(&self, id: ShapeId, solver: &dyn Solver, movers: &mut Vec<BodyId>) {
        /// Shapes this close, in metres, may count as touching.
        const MARGIN: f32 = 0.05;
        if !self.shapes[id].shape.is_solid() {
            return;
        }
        solver.shapes_near(self.bounds(id).expanded(MARGIN), &mut |other| {
            let body = self.shapes[other].body;
            movers.extend((self.bodies[body].body.kind != BodyKind::Static).then_some(body));
        });
    }
}
