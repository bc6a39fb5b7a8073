//! Brings the solver into the world's snapshots.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use filbert_ecs::prelude::*;
use filbert_scene::{PhysicsSettings, Solver as SolverKind};

use crate::registry::Registry;
use crate::simulation::Simulation;
use crate::{PhysicsDebug, PhysicsStats, drawing};

struct Saved {
    solver: Box<dyn Any>,
    registry: Registry,
    stats: PhysicsStats,
}

pub(crate) fn install(world: &mut World, settings: PhysicsSettings) {
    reset_simulation(world, &settings);
    let has_warned = AtomicBool::new(false);
    world.on_snapshot(save, move |world, saved| {
        if saved.is_some_and(|saved| saved.as_ref().is_some_and(|saved| restore(world, saved))) {
            return;
        }
        reset_simulation(world, &settings);
        let is_v2 = crate::solver::available(settings.solver) == SolverKind::Box2dV2;
        if is_v2 && saved.is_some() && !has_warned.swap(true, Relaxed) {
            log::warn!(
                "bodies are rebuilt after a restore: to continue exactly needs the Box2dV3 solver"
            );
        }
    });
}

fn save(world: &World) -> Option<Saved> {
    let Simulation { solver, registry, .. } = world.non_send()?;
    Some(Saved { solver: solver.save()?, registry: registry.clone(), stats: *world.resource()? })
}

fn restore(world: &mut World, saved: &Saved) -> bool {
    let Some(simulation) = world.non_send_mut::<Simulation>() else { return false };
    let is_restored = simulation.solver.restore(&*saved.solver);
    simulation.registry.clone_from(&saved.registry);
    world.insert_transient(saved.stats);
    world.insert_transient(drawing::InterpolatedTransforms::default());
    is_restored
}

/// Replaces the solver with an empty one. The next sync makes every body again from its components.
fn reset_simulation(world: &mut World, settings: &PhysicsSettings) {
    // Drop the old solver first, since Box2D v3 limits the number of worlds.
    world.remove_non_send::<Simulation>();
    world.insert_non_send(Simulation::new(settings));
    world.insert_transient(PhysicsStats::default());
    world.insert_transient(drawing::InterpolatedTransforms::default());
    if world.resource::<PhysicsDebug>().is_none() {
        world.insert_transient(PhysicsDebug::default());
    }
}
