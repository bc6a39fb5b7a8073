//! Asks where and for which platform to export the project, and waits while that is done.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use filbert::Error;
use filbert::assets::Project;
use filbert::export::Platform;
use imgui::Key;

use super::path::typed_path;
use super::{buttons, heading};
use crate::export::{Export, has_crate};
use crate::gui::theme;
use crate::{Document, Gui};

pub(crate) struct ExportDialog {
    project: Box<Project>,
    player: Option<PathBuf>,
    is_saved: bool,
    has_crate: bool,
    folder: String,
    /// The platform to export for. `None` is this one, if it is not among the others.
    target: Option<Platform>,
    wants_focus: bool,
    state: State,
}

enum State {
    Asking { problem: Option<String> },
    Working(JoinHandle<Result<PathBuf, Error>>),
    Done(PathBuf),
}

impl ExportDialog {
    pub fn new(document: &Document, player: Option<PathBuf>) -> Self {
        let project = document.project();
        // Don't write into another engine's project folder.
        let folder = if project.is_read_only() { "../export" } else { "export" };
        Self {
            project: Box::new(project.clone()),
            player,
            is_saved: document.is_saved(),
            has_crate: has_crate(project),
            folder: folder.to_owned(),
            target: Platform::ALL.into_iter().find(|it| it.is_current()),
            wants_focus: true,
            state: State::Asking { problem: None },
        }
    }

    pub fn is_working(&self) -> bool {
        matches!(self.state, State::Working(_))
    }

    /// Draws the dialog, and returns whether it should close.
    pub fn draw(&mut self, ui: &Gui) -> bool {
        heading(ui, "Export the game");
        self.collect();
        let has_entered = ui.is_key_pressed_no_repeat(Key::Enter);
        match &self.state {
            State::Asking { .. } => return self.ask(ui, has_entered),
            State::Working(_) if self.has_crate => {
                ui.label(theme::TEXT, "Building and exporting… The first build takes minutes.");
            }
            State::Working(_) => ui.label(theme::TEXT, "Exporting…"),
            State::Done(game) => {
                message(ui, theme::TEXT, &format!("Exported {}", game.display()));
                if cfg!(windows) && self.target == Some(Platform::LinuxX64) {
                    ui.label(theme::WARNING, "On Linux, first run: chmod +x game");
                }
            }
        }
        // If the dialog is hidden, the export continues and reports to the console.
        buttons(ui, [if self.is_working() { "Hide" } else { "OK" }]) == [true] || has_entered
    }

    fn ask(&mut self, ui: &Gui, has_entered: bool) -> bool {
        ui.label(theme::MUTED, "A new folder or an earlier export, from the project's folder.");
        if std::mem::take(&mut self.wants_focus) {
            ui.set_keyboard_focus_here();
        }
        ui.set_next_item_width(-f32::MIN_POSITIVE);
        ui.text_field("The game's folder", &mut self.folder);
        ui.mark("path");
        self.choose_target(ui);
        if !self.is_saved {
            message(ui, theme::WARNING, "The scene's unsaved changes will be left out.");
        }
        if let State::Asking { problem: Some(problem) } = &self.state {
            message(ui, theme::ERROR, problem);
        }
        let [cancel, confirm] = buttons(ui, ["Cancel", "Export"]);
        if confirm || has_entered {
            self.state = self.start();
        }
        cancel
    }

    fn choose_target(&mut self, ui: &Gui) {
        ui.align_text_to_frame_padding();
        ui.text("Platform");
        for platform in Platform::ALL {
            ui.same_line();
            ui.radio_button(platform.to_string(), &mut self.target, Some(platform));
            ui.mark(format_args!("target/{platform}"));
        }
    }

    fn start(&self) -> State {
        if self.project.file().is_none() {
            return State::Asking { problem: Some("This scene belongs to no project.".into()) };
        }
        let out = self.project.root().join(typed_path(&self.folder));
        let export = Export::new(&self.project, self.player.as_deref(), false);
        let target = self.target;
        State::Working(thread::spawn(move || {
            (target.into_iter().try_fold(export, Export::for_target))
                .and_then(|export| export.run_quietly(&out))
                .inspect(|game| log::info!("Exported {}", game.display()))
                .inspect_err(|error| log::error!("{error}"))
        }))
    }

    fn collect(&mut self) {
        let state = std::mem::replace(&mut self.state, State::Asking { problem: None });
        self.state = match state {
            State::Working(work) if work.is_finished() => {
                self.wants_focus = true;
                match work.join().expect("waiting for a process doesn't panic") {
                    Ok(game) => State::Done(game),
                    // A compiler's output may be too long for a dialog. The console has all of it.
                    Err(error) => State::Asking {
                        problem: Some(error.to_string().chars().take(800).collect()),
                    },
                }
            }
            state => state,
        };
    }
}

fn message(ui: &Gui, color: [f32; 4], text: &str) {
    ui.label(color, text);
    ui.mark(format_args!("message/{text}"));
}
