//! Brings the solver into the world's snapshots.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use filbert_ecs::prelude::*;
use filbert_scene::{PhysicsSettings, Solver as Choice};

use crate::mirror::Mirror;
use crate::simulation::Simulation;
use crate::{PhysicsDebug, PhysicsStats, drawing};

struct Saved {
    solver: Box<dyn Any>,
    mirror: Mirror,
    stats: PhysicsStats,
}

pub(crate) fn install(world: &mut World, settings: PhysicsSettings) {
    start_afresh(world, &settings);
    let told = AtomicBool::new(false);
    world.on_snapshot(save, move |world, saved| {
        if saved.is_some_and(|saved| saved.as_ref().is_some_and(|saved| restore(world, saved))) {
            return;
        }
        start_afresh(world, &settings);
        let is_v2 = crate::solver::available(settings.solver) == Choice::Box2dV2;
        if is_v2 && saved.is_some() && !told.swap(true, Relaxed) {
            log::warn!(
                "bodies are rebuilt after a restore: to continue exactly needs the Box2dV3 solver"
            );
        }
    });
}

fn save(world: &World) -> Option<Saved> {
    let Simulation { solver, mirror, .. } = world.non_send()?;
    Some(Saved { solver: solver.save()?, mirror: mirror.clone(), stats: *world.resource()? })
}

fn restore(world: &mut World, saved: &Saved) -> bool {
    let Some(simulation) = world.non_send_mut::<Simulation>() else { return false };
    let is_restored = simulation.solver.restore(&*saved.solver);
    simulation.mirror.clone_from(&saved.mirror);
    world.insert_transient(saved.stats);
    world.insert_transient(drawing::Displaced::default());
    is_restored
}

/// The next sync makes every body from its components.
fn start_afresh(world: &mut World, settings: &PhysicsSettings) {
    // Box2D v3 has room for only so many worlds.
    world.remove_non_send::<Simulation>();
    world.insert_non_send(Simulation::new(settings));
    world.insert_transient(PhysicsStats::default());
    world.insert_transient(drawing::Displaced::default());
    if world.resource::<PhysicsDebug>().is_none() {
        world.insert_transient(PhysicsDebug::default());
    }
}
