//! The console, and the logger that fills it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use filbert::StderrLogger;
use filbert::assets::FileKind;
use filbert::ecs::prelude::*;
use filbert::glam::Vec2;
use imgui::MouseButton;
use log::{Level, Log, Metadata, Record};
use lucide_icons::Icon;

use crate::gui::theme;
use crate::{Action, Actions, Document, Gui, Rect, Session};

pub(super) const TITLE: &str = "Console";
/// Older messages are dropped.
const CAPACITY: usize = 2000;
/// Messages are cut to this many bytes. Standard error gets all of the text.
const MAX_LENGTH: usize = 4000;
/// Room for a message's icon.
const MARGIN: f32 = 26.0;

/// The messages are global, because `log` has one logger for the whole process.
static MESSAGES: Mutex<VecDeque<Message>> = Mutex::new(VecDeque::new());

struct Message {
    level: Level,
    text: String,
    /// The text in lower case, for searching.
    lowercase: String,
    repeats: u32,
    /// Its size when last drawn, so that a message out of view need not be measured again.
    size: [f32; 2],
}

fn messages() -> MutexGuard<'static, VecDeque<Message>> {
    MESSAGES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_LENGTH)]
}

/// Removes the errors and warnings that the compiler no longer gives. It runs even while the
/// console is closed.
pub(super) fn clear_mended(session: NonSend<Session>, mut last_seen: Scratch<Vec<String>>) {
    let current = session.document().map_or(&[][..], Document::compiler_messages);
    if *last_seen != current {
        let has = |all: &[String], text: &str| all.iter().any(|it| shortened(it) == text);
        messages().retain(|it| !has(&last_seen, &it.text) || has(current, &it.text));
        *last_seen = current.to_vec();
    }
}

/// Sends log messages both to standard error and to the editor's console.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConsoleLogger;

impl ConsoleLogger {
    /// Makes this the process's logger, unless it has one.
    pub fn install() {
        StderrLogger::install_wrapper(&Self);
    }
}

impl Log for ConsoleLogger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        StderrLogger.enabled(metadata)
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        StderrLogger.log(record);
        let (level, text) = (record.level(), shortened(&record.args().to_string()).to_owned());
        let mut messages = messages();
        match messages.back_mut() {
            Some(last) if last.level == level && last.text == text => {
                last.repeats = last.repeats.saturating_add(1)
            }
            _ => {
                let lowercase = text.to_lowercase();
                messages.push_back(Message { level, text, lowercase, repeats: 1, size: [0.0; 2] });
            }
        }
        if messages.len() > CAPACITY {
            messages.pop_front();
        }
    }

    fn flush(&self) {}
}

/// Each kind's icon, colour and name.
const KINDS: [(Icon, theme::Rgba, &str); 3] = [
    (Icon::Info, theme::MUTED, "Show or hide messages"),
    (Icon::TriangleAlert, theme::WARNING, "Show or hide warnings"),
    (Icon::CircleX, theme::ERROR, "Show or hide errors"),
];

impl Message {
    fn kind(&self) -> usize {
        match self.level {
            Level::Error => 2,
            Level::Warn => 1,
            _ => 0,
        }
    }

    /// Draws the message. It wraps, because the cause often comes after a long path.
    fn draw(&mut self, ui: &Gui) -> Option<Request> {
        let (top, width) = (ui.cursor_pos(), ui.content_region_avail()[0].max(1.0));
        if self.size[0] == width && !ui.is_cursor_rect_visible(self.size) {
            ui.dummy(self.size);
            return None;
        }
        // A compiler's output has an error on each line, and each gets its own link.
        let has_locations = self.text.lines().skip(1).any(|line| source_location(line).is_some());
        let parts = if has_locations { self.text.lines().collect() } else { vec![&*self.text] };
        let mut request = None;
        for (index, part) in parts.into_iter().enumerate() {
            let (_id, [left, y], location) =
                (ui.push_id_usize(index), ui.cursor_pos(), source_location(part));
            let text = match self.repeats {
                2.. if index == 0 => format!("{part} ({} times)", self.repeats),
                _ => part.to_owned(),
            };
            let height = ui.calc_text_size_with_opts(&text, false, (width - MARGIN).max(1.0))[1];
            let is_clicked = ui.selectable_config("##message").size([width, height]).build();
            ui.mark(format_args!("console/{part}"));
            match location.filter(|_| is_clicked) {
                Some((file, line)) => request = Some(Request::Open(file.into(), line)),
                None if is_clicked || ui.is_item_clicked_with_button(MouseButton::Right) => {
                    request = Some(Request::Copy(self.text.clone()));
                }
                None => {}
            }
            ui.hint(
                location
                    .map_or("Click to copy", |_| "Click to open this line, or right-click to copy"),
            );
            if index == 0 {
                let (icon, color, _) = KINDS[self.kind()];
                ui.set_cursor_pos([left + 4.0, y]);
                ui.text_colored(color, ui.glyph(icon));
            }
            ui.set_cursor_pos([left + MARGIN, y]);
            if let Some((file, line)) = location {
                let (start, name) = (Vec2::from(ui.cursor_screen_pos()), format!("{file}:{line}"));
                let min = start + Vec2::Y * (ui.text_line_height() - 1.0);
                let length = ui.calc_text_size(name)[0].min(width - MARGIN);
                ui.paint_box(Rect { min, max: min + Vec2::new(length, 1.0) }, theme::ACCENT);
            }
            ui.label(theme::TEXT, &text);
        }
        let gap = ui.text_line_height_with_spacing() - ui.text_line_height();
        self.size = [width, ui.cursor_pos()[1] - top[1] - gap];
        request
    }
}

enum Request {
    Copy(String),
    Open(PathBuf, u32),
}

/// The source file and line with which a message starts, as in `scripts/Player.cs:12: …`.
fn source_location(text: &str) -> Option<(&str, u32)> {
    let text = text.lines().next()?;
    text.match_indices(':').find_map(|(colon, _)| {
        let (file, rest) = (&text[..colon], &text[colon + 1..]);
        let is_source =
            matches!(FileKind::of(Path::new(file)), Some(FileKind::Script | FileKind::Shader));
        let line = rest.split_once(':')?.0.parse().ok()?;
        (is_source && !file.contains(": ")).then_some((file, line))
    })
}

#[derive(Default)]
pub(super) struct Filter {
    hidden: [bool; 3],
    search: String,
}

impl Filter {
    fn toolbar(&mut self, ui: &Gui, messages: &mut VecDeque<Message>) {
        for (kind, (icon, color, name)) in KINDS.into_iter().enumerate() {
            let color = theme::faded(color, if self.hidden[kind] { 0.3 } else { 1.0 });
            self.hidden[kind] ^= ui.icon_button(icon, color, name);
            ui.same_line_with_spacing(0.0, 1.0);
            let count = messages.iter().filter(|message| message.kind() == kind).count();
            ui.text_disabled(count.to_string());
            ui.same_line_with_spacing(0.0, 10.0);
        }
        ui.set_next_item_width(-(ui.frame_height() + 6.0));
        ui.text_field("Search", &mut self.search);
        ui.mark("search messages");
        ui.same_line();
        if ui.icon_button(Icon::Trash2, theme::MUTED, "Clear the console") {
            messages.clear();
        }
    }
}

pub(super) fn console(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    mut actions: ResMut<Actions>,
    mut filter: Scratch<Filter>,
) {
    let Some(document) = session.document() else { return };
    let Some(_window) = ui.panel(TITLE) else { return };
    // Nothing may log while this is held: the lock is not reentrant.
    let mut messages = messages();
    filter.toolbar(&ui, &mut messages);

    let Some(_list) = ui.child_window("messages").begin() else { return };
    let (search, mut request, mut is_empty) = (filter.search.trim().to_lowercase(), None, true);
    for (index, message) in messages.iter_mut().enumerate() {
        if !filter.hidden[message.kind()] && message.lowercase.contains(&search) {
            let _id = ui.push_id_usize(index);
            (request, is_empty) = (message.draw(&ui).or(request), false);
        }
    }
    if is_empty {
        ui.placeholder(if messages.is_empty() { "No messages" } else { "No message matches" });
    } else if ui.scroll_y() >= ui.scroll_max_y() {
        ui.set_scroll_here_y_with_ratio(1.0);
    }
    drop(messages);
    match request {
        Some(Request::Copy(text)) => ui.set_clipboard_text(text.replace('\0', "")),
        Some(Request::Open(name, line)) => {
            let project = document.project();
            let files = [project.asset_folder(), project.root()].map(|folder| folder.join(&name));
            match files.into_iter().find(|file| file.is_file()) {
                Some(file) => actions.push(Action::OpenSource { file, line: Some(line) }),
                None => log::warn!("the project has no {}", name.display()),
            }
        }
        None => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_place_is_a_source_file_and_a_line_at_the_start() {
        for (text, location) in [
            ("scripts/My Hero.cs:12: script Hero is disabled", Some(("scripts/My Hero.cs", 12))),
            ("C:\\game\\A.cs:3:14: ; expected [CS1002]", Some(("C:\\game\\A.cs", 3))),
            ("glow.wgsl:7:1: no such name", Some(("glow.wgsl", 7))),
            ("said: A.cs:3: hello", None),
            ("first\nA.cs:3: second", None),
            ("A.cs: cannot be read: denied", None),
            ("run.sh:3: hello", None),
        ] {
            assert_eq!(super::source_location(text), location, "{text}");
        }
    }
}
