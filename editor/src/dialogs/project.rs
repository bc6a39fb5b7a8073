//! The dialog that creates a project from a template.

use clap::ValueEnum;
use filbert::glam::vec2;

use super::path::typed_path;
use super::{buttons, heading};
use crate::gui::theme;
use crate::{Action, Actions, Gui, Rect, Template};

pub(crate) struct ProjectDialog {
    template: Template,
    folder: String,
    problem: Option<String>,
    wants_focus: bool,
}

impl ProjectDialog {
    pub fn new() -> Self {
        let mut names = (1..).map(|number| match number {
            1 => "~/my-game".to_owned(),
            _ => format!("~/my-game-{number}"),
        });
        let folder = names.find(|name| !typed_path(name).exists()).unwrap_or_default();
        Self { template: Template::default(), folder, problem: None, wants_focus: true }
    }

    /// Draws the dialog, and returns whether it should close.
    pub fn draw(&mut self, ui: &Gui, actions: &mut Actions) -> bool {
        heading(ui, "New project");
        ui.label(theme::MUTED, "Template");
        for (index, &template) in Template::value_variants().iter().enumerate() {
            let Some(value) = template.to_possible_value() else { continue };
            if ui.row(index, None, value.get_name(), template == self.template) {
                (self.template, self.wants_focus) = (template, true);
            }
            ui.mark(format_args!("template/{}", value.get_name()));
            let about = value.get_help().map(ToString::to_string).unwrap_or_default();
            let row = ui.item_rect();
            ui.paint_line(
                Rect { min: row.min + vec2(96.0, 0.0), ..row },
                None,
                theme::MUTED,
                &about,
            );
        }
        ui.spacing();
        ui.label(theme::MUTED, "Folder, which is made if need be, and names the project");
        if std::mem::take(&mut self.wants_focus) {
            ui.set_keyboard_focus_here();
        }
        ui.set_next_item_width(-f32::MIN_POSITIVE);
        if ui.text_field("A whole path", &mut self.folder) {
            self.problem = None;
        }
        ui.mark("path");
        if let Some(problem) = &self.problem {
            ui.label(theme::ERROR, problem);
            ui.mark(format_args!("message/{problem}"));
        }
        let [cancel, create] = buttons(ui, ["Cancel", "Create"]);
        let is_confirmed = create || ui.is_key_pressed_no_repeat(imgui::Key::Enter);
        cancel || is_confirmed && self.create(actions)
    }

    fn create(&mut self, actions: &mut Actions) -> bool {
        let folder = typed_path(&self.folder);
        self.wants_focus = true;
        self.problem = match folder.as_os_str().is_empty() {
            true => Some("Give the project a folder.".into()),
            false => self.template.create(&folder).err().map(|error| error.to_string()),
        };
        if self.problem.is_none() {
            actions.push(Action::Open(folder));
        }
        self.problem.is_none()
    }
}
