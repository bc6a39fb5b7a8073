//! Menus and displays over the game: their elements, layout, focus and clicks.

mod flex;
mod focus;
mod layout;
mod navigate;
mod node;
mod widgets;

use filbert_ecs::prelude::*;
pub use flex::UiRuler;
pub use focus::{Ui, UiClick, UiFocus, UpdateUi};
use glam::UVec2;
pub use layout::{UiElements, UiLayout, UiPlace, UiRect};
pub use node::{UiAlign, UiAnchor, UiCanvas, UiDirection, UiJustify, UiNode};
pub use widgets::{UiButton, UiImage, UiLabel, UiPanel};

/// The resource that says how large the game takes the screen to be. It is in snapshots, but not
/// in hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct Screen {
    /// The width and height in pixels.
    pub size: UVec2,
}

impl Default for Screen {
    fn default() -> Self {
        Self { size: UVec2::new(1280, 720) }
    }
}

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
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
    world.register_derived::<Screen>();
    world.insert_resource(Screen::default());

    // A fork has no transient resources.
    fn ensure_layout(world: &mut World, _: Option<&()>) {
        if world.resource::<UiLayout>().is_none() {
            world.insert_transient(UiLayout::default());
        }
    }
    ensure_layout(world, None);
    world.on_snapshot(|_| (), ensure_layout);
    schedule.add(Stage::PreUpdate, focus::update_ui.named("update UI").label(UpdateUi));
}
