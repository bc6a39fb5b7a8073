//! A bar for each recent frame, divided by stage.

use std::collections::VecDeque;

use filbert::ecs::Stage;
use filbert::ecs::profile::SpanKind;
use filbert::glam::{Vec2, vec2};

use super::{Frame, KEPT_FRAMES, color_of, milliseconds};
use crate::gui::theme;
use crate::{Gui, Rect};

const HEIGHT: f32 = 96.0;

/// Draws the graph, and returns the frame that is being pressed.
pub(super) fn show<'a>(
    ui: &Gui,
    frames: &'a VecDeque<Frame>,
    marked: Option<u64>,
) -> Option<&'a Frame> {
    ui.invisible_button("graph", [ui.content_region_avail()[0].max(1.0), HEIGHT]);
    ui.mark("frame graph");
    let (area, is_pressed) = (ui.item_rect(), ui.is_item_active());
    let step = area.size().x / KEPT_FRAMES as f32;
    let under =
        (((ui.io().mouse_pos[0] - area.min.x) / step) as usize).min(frames.len().saturating_sub(1));
    if let Some(frame) = frames.get(under).filter(|_| ui.is_item_hovered()) {
        ui.hint(&format!(
            "Frame {}: {} ms. Click to hold it.",
            frame.number,
            milliseconds(frame.duration)
        ));
    }
    ui.paint_box(area, theme::SUNKEN);

    let top = scale(frames);
    let y = |seconds: f32| area.max.y - (seconds / top).min(1.0) * HEIGHT;
    for (index, frame) in frames.iter().enumerate() {
        let [left, right] = [index, index + 1].map(|edge| area.min.x + edge as f32 * step);
        let list = ui.get_window_draw_list();
        let bar = |from: f32, to: f32, color| {
            list.add_rect([left, y(to)], [right, y(from)], color).filled(true).build()
        };
        for span in frame.trace.spans.iter().filter(|span| span.kind == SpanKind::Stage) {
            let start = span.start.saturating_sub(frame.start).as_secs_f32();
            bar(start, start + span.duration.as_secs_f32(), color_of(&span.name));
        }
        if marked == Some(frame.number) {
            bar(0.0, top, theme::TEXT);
        }
    }
    if !frames.is_empty() {
        let label = format!("{} ms", (top * 1e5).round() / 100.0);
        let background = Rect {
            min: area.min,
            max: area.min + Vec2::from(ui.calc_text_size(&label)) + vec2(10.0, 2.0),
        };
        ui.paint_box(background, theme::faded(theme::SUNKEN, 0.85));
        ui.paint_centred(background, theme::MUTED, &label);
    }
    for stage in [Stage::FixedUpdate, Stage::Update, Stage::PostUpdate, Stage::Render] {
        let name = stage.to_string();
        if stage != Stage::FixedUpdate {
            ui.same_line_with_spacing(0.0, 12.0);
        }
        ui.text_colored(color_of(&name), name);
    }
    frames.get(under).filter(|_| is_pressed)
}

/// The time at the top of the graph, in seconds. The slowest 5% of frames may overflow it, or a
/// frame that loads something would flatten all the others.
fn scale(frames: &VecDeque<Frame>) -> f32 {
    let mut times: Vec<_> = frames.iter().map(|frame| frame.duration).collect();
    times.sort_unstable();
    let usual = times.get(times.len().saturating_sub(1) * 19 / 20).copied().unwrap_or_default();
    (usual.as_secs_f32() * 1250.0).max(0.25).log2().ceil().exp2() / 1e3
}
