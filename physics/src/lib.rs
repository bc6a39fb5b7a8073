//! 2D physics on Box2D.
//!
//! The components, events and forces are plain data in [`components`], starting with
//! [`RigidBody`](components::RigidBody). A write to them or to the entity's transform takes effect
//! in the next fixed step. Read them to see what the step did. [`cast`] and [`overlap`] are the
//! spatial queries.
//!
//! The features `box2d-v3` and `box2d-v2` each bring a solver. Only the first needs a C compiler.
//!
//! # Seams and landings
//!
//! Colliders that lie side by side make one surface, so a body slides from one to the next without
//! catching, along floors, walls, ceilings and slopes. This holds for any mix of boxes, polygons,
//! chains and tile layers whose surfaces are within 5 mm in height and 5 cm apart. A higher step
//! stops a box. Dynamic bodies, such as a row of crates, are one surface to a body with
//! `fixed_rotation`. A ball or a polygon's point can still settle in an open crack.
//!
//! With no restitution, a box that lands flat on static or kinematic ground neither bounces nor
//! drifts, on a seam or off it. If the box is free to turn, it must be falling freely for this to
//! hold: with no joint, no push in that step, and nothing else touching it.
//!
//! # Tile layers
//!
//! A tile layer with collisions gets a static `RigidBody` if neither it nor an ancestor has a
//! body. Solid cells and tiles' polygons are merged into the edges around them, and one-way cells
//! into ledges. Only those edges push, though sensors and overlap queries also notice the inside
//! of solid tiles. A layer that is a `Sensor` is filled instead. An edit rebuilds the chunks that
//! it touches, and replaces only the edges that differ, whatever the size of the layer.
//!
//! # Repeatability
//!
//! Each solver gives the same bits on x86-64 and ARM, on Linux and Windows. For that, `box2d-v2`
//! replaces the C functions `sinf`, `cosf` and `sincosf` with `libm`'s in the whole program.
//!
//! With `Box2dV3`, a snapshot holds the solver, and restoring it into the same world on the same
//! thread continues exactly. With `Box2dV2`, and for forks and checkpoints on disk, bodies are
//! rebuilt from their components. Positions, velocities, joints and the pairing of events carry
//! over, but contact impulses and sleep timers don't. Every rebuild of one moment therefore
//! continues alike, but not exactly as the original run did.

#![cfg_attr(
    not(any(feature = "box2d-v2", feature = "box2d-v3")),
    allow(dead_code, reason = "with no solver, only the components are used")
)]

mod bindings;
mod check;
pub mod components;
mod drawing;
mod events;
mod extract;
pub mod feature;
mod filter;
mod flat_landing;
mod geometry;
mod ids;
mod inherited;
mod paths;
mod placement;
mod query;
mod registry;
mod sensors;
mod simulation;
mod snapshot;
mod solver;
mod step;
mod write_back;

use crate::components::Forces;
use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
use filbert_scene::{PhysicsSettings, propagate_transforms};
use glam::Vec2;

pub use crate::check::{BadValue, check_bodies};
pub use crate::drawing::{PhysicsDebug, outline, outlined};
use crate::events::Touching;
pub use crate::query::{QueryError, cast, cast_all, mass, overlap};

/// The resource that holds the acceleration of free fall, in metres a second squared.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Gravity(pub Vec2);

impl Default for Gravity {
    fn default() -> Self {
        Self(PhysicsSettings::default().gravity)
    }
}

/// The resource that holds counts from the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhysicsStats {
    /// Bodies in the solver.
    pub bodies: usize,
    /// Bodies whose motion the step changed.
    pub moved: usize,
    /// Entities and joints left out because of a bad value.
    pub rejected: usize,
}

/// The label of the physics systems in `Stage::FixedUpdate`. What a system does `.before(Physics)`
/// takes effect in the same step, and one `.after(Physics)` reads that step's events.
///
/// The systems are *propagate for physics*, *sync bodies*, *step physics*, *write back bodies* and
/// *report touches*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, filbert_ecs::SystemSet)]
pub struct Physics;

/// Adds the simulation and its script bindings to a world that has the [`components`].
///
/// The solver stays on the calling thread, so the schedule must run there.
///
/// # Panics
/// If the crate was built with neither solver.
pub fn install(world: &mut World, schedule: &mut Schedule, settings: &PhysicsSettings) {
    let solver = solver::available(settings.solver);
    if solver != settings.solver {
        log::warn!("this build has no {:?} solver, so {solver:?} is used", settings.solver);
    }
    world.register_state::<Gravity>();
    world.insert_resource(Gravity(settings.gravity));
    world.register_state::<Touching>();
    world.insert_resource(Touching::default());
    world.insert_resource(Forces::default());
    simulation::sync::install(world);
    snapshot::install(world, *settings);

    schedule.add(Stage::Start, sync.named("make bodies").label(Physics));
    let stage = Stage::FixedUpdate;
    schedule.add(stage, propagate_transforms.named("propagate for physics").label(Physics));
    schedule.add(stage, sync_bodies.named("sync bodies").label(Physics));
    schedule.add(stage, step::step.named("step physics").label(Physics));
    schedule.add(stage, write_back::write_back.named("write back bodies").label(Physics));
    schedule.add(stage, events::send_events.named("report touches").label(Physics));
    schedule.add(Stage::PostUpdate, drawing::draw_debug.named("draw physics"));
    bindings::add(ScriptApi::of(world), schedule);
}

/// Draws bodies between their last two steps, so that they move smoothly at any display rate. Call
/// it after [`install`], and after adding the systems that draw. A world that isn't drawn doesn't
/// need it.
pub fn install_interpolation(schedule: &mut Schedule) {
    schedule.add(Stage::PostUpdate, drawing::interpolate.named("interpolate bodies"));
    schedule.add(Stage::Render, drawing::restore_transforms.named("put bodies back"));
}

/// Brings the solver up to date now, as each step does first, so that queries see what was just
/// spawned or moved. It visits every transform that has changed.
pub fn sync(world: &mut World) -> Result<(), ScheduleError> {
    world.run_system(propagate_transforms)?;
    sync_bodies(world);
    Ok(())
}

fn sync_bodies(world: &mut World) {
    // The solver must see the true transforms, not the interpolated ones.
    drawing::restore_transforms(world);
    simulation::sync::sync_bodies(world);
}
