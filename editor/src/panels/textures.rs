//! Full-size textures, for panels that show parts of one, such as tiles or frames.

use std::collections::HashMap;
use std::sync::Arc;

use filbert::assets::{Assets, Texture};
use filbert::ecs::prelude::*;
use filbert::glam::{UVec2, Vec2};
use filbert::scene::{AssetRef, kind};
use filbert::wgpu::FilterMode;
use imgui::TextureId;

use crate::document::DocumentId;
use crate::gui::painter::Painter;
use crate::{Document, Gui, Rect, Session};

/// The left, top, width and height of a part of a texture.
pub(super) type Texels = [u32; 4];

struct Entry {
    source: Arc<Texture>,
    id: Option<TextureId>,
    was_shown: bool,
}

/// The textures that panels show. Each is uploaded in the frame after it is first requested, and
/// freed when nothing shows it.
#[derive(Default)]
pub(crate) struct UiTextures {
    entries: HashMap<AssetRef<kind::Texture>, Entry>,
    is_animating: bool,
}

#[derive(Clone, Copy)]
pub(super) struct UiTexture {
    id: Option<TextureId>,
    pub size: UVec2,
}

impl UiTextures {
    pub(super) fn get(&mut self, assets: &Assets, texture: AssetRef<kind::Texture>) -> UiTexture {
        let new = || Entry { source: assets.texture(texture), id: None, was_shown: true };
        let entry = self.entries.entry(texture).or_insert_with(new);
        entry.was_shown = true;
        let image = &entry.source.image;
        UiTexture { id: entry.id, size: UVec2::new(image.width, image.height) }
    }

    /// Asks for one more frame, for an animation.
    pub(super) fn keep_animating(&mut self) {
        self.is_animating = true;
    }

    pub fn is_animating(&self) -> bool {
        self.is_animating
    }
}

impl UiTexture {
    pub fn whole(self) -> Texels {
        [0, 0, self.size.x, self.size.y]
    }

    /// Paints a region on a quad, whose corners go clockwise from the top left.
    pub fn paint_on(self, ui: &Gui, [x, y, width, height]: Texels, corners: [Vec2; 4], alpha: f32) {
        let Some(id) = self.id else { return };
        // Inset slightly, or the neighbouring texels would bleed in along the edges.
        let (start, size) =
            (UVec2::new(x, y).as_vec2() + 0.02, UVec2::new(width, height).as_vec2() - 0.04);
        let [a, b, c, d] = corners.map(|corner| corner.to_array());
        let [e, f, g, h] = CORNERS.map(|at| ((start + at * size) / self.size.as_vec2()).to_array());
        let list = ui.get_window_draw_list();
        list.add_image_quad(id, a, b, c, d).uv(e, f, g, h).col([1.0, 1.0, 1.0, alpha]).build();
    }

    /// Paints a region as large as fits, centred in `area`.
    pub fn paint(self, ui: &Gui, texels: Texels, area: Rect) {
        let size = UVec2::new(texels[2], texels[3]).max(UVec2::ONE).as_vec2();
        let size = size * (area.size() / size).min_element();
        self.paint_on(ui, texels, CORNERS.map(|at| area.centre() + (at - 0.5) * size), 1.0);
    }
}

/// The corners of a unit square, clockwise from the top left.
pub(super) const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];

pub(super) fn install(world: &mut World, schedule: &mut Schedule) {
    world.insert_transient(UiTextures::default());
    schedule.add(Stage::PreUpdate, upload_textures.named("upload pictures"));
}

fn upload_textures(
    mut textures: ResMut<UiTextures>,
    mut painter: NonSendMut<Painter>,
    session: NonSend<Session>,
    mut last_document: Scratch<Option<DocumentId>>,
) {
    // Drop everything when the document changes. Its project might lack these textures, and warn of
    // each.
    let id = session.document().map(Document::id);
    let is_same = std::mem::replace(&mut *last_document, id) == id;
    textures.is_animating = false;
    textures.entries.retain(|&texture, entry| {
        let document =
            session.document().filter(|_| is_same && std::mem::take(&mut entry.was_shown));
        let source = document.map(|open| open.assets().texture(texture));
        let is_stale = source.as_ref().is_none_or(|source| !Arc::ptr_eq(source, &entry.source));
        if let Some(id) = entry.id.take_if(|_| is_stale) {
            painter.remove(id);
        }
        let Some(source) = source else { return false };
        let size = [source.image.width, source.image.height];
        let longest = painter.gpu().device().limits().max_texture_dimension_2d;
        if entry.id.is_none() && size.iter().all(|&side| side <= longest) {
            entry.id = Some(painter.add_pixels(size, source.pixels(), FilterMode::Nearest));
        }
        entry.source = source;
        true
    });
}
