//! The tile painter: a viewport tool, and the panel that chooses what it paints.

mod autotile;
mod brush;
mod creating;
mod palette;
mod panel;
mod shapes;
mod target;
mod tool;

use filbert::ecs::prelude::*;
use filbert::scene::Key;
use lucide_icons::Icon;

use crate::{Panel, Place, Tool};

const PANEL: Panel = Panel::new("Tiles", Place::Right).closed();
const TOOL: Tool = Tool::new("Paint tiles", Icon::Paintbrush).with_key(Key::T);

pub(super) fn install(world: &mut World, schedule: &mut Schedule) {
    world.insert_transient(brush::Brush::default());
    super::add_panel(world, schedule, PANEL, panel::tiles);
    super::add_tool(world, schedule, TOOL, tool::paint);
}
