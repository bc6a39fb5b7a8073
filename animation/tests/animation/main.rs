//! Animation through its public interface.

mod bindings;
#[path = "../../../scene/tests/support/mod.rs"]
mod rig;
mod tweens;

use filbert_ecs::prelude::*;

fn install(world: &mut World, schedule: &mut Schedule) {
    filbert_input::install(world, schedule);
    filbert_ui::install(world, schedule);
    filbert_animation::install(world, schedule);
}
