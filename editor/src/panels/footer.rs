//! The bars under the viewport's image: the timeline, and banners with questions that can wait.

use filbert::glam::{Vec2, vec2};
use imgui::StyleVar;
use lucide_icons::Icon;

use super::play_controls::ActionButton;
use crate::actions::Request;
use crate::gui::theme;
use crate::play::{Play, Timeline};
use crate::shortcuts::Command;
use crate::{Action, Actions, Document, Gui, Rect};

const MARGIN: Vec2 = vec2(6.0, 4.0);
/// Room for the clock, so that the track doesn't move as its digits change.
const CLOCK_WIDTH: f32 = 150.0;
/// Half the width of the handle, which must fit at either end of the track.
const HANDLE: f32 = 6.0;

/// Draws the bars at the bottom of the current window, and returns their height. The cursor is left
/// where it was.
pub(super) fn footer(ui: &Gui, document: &Document, actions: &mut Actions) -> f32 {
    let room = ui.next_rect(ui.content_region_avail());
    let _close = ui.push_style_var(StyleVar::ItemSpacing([2.0, 0.0]));
    let mut height = 0.0;
    let mut next_bar = || {
        height += ui.frame_height() + 2.0 * MARGIN.y;
        let min = vec2(room.min.x, room.max.y - height) + MARGIN;
        ui.set_cursor_screen_pos(min.to_array());
        Rect { min, max: vec2(room.max.x - MARGIN.x, min.y + ui.frame_height()) }
    };
    if let Some(play) = document.play() {
        timeline(ui, play, next_bar(), actions);
    }
    let count = document.play_changes().0.len();
    if count > 0 {
        let text = match count {
            1 => "1 change from play is not in the scene.".into(),
            _ => format!("{count} changes from play are not in the scene."),
        };
        match banner(ui, next_bar(), Icon::Pin, &text, ["Review…", "Drop the changes"]) {
            [true, _] => actions.push(Action::KeepChanges),
            [_, true] => actions.request(Request::DiscardPlayChanges),
            _ => {}
        }
    }
    if let Some(path) = document.path().filter(|_| document.file().has_unseen_change()) {
        let text = format!("Another program has changed {}.", document.name());
        match banner(ui, next_bar(), Icon::FileClock, &text, ["Reload", "Ignore the change"]) {
            [true, _] => actions.request(Request::Reload(path.to_owned())),
            [_, true] => actions.request(Request::IgnoreChangeOnDisk),
            _ => {}
        }
    }
    if height > 0.0 {
        ui.new_line();
        ui.set_cursor_screen_pos(room.min.to_array());
    }
    height
}

/// Draws a banner with two buttons. Returns whether it was accepted, and whether it was dismissed.
fn banner(ui: &Gui, area: Rect, icon: Icon, text: &str, [yes, no]: [&'static str; 2]) -> [bool; 2] {
    const BUTTON: f32 = 84.0;
    let left = area.max.x - BUTTON - ui.frame_height() - 2.0;
    ui.paint_box(
        Rect { min: area.min - 2.0, max: area.max + 2.0 },
        theme::faded(theme::ACCENT, 0.14),
    );
    let line = Rect { min: area.min + vec2(4.0, 0.0), max: vec2(left - 6.0, area.max.y) };
    ui.paint_line(line, Some((icon, theme::ACCENT)), theme::TEXT, text);
    ui.set_cursor_screen_pos([left, area.min.y]);
    let is_accepted = ui.button_with_size(yes, [BUTTON, 0.0]);
    ui.mark(yes);
    ui.same_line();
    [is_accepted, ui.icon_button(Icon::X, theme::MUTED, no)]
}

fn timeline(ui: &Gui, play: &Play, area: Rect, actions: &mut Actions) {
    let (timeline, can_rewind) = (play.timeline(), play.can_rewind());
    let back =
        ActionButton::new(Icon::StepBack, "Step back", Some(Command::StepBack), Action::StepBack);
    ActionButton { is_enabled: can_rewind, ..back }.show(ui, actions);
    let hold = |icon, name| ActionButton::new(icon, name, Some(Command::Pause), Action::Pause);
    match play.is_running() || play.is_replaying() {
        true => hold(Icon::Pause, "Pause here"),
        false => ActionButton {
            color: theme::PLAYING,
            about: "You take over, and whatever came after this point is dropped.",
            ..hold(Icon::Play, "Play from here")
        },
    }
    .show(ui, actions);
    ActionButton::new(Icon::StepForward, "Step forward", Some(Command::Step), Action::Step)
        .show(ui, actions);
    ActionButton {
        about: "Plays the timeline with its recorded input.",
        is_on: play.is_replaying(),
        is_enabled: can_rewind && !play.is_replaying(),
        ..ActionButton::new(Icon::RotateCcw, "Replay", None, Action::Replay)
    }
    .show(ui, actions);

    let (left, right) = (ui.cursor_screen_pos()[0] + 4.0, area.max.x - ui.frame_height() - 2.0);
    let between = |from, to| Rect { min: vec2(from, area.min.y), max: vec2(to, area.max.y) };
    if let Some(reason) = timeline.unavailable_reason() {
        ui.dummy([(right - left).max(1.0), ui.frame_height()]);
        ui.paint_line(between(left, right), None, theme::MUTED, reason);
        ui.mark(format_args!("timeline/{reason}"));
        ui.hint(reason);
    } else {
        let clock_width = if right - left > 2.0 * CLOCK_WIDTH { CLOCK_WIDTH } else { 0.0 };
        track(ui, timeline, between(left, right - clock_width), actions);
        if clock_width > 0.0 {
            clock(ui, timeline, between(right - clock_width + 8.0, right));
        }
    }
    ui.set_cursor_screen_pos([right + 2.0, area.min.y]);
    let keep = Some(Command::KeepChanges);
    ActionButton {
        about: "Choose among your edits and the selected entities' values.",
        ..ActionButton::new(Icon::Pin, "Stop and keep changes", keep, Action::KeepChanges)
    }
    .show(ui, actions);
}

fn clock(ui: &Gui, timeline: &Timeline, area: Rect) {
    let (now, end) = (timeline.now(), timeline.end());
    let (color, time) = match timeline.is_rewound() {
        true => (theme::ACCENT, format!("-{:.2} s", end.seconds - now.seconds)),
        false => (theme::TEXT, format!("{:.1} s", now.seconds)),
    };
    ui.paint_line(area, None, color, &time);
    let rest = Rect { min: area.min + vec2(56.0, 0.0), ..area };
    ui.paint_line(rest, None, theme::MUTED, &format!("frame {}", now.frame));
}

/// Draws the scrub bar. It spans the whole timeline, with a tick for each second.
fn track(ui: &Gui, timeline: &Timeline, area: Rect, actions: &mut Actions) {
    let (from, to) = (timeline.start().seconds, timeline.end().seconds);
    let (left, width) = (area.min.x + HANDLE, area.size().x - 2.0 * HANDLE);
    if width < 1.0 {
        return;
    }
    ui.set_cursor_screen_pos(area.min.to_array());
    ui.invisible_button("timeline", area.size().to_array());
    ui.mark("timeline");
    if ui.is_item_active() {
        let share = f64::from((ui.io().mouse_pos[0] - left) / width);
        actions.push(Action::Rewind(timeline.frame_at(from + (to - from) * share)));
    }
    if ui.is_item_hovered() {
        let size = timeline.bytes().div_ceil(1 << 20);
        ui.hint(&format!("Drag to rewind. It holds {:.1} s in about {size} MiB.", to - from));
    }

    let place = |seconds: f64| match to > from {
        true => (left + width * ((seconds - from) / (to - from)) as f32).round(),
        false => left + width,
    };
    let (middle, now) = (area.centre().y.round(), place(timeline.now().seconds));
    let bar = |from: f32, to: f32, half: f32| Rect {
        min: vec2(from, middle - half),
        max: vec2(to, middle + half),
    };
    let color = if timeline.is_rewound() { theme::ACCENT } else { theme::PLAYING };
    ui.paint_box(bar(area.min.x, area.max.x, 5.0), theme::SUNKEN);
    ui.paint_box(bar(area.min.x, now, 5.0), theme::faded(color, 0.4));
    let ticks = (from.ceil() as u64..=to as u64)
        .map(|second| (second as f64, 3.0, theme::faded(theme::TEXT, 0.3)));
    let edits = timeline.edits().map(|moment| (moment.seconds, 8.0, theme::WARNING));
    let list = ui.get_window_draw_list();
    for (seconds, half, color) in ticks.chain(edits) {
        let Rect { min, max } = bar(place(seconds), place(seconds) + 1.0, half);
        list.add_rect(min.to_array(), max.to_array(), color).filled(true).build();
    }
    list.add_circle([now, middle], HANDLE + 1.0, color).filled(true).build();
}
