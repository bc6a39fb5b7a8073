//! The row above the files: back, breadcrumbs, search, create and the trash.

use std::path::{Path, PathBuf};

use imgui::StyleColor;
use lucide_icons::Icon;

use super::Content;
use crate::Edit;
use crate::edit::FileEdit;
use crate::files::free_path;
use crate::gui::theme;
use crate::panels::file_type::FileType;
use crate::trash::Trash;

const GAP: f32 = 2.0;

impl Content<'_> {
    pub(super) fn toolbar(&mut self) {
        let ui = self.ui;
        let lit = |is_enabled| theme::faded(theme::TEXT, if is_enabled { 1.0 } else { 0.3 });
        if ui.icon_button(Icon::ArrowLeft, lit(!self.browser.visited.is_empty()), "Back") {
            self.go_back();
        }
        let end = ui.content_region_max()[0];
        let search_width = (end * 0.27).clamp(60.0, 200.0).round();
        let search_start = end - 2.0 * (ui.frame_height() + GAP) - search_width;
        ui.same_line_with_spacing(0.0, GAP);
        self.breadcrumbs(search_start - ui.cursor_pos()[0]);

        ui.same_line_with_pos(search_start);
        ui.set_next_item_width(search_width);
        ui.text_field("Search", &mut self.browser.search);
        ui.mark("search files");

        let _fixed = ui.begin_disabled(!self.is_writable());
        ui.same_line_with_spacing(0.0, GAP);
        if ui.icon_button(Icon::Plus, theme::TEXT, "New file or folder") {
            ui.open_popup("create");
        }
        ui.popup("create", || self.create_menu());
        ui.same_line_with_spacing(0.0, GAP);
        if ui.icon_button(Icon::Trash2, theme::MUTED, "Trash") {
            self.browser.trashed = Trash::of(self.document.project()).list();
            ui.open_popup("trash");
        }
        ui.popup("trash", || self.trash_menu());
    }

    /// Draws the last components of the folder's path, as many as fit in `room`.
    fn breadcrumbs(&mut self, mut room: f32) {
        let (ui, browser) = (self.ui, &*self.browser);
        let slash = ui.calc_text_size("/")[0] + 2.0 * GAP;
        let mut trail: Vec<(PathBuf, String, f32)> = Vec::new();
        for step in browser.folder.ancestors().take_while(|step| step.starts_with(&browser.root)) {
            let name = match step == browser.root {
                true => self.document.project().name().into(),
                false => step.file_name().unwrap_or_default().to_string_lossy(),
            };
            let width = ui.calc_text_size(ui.fit(&name, 140.0))[0].ceil() + 12.0;
            if width + slash > room && !trail.is_empty() {
                break;
            }
            trail.push((step.to_owned(), name.into_owned(), width.min(room - GAP).max(1.0)));
            room -= width + slash;
        }
        let _flat = ui.push_style_color(StyleColor::Button, theme::CLEAR);
        for (index, (step, name, width)) in trail.into_iter().rev().enumerate() {
            let _id = ui.push_id_usize(index);
            if index > 0 {
                ui.same_line_with_spacing(0.0, GAP);
                ui.text_disabled("/");
                ui.same_line_with_spacing(0.0, GAP);
            }
            let clicked = ui.button_with_size("##step", [width, 0.0]);
            let color = if step == self.browser.folder { theme::TEXT } else { theme::MUTED };
            ui.paint_centred(ui.item_rect(), color, &name);
            let inner = step.strip_prefix(&self.browser.root).unwrap_or(Path::new(""));
            ui.mark(format_args!("crumb/{}", filbert_files::paths::with_slashes(inner)));
            self.receive_into(&step);
            if clicked {
                self.browser.enter(step);
            }
        }
    }

    fn trash_menu(&mut self) {
        let (ui, project) = (self.ui, self.document.project());
        ui.close_on_escape();
        ui.dummy([260.0, 0.0]);
        if self.browser.trashed.is_empty() {
            return ui.text_disabled("The trash is empty");
        }
        ui.text_disabled("Click a file to restore it");
        let (trashed, mut restored) = (&self.browser.trashed, None);
        ui.visible_rows(trashed.len(), |index| {
            let (item, icon) = (&trashed[index], FileType::of(&trashed[index].path).icon().0);
            if ui.row(index, Some(icon), &item.origin.to_string_lossy(), false) {
                restored = Some((item.path.clone(), free_path(&project.root().join(&item.origin))));
            }
        });
        if let Some((from, to)) = restored {
            self.browser.reveal(&to);
            self.edits.push(Edit::File(FileEdit::Move { from, to }));
            self.edits.describe("restore file");
        }
        ui.separator();
        let confirmation = ui.begin_menu("Empty the trash");
        if confirmation.is_none() {
            ui.mark("menu/Empty the trash");
        } else if ui.command("Delete these files for good", "", false, true)
            && let Err(cause) = Trash::of(project).empty()
        {
            log::error!("the trash cannot be emptied: {cause}");
        }
    }
}
