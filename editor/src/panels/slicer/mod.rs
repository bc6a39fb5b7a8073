//! The sheet slicer, which cuts a texture into frames and clips, and saves those in its import
//! settings.

mod preview;
mod sheet;

use std::path::PathBuf;

use filbert::assets::import::{ClipSettings, GridSettings};
use filbert::assets::{ProjectKind, TextureSettings};
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::Value;
use filbert::glam::{UVec2, Vec3};
use filbert::scene::{AssetId, Sprite, SpriteAnimation};
use lucide_icons::Icon;

use self::preview::Preview;
use self::sheet::Sheet;
use super::content::Browser;
use super::fields::{FieldState, Fields, PendingEdit};
use super::file_type::FileType;
use super::{PerDocument, Thumbnails, UiTextures, create};
use crate::edit::FileEdit;
use crate::gui::theme;
use crate::{Edit, Edits, Gui, Panel, Place, Position, Selection, Session, component};

const PANEL: Panel = Panel::new("Sheet slicer", Place::Centre).closed();
const SIDEBAR: f32 = 290.0;

#[derive(Default)]
struct State {
    texture: Option<AssetId>,
    /// The file that was selected in the content browser in the last frame.
    browsed: Option<PathBuf>,
    pending: PendingEdit<TextureSettings>,
    memory: FieldState,
    clip_editor: ClipEditor,
}

/// The editing state for the current texture.
#[derive(Default)]
struct ClipEditor {
    clip: usize,
    /// The frame on which a drag began.
    anchor: Option<u32>,
    preview: Preview,
}

pub(super) fn install(world: &mut World, schedule: &mut Schedule) {
    super::add_panel(world, schedule, PANEL, slicer);
}

/// The resources that the slicer changes.
#[derive(SystemParam)]
struct SlicerParams<'w> {
    thumbnails: ResMut<'w, Thumbnails>,
    textures: ResMut<'w, UiTextures>,
    edits: ResMut<'w, Edits>,
    selection: ResMut<'w, Selection>,
}

fn slicer(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    browser: Res<Browser>,
    params: SlicerParams,
    mut state: Scratch<PerDocument<State>>,
) {
    let SlicerParams { mut thumbnails, mut textures, mut edits, mut selection } = params;
    let Some(document) = session.document() else { return };
    let Some(_window) = ui.panel(PANEL.title()) else { return };
    let State { texture, browsed, pending, memory, clip_editor } = state.get(document);
    let (ui, assets, world, before) = (&*ui, document.assets(), document.world(), *texture);
    if browsed.as_deref() != browser.selected() {
        *browsed = browser.selected().map(Into::into);
        let path = browser.selected().filter(|path| FileType::of(path) == FileType::TEXTURE);
        *texture = path.map(|path| assets.id_of(path)).or(*texture);
    }
    let mut fields = Fields { ui, document, thumbnails: &mut thumbnails, memory };
    let name = texture.and_then(|id| assets.name_of(id));
    ui.set_next_item_width((ui.content_region_avail()[0] - SIDEBAR - 6.0).max(120.0));
    let chosen = fields.file(
        "Sheet.texture",
        name.as_deref().unwrap_or("Choose a texture"),
        &[FileType::TEXTURE],
    );
    *texture = chosen.map(|(id, _)| id).or(*texture);
    if *texture != before {
        (*pending, *clip_editor) = Default::default();
    }
    let Some((id, path)) = texture.and_then(|id| Some((id, assets.path_of(id)?))) else {
        return ui.placeholder("Choose a texture above, or click one in the content browser");
    };
    let source = assets.texture(id.into());
    if source.is_placeholder {
        return ui.placeholder("This texture is missing or cannot be read");
    }

    ui.same_line();
    let enabled = ui.begin_enabled(source.settings.grid.is_some());
    if ui.button("Add to the scene") {
        let clip = source.settings.clips.get(clip_editor.clip).map(|clip| clip.name.clone());
        let animation = SpriteAnimation {
            sheet: id.into(),
            clip: clip.unwrap_or_default(),
            ..Default::default()
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut components = create::basics(&name, Vec3::ZERO, Vec3::ONE, world);
        components.extend([component(&Sprite::default(), world), component(&animation, world)]);
        selection.set(Some(edits.spawn(components, Position::default())));
    }
    ui.mark("Add to the scene");
    ui.hint("Makes a sprite that plays the chosen clip");
    drop(enabled);

    let is_writable = document.project().kind() == ProjectKind::Filbert;
    if !is_writable {
        ui.label(theme::WARNING, "This is not a Filbert project, so its textures cannot be cut.");
    }
    let _enabled = ui.begin_enabled(is_writable);
    let image = textures.get(assets, id.into());
    let changed = pending.edit(ui, &source.settings, |settings| {
        let (sheet, mut changed) = (Sheet::new(image, settings.grid), false);
        let width = (ui.content_region_avail()[0] - SIDEBAR - 6.0).max(120.0);
        if let Some(_left) = ui.child_window("sheet").size([width, 0.0]).begin() {
            changed |= clip_editor.choose_frames(ui, &sheet, &mut settings.clips);
            if clip_editor.preview.show(ui, &sheet, settings.clips.get(clip_editor.clip)) {
                textures.keep_animating();
            }
        }
        ui.same_line();
        if let Some(_right) = ui.child_window("settings").begin() {
            changed |= grid(&mut fields, &sheet, &mut settings.grid);
            if settings.grid.is_some() {
                changed |= clip_editor.clips(&mut fields, &sheet, &mut settings.clips);
            }
        }
        changed
    });
    if let Some(TextureSettings { grid, clips, .. }) = changed {
        let settings = Value::Struct(vec![
            ("grid".into(), grid.to_value()),
            ("clips".into(), clips.to_value()),
        ]);
        edits.push(Edit::File(FileEdit::Settings { path, settings }));
        edits.describe("slice sheet");
    }
}

fn grid(fields: &mut Fields, sheet: &Sheet, grid: &mut Option<GridSettings>) -> bool {
    let (ui, size) = (fields.ui, sheet.image.size);
    fields.heading("Grid");
    let Some(cut) = grid else {
        ui.label(theme::MUTED, &format!("The image is {} × {} pixels.", size.x, size.y));
        // An image that is a whole number of squares long is most likely a strip of square frames.
        let side = size.min_element();
        let is_strip = size.x != size.y && size % side == UVec2::ZERO;
        let first = GridSettings {
            cell: [if is_strip { side } else { side.min(16) }; 2],
            ..Default::default()
        };
        *grid = ui.text_button("Cut into frames", 150.0, true).then_some(first);
        return grid.is_some();
    };
    fields.label("Frame size", "A frame's width and height in pixels.");
    let mut changed = imgui::Drag::new("##cell").speed(0.2).build_array(ui, &mut cut.cell);
    ui.mark("Grid.cell");
    if changed {
        cut.cell = cut.cell.map(|side| side.max(1));
    }
    changed |= fields.edit("Grid", cut, |name| name != "cell");
    match sheet.count() {
        0 => ui
            .label(theme::WARNING, &format!("No frame fits the image of {} × {}.", size.x, size.y)),
        count => ui.label(theme::MUTED, &format!("{count} frames, {} in a row", sheet.columns())),
    }
    changed
}

impl ClipEditor {
    /// Dragging across the sheet sets the selected clip's frames, and creates a clip if there is
    /// none. Returns whether the clips changed.
    fn choose_frames(&mut self, ui: &Gui, sheet: &Sheet, clips: &mut Vec<ClipSettings>) -> bool {
        let pressed = sheet.show(ui, clips.get(self.clip), Preview::HEIGHT);
        let Some(frame) = pressed else {
            self.anchor = self.anchor.filter(|_| ui.is_item_active());
            return false;
        };
        if clips.is_empty() {
            self.add_clip(clips, sheet);
        }
        self.clip = self.clip.min(clips.len() - 1);
        let (anchor, clip) = (*self.anchor.get_or_insert(frame), &mut clips[self.clip]);
        (clip.from, clip.to) = (anchor.min(frame), anchor.max(frame));
        true
    }

    /// Adds a clip that runs from the end of the last clip to the end of that row.
    fn add_clip(&mut self, clips: &mut Vec<ClipSettings>, sheet: &Sheet) {
        let (mut clip, columns) = (ClipSettings::default(), sheet.columns().max(1));
        let mut names = (1..).map(|number| format!("clip{number}"));
        clip.name = names.find(|name| clips.iter().all(|it| it.name != *name)).unwrap_or_default();
        let next = clips.last().map(|last| last.to.saturating_add(1));
        clip.from = next.filter(|&next| next < sheet.count()).unwrap_or(0);
        clip.to = clip.from / columns * columns + columns - 1;
        self.clip = clips.len();
        clips.push(clip);
    }

    fn clips(&mut self, fields: &mut Fields, sheet: &Sheet, clips: &mut Vec<ClipSettings>) -> bool {
        let (ui, count) = (fields.ui, clips.len());
        ui.separator();
        ui.align_text_to_frame_padding();
        ui.text("Clips");
        ui.same_line_with_pos(ui.content_region_max()[0] - 2.0 * ui.frame_height() - 2.0);
        if ui.icon_button(Icon::Plus, theme::TEXT, "Add a clip") {
            self.add_clip(clips, sheet);
        }
        ui.same_line_with_spacing(0.0, 2.0);
        if ui.icon_button(Icon::Trash2, theme::MUTED, "Remove the clip") && self.clip < count {
            clips.remove(self.clip);
        }
        let is_resized = clips.len() != count;
        self.clip = self.clip.min(clips.len().saturating_sub(1));
        for (index, clip) in clips.iter().enumerate() {
            if ui.row(index, Some(Icon::Film), &clip.name, index == self.clip) {
                self.clip = index;
            }
        }
        let (earlier, rest) = clips.split_at_mut(self.clip);
        let Some(clip) = rest.first_mut() else {
            ui.label(theme::MUTED, "Drag across some frames to make a clip.");
            return is_resized;
        };
        let changed = fields.edit("Clip", clip, |_| true);
        if sheet.frames_of(Some(clip)).is_empty() {
            ui.label(theme::WARNING, "The clip has none of the sheet's frames.");
        } else if clip.name.is_empty() || earlier.iter().any(|other| other.name == clip.name) {
            ui.label(theme::WARNING, "The clip needs a name of its own.");
        }
        changed || is_resized
    }
}
