//! The UI through its public interface.

mod bindings;
mod focus;
mod layout;
#[path = "../../../scene/tests/support/mod.rs"]
mod rig;

use filbert_ecs::prelude::*;
use filbert_scene::{Keep, SceneWorld};
use filbert_ui::UiNode;

use rig::Scene;

fn install(world: &mut World, schedule: &mut Schedule) {
    filbert_input::install(world, schedule);
    filbert_ui::install(world, schedule);
}

impl Scene {
    fn element(&mut self, parent: Option<Entity>, node: UiNode) -> Entity {
        let entity = self.world.spawn((node,));
        self.world.set_parent(entity, parent, Keep::Local).unwrap();
        entity
    }
}
