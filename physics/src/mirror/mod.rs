//! What the solver was last told about each entity, and the edits that keep the two alike.

mod bodies;
mod joints;
mod parts;

use std::collections::BTreeSet;

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use filbert_scene::{Collider, Named, PhysicsSettings, RigidBody, Solver as Choice};
use glam::{Affine2, Affine3A};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::describe::colliders::Described;
use crate::describe::validate::{Checked, Field};
use crate::geometry::Pose;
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
    /// Whether turning it under an unequally scaled parent has changed its shape.
    pub is_restretched: bool,
    /// Descendants whose colliders are part of it.
    children: Vec<Entity>,
    joints: Vec<JointKey>,
}

/// The colliders of one entity.
#[derive(Clone)]
struct ColliderLink {
    body: BodyId,
    space: Affine2,
    parts: Vec<PartId>,
}

#[derive(Clone, Copy)]
pub(crate) struct PartLink {
    pub part: Part,
    pub collider: Collider,
    pub body: BodyId,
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
    pub one_way: BTreeSet<PartId>,
    joints: Slots<JointId, JointLink>,
    joint_ids: FxHashMap<JointKey, JointId>,
    /// Joints that aren't in the solver, but may be once the bodies change.
    pub idle_joints: BTreeSet<JointKey>,
    pub contacts: Contacts,
    /// The bodies that the last step moved. Some may be gone by now.
    pub moved: Vec<BodyId>,
    /// An entity's body or colliders, or a joint, that is left out, with the field that the user
    /// was told about.
    pub rejected: FxHashMap<(Entity, Option<JointKind>), Field>,
    /// Bodies of whose bad pushes the user was told.
    pub badly_pushed: FxHashSet<Entity>,
    /// The last gravity seen, by its bits so that a NaN is seen once.
    pub gravity_bits: [u32; 2],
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
    described: Described,
    nearby: Vec<BodyId>,
}

impl Simulation {
    pub fn new(settings: &PhysicsSettings) -> Self {
        let (mirror, pending, report, found, described, nearby) = Default::default();
        Self { solver: solver::new(settings), mirror, pending, report, found, described, nearby }
    }

    fn is_v3(&self) -> bool {
        self.solver.choice() == Choice::Box2dV3
    }

    /// Tells the user of a problem, the first time that it is seen.
    fn judge(&mut self, world: &World, subject: (Entity, Option<JointKind>), outcome: Checked) {
        match outcome {
            Ok(()) => _ = self.mirror.rejected.remove(&subject),
            Err(problem) => {
                if self.mirror.rejected.insert(subject, problem.field) != Some(problem.field) {
                    let what = if subject.1.is_some() { "a joint of " } else { "" };
                    let named = Named::of(world, subject.0);
                    log::warn!("physics leaves out {what}{named}: {problem}");
                }
            }
        }
    }
}

/// An entity's `T`, unless it is disabled.
fn active<T: Send + Sync + 'static>(world: &World, entity: Entity) -> Option<&T> {
    world.get(entity).filter(|_| !world.has::<Disabled>(entity))
}
