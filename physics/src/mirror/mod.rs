//! What the solver was last told about each entity, and the edits that keep the two alike.

mod contacts;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use glam::{Affine2, Affine3A, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::contacts::{Contacts, Pair};
use crate::components::{BodyKind, Collider, RigidBody};
use crate::describe::Traced;
use crate::describe::validate::Field;
use crate::geometry::{Bounds, Pose};
use crate::placement::Frame;
use crate::slots::{BodyId, JointId, PartId, Slots};
use crate::solver::{Joint, JointKind, Part, Solver};

pub(crate) type JointKey = (Entity, JointKind);

#[derive(Clone)]
pub(crate) struct BodyLink {
    pub entity: Entity,
    /// With `world`, what the ECS holds unless someone else has written to it. Change tracking
    /// can't tell: it reports our own writes too, and whole blocks after a bulk write.
    pub body: RigidBody,
    pub world: Affine3A,
    /// The solver's pose, and the stretch that the parts were made with.
    pub frame: Frame,
    /// The pose before the step that last moved it.
    pub previous: Pose,
    /// That step's number.
    pub moved_in: u64,
    /// No corner or centre of its parts is farther from its origin.
    pub reach: f32,
    /// Whether turning it under an unequally scaled parent has changed its shape.
    pub is_restretched: bool,
    /// Whether it is only there because a collider had no `RigidBody`.
    pub is_implied: bool,
    /// Descendants whose colliders are part of it.
    pub children: BTreeSet<Entity>,
    pub joints: BTreeSet<JointKey>,
    /// The parts that the solver has on this very body, and the bodies that have the rest.
    pub part_count: u32,
    pub annexes: Vec<BodyId>,
}

impl BodyLink {
    pub fn new(entity: Entity, body: RigidBody, world: Affine3A, frame: Frame) -> Self {
        Self {
            entity,
            body,
            world,
            frame,
            previous: frame.pose,
            moved_in: 0,
            reach: 0.0,
            is_restretched: false,
            is_implied: false,
            children: BTreeSet::new(),
            joints: BTreeSet::new(),
            part_count: 0,
            annexes: Vec::new(),
        }
    }
}

/// The colliders of one entity.
#[derive(Clone)]
pub(crate) struct ColliderLink {
    pub body: BodyId,
    pub space: Affine2,
    /// All but its tiles.
    pub parts: Vec<PartId>,
    pub chunks: BTreeMap<[i32; 2], Vec<PartId>>,
    pub traced: Option<Arc<Traced>>,
}

impl ColliderLink {
    pub fn all_parts(&self) -> impl Iterator<Item = PartId> {
        self.parts.iter().chain(self.chunks.values().flatten()).copied()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PartLink {
    pub part: Part,
    pub collider: Collider,
    pub body: BodyId,
    /// The solver's body that has it: `body`, or one of its annexes.
    pub holder: BodyId,
}

#[derive(Clone, Copy)]
pub(crate) struct JointLink {
    pub joint: Joint,
    pub body: BodyId,
    pub other: Option<BodyId>,
}

impl JointLink {
    pub fn bodies(self) -> impl Iterator<Item = BodyId> {
        self.other.into_iter().chain([self.body])
    }
}

/// The maps are only ever looked up, so their order decides nothing.
#[derive(Clone, Default)]
pub(crate) struct Mirror {
    /// Changes up to this tick have been seen.
    pub synced: Tick,
    pub bodies: Slots<BodyId, BodyLink>,
    pub body_ids: FxHashMap<Entity, BodyId>,
    pub parts: Slots<PartId, PartLink>,
    pub colliders: FxHashMap<Entity, ColliderLink>,
    pub sensors: BTreeSet<PartId>,
    /// Parts that were added or teleported since the last step. A step sorts them, and drops those
    /// that are gone.
    pub placed: Vec<PartId>,
    /// For each part of the ground, the others that lie at its corners.
    pub neighbours: FxHashMap<PartId, Vec<PartId>>,
    pub joints: Slots<JointId, JointLink>,
    pub joint_ids: FxHashMap<JointKey, JointId>,
    /// Joints that aren't in the solver, but may be once the bodies change.
    pub idle_joints: BTreeSet<JointKey>,
    pub contacts: Contacts,
    /// How many steps have been taken.
    pub steps: u64,
    /// The bodies that the last step moved. Some may be gone by now.
    pub moved: Vec<BodyId>,
    /// The static and kinematic bodies that those carried, in order, each with its carrier. They are
    /// teleported as the next step begins.
    pub carried: Vec<(BodyId, BodyId)>,
    /// Contacts that the solver dropped after the last step, and that end unless it makes them again.
    /// Its own news of that isn't in its snapshots.
    pub dropped: Vec<[PartId; 2]>,
    /// How many parts lay near the sensors when they last looked around.
    pub near_sensors: usize,
    /// An entity's body or colliders, or a joint, that is left out, with the field that the user
    /// was told about.
    pub rejected: FxHashMap<(Entity, Option<JointKind>), Field>,
    /// Bodies of whose bad pushes the user was told.
    pub badly_pushed: FxHashSet<Entity>,
    /// The last gravity seen, by its bits so that a NaN is seen once.
    pub gravity_bits: [u32; 2],
}

impl Mirror {
    pub fn parts_of(&self, body: BodyId) -> impl Iterator<Item = PartId> {
        let link = &self.bodies[body];
        let entities = link.children.iter().chain([&link.entity]);
        let colliders = entities.filter_map(|entity| self.colliders.get(entity));
        colliders.filter(move |it| it.body == body).flat_map(ColliderLink::all_parts)
    }

    pub fn bounds(&self, id: PartId) -> Bounds {
        let PartLink { part, body, .. } = &self.parts[id];
        part.outline.hull().bounds(self.bodies[*body].frame.pose)
    }

    /// Whether it has no joint, and touched nothing solid in the last step.
    pub fn is_free(&self, body: BodyId) -> bool {
        let is_solid = |&id: &PartId| self.parts[id].part.is_solid();
        let mut touched =
            self.parts_of(body).filter(is_solid).flat_map(|id| self.contacts.partners(id));
        self.bodies[body].joints.is_empty() && !touched.any(|id| is_solid(&id))
    }

    /// Whether the last step moved it.
    pub fn has_moved(&self, body: BodyId) -> bool {
        self.bodies[body].moved_in == self.steps
    }

    /// Whether a point, in the body's frame, is in the solid tiles that a part is the interior of.
    pub fn is_in_tiles(&self, link: &PartLink, point: Vec2) -> bool {
        let traced = self.traced(link.collider.entity, link.body);
        traced.zip(link.part.interior_of).is_some_and(|(it, chunk)| it.is_solid_at(chunk, point))
    }

    /// The entity's tile layer, as this body has it.
    pub fn traced(&self, entity: Entity, body: BodyId) -> Option<&Traced> {
        self.colliders.get(&entity).filter(|it| it.body == body)?.traced.as_deref()
    }

    /// Whether a joint says that the parts don't collide, but the solver can't tell because the
    /// first is in an annex.
    pub fn is_joined_through_annex(&self, parts: [PartId; 2]) -> bool {
        let [link, other] = parts.map(|id| &self.parts[id]);
        link.holder != link.body
            && self.bodies[other.body].joints.iter().any(|key| {
                let joint = self.joints[self.joint_ids[key]];
                !joint.joint.collide && joint.bodies().any(|body| body == link.body)
            })
    }

    pub fn forget_part(&mut self, id: PartId) {
        let holder = self.parts.remove(id).holder;
        self.bodies[holder].part_count -= 1;
        self.sensors.remove(&id);
        self.neighbours.remove(&id);
        self.contacts.forget(id);
    }

    pub fn movers_near(&self, id: PartId, solver: &dyn Solver, movers: &mut Vec<BodyId>) {
        /// In metres: parts this near may count as touching.
        const MARGIN: f32 = 0.05;
        if !self.parts[id].part.is_solid() {
            return;
        }
        solver.parts_near(self.bounds(id).grown(MARGIN), &mut |other| {
            let body = self.parts[other].body;
            movers.extend((self.bodies[body].body.kind != BodyKind::Static).then_some(body));
        });
    }
}
