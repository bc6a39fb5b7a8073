//! What the solver was last told about each entity, and the edits that keep the two alike.

mod annexes;
mod bodies;
mod joints;
mod parts;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use filbert_scene::{EntityDisplay, PhysicsSettings, Solver as Choice};
use glam::{Affine2, Affine3A, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::components::{Collider, RigidBody};
use crate::describe::Traced;
use crate::describe::colliders::Described;
use crate::describe::validate::{Checked, Field};
use crate::filter::StepFilter;
use crate::geometry::{Bounds, Pose};
use crate::placement::Frame;
use crate::slots::{BodyId, JointId, PartId, Slots};
use crate::solver::{self, Joint, JointKind, Part, Report, Solver};
use crate::touches::Contacts;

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
    is_implied: bool,
    /// Descendants whose colliders are part of it.
    children: BTreeSet<Entity>,
    joints: BTreeSet<JointKey>,
    /// The parts that the solver has on this very body, and the bodies that have the rest.
    pub part_count: u32,
    annexes: Vec<BodyId>,
}

impl BodyLink {
    fn new(entity: Entity, body: RigidBody, world: Affine3A, frame: Frame) -> Self {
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
struct ColliderLink {
    body: BodyId,
    space: Affine2,
    /// All but its tiles.
    parts: Vec<PartId>,
    chunks: BTreeMap<[i32; 2], Vec<PartId>>,
    traced: Option<Arc<Traced>>,
}

impl ColliderLink {
    fn all_parts(&self) -> impl Iterator<Item = PartId> {
        self.parts.iter().chain(self.chunks.values().flatten()).copied()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PartLink {
    pub part: Part,
    pub collider: Collider,
    pub body: BodyId,
    /// The solver's body that has it: `body`, or one of its annexes.
    holder: BodyId,
}

#[derive(Clone, Copy)]
struct JointLink {
    joint: Joint,
    body: BodyId,
    other: Option<BodyId>,
}

/// The maps are only ever looked up, so their order decides nothing.
#[derive(Clone, Default)]
pub(crate) struct Mirror {
    /// Changes up to this tick have been seen.
    pub synced: Tick,
    pub bodies: Slots<BodyId, BodyLink>,
    pub body_ids: FxHashMap<Entity, BodyId>,
    pub parts: Slots<PartId, PartLink>,
    colliders: FxHashMap<Entity, ColliderLink>,
    pub sensors: BTreeSet<PartId>,
    /// Parts that were added or teleported since the last step. A step sorts them, and drops those
    /// that are gone.
    pub placed: Vec<PartId>,
    /// For each part of the ground, the others that lie at its corners.
    pub neighbours: FxHashMap<PartId, Vec<PartId>>,
    joints: Slots<JointId, JointLink>,
    joint_ids: FxHashMap<JointKey, JointId>,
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
    fn traced(&self, entity: Entity, body: BodyId) -> Option<&Traced> {
        self.colliders.get(&entity).filter(|it| it.body == body)?.traced.as_deref()
    }
}

/// Work that one edit leaves for later in the same sync.
#[derive(Default)]
pub(crate) struct Pending {
    pub stale: Vec<(Entity, bool)>,
    /// Entities whose colliders may be part of an ancestor's body, and whether they were edited.
    pub colliders: Vec<(Entity, bool)>,
    /// Bodies whose parts have changed.
    pub reshaped: Vec<Entity>,
    pub joints: Vec<JointKey>,
    /// Whether a body came or went.
    pub bodies_changed: bool,
}

/// The resource that holds the solver.
pub(crate) struct Simulation {
    pub solver: Box<dyn Solver>,
    pub mirror: Mirror,
    pub pending: Pending,
    pub report: Report,
    pub found: crate::query::Found,
    /// Empty between steps.
    pub filter: Arc<StepFilter>,
    described: Described,
    nearby: Vec<BodyId>,
}

impl Simulation {
    pub fn new(settings: &PhysicsSettings) -> Self {
        let (mirror, pending, report, found, filter, described, nearby) = Default::default();
        Self {
            solver: solver::new(settings),
            mirror,
            pending,
            report,
            found,
            filter,
            described,
            nearby,
        }
    }

    pub fn is_v3(&self) -> bool {
        self.solver.choice() == Choice::Box2dV3
    }

    /// Tells the user of a problem, the first time that it is seen.
    fn judge(&mut self, world: &World, subject: (Entity, Option<JointKind>), outcome: Checked) {
        match outcome {
            Ok(()) => _ = self.mirror.rejected.remove(&subject),
            Err(problem) => {
                if self.mirror.rejected.insert(subject, problem.field) != Some(problem.field) {
                    let what = if subject.1.is_some() { "a joint of " } else { "" };
                    let named = EntityDisplay::of(world, subject.0);
                    log::warn!("physics leaves out {what}{named}: {problem}");
                }
            }
        }
    }
}
