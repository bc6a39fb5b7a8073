//! The dialog in which the user chooses which changes from play to keep.

use filbert::glam::vec2;
use imgui::StyleColor;

use super::{buttons, heading};
use crate::actions::Request;
use crate::gui::theme;
use crate::play::{PlayChange, PlayChanges};
use crate::{Actions, Gui, Rect};

/// The right edges of the columns, as fractions of the row: the entity, what changed, and how.
const COLUMNS: [f32; 3] = [0.2, 0.5, 1.0];

/// Draws the dialog, and returns whether it should close.
pub(super) fn draw(ui: &Gui, changes: &mut PlayChanges, actions: &mut Actions) -> bool {
    if changes.0.is_empty() {
        heading(ui, "There is nothing to keep");
        let text = "This offers the edits that you make during play, and the values of the \
                    entities that are selected when you stop with it.";
        ui.label(theme::TEXT, text);
        return buttons(ui, ["OK"]) == [true];
    }
    heading(ui, "Keep changes from play");
    let ticked = changes.0.iter().filter(|change| change.is_ticked).count();
    let mut is_all = ticked == changes.0.len();
    if ui.checkbox("##all", &mut is_all) {
        changes.0.iter_mut().for_each(|change| change.is_ticked = is_all);
    }
    ui.mark("change/all");
    ui.same_line();
    let count = changes.0.len();
    ui.text_colored(
        theme::MUTED,
        format!("{ticked} of {count} go into the scene, as one undo step."),
    );

    let background = ui.push_style_color(StyleColor::ChildBg, theme::SUNKEN);
    let boxes = ui.push_style_color(StyleColor::FrameBg, theme::RAISED);
    let most = (ui.io().display_size[1] - 220.0).clamp(60.0, 340.0);
    let height = (count as f32 * ui.frame_height_with_spacing() + 14.0).min(most);
    ui.child_window("changes").size([0.0, height]).border(true).build(|| {
        ui.visible_rows(count, |index| row(ui, index, &mut changes.0[index]));
    });
    drop((boxes, background));

    let [cancel, keep] = buttons(ui, ["Cancel", "Keep"]);
    if keep {
        actions.request(Request::KeepPlayChanges(std::mem::take(changes)));
    }
    cancel || keep
}

fn row(ui: &Gui, index: usize, change: &mut PlayChange) {
    let _id = ui.push_id_usize(index);
    ui.checkbox("##chosen", &mut change.is_ticked);
    ui.mark(format_args!("change/{}/{}", change.name, change.subject));
    ui.same_line();
    let size = [ui.content_region_avail()[0].max(1.0), ui.frame_height()];
    change.is_ticked ^= ui.invisible_button("row", size);
    let PlayChange { name, subject, detail, .. } = change;
    ui.hint(&format!("{name}\n{subject}\n{detail}"));
    let (area, mut left) = (ui.item_rect(), ui.item_rect().min.x);
    let cells = [(name, theme::TEXT), (subject, theme::TEXT), (detail, theme::MUTED)];
    for ((text, color), end) in cells.into_iter().zip(COLUMNS) {
        let right = area.min.x + area.size().x * end;
        let cell = Rect { min: vec2(left, area.min.y), max: vec2(right - 8.0, area.max.y) };
        ui.paint_line(cell, None, color, text);
        left = right;
    }
}
