//! The resource that owns the solver, and the edits that keep the solver in step with the ECS.

mod bodies;
mod joints;
mod overflow;
mod shapes;
pub(crate) mod sync;

use std::cell::Cell;
use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::{EntityDisplay, PhysicsSettings, Solver as SolverKind};

use crate::components::{CastHit, Collider};
use crate::extract::colliders::ColliderShapes;
use crate::extract::validate::Checked;
use crate::filter::StepFilter;
use crate::ids::BodyId;
use crate::registry::{JointKey, Registry};
use crate::solver::{self, JointKind, Solver, StepOutput};

/// Buffers for the results of casts and overlaps. A query takes its buffer out while it runs, so a
/// visitor may make another query.
#[derive(Default)]
pub(crate) struct QueryBuffers {
    pub hits: Cell<Vec<CastHit>>,
    pub colliders: Cell<Vec<Collider>>,
}

/// Work that an edit queues for later in the same sync.
#[derive(Default)]
struct Pending {
    /// A buffer for the entities that may be out of date, and whether they were edited.
    stale: Vec<(Entity, bool)>,
    /// Entities whose colliders may be part of an ancestor's body, and whether they were edited.
    colliders: Vec<(Entity, bool)>,
    /// Bodies whose shapes have changed.
    reshaped: Vec<Entity>,
    joints: Vec<JointKey>,
    /// Whether a body was added or removed.
    bodies_changed: bool,
}

/// The resource that holds the solver.
pub(crate) struct Simulation {
    pub solver: Box<dyn Solver>,
    pub registry: Registry,
    pending: Pending,
    pub output: StepOutput,
    pub query_buffers: QueryBuffers,
    /// The solver's contact filter. It holds the registry during a step, and is empty otherwise.
    pub filter: Arc<StepFilter>,
    built: ColliderShapes,
    nearby: Vec<BodyId>,
}

impl Simulation {
    pub fn new(settings: &PhysicsSettings) -> Self {
        let (registry, pending, output, query_buffers, filter, built, nearby) = Default::default();
        Self {
            solver: solver::new(settings),
            registry,
            pending,
            output,
            query_buffers,
            filter,
            built,
            nearby,
        }
    }

    pub fn is_v3(&self) -> bool {
        self.solver.kind() == SolverKind::Box2dV3
    }

    /// Records whether a body, collider or joint is valid. It warns about each invalid field once.
    fn record_validity(
        &mut self,
        world: &World,
        key: (Entity, Option<JointKind>),
        outcome: Checked,
    ) {
        match outcome {
            Ok(()) => _ = self.registry.rejected.remove(&key),
            Err(problem) => {
                if self.registry.rejected.insert(key, problem.field) != Some(problem.field) {
                    let what = if key.1.is_some() { "a joint of " } else { "" };
                    let named = EntityDisplay::of(world, key.0);
                    log::warn!("physics leaves out {what}{named}: {problem}");
                }
            }
        }
    }
}
