//! Menus and displays over the game: their elements, layout, focus and clicks.

mod bindings;
mod flex;
mod focus;
mod layout;
mod navigate;
mod node;
mod widgets;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
pub use flex::UiMeasurer;
pub use focus::{Ui, UiClick, UiFocus, UpdateUi};
pub use layout::{UiComputedNode, UiElements, UiLayout, UiRect};
pub use node::{UiAlign, UiAnchor, UiCanvas, UiDirection, UiJustify, UiNode};
pub use widgets::{UiButton, UiImage, UiLabel, UiPanel};

/// Adds the UI's components, the system that handles focus and clicks, and its script bindings.
/// Install `filbert-input` first.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    fn register<T: Reflect>(world: &mut World) {
        world.register::<T>();
        world.require::<T, _>(UiNode::default());
    }
    world.register::<UiNode>();
    register::<UiCanvas>(world);
    register::<UiPanel>(world);
    register::<UiImage>(world);
    register::<UiLabel>(world);
    register::<UiButton>(world);
    world.register_state::<UiClick>();
    world.register_state::<UiFocus>();
    world.register_state::<Ui>();
    world.insert_resource(Ui::default());

    // A fork has no transient resources.
    fn ensure_layout(world: &mut World, _: Option<&()>) {
        if world.resource::<UiLayout>().is_none() {
            world.insert_transient(UiLayout::default());
        }
    }
    ensure_layout(world, None);
    world.on_snapshot(|_| (), ensure_layout);
    schedule.add(Stage::PreUpdate, focus::update_ui.named("update UI").label(UpdateUi));
    bindings::add(ScriptApi::of(world), schedule);
}
