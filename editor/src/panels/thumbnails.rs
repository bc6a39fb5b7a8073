//! Thumbnails of files, made in the background when a panel first shows them.
//!
//! Images, materials, models, prefabs and maps have thumbnails.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use filbert::assets::Image;
use filbert::ecs::prelude::*;
use filbert::glam::{Vec2, vec2};
use filbert::jobs::{Background, Task};
use imgui::TextureId;

use super::content::Browser;
use super::file_type::FileType;
use crate::files::file_time;
use crate::gui::painter::Painter;
use crate::{Gui, Rect, Session};

const MAX_SIDE: u32 = 256;
/// This many thumbnails take at most 64 MB. When there are more, those out of view are dropped.
const CAPACITY: usize = 256;

enum State {
    Wanted,
    Loading(Task<Option<Image>>),
    Ready(TextureId, Vec2),
    Absent,
}

struct Thumbnail {
    kind: FileType,
    state: State,
    file_time: Option<SystemTime>,
    was_shown: bool,
}

#[derive(Default)]
pub(crate) struct Thumbnails(HashMap<PathBuf, Thumbnail>);

impl Thumbnails {
    /// Paints a file's thumbnail as large as fits in `area`. Returns false if it is still loading,
    /// or the file has none.
    pub(super) fn paint(&mut self, ui: &Gui, path: &Path, area: Rect) -> bool {
        let new = || {
            let kind = FileType::of(path);
            let state = if kind.has_thumbnail() { State::Wanted } else { State::Absent };
            Thumbnail { kind, state, file_time: file_time(path), was_shown: true }
        };
        let thumbnail = self.0.entry(path.to_owned()).or_insert_with(new);
        thumbnail.was_shown = true;
        let State::Ready(texture, size) = thumbnail.state else { return false };
        let half = size * (area.size() / size).min_element() / 2.0;
        let (min, max) = (area.centre() - half, area.centre() + half);
        ui.get_window_draw_list().add_image(texture, min.to_array(), max.to_array()).build();
        true
    }

    /// Paints a file's thumbnail if it has one, and otherwise its icon in the current font.
    pub(super) fn paint_file(&mut self, ui: &Gui, path: &Path, area: Rect) {
        if !self.paint(ui, path, area) {
            let (icon, color) = self.0[path].kind.icon();
            let glyph = ui.glyph(icon);
            let at = area.centre() - Vec2::from(ui.calc_text_size(&glyph)) / 2.0;
            ui.get_window_draw_list().add_text(at.round().to_array(), color, glyph);
        }
    }

    pub fn is_loading(&self) -> bool {
        self.0.values().any(|each| matches!(each.state, State::Wanted | State::Loading(_)))
    }
}

pub(super) fn load_thumbnails(
    mut thumbnails: ResMut<Thumbnails>,
    mut painter: NonSendMut<Painter>,
    session: NonSend<Session>,
    background: Res<Background>,
    browser: Res<Browser>,
    mut seen_changes: Scratch<u64>,
) {
    let is_full = thumbnails.0.len() > CAPACITY;
    let may_be_stale =
        std::mem::replace(&mut *seen_changes, browser.changes()) != browser.changes();
    // Render one preview at a time, so that compiling scripts never waits long for a background
    // thread.
    let mut is_drawing = (thumbnails.0.values())
        .any(|it| it.kind != FileType::TEXTURE && matches!(it.state, State::Loading(_)));
    thumbnails.0.retain(|path, thumbnail| {
        let can_evict = !std::mem::take(&mut thumbnail.was_shown) && is_full;
        let keep = !(can_evict || may_be_stale && thumbnail.file_time != file_time(path));
        match &thumbnail.state {
            State::Ready(texture, _) if !keep => painter.remove(*texture),
            State::Wanted if keep && thumbnail.kind == FileType::TEXTURE => {
                let path = path.clone();
                let load = move || shrink(Image::load(path).ok()?);
                thumbnail.state = State::Loading(background.spawn(load));
            }
            State::Wanted if keep && !std::mem::replace(&mut is_drawing, true) => {
                let (path, kind) = (path.clone(), thumbnail.kind);
                let place = session.document().and_then(|open| {
                    Some((open.project().clone(), open.shown().app.engine().gpu()?.clone()))
                });
                thumbnail.state = State::Loading(background.spawn(move || {
                    let (project, gpu) = place?;
                    shrink(super::asset_preview::draw(&path, kind, project, &gpu)?)
                }));
            }
            State::Loading(task) if keep => match task.try_take() {
                Some(Some(image)) => {
                    let size = vec2(image.width as f32, image.height as f32);
                    thumbnail.state = State::Ready(painter.add_image(&image), size);
                }
                Some(None) => thumbnail.state = State::Absent,
                None => {}
            },
            _ => {}
        }
        keep
    });
}

fn shrink(Image { width, height, pixels }: Image) -> Option<Image> {
    let step = width.max(height).div_ceil(MAX_SIDE).max(1);
    let full = image::RgbaImage::from_raw(width, height, pixels)?;
    let (width, height) = (width.div_ceil(step), height.div_ceil(step));
    let small = if step == 1 { full } else { image::imageops::thumbnail(&full, width, height) };
    Some(Image { width, height, pixels: small.into_raw() })
}
