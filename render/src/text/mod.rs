//! Text, as quads that show glyphs' distance fields.
//!
//! Faces are chosen, and lines are shaped and broken, with cosmic-text. fdsm assigns channels to a
//! glyph's edges, which are then flattened. Edges that overlapping contours hide are dropped. The
//! rest make a multi-channel distance field of 64 texels to the em, which is corrected where its
//! channels clash. Fields are packed into textures of 1,024 by 1,024.
//!
//! fdsm's own sampler solves for every curve at every texel. Here, each straight edge visits only
//! the texels near it, and a test compares the two. Each glyph is a quad among the sprites, so
//! text shares their draw calls.

mod atlas;
mod field;
mod fonts;
mod layout;
mod outline;

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{Color, Text};
use glam::{Affine3A, Vec2, Vec3A};
use rustc_hash::FxHashMap;

use crate::Output;
use crate::quads::{QuadRuns, QuadWriter, UploadRuns, Watch, refresh_runs};
use atlas::Atlas;
use field::TEXELS_PER_EM;
use fonts::Fonts;
pub(crate) use layout::{Layout, is_same_shape};

/// The widest outline, in ems, for which a glyph's margin has room.
const MAX_OUTLINE: f32 = 0.15;
/// Room for about 4,000 Chinese characters, so that most games never make a glyph twice.
const GLYPH_BUDGET: u64 = 128 << 20;

/// Lays text out, and keeps its fonts and glyphs. The renderer has one as a resource, and one made
/// with `default` measures with no GPU.
///
/// The system's fonts are read only when a text first needs one. A glyph's distance field is made
/// when the glyph is first drawn, and then serves every size. Drawing a changed text uploads 64
/// bytes a glyph, or twice that with an outline.
///
/// Glyphs stay on the GPU until they fill 128 MiB, which is about 4,000 Chinese characters. Then
/// all are dropped, and the ones in use are made again in the same frame. `set_glyph_budget`
/// changes that size. A scene that shows more at once gets the room that it needs.
#[derive(Default)]
pub struct Typesetter {
    fonts: Option<Fonts>,
    atlas: Atlas,
    glyph_budget: Option<u64>,
    layouts: u64,
}

impl Typesetter {
    /// The bottom left and top right of a text's lines, relative to its entity. They are zero while
    /// its font loads in the background.
    pub fn measure(&mut self, text: &Text, assets: &Assets) -> [Vec2; 2] {
        self.lay_out(text, Some(assets)).bounds
    }

    /// How many times it has laid a text out, for tests.
    #[doc(hidden)]
    pub fn layouts(&self) -> u64 {
        self.layouts
    }

    /// The bytes of GPU memory that hold its glyphs.
    pub fn glyph_bytes(&self) -> u64 {
        self.atlas.bytes()
    }

    /// Sets how many of those bytes it fills before it drops the glyphs that no text shows. The
    /// default is 128 MiB.
    pub fn set_glyph_budget(&mut self, bytes: u64) {
        self.glyph_budget = Some(bytes);
    }

    /// One that never looks at the system's fonts.
    pub(crate) fn portable() -> Self {
        Self { fonts: Some(Fonts::without_system()), ..Self::default() }
    }

    /// Takes in the project's fonts that have loaded or changed.
    pub(crate) fn refresh(&mut self, assets: &Assets) {
        self.fonts.iter_mut().for_each(|fonts| fonts.refresh(assets));
    }

    /// A number that grows whenever one has, after which older layouts are out of date.
    pub(crate) fn fonts_revision(&self) -> u64 {
        self.fonts.as_ref().map_or(0, |fonts| fonts.revision)
    }

    pub(crate) fn lay_out(&mut self, text: &Text, assets: Option<&Assets>) -> Layout {
        let fonts = self.fonts.get_or_insert_with(Fonts::new);
        self.layouts += 1;
        let face = fonts.face(text.font, assets);
        face.map(|face| layout::lay_out(fonts, &face, text)).unwrap_or_default()
    }

    /// Writes the quads of a text that was laid out.
    pub(crate) fn write(&mut self, text: &Text, layout: &Layout, quads: &mut QuadWriter<'_>) {
        let Some(fonts) = &mut self.fonts else { return };
        let mut paint = |color: Color, reach: f32, hollowness: f32| {
            for &(id, origin) in &layout.glyphs {
                let Some(glyph) = self.atlas.glyph(fonts, id) else { continue };
                let (center, size) = (origin + glyph.center * text.size, glyph.size * text.size);
                let (right, up) = (Vec3A::X * size.x, Vec3A::Y * size.y);
                let place = Affine3A::from_cols(right, up, Vec3A::Z, center.extend(0.0).into());
                quads.glyph(glyph.page, glyph.region, place, color, Vec2::new(reach, hollowness));
            }
        };
        // All the outlines go first, so that none covers the letter before.
        if text.outline > 0.0 {
            let reach = text.outline.min(MAX_OUTLINE) * TEXELS_PER_EM;
            paint(text.outline_color, reach, if text.color.a < 1.0 { 1.0 } else { 0.0 });
        }
        paint(text.color, 0.0, 0.0);
    }
}

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
    world.insert_transient(Typesetter::default());
    schedule.add(Stage::Render, gather_text.named("gather text").before(UploadRuns));
    schedule.add(Stage::Render, crate::ui::gather_ui.named("gather UI"));
    schedule.add(Stage::Render, atlas::upload_glyphs.named("upload glyphs"));
}

fn gather_text(
    (output, assets): (Res<Output>, Option<Res<Assets>>),
    (watch, removed): (Watch<'_, Text>, Removed<Text>),
    (mut layouts, mut seen_revision): (Scratch<FxHashMap<Entity, (Text, Layout)>>, Scratch<u64>),
    (mut typesetter, mut runs): (ResMut<Typesetter>, ResMut<QuadRuns>),
) {
    let assets = assets.as_deref();
    removed.iter().for_each(|entity| drop(layouts.remove(&entity)));
    assets.into_iter().for_each(|assets| typesetter.refresh(assets));
    let revision = typesetter.fonts_revision();
    let is_stale = std::mem::replace(&mut *seen_revision, revision) != revision;
    if is_stale {
        layouts.clear();
    }
    let budget = typesetter.glyph_budget.unwrap_or(GLYPH_BUDGET);
    let has_evicted = output.target.is_some() && typesetter.atlas.evict_if_grown(budget);
    refresh_runs(&output, watch, is_stale || has_evicted, &mut runs, |entity, text, quads| {
        if text.visible {
            if !layouts.get(&entity).is_some_and(|(known, _)| is_same_shape(known, text)) {
                layouts.insert(entity, (text.clone(), typesetter.lay_out(text, assets)));
            }
            typesetter.write(text, &layouts[&entity].1, quads);
        }
        text.sorting_layer
    });
}
