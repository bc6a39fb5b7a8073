//! The panels. Each is a system that reads the session, and queues edits and actions.

mod console;
mod content;
mod create;
mod dragging;
mod fields;
mod file_type;
mod footer;
mod hierarchy;
mod inspector;
mod layout;
mod menu;
mod pictures;
mod portrait;
mod profiler;
mod settings;
mod slicer;
mod start;
mod thumbnails;
mod tiles;
mod transport;
mod viewport;

use filbert::ecs::prelude::*;

pub use self::console::ConsoleLogger;
pub(crate) use self::content::{Imports, follow_files};
pub(crate) use self::layout::save_layout;
pub use self::layout::{Layout, Panel};
pub(crate) use self::pictures::Pictures;
pub(crate) use self::thumbnails::Thumbnails;
pub use self::viewport::{Canvas, SceneView, Stroke, Tool};
use crate::{Editor, Place, Session};

pub(crate) fn install(editor: &mut Editor) {
    let Editor { world, schedule } = editor;
    world.insert_transient(Layout::default());
    world.insert_transient(Thumbnails::default());
    schedule.add(Stage::PreUpdate, thumbnails::load_thumbnails.named("load thumbnails"));
    schedule.add(Stage::Update, menu::menu_bar.named("menu bar"));
    schedule.add(Stage::Update, start::start_page.named("start page"));
    schedule.add(Stage::Update, layout::dock_space.named("dock space"));
    content::install(editor);
    editor.add_panel(Panel::new(console::TITLE, Place::BottomRight), console::console);
    editor.add_panel(Panel::new(hierarchy::TITLE, Place::Left), hierarchy::hierarchy);
    editor.add_panel(inspector::PANEL, inspector::inspector);
    viewport::install(editor);
    pictures::install(editor);
    tiles::install(editor);
    slicer::install(editor);
    profiler::install(editor);
    settings::install(editor);
}

/// A panel's own state, which starts afresh for each document.
#[derive(Default)]
pub(crate) struct PerDocument<T> {
    opened: u64,
    state: T,
}

impl<T: Default> PerDocument<T> {
    fn get(&mut self, session: &Session) -> &mut T {
        if self.opened != session.opened() {
            *self = Self { opened: session.opened(), state: T::default() };
        }
        &mut self.state
    }
}
