//! Modal dialogs. One is open at a time, and it reports the user's answer by queueing actions.

mod export;
mod path;
mod play_changes;
mod project;

use std::fmt::Display;
use std::path::PathBuf;

use filbert::ecs::prelude::*;
use imgui::{Key, StyleColor, StyleVar, WindowFlags};

pub(crate) use self::export::ExportDialog;
pub(crate) use self::path::PathDialog;
pub(crate) use self::project::ProjectDialog;
use crate::actions::{AfterClose, Request};
use crate::autosave::Recoverable;
use crate::gui::{Face, dock, theme};
use crate::play::PlayChanges;
use crate::{Actions, Gui};

const BUTTON_WIDTH: f32 = 96.0;

pub(crate) enum Dialog {
    Failure { title: &'static str, cause: String },
    Unsaved { name: String, next: AfterClose },
    ChangedOnDisk { path: PathBuf, then: Option<AfterClose> },
    Path(PathDialog),
    Export(ExportDialog),
    Project(ProjectDialog),
    PlayChanges(PlayChanges),
    Recover(Recoverable),
}

impl Dialog {
    /// An error dialog. The cause is also logged, so that it can be read after the dialog closes.
    pub fn failure(title: &'static str, cause: &dyn Display) -> Self {
        log::error!("{cause}");
        Self::Failure { title, cause: cause.to_string() }
    }

    /// Draws the dialog, and returns whether it should close.
    fn draw(&mut self, ui: &Gui, actions: &mut Actions) -> bool {
        match self {
            Self::Failure { title, cause } => {
                heading(ui, title);
                // A compiler's output may be too long for a dialog. The console has all of it.
                let end = cause.char_indices().nth(1200).map_or(cause.len(), |(end, _)| end);
                ui.label(theme::TEXT, &cause[..end]);
                ui.mark(format_args!("message/{cause}"));
                buttons(ui, ["OK"]) == [true] || ui.is_key_pressed_no_repeat(Key::Enter)
            }
            Self::Unsaved { name, next } => {
                heading(ui, "Save your changes?");
                ui.label(theme::TEXT, &format!("{name} has changes that are not saved."));
                let [discard, cancel, save] = buttons(ui, ["Don't save", "Cancel", "Save"]);
                if save {
                    actions.save(None, Some(next.clone()));
                } else if discard {
                    actions.close(next.clone());
                }
                discard || cancel || save
            }
            Self::ChangedOnDisk { path, then } => {
                heading(ui, "The file has changed");
                let text =
                    format!("Another program has changed {} since it was opened.", path.display());
                ui.label(theme::TEXT, &text);
                ui.label(
                    theme::MUTED,
                    "Loading theirs drops your edits; keeping yours overwrites the file.",
                );
                let [reload, cancel, replace] = buttons(ui, ["Load theirs", "Cancel", "Keep mine"]);
                if replace {
                    actions.save(Some(path.clone()), then.take());
                } else if reload {
                    actions.close(AfterClose::Open(path.clone()));
                }
                reload || cancel || replace
            }
            Self::Path(dialog) => dialog.draw(ui, actions),
            Self::Export(dialog) => dialog.draw(ui),
            Self::Project(dialog) => dialog.draw(ui, actions),
            Self::PlayChanges(changes) => play_changes::draw(ui, changes, actions),
            Self::Recover(recoverable) => {
                heading(ui, "Recover your work?");
                ui.label(theme::TEXT, &recoverable.describe());
                ui.label(theme::MUTED, &recoverable.path().display().to_string());
                let [discard, later, recover] = buttons(ui, ["Discard", "Later", "Recover"]);
                if recover {
                    actions.request(Request::Recover(recoverable.clone()));
                } else if discard {
                    actions.request(Request::DiscardAutosave(recoverable.clone()));
                }
                discard || later || recover
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Dialogs(Option<Dialog>);

impl Dialogs {
    pub fn show(&mut self, dialog: Dialog) {
        self.0 = Some(dialog);
    }

    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// Whether the open dialog is waiting for work in the background.
    pub fn is_working(&self) -> bool {
        matches!(&self.0, Some(Dialog::Export(export)) if export.is_working())
    }
}

pub(crate) fn dialog(
    ui: NonSendMut<Gui>,
    mut dialogs: ResMut<Dialogs>,
    mut actions: ResMut<Actions>,
) {
    let Some(dialog) = &mut dialogs.0 else { return };
    ui.open_popup("dialog");
    let width = match dialog {
        Dialog::PlayChanges(changes) if !changes.0.is_empty() => 800.0,
        Dialog::Path(_) | Dialog::Project(_) => 620.0,
        _ => 480.0,
    };
    dock::centre_next_window(&ui, width);
    let style = (
        ui.push_style_var(StyleVar::WindowPadding([18.0, 16.0])),
        ui.push_style_var(StyleVar::WindowRounding(8.0)),
        ui.push_style_color(StyleColor::Border, theme::RAISED),
    );
    let flags = WindowFlags::NO_TITLE_BAR | WindowFlags::NO_RESIZE | WindowFlags::NO_MOVE;
    let popup = ui.modal_popup_config("dialog").flags(flags).begin_popup();
    drop(style);
    if popup.is_some()
        && (dialog.draw(&ui, &mut actions) || ui.is_key_pressed_no_repeat(Key::Escape))
    {
        ui.close_current_popup();
        dialogs.0 = None;
    }
}

fn heading(ui: &Gui, text: &str) {
    let _bold = ui.push_face(Face::Bold);
    ui.text(text);
    ui.spacing();
}

/// Draws a right-aligned row of buttons, the last of which is the primary one. Returns whether each
/// was clicked.
fn buttons<const N: usize>(ui: &Gui, labels: [&'static str; N]) -> [bool; N] {
    ui.dummy([0.0, 6.0]);
    let width = N as f32 * (BUTTON_WIDTH + 6.0) - 6.0;
    ui.dummy([0.0, 0.0]);
    ui.same_line_with_pos(ui.content_region_max()[0] - width);
    std::array::from_fn(|index| {
        if index > 0 {
            ui.same_line();
        }
        ui.text_button(labels[index], BUTTON_WIDTH, index == N - 1)
    })
}
