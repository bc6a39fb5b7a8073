//! The entities that link to the selected one. A link is edited on its source, so these are only
//! shown.

use filbert::ecs::prelude::*;
use filbert::glam::vec2;
use lucide_icons::Icon;

use super::Inspector;
use super::components::describe;
use crate::Rect;
use crate::gui::theme;
use crate::panels::create;
use crate::selection::display_name;

/// How many of a kind's sources are named. The rest are counted.
const MAX_ROWS: usize = 12;

impl Inspector<'_> {
    pub(super) fn sources(&self, target: Entity) {
        let (ui, world) = (self.ui, self.document.world());
        let row = |indent: f32, icon, color, text: &str| {
            ui.dummy([ui.content_region_avail()[0].max(1.0), ui.frame_height()]);
            let area = ui.item_rect();
            ui.paint_line(Rect { min: area.min + vec2(indent, 0.0), ..area }, icon, color, text);
        };
        for id in world.relation_ids() {
            let Some(sources) = world.sources_by_id(target, id).filter(|it| it.len() > 0) else {
                continue;
            };
            let (info, unnamed) = (&world.components()[id], sources.len().saturating_sub(MAX_ROWS));
            let title = format!("Incoming: {}", describe(info).0);
            ui.separator();
            row(5.0, Some((Icon::Link, theme::MUTED)), theme::MUTED, &title);
            ui.hint("To change a link, select the entity that it comes from.");
            for source in sources.take(MAX_ROWS) {
                let name = display_name(world, source);
                row(24.0, Some((create::icon_of(world, source), theme::MUTED)), theme::TEXT, name);
                ui.mark(format_args!("source/{}/{name}", info.name()));
            }
            if unnamed > 0 {
                row(24.0, None, theme::MUTED, &format!("and {unnamed} more"));
            }
        }
    }
}
