//! What ran when in one frame, with a lane for each thread.

use std::time::Duration;

use filbert::ecs::profile::{Lane, Span, SpanKind};
use filbert::glam::{Vec2, vec2};

use super::{Frame, color_of, milliseconds};
use crate::gui::theme;
use crate::{Gui, Rect};

/// The part of the frame that is in view, as fractions of the frame.
pub(super) struct Zoom {
    start: f32,
    length: f32,
}

impl Default for Zoom {
    fn default() -> Self {
        Self { start: 0.0, length: 1.0 }
    }
}

impl Zoom {
    /// Zooms with Ctrl and the wheel, and pans with a drag on the last widget.
    fn handle_input(&mut self, ui: &Gui) {
        let (area, io) = (ui.item_rect(), ui.io());
        if ui.is_item_hovered() && io.key_ctrl {
            let place = (io.mouse_pos[0] - area.min.x) / area.size().x;
            let length = (self.length * 0.7f32.powf(io.mouse_wheel)).clamp(1e-4, 1.0);
            *self = Self { start: self.start + place * (self.length - length), length };
        }
        if ui.is_item_active() {
            self.start -= io.mouse_delta[0] / area.size().x * self.length;
        }
        self.start = self.start.clamp(0.0, 1.0 - self.length);
    }
}

pub(super) fn show(ui: &Gui, frame: &Frame, zoom: &mut Zoom) {
    let spans = frame.trace.spans.iter().filter(|span| span.kind != SpanKind::Frame);
    let end = spans.clone().map(|span| span.start + span.duration).max().unwrap_or_default();
    // Cut off GPU spans that end much later, or the threads' spans would be too small to see.
    let whole =
        end.saturating_sub(frame.start).min(frame.duration * 3).max(Duration::from_nanos(1));
    let [from, to] =
        [zoom.start, zoom.start + zoom.length].map(|at| milliseconds(whole.mul_f32(at)));
    ui.label(theme::MUTED, &format!("{from} to {to} ms. Ctrl and the wheel zoom."));
    let Some(_lanes) = ui.child_window("lanes").begin() else { return };
    let row = ui.text_line_height() + 2.0;
    for (index, &lane) in frame.trace.lanes.iter().enumerate() {
        let nested = stack(&Vec::from_iter(spans.clone().filter(|span| span.lane == lane)));
        let rows = nested.iter().map(|(_, depth)| depth + 1).max().unwrap_or(1);

        let _id = ui.push_id_usize(index);
        ui.text(lane.to_string());
        ui.invisible_button("lane", [ui.content_region_avail()[0].max(1.0), rows as f32 * row]);
        ui.mark(format_args!("lane/{lane}"));
        zoom.handle_input(ui);
        let area = ui.item_rect();
        ui.paint_box(area, theme::SUNKEN);
        let x = |time: Duration| {
            let share = time.saturating_sub(frame.start).div_duration_f32(whole);
            area.min.x + ((share - zoom.start) / zoom.length).clamp(0.0, 1.0) * area.size().x
        };
        for (span, depth) in nested {
            let [left, right] = [x(span.start), x(span.start + span.duration)];
            if right <= area.min.x || left >= area.max.x {
                continue;
            }
            let min = vec2(left, area.min.y + depth as f32 * row);
            let bar = Rect { min, max: min + vec2((right - left - 1.0).max(1.0), row - 1.0) };
            let color = match span.kind {
                SpanKind::Stage => theme::faded(color_of(&span.name), 0.7),
                SpanKind::System(stage) => color_of(&stage.to_string()),
                _ if lane == Lane::Gpu => theme::ACCENT,
                _ => theme::MUTED,
            };
            ui.get_window_draw_list()
                .add_rect(min.to_array(), bar.max.to_array(), color)
                .filled(true)
                .build();
            if bar.size().x > 28.0 {
                ui.paint_line(
                    Rect { min: min + vec2(3.0, 0.0), ..bar },
                    None,
                    theme::BACKDROP,
                    &span.name,
                );
            }
            ui.mark_area(format_args!("span/{}", span.name), bar);
            if bar.contains(Vec2::from(ui.io().mouse_pos)) {
                ui.hint(&format!("{}: {} ms", span.name, milliseconds(span.duration)));
            }
        }
    }
}

/// Assigns each span a row. Rows go by kind and not by overlap, because the times of very short
/// systems are estimates.
fn stack<'a>(spans: &[&'a Span]) -> Vec<(&'a Span, usize)> {
    let rank = |span: &Span| match span.kind {
        SpanKind::Stage => 0_usize,
        SpanKind::System(_) => 1,
        _ => 2,
    };
    let is_used = [0, 1].map(|kind| spans.iter().any(|span| rank(span) == kind));
    // The ends of the scopes that enclose the next one.
    let mut open: Vec<Duration> = Vec::new();
    let place = |&span: &&'a Span| {
        let mut row = is_used[..rank(span)].iter().filter(|&&is_used| is_used).count();
        if span.kind == SpanKind::Scope {
            open.retain(|&end| end > span.start);
            row += open.len();
            open.push(span.start + span.duration);
        }
        (span, row)
    };
    spans.iter().map(place).collect()
}
