//! The dialog for opening and saving files. The editor draws it itself, so that it works on any
//! desktop.

use std::path::{Path, PathBuf};

use filbert::assets::{FileKind, SCENE_EXTENSION, check_new_path};
use filbert_files::paths;
use imgui::{MouseButton, StyleColor};
use lucide_icons::Icon;

use super::{buttons, heading};
use crate::actions::{AfterClose, Request};
use crate::files::{Entry, list_folder};
use crate::gui::theme;
use crate::{Action, Actions, Gui};

const INPUT_EXTENSION: &str = "input";

enum Purpose {
    Open,
    SaveInput,
    Save { is_foreign: bool, then: Option<AfterClose> },
}

pub(crate) struct PathDialog {
    purpose: Purpose,
    folder: PathBuf,
    entries: Vec<Entry>,
    /// A name in `folder`, or any path.
    typed: String,
    problem: Option<String>,
    /// The existing file that the user has been asked about replacing.
    replacing: Option<PathBuf>,
    wants_focus: bool,
}

impl PathDialog {
    pub fn open(folder: Option<&Path>) -> Self {
        Self::new(Purpose::Open, folder, String::new())
    }

    pub fn save(
        folder: Option<&Path>,
        name: &str,
        is_foreign: bool,
        then: Option<AfterClose>,
    ) -> Self {
        let name = Path::new(name).with_extension(SCENE_EXTENSION).display().to_string();
        Self::new(Purpose::Save { is_foreign, then }, folder, name)
    }

    pub fn save_input(folder: &Path, scene: &str) -> Self {
        let name = Path::new(scene).with_extension(INPUT_EXTENSION).display().to_string();
        Self::new(Purpose::SaveInput, Some(folder), name)
    }

    fn new(purpose: Purpose, folder: Option<&Path>, typed: String) -> Self {
        let mut dialog = Self {
            purpose,
            folder: PathBuf::new(),
            entries: Vec::new(),
            typed,
            problem: None,
            replacing: None,
            wants_focus: true,
        };
        dialog.enter(folder.filter(|folder| folder.is_dir()).unwrap_or(Path::new(".")));
        dialog
    }

    fn enter(&mut self, folder: &Path) {
        let is_opening = matches!(self.purpose, Purpose::Open);
        let is_wanted = |entry: &Entry| match entry.kind {
            _ if entry.is_folder => true,
            _ if matches!(self.purpose, Purpose::SaveInput) => is_input(&entry.path),
            Some(FileKind::Scene) => true,
            Some(FileKind::Project | FileKind::HazelProject | FileKind::HazelScene) => is_opening,
            _ => false,
        };
        self.replacing = None;
        match paths::canonical(folder).and_then(|folder| Ok((list_folder(&folder)?, folder))) {
            Ok((entries, folder)) => {
                self.entries = other_drives(&folder).chain(entries).filter(is_wanted).collect();
                (self.folder, self.problem) = (folder, None);
            }
            Err(cause) => self.problem = Some(format!("{}: {cause}", folder.display())),
        }
    }

    /// Draws the dialog, and returns whether it should close.
    pub fn draw(&mut self, ui: &Gui, actions: &mut Actions) -> bool {
        let is_opening = matches!(self.purpose, Purpose::Open);
        let title = match self.purpose {
            Purpose::Open => "Open a project or a scene",
            Purpose::Save { .. } => "Save the scene as",
            Purpose::SaveInput => "Save the recorded input as",
        };
        heading(ui, title);
        if let Purpose::Save { is_foreign: true, .. } = self.purpose {
            ui.label(theme::MUTED, "The original is another engine's file, and stays as it is.");
        }
        self.folder_bar(ui);
        let mut confirmed = self.listing(ui);

        if std::mem::take(&mut self.wants_focus) {
            ui.set_keyboard_focus_here();
        }
        ui.set_next_item_width(-f32::MIN_POSITIVE);
        if ui.text_field("A file's name, or a whole path", &mut self.typed) {
            (self.problem, self.replacing) = (None, None);
        }
        ui.mark("path");
        confirmed |= ui.is_key_pressed_no_repeat(imgui::Key::Enter);
        if let Some(problem) = &self.problem {
            ui.label(if self.replacing.is_some() { theme::WARNING } else { theme::ERROR }, problem);
            ui.mark(format_args!("message/{problem}"));
        }

        let verb = match &self.replacing {
            _ if is_opening => "Open",
            Some(_) => "Replace",
            None => "Save",
        };
        let [cancel, confirm] = buttons(ui, ["Cancel", verb]);
        cancel || ((confirmed || confirm) && self.confirm(actions))
    }

    fn folder_bar(&mut self, ui: &Gui) {
        if ui.icon_button(Icon::ArrowUp, theme::TEXT, "Parent folder") {
            self.enter(&self.folder.join(".."));
        }
        ui.same_line();
        if ui.icon_button(Icon::House, theme::TEXT, "Home folder") {
            self.enter(&std::env::home_dir().unwrap_or_default());
        }
        ui.same_line();
        let area = ui.next_rect([ui.content_region_avail()[0], ui.frame_height()]);
        let folder = self.folder.display().to_string();
        ui.paint_line(area, None, theme::MUTED, &folder);
        ui.dummy(area.size().to_array());
        ui.hint(&folder);
    }

    /// Draws the folder's entries, and returns whether a file was double-clicked.
    fn listing(&mut self, ui: &Gui) -> bool {
        let mut clicked = None;
        let background = ui.push_style_color(StyleColor::ChildBg, theme::SUNKEN);
        let height = (ui.io().display_size[1] - 300.0).clamp(60.0, 280.0);
        ui.child_window("files").size([0.0, height]).border(true).build(|| {
            ui.visible_rows(self.entries.len(), |index| {
                let entry = &self.entries[index];
                if ui.row(index, Some(entry.icon()), &entry.name, entry.name == self.typed) {
                    clicked = Some(entry.clone());
                }
            });
        });
        drop(background);
        let Some(entry) = clicked else { return false };
        let is_double = ui.is_mouse_double_clicked(MouseButton::Left);
        if entry.is_folder && is_double {
            self.enter(&entry.path);
        } else if !entry.is_folder && self.typed != entry.name {
            (self.typed, self.problem, self.replacing) = (entry.name, None, None);
        }
        is_double && !entry.is_folder
    }

    /// Acts on the typed path, and returns whether the dialog should close.
    fn confirm(&mut self, actions: &mut Actions) -> bool {
        self.wants_focus = true;
        let typed = typed_path(&self.typed);
        let (is_blank, mut path) = (typed.as_os_str().is_empty(), self.folder.join(typed));
        if path.is_dir() && !is_blank {
            self.enter(&path);
            self.typed.clear();
            return false;
        }
        match self.purpose {
            Purpose::SaveInput if !is_input(&path) => _ = path.add_extension(INPUT_EXTENSION),
            Purpose::Save { .. } if FileKind::of(&path) != Some(FileKind::Scene) => {
                path.add_extension(SCENE_EXTENSION);
            }
            _ => {}
        }
        let problem = match &mut self.purpose {
            // With no name, the folder itself is the project.
            Purpose::Open if path.exists() => {
                actions.push(Action::Open(path));
                return true;
            }
            Purpose::Open => format!("{} does not exist.", path.display()),
            Purpose::Save { .. } if is_blank => "Give the scene a name.".into(),
            Purpose::SaveInput if is_blank => "Give the file a name.".into(),
            _ if let Err(error) = check_new_path(&path) => format!("{}.", error.cause()),
            Purpose::SaveInput => {
                if !path.exists() || self.replacing.as_ref() == Some(&path) {
                    actions.request(Request::WriteInput(path));
                    return true;
                }
                self.ask_to_replace(path)
            }
            Purpose::Save { then, .. } => {
                if !path.exists() || self.replacing.as_ref() == Some(&path) {
                    actions.save(Some(path), then.take());
                    return true;
                }
                self.ask_to_replace(path)
            }
        };
        self.problem = Some(problem);
        false
    }

    fn ask_to_replace(&mut self, path: PathBuf) -> String {
        format!("{} exists already. Replace it?", self.replacing.insert(path).display())
    }
}

/// On Windows no folder holds the drives, so the top of each drive lists the others.
fn other_drives(folder: &Path) -> impl Iterator<Item = Entry> {
    let letters = ('A'..='Z').filter(|_| cfg!(windows) && folder.parent().is_none());
    let names = letters.map(|letter| format!("{letter}:\\"));
    let drives =
        names.map(|name| Entry { path: (&name).into(), name, is_folder: true, kind: None });
    drives.filter(move |drive| drive.path != folder && drive.path.is_dir())
}

fn is_input(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == INPUT_EXTENSION)
}

/// Parses a typed or pasted path, which may be quoted or start with `~`.
pub(super) fn typed_path(text: &str) -> PathBuf {
    let typed = Path::new(text.trim().trim_matches('"'));
    match (typed.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => typed.to_owned(),
    }
}
