//! The resource that owns the solver, and the edits that keep the solver in step with the ECS.

mod annexes;
mod bodies;
mod joints;
mod parts;
pub(crate) mod sync;

use std::cell::Cell;
use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::{EntityDisplay, PhysicsSettings, Solver as Choice};

use crate::components::{CastHit, Collider};
use crate::describe::colliders::Described;
use crate::describe::validate::Checked;
use crate::filter::StepFilter;
use crate::mirror::{JointKey, Mirror};
use crate::slots::BodyId;
use crate::solver::{self, JointKind, Report, Solver};

/// Buffers for results. They are lent out, so that a visitor may ask again.
#[derive(Default)]
pub(crate) struct Found {
    pub hits: Cell<Vec<CastHit>>,
    pub colliders: Cell<Vec<Collider>>,
}

/// Work that one edit leaves for later in the same sync.
#[derive(Default)]
struct Pending {
    stale: Vec<(Entity, bool)>,
    /// Entities whose colliders may be part of an ancestor's body, and whether they were edited.
    colliders: Vec<(Entity, bool)>,
    /// Bodies whose parts have changed.
    reshaped: Vec<Entity>,
    joints: Vec<JointKey>,
    /// Whether a body came or went.
    bodies_changed: bool,
}

/// The resource that holds the solver.
pub(crate) struct Simulation {
    pub solver: Box<dyn Solver>,
    pub mirror: Mirror,
    pending: Pending,
    pub report: Report,
    pub found: Found,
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
