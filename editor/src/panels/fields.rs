//! The inspector's property rows, for panels that edit a Rust value of their own.

use std::path::PathBuf;

use filbert::ecs::prelude::*;
use filbert::ecs::reflect::Shape;
use filbert::scene::AssetId;

use super::Thumbnails;
use super::drag_drop::receive_file;
use super::file_type::FileType;
use super::inspector::form::{Form, FormState};
use crate::gui::{Face, theme};
use crate::{Document, Gui};

/// What a panel's rows keep from one frame to the next.
#[derive(Default)]
pub(super) struct FieldState {
    form: FormState,
    /// The choices in the file list that is open.
    files: Vec<(PathBuf, FileType)>,
}

pub(super) struct Fields<'a> {
    pub ui: &'a Gui,
    pub document: &'a Document,
    pub thumbnails: &'a mut Thumbnails,
    pub memory: &'a mut FieldState,
}

impl Fields<'_> {
    fn form<'a>(&'a mut self, widget_name: &'a str) -> Form<'a> {
        Form::new(self.ui, self.document, self.thumbnails, &mut self.memory.form, widget_name)
    }

    /// Draws a row for each field of a struct whose name `is_shown` accepts. Returns whether any
    /// changed.
    pub fn edit<T: Reflect>(
        &mut self,
        widget_name: &str,
        target: &mut T,
        is_shown: impl Fn(&str) -> bool,
    ) -> bool {
        let (_id, Shape::Struct(shape)) = (self.ui.push_id(widget_name), T::shape()) else {
            return false;
        };
        let shown: Vec<_> = shape.fields.iter().filter(|it| is_shown(&it.name)).cloned().collect();
        let (value, mut form) = (target.to_value(), self.form(widget_name));
        form.fields(&shown, &value);
        let Some(value) = form.outcome(&value) else { return false };
        T::from_value(&value)
            .map(|new| *target = new)
            .inspect_err(|error| log::error!("{error}"))
            .is_ok()
    }

    /// Starts a row, and sizes the next widget to fill it.
    pub fn label(&mut self, label: &str, tooltip: &str) {
        self.form("").label(label, tooltip);
        self.ui.set_next_item_width(self.ui.content_region_avail()[0].max(1.0));
    }

    pub fn heading(&self, title: &str) {
        self.ui.dummy([0.0, 4.0]);
        let _face = self.ui.push_face(Face::Bold);
        self.ui.text_colored(theme::TEXT, title);
    }

    /// Draws a drop-down list of the project's files of these types, which is also a drop target.
    /// Returns the file that was chosen or dropped.
    pub fn file(
        &mut self,
        widget_name: &str,
        current: &str,
        types: &[FileType],
    ) -> Option<(AssetId, FileType)> {
        let (ui, project, files) = (self.ui, self.document.project(), &mut self.memory.files);
        let (_id, mut chosen) = (ui.push_id(widget_name), None);
        ui.drop_down(current, || {
            if ui.is_window_appearing() {
                let all = project.asset_files().into_iter().map(|it| (FileType::of(&it), it));
                *files =
                    all.filter(|it| types.contains(&it.0)).map(|(kind, it)| (it, kind)).collect();
            }
            if files.is_empty() {
                ui.text_disabled("The project has none");
            }
            ui.visible_rows(files.len(), |index| {
                let (path, kind) = &files[index];
                let name = filbert_files::paths::with_slashes(
                    path.strip_prefix(project.root()).unwrap_or(path),
                );
                if ui.row(index, Some(kind.icon().0), &name, name == current) {
                    chosen = Some((self.document.assets().id_of(path), *kind));
                }
            });
        });
        ui.mark(widget_name);
        receive_file(ui, |kind| types.contains(&kind)).or(chosen)
    }
}

/// A value from a file that is being dragged or typed, with the id of its widget. It lets the file
/// be written once, when the widget is released.
pub(super) struct PendingEdit<T>(Option<(T, Option<u32>)>);

impl<T> Default for PendingEdit<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone + PartialEq> PendingEdit<T> {
    /// Lets `draw` change the value. Returns the new value when it is time to save it.
    pub fn edit(&mut self, ui: &Gui, saved: &T, draw: impl FnOnce(&mut T) -> bool) -> Option<T> {
        let mut value = self.0.as_ref().map_or(saved, |(value, _)| value).clone();
        if draw(&mut value) {
            self.0 = Some((value, ui.active_widget()));
        }
        let is_done =
            |(_, widget): &mut (T, Option<u32>)| widget.is_none() || *widget != ui.active_widget();
        self.0.take_if(is_done).map(|(value, _)| value).filter(|value| value != saved)
    }
}
