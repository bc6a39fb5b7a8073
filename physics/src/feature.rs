//! What every world has of physics, even one that doesn't simulate. The runtime's list of features
//! names this module.

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{ComponentFault, SceneCheck};

use crate::check::{BadValue, check_bodies};
pub use crate::components::*;

/// Adds the [components](crate::components), and the check of their values that `filbert check` runs.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    crate::components::install(world, schedule);
    // What is valid depends on the solver.
    if cfg!(any(feature = "box2d-v2", feature = "box2d-v3")) {
        SceneCheck::new(find_faults).add_to(world);
    }
}

fn find_faults(world: &World) -> Vec<ComponentFault> {
    let solver = world.resource().map(|assets: &Assets| assets.project().settings().physics.solver);
    let fault =
        |BadValue { entity, component, message }| ComponentFault { entity, component, message };
    check_bodies(world, solver.unwrap_or_default()).into_iter().map(fault).collect()
}
