//! Slots that refer to an asset or to another entity, and the lists that fill them.

use std::path::{Path, PathBuf};

use filbert::assets::TextAsset;
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::Value;
use filbert::glam::vec2;
use filbert::scene::{AssetId, AssetKind, DataAsset, StableId, kind};
use lucide_icons::Icon;

use super::form::Form;
use crate::files::list_tree;
use crate::gui::theme;
use crate::panels::file_type::FileType;
use crate::panels::{create, drag_drop};
use crate::selection::{display_name, find};
use crate::{Gui, Rect};

const WIDTH: f32 = 260.0;
const MAX_ROWS: usize = 12;

/// The popup list that is open. There may be very many choices, so they are gathered only when it
/// opens, and filtered only when the search changes.
#[derive(Default)]
pub(super) struct Picker {
    search: String,
    choices: Vec<Choice>,
    found: Vec<usize>,
}

struct Choice {
    label: String,
    target: Target,
}

#[derive(Clone)]
enum Target {
    Nothing,
    Entity(Entity),
    File(PathBuf),
}

impl Form<'_> {
    pub fn asset(&mut self, kind: &'static str, bits: u128) {
        let (ui, assets) = (self.ui, self.document.assets());
        let is_mixed = self.is_mixed(&Value::Asset(bits));
        let id = Some(AssetId::from_u128(bits)).filter(|&id| id != AssetId::NONE && !is_mixed);
        let side = ui.frame_height();
        let width = if id.is_some() { self.room() - side - 2.0 } else { self.room() };
        let clicked = ui.invisible_button("slot", [width.max(1.0), side]);
        let area = ui.item_rect();
        ui.paint_box(area, if ui.is_item_hovered() { theme::RAISED } else { theme::SUNKEN });
        ui.mark(&self.widget_name);
        match id {
            Some(id) => self.paint_asset(id, area),
            None if is_mixed => _ = self.cover_mixed(area),
            None => {
                let text = Rect { min: area.min + vec2(7.0, 0.0), ..area };
                ui.paint_line(text, None, theme::MUTED, "None");
                let kind = DataAsset::class_in_kind(kind).unwrap_or(kind);
                ui.hint(&format!("{kind}: click to choose one, or drop one here"));
            }
        }
        let accepts = |id, file_type| {
            assets.path_of(id).is_some_and(|path| self.fits_slot(&path, file_type, kind))
        };
        let mut new = drag_drop::receive_asset(ui, accepts).map(|(id, _)| id);
        if id.is_some() {
            if ui.is_item_clicked_with_button(imgui::MouseButton::Right) {
                self.memory.revealed = id.and_then(|id| assets.path_of(id));
            }
            ui.same_line_with_spacing(0.0, 2.0);
            if ui.icon_button(Icon::X, theme::MUTED, "Empty this slot") {
                new = Some(AssetId::NONE);
            }
        }
        if clicked {
            let root = assets.project().asset_folder();
            let mut files = Vec::from_iter(list_tree(assets.project()));
            files.retain(|it| self.fits_slot(&it.path, FileType::of(&it.path), kind));
            let files = files.into_iter().filter_map(|file| {
                let label = filbert_files::paths::with_slashes(file.path.strip_prefix(root).ok()?);
                Some(Choice { label, target: Target::File(file.path) })
            });
            self.memory.picker.open(ui, files);
        }
        let picked = self.pick().map(|target| match target {
            Target::File(path) => assets.id_of(path),
            _ => AssetId::NONE,
        });
        if let Some(new) = new.or(picked).filter(|new| is_mixed || new.to_u128() != bits) {
            if let Some(text) = assets.path_of(new).filter(|_| kind == kind::TextAsset::NAME) {
                assets.add_sidecar(&text).unwrap_or_else(|error| log::warn!("{error}"));
            }
            self.set(Value::Asset(new.to_u128()));
        }
    }

    /// Whether a file may go in a slot for this kind of asset.
    fn fits_slot(&self, path: &Path, file_type: FileType, kind: &str) -> bool {
        if kind == kind::TextAsset::NAME {
            return file_type != FileType::Folder && TextAsset::has_extension(path);
        }
        let Some(wanted) = DataAsset::class_in_kind(kind) else { return file_type.fits(kind) };
        let assets = self.document.assets();
        file_type == FileType::DATA && {
            let asset = assets.get::<kind::DataAsset>(assets.id_of(path).into());
            let class = self.document.scripts().and_then(|it| it.data_class(&asset.class));
            class.is_some_and(|class| class.is_a(wanted))
        }
    }

    fn paint_asset(&mut self, id: AssetId, area: Rect) {
        let (ui, assets, side) = (self.ui, self.document.assets(), area.size().y);
        let (path, name) = (assets.path_of(id), assets.name_of(id).unwrap_or(id.to_string()));
        let is_missing = path.as_ref().is_some_and(|path| !path.exists());
        let picture = Rect { min: area.min + 2.0, max: area.min + side - 2.0 };
        if is_missing {
            ui.paint_centred(picture, theme::ERROR, &ui.glyph(Icon::TriangleAlert));
        } else if let Some(path) = &path {
            self.thumbnails.paint_file(ui, path, picture);
        }
        let text = Rect { min: area.min + vec2(side + 3.0, 0.0), ..area };
        let color = if is_missing { theme::ERROR } else { theme::TEXT };
        ui.paint_line(text, None, color, name.rsplit('/').next().unwrap_or(&name));
        let note =
            if is_missing { " is missing" } else { "\nRight-click to find it among the files." };
        ui.hint(&(name + note));
    }

    pub fn entity(&mut self, current: Entity) {
        let (ui, world) = (self.ui, self.document.world());
        let is_mixed = self.is_mixed(&Value::Entity(current));
        let clicked = ui.invisible_button("slot", [self.room(), ui.frame_height()]);
        let area = ui.item_rect();
        ui.paint_box(area, if ui.is_item_hovered() { theme::RAISED } else { theme::SUNKEN });
        let text = Rect { min: area.min + vec2(7.0, 0.0), ..area };
        if is_mixed {
            self.cover_mixed(area);
        } else if world.contains(current) {
            let icon = Some((create::icon_of(world, current), theme::MUTED));
            ui.paint_line(text, icon, theme::TEXT, display_name(world, current));
        } else {
            ui.paint_line(text, None, theme::MUTED, "None");
        }
        ui.mark(&self.widget_name);
        ui.hint("Entity: click to choose one, or drop one here");
        let dropped = drag_drop::ENTITY.receive(ui).and_then(|id| find(world, id));
        if clicked {
            let all = world.iter_filtered::<Entity, (With<StableId>, IncludeDisabled)>();
            let choice = |entity| Choice {
                label: display_name(world, entity).to_owned(),
                target: Target::Entity(entity),
            };
            self.memory.picker.open(ui, all.map(choice));
        }
        let picked = self.pick().map(|target| match target {
            Target::Entity(entity) => entity,
            _ => Entity::DANGLING,
        });
        if let Some(new) = dropped.or(picked).filter(|&new| is_mixed || new != current) {
            self.set(Value::Entity(new));
        }
    }

    /// Draws the current row's popup list while it is open, and returns what is chosen.
    fn pick(&mut self) -> Option<Target> {
        let (ui, picker) = (self.ui, &mut self.memory.picker);
        let _popup = ui.begin_popup("pick")?;
        if super::search_field(ui, &mut picker.search, WIDTH) {
            picker.filter();
        }
        let best = picker.found.first().filter(|_| !picker.search.is_empty());
        let mut chosen = best.filter(|_| ui.is_key_pressed_no_repeat(imgui::Key::Enter));
        // Size the list for all the choices, so that the popup doesn't move during a search.
        let row_height = ui.text_line_height_with_spacing() + 2.0;
        let size = [WIDTH, row_height * picker.choices.len().min(MAX_ROWS) as f32];
        if let Some(_list) = ui.child_window("choices").size(size).begin() {
            if picker.found.is_empty() {
                ui.placeholder("No match");
            }
            ui.visible_rows(picker.found.len(), |row| {
                let (place, world) = (&picker.found[row], self.document.world());
                let Choice { label, target } = &picker.choices[*place];
                let _id = ui.push_id_usize(row);
                if ui.selectable_row(best == Some(place)) {
                    chosen = Some(place);
                }
                ui.mark(format_args!("row/{label}"));
                let area = ui.item_rect();
                let picture = Rect { min: area.min + vec2(4.0, 2.0), max: area.min + row_height };
                let paint = |icon| ui.paint_centred(picture, theme::MUTED, &ui.glyph(icon));
                match target {
                    Target::Nothing => paint(Icon::Ban),
                    Target::Entity(entity) => paint(create::icon_of(world, *entity)),
                    Target::File(path) => self.thumbnails.paint_file(ui, path, picture),
                }
                let text = Rect { min: vec2(picture.max.x + 5.0, area.min.y), ..area };
                ui.paint_line(text, None, theme::TEXT, label);
            });
        }
        ui.close_on_escape();
        let target = picker.choices[*chosen?].target.clone();
        ui.close_current_popup();
        Some(target)
    }
}

impl Picker {
    fn open(&mut self, ui: &Gui, choices: impl Iterator<Item = Choice>) {
        let none = Choice { label: "None".into(), target: Target::Nothing };
        self.choices = std::iter::once(none).chain(choices).collect();
        self.choices[1..].sort_by_cached_key(|choice| choice.label.to_lowercase());
        self.search.clear();
        self.filter();
        ui.open_popup("pick");
    }

    fn filter(&mut self) {
        let wanted = self.search.trim().to_lowercase();
        // Leave "None" out of searches, or it would be the first match for "n" or "no".
        let places = usize::from(!wanted.is_empty())..self.choices.len();
        self.found =
            places.filter(|&at| self.choices[at].label.to_lowercase().contains(&wanted)).collect();
    }
}
