//! The panels. Each is a system that reads the open document, and queues edits and actions.

mod asset_preview;
mod console;
mod content;
mod create;
mod drag_drop;
mod fields;
mod file_type;
mod footer;
mod hierarchy;
mod inspector;
mod layout;
mod menu;
mod play_controls;
mod profiler;
mod settings;
mod slicer;
mod start;
mod textures;
mod thumbnails;
mod tiles;
mod viewport;

use filbert::ecs::prelude::*;

pub use self::console::ConsoleLogger;
pub(crate) use self::content::{Imports, follow_files};
pub(crate) use self::layout::save_layout;
pub use self::layout::{Layout, Panel};
pub(crate) use self::textures::UiTextures;
pub(crate) use self::thumbnails::Thumbnails;
pub use self::viewport::{Canvas, SceneView, Stroke, Tool};
use crate::document::DocumentId;
use crate::{Document, Place, Session};

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
    world.insert_transient(Layout::default());
    world.insert_transient(Thumbnails::default());
    schedule.add(Stage::PreUpdate, thumbnails::load_thumbnails.named("load thumbnails"));
    schedule.add(Stage::Update, menu::menu_bar.named("menu bar"));
    schedule.add(Stage::Update, start::start_page.named("start page"));
    schedule.add(Stage::Update, layout::dock_space.named("dock space"));
    content::install(world, schedule);
    schedule.add(Stage::Update, console::clear_mended.named("clear mended errors"));
    add_panel(world, schedule, Panel::new(console::TITLE, Place::BottomRight), console::console);
    add_panel(world, schedule, Panel::new(hierarchy::TITLE, Place::Left), hierarchy::hierarchy);
    add_panel(world, schedule, inspector::PANEL, inspector::inspector);
    viewport::install(world, schedule);
    textures::install(world, schedule);
    tiles::install(world, schedule);
    slicer::install(world, schedule);
    profiler::install(world, schedule);
    settings::install(world, schedule);
}

/// Adds a panel to the layout. `system` runs while the panel is open and there is a document.
pub(crate) fn add_panel<M>(
    world: &mut World,
    schedule: &mut Schedule,
    panel: Panel,
    system: impl IntoSystem<M>,
) {
    world.resource_mut::<Layout>().expect("the layout is installed first").add(panel);
    let is_due = move |layout: Res<Layout>, session: NonSend<Session>| {
        layout.is_open(panel) && session.document().is_some()
    };
    schedule.add(Stage::Update, system.named(panel.title().to_lowercase()).run_if(is_due));
}

/// Adds a tool to the viewport's toolbar. `system` runs while it is the active tool.
pub(crate) fn add_tool<M>(
    world: &mut World,
    schedule: &mut Schedule,
    tool: Tool,
    system: impl IntoSystem<M>,
) {
    world.resource_mut::<SceneView>().expect("the viewport is installed first").add_tool(tool);
    let is_due = move |view: Res<SceneView>| view.tool() == tool;
    let name = format!("{} tool", tool.name().to_lowercase());
    schedule.add(Stage::Update, system.named(name).run_if(is_due));
}

/// A panel's own state, which is reset whenever another document is opened.
#[derive(Default)]
pub(crate) struct PerDocument<T> {
    document: Option<DocumentId>,
    state: T,
}

impl<T: Default> PerDocument<T> {
    fn get(&mut self, document: &Document) -> &mut T {
        if self.document != Some(document.id()) {
            *self = Self { document: Some(document.id()), state: T::default() };
        }
        &mut self.state
    }
}
