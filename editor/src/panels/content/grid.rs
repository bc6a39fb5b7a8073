//! The files, as rows of tiles.

use std::path::{Path, PathBuf};

use filbert::glam::{Vec2, vec2};
use imgui::{MouseButton, StyleVar};

use super::{Content, Item, Listing};
use crate::edit::FileEdit;
use crate::gui::{Face, theme};
use crate::panels::drag_drop;
use crate::panels::file_type::FileType;
use crate::{Edit, Rect};

/// The minimum size of a tile. Tiles widen to fill their row.
const TILE: Vec2 = vec2(92.0, 80.0);
const CAPTION: f32 = 22.0;

impl Content<'_> {
    pub(super) fn grid(&mut self, Listing { items, problem, search, .. }: &Listing) {
        let (ui, folder) = (self.ui, self.browser.folder.clone());
        if let Some(_grid) = ui.child_window("files").begin() {
            match problem {
                Some(problem) => ui.placeholder(problem),
                None if !items.is_empty() => self.rows(items),
                None if search.is_empty() => ui.placeholder("This folder is empty"),
                None => ui.placeholder("No file has such a name"),
            }
            let is_bare = ui.is_window_hovered() && !ui.is_any_item_hovered();
            if is_bare && ui.is_mouse_released(MouseButton::Right) && self.is_writable() {
                ui.open_popup("create");
            }
            ui.popup("create", || self.create_menu());
        }
        ui.mark("files");
        if search.is_empty() {
            self.receive_into(&folder);
        }
    }

    fn rows(&mut self, items: &[Item]) {
        let (ui, room) = (self.ui, self.ui.content_region_avail()[0]);
        let columns = ((room / TILE.x) as usize).max(1);
        let size = vec2((room / columns as f32).floor().max(1.0), TILE.y);
        if self.browser.needs_scroll
            && let Some(place) =
                items.iter().position(|it| Some(&*it.path) == self.browser.selected())
        {
            let top = (place / columns) as f32 * (TILE.y + ui.clone_style().item_spacing[1]);
            ui.set_scroll_y(ui.scroll_y().max(top + TILE.y - ui.window_size()[1]).min(top));
            self.browser.needs_scroll = false;
        }
        ui.visible_rows(items.len().div_ceil(columns), |row| {
            for (column, item) in items[row * columns..].iter().take(columns).enumerate() {
                if column > 0 {
                    ui.same_line_with_spacing(0.0, 0.0);
                }
                let _id = ui.push_id(item.path.to_string_lossy());
                self.tile(item, size);
            }
        });
    }

    fn tile(&mut self, item: &Item, size: Vec2) {
        let (ui, area) = (self.ui, self.ui.next_rect(size));
        let caption =
            Rect { min: vec2(area.min.x + 2.0, area.max.y - CAPTION), max: area.max - 2.0 };
        if self.browser.renaming.as_ref().is_some_and(|renaming| renaming.path == item.path) {
            self.picture(item, area, Some(theme::faded(theme::ACCENT, 0.22)));
            let _group = ui.begin_group();
            ui.dummy([size.x, size.y - CAPTION - ui.clone_style().item_spacing[1]]);
            return self.name_field(size.x);
        }
        let clicked = ui.invisible_button("tile", size.to_array());
        ui.mark(format_args!("file/{}", item.name));
        let is_hovered = ui.is_item_hovered();
        let background = match self.browser.selected() == Some(&item.path) {
            true => Some(theme::faded(theme::ACCENT, 0.22)),
            false => (is_hovered || ui.is_item_active()).then_some(theme::RAISED),
        };
        self.picture(item, area, background);
        let is_open = self.document.path() == Some(&item.path);
        ui.paint_centred(caption, if is_open { theme::ACCENT } else { theme::TEXT }, &item.name);
        if is_hovered {
            let inner = item.path.strip_prefix(&self.browser.root).unwrap_or(&item.path);
            let kind = item.kind.caption().map(|name| format!("\n{name}")).unwrap_or_default();
            ui.hint(&format!("{}{kind}", filbert_files::paths::with_slashes(inner)));
        }

        let is_opened = is_hovered && ui.is_mouse_double_clicked(MouseButton::Left);
        if clicked || ui.is_item_clicked_with_button(MouseButton::Right) {
            self.browser.selected = Some(item.path.clone());
        }
        // Clicking a folder keeps the selection, so that the user can browse to a file and drag it
        // to the selected entity's inspector.
        if clicked && item.kind != FileType::Folder {
            self.selection.set(None);
        }
        let assets = self.document.assets();
        drag_drop::FILE.drag_source(ui, &item.name, || (assets.id_of(&item.path), item.kind));
        if item.kind == FileType::Folder {
            self.receive_into(&item.path);
        }
        if let Some(_menu) = ui.begin_popup_context_item() {
            self.menu(item);
        }
        if is_opened {
            self.open(item);
        }
    }

    fn picture(&mut self, item: &Item, tile: Rect, background: Option<theme::Rgba>) {
        background.into_iter().for_each(|color| self.ui.paint_box(tile, color));
        let area =
            Rect { min: tile.min + vec2(12.0, 5.0), max: tile.max - vec2(12.0, CAPTION + 2.0) };
        let _large = self.ui.push_face(Face::Large);
        self.thumbnails.paint_file(self.ui, &item.path, area);
    }

    fn menu(&mut self, item: &Item) {
        let (ui, is_movable) = (self.ui, self.is_movable(item));
        ui.close_on_escape();
        if ui.command("Open", "Enter", false, true) {
            self.open(item);
        }
        if !self.browser.search.is_empty() && ui.command("Show in its folder", "", false, true) {
            self.browser.reveal(&item.path);
        }
        if ui.command("Rename", "F2", false, is_movable) {
            self.browser.start_renaming(item.path.clone());
        }
        if ui.command("Move to the trash", "Delete", false, is_movable) {
            self.delete(item);
        }
    }

    /// Enter or a click elsewhere keeps what was typed, and Escape brings the old name back.
    fn name_field(&mut self, width: f32) {
        let (ui, Some(renaming)) = (self.ui, &mut self.browser.renaming) else { return };
        let padding = [4.0, (CAPTION - ui.text_line_height()) / 2.0];
        let _as_tall_as_a_caption = ui.push_style_var(StyleVar::FramePadding(padding));
        ui.set_next_item_width(width);
        if !std::mem::replace(&mut renaming.has_focus, true) {
            ui.set_keyboard_focus_here();
        }
        ui.rename_field("Name", &mut renaming.text);
        ui.mark("file name");
        if !ui.is_item_deactivated() {
            return;
        }
        match renamed(&renaming.path, &renaming.text) {
            Ok(to) if to == renaming.path => {}
            Ok(to) => {
                let from = renaming.path.clone();
                let class = super::creating::rename_class(&from, &to);
                self.edits.push(Edit::File(FileEdit::Move { from, to }));
                self.edits.extend(class.map(Edit::File));
                self.edits.describe("rename file");
                self.browser.needs_scroll = true;
            }
            Err(cause) => log::warn!("{cause}"),
        }
        self.browser.renaming = None;
    }
}

/// The path after a rename. A file keeps its extension, whether or not the user typed it.
fn renamed(path: &Path, typed: &str) -> Result<PathBuf, String> {
    let name = typed.trim();
    if name.is_empty() || name.starts_with('.') {
        return Err(format!("{name:?} cannot be a file's name: it would be hidden"));
    }
    filbert_files::names::check(name)?;
    let new = path.with_file_name(name);
    Ok(match path.extension().filter(|_| !path.is_dir()) {
        Some(extension) if new.extension() != Some(extension) => {
            new.with_added_extension(extension)
        }
        _ => new,
    })
}
