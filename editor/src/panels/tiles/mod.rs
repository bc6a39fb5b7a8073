//! The tile painter: a viewport tool, and the panel that says what it paints.

mod automatic;
mod brush;
mod creating;
mod palette;
mod panel;
mod shapes;
mod surface;
mod tool;

use filbert::scene::Key;
use lucide_icons::Icon;

use crate::{Editor, Panel, Place, Tool};

const PANEL: Panel = Panel::new("Tiles", Place::Right).closed();
const TOOL: Tool = Tool::new("Paint tiles", Icon::Paintbrush).with_key(Key::T);

pub(super) fn install(editor: &mut Editor) {
    editor.world.insert_transient(brush::Brush::default());
    editor.add_panel(PANEL, panel::tiles).add_tool(TOOL, tool::paint);
}
