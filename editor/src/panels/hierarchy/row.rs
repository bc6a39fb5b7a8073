//! One row of the hierarchy.

use filbert::assets::PrefabLink;
use filbert::ecs::prelude::*;
use filbert::glam::vec2;
use filbert::scene::Inactive;
use imgui::{ItemHoveredFlags, MouseButton, StyleVar};
use lucide_icons::Icon;

use super::List;
use super::reparent::Destination;
use super::tree::Row;
use crate::Rect;
use crate::gui::theme;
use crate::panels::{create, drag_drop, inspector};
use crate::selection::display_name;

const INDENT: f32 = 14.0;
const BUTTON_WIDTH: f32 = 20.0;
/// The fraction of a row's height, at its top and at its bottom, in which a drop goes between rows.
const GAP: f32 = 0.27;

impl List<'_> {
    pub(super) fn row(&mut self, row @ Row { entity, id, depth, has_children }: Row) {
        let (ui, world) = (self.ui, self.document.world());
        let _id = ui.push_id_usize(id.0 as usize);
        // Limit the indent, so that the name stays visible in a deep tree.
        let indent = (depth as f32 * INDENT).min(ui.content_region_avail()[0] / 2.0) + 2.0;
        if self.state.renaming.as_ref().is_some_and(|renaming| renaming.id == id) {
            return self.name_field(indent + BUTTON_WIDTH);
        }
        let (name, is_selected) = (display_name(world, entity), self.selection.contains(id));
        let clicked = ui.selectable_row(is_selected);
        // The game may have despawned the entity since the list was built.
        if !world.contains(entity) {
            return;
        }
        ui.mark(format_args!("entity/{name}"));
        let area = ui.item_rect();
        let part = |left, right| Rect { min: vec2(left, area.min.y), max: vec2(right, area.max.y) };
        let arrow = part(area.min.x + indent, area.min.x + indent + BUTTON_WIDTH);
        let eye = part(area.max.x - BUTTON_WIDTH - 6.0, area.max.x - 6.0);
        ui.mark_area(format_args!("eye/{name}"), eye);

        let (is_collapsed, is_off) =
            (self.state.tree.is_collapsed(id), world.has::<Inactive>(entity));
        if has_children {
            let icon = if is_collapsed { Icon::ChevronRight } else { Icon::ChevronDown };
            ui.paint_centred(arrow, theme::MUTED, &ui.glyph(icon));
        }
        let has_eye = is_off || ui.is_item_hovered();
        if has_eye {
            ui.paint_centred(
                eye,
                theme::MUTED,
                &ui.glyph(if is_off { Icon::EyeOff } else { Icon::Eye }),
            );
        }
        let alpha = if world.has::<Disabled>(entity) { 0.45 } else { 1.0 };
        let link = world.get::<PrefabLink>(entity);
        let tint = if link.is_some() { theme::OVERRIDE } else { theme::MUTED };
        let is_instance = link.is_some_and(|link| link.prefab().is_some());
        let icon = if is_instance { Icon::Boxes } else { create::icon_of(world, entity) };
        let icon = Some((icon, theme::faded(tint, alpha)));
        let label = part(arrow.max.x, if has_eye { eye.min.x } else { eye.max.x });
        ui.paint_line(label, icon, theme::faded(theme::TEXT, alpha), name);

        let pointer = ui.io().mouse_pos.into();
        if eye.contains(pointer) {
            ui.hint(if is_off { "Enable" } else { "Disable" });
        }
        if clicked && has_children && arrow.contains(pointer) {
            self.state.tree.set_collapsed(id, !is_collapsed);
        } else if clicked && eye.contains(pointer) && is_selected {
            self.edits.set_enabled(world, self.selection.entities(world), is_off);
        } else if clicked && eye.contains(pointer) {
            self.edits.set_enabled(world, [(id, entity)].into_iter(), is_off);
        } else if clicked {
            self.select(id, self.queue.ctrl());
            if ui.is_mouse_double_clicked(MouseButton::Left) && !self.queue.ctrl() {
                self.view.frame_selection();
            }
        } else if ui.is_item_clicked_with_button(MouseButton::Right) && !is_selected {
            self.select(id, false);
        }

        match self.selection.ids().len() {
            count @ 2.. if is_selected && ui.is_item_active() => {
                drag_drop::ENTITY.drag_source(ui, &format!("{count} entities"), || id);
            }
            _ => drag_drop::ENTITY.drag_source(ui, name, || id),
        }
        if ui.is_item_hovered_with_flags(ItemHoveredFlags::ALLOW_WHEN_BLOCKED_BY_ACTIVE_ITEM) {
            self.accept_drop(row, part(arrow.max.x, area.max.x));
            if let Some(script) = drag_drop::SCRIPT.receive(ui) {
                inspector::attach_script(self.document, script, [(id, entity)], self.edits);
            }
        }
        if let Some(_menu) = ui.begin_popup_context_item() {
            self.menu(Some(id));
        }
    }

    /// Shows where dragged entities would go, and moves them there when they are dropped.
    fn accept_drop(&mut self, row: Row, area: Rect) {
        let ui = self.ui;
        let (Some((dragged, is_dropped)), Some(links)) =
            (drag_drop::ENTITY.preview(ui), self.links())
        else {
            return;
        };
        self.scroll_at_the_edges();
        let share = (ui.io().mouse_pos[1] - area.min.y) / area.size().y;
        let is_expanded = row.has_children && !self.state.tree.is_collapsed(row.id);
        let line = |y: f32, indent| Rect {
            min: vec2(area.min.x + indent, y - 1.0),
            max: vec2(area.max.x, y + 1.0),
        };
        let (destination, sign, alpha) = if share < GAP {
            (Destination::above(links, row.entity), line(area.min.y, 0.0), 1.0)
        } else if share <= 1.0 - GAP {
            (Destination::inside(Some(row.entity)), ui.item_rect(), 0.3)
        } else if let Some(first) = links.children(row.entity).next().filter(|_| is_expanded) {
            (Destination::above(links, first), line(area.max.y, INDENT), 1.0)
        } else {
            (Destination::below(links, row.entity), line(area.max.y, 0.0), 1.0)
        };
        ui.paint_box(sign, theme::faded(theme::ACCENT, alpha));
        if is_dropped {
            self.move_to(destination, dragged);
        }
    }

    /// Enter or a click elsewhere keeps what was typed, and Escape brings the old name back.
    fn name_field(&mut self, indent: f32) {
        let (ui, Some(renaming)) = (self.ui, &mut self.state.renaming) else { return };
        let _as_tall_as_a_row = ui.push_style_var(StyleVar::FramePadding([6.0, 1.0]));
        ui.set_cursor_pos([ui.cursor_pos()[0] + indent + 12.0, ui.cursor_pos()[1]]);
        ui.set_next_item_width(-1.0);
        if !std::mem::replace(&mut renaming.has_focus, true) {
            ui.set_keyboard_focus_here();
        }
        ui.rename_field("Name", &mut renaming.text);
        ui.mark("rename");
        if ui.is_item_active() {
            renaming.inactive_frames = 0;
        } else if ui.is_item_deactivated() {
            self.finish_renaming();
        }
    }
}
