//! The Filbert editor: panels that are systems, over a scene that they change only through edits.
//!
//! The editor has a [`World`](filbert::ecs::World) and a schedule of its own, and holds the scene's
//! world as a resource, so Play and Stop cannot disturb its state. A frame runs these stages:
//!
//! | Stage | Systems |
//! |---|---|
//! | `PreUpdate` | Hand [`Event`]s to imgui, and open its frame |
//! | `Update` | The panels, which read the [`Session`] and queue [`Edits`] and [`Actions`] |
//! | `PostUpdate` | Apply the edits, keeping their inverses; perform the actions |
//! | `Render` | Run and draw the scene; paint the interface |
//!
//! [`run_in_window`] shows an [`Editor`] on the desktop, and [`Offscreen`] runs one with no window.
//! [`main`] is all that a game's own editor needs.
//!
//! Edits are plain data that name entities by stable id. One system applies each frame's edits,
//! either all or none of them. A window stops drawing while nothing changes.

// The modules depend on each other in one direction. From the bottom up:
//
// - `gui`, `files`, `trash`, `ide`, `export`, `builtin`, `recent`, `selection`, `text_bounds` and
//   `script_compiler` need no document.
// - `edit` changes a world, `play` runs a copy of one, and `document` ties both to a file.
// - `session` holds the open document, and `autosave` backs it up.
// - `actions`, `shortcuts` and `selection_commands` are what the user can ask for.
// - `dialogs` and `panels` draw the interface, and `systems` acts on what they have queued.
// - `editor` builds the schedule, and `window`, `offscreen` and `cli` host it.
mod actions;
mod autosave;
mod builtin;
mod cli;
mod dialogs;
mod document;
mod edit;
mod editor;
mod export;
mod files;
mod gui;
mod ide;
mod offscreen;
mod panels;
mod play;
mod recent;
mod script_compiler;
mod selection;
mod selection_commands;
mod session;
mod shortcuts;
mod systems;
mod text_bounds;
mod trash;
mod window;

pub use actions::{Action, Actions};
pub use builtin::Sample;
pub(crate) use builtin::Template;
pub use cli::{command_main, main};
pub use document::Document;
pub use edit::{CellHolder, Edit, Edits, FileEdit, Position, component};
pub use editor::Editor;
pub use gui::dock::Place;
pub use gui::input::{Event, Modifiers};
pub use gui::painter::PaintInterface;
pub use gui::{Gui, Rect};
pub use ide::Ide;
pub use imgui;
pub use lucide_icons::Icon;
pub use offscreen::Offscreen;
pub use panels::{Canvas, ConsoleLogger, Layout, Panel, SceneView, Stroke, Tool};
pub use selection::Selection;
pub use session::Session;
pub use window::run_in_window;

/// The manual's example must compile.
#[cfg(doctest)]
#[doc = include_str!("../../docs/editor.md")]
struct Manual;
