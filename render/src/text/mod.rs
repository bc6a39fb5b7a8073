//! Text, drawn as quads that sample the glyphs' signed distance fields.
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
mod cache;
mod fonts;
mod layout;
mod outline;
mod sdf;

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{Color, Text};
use glam::{Affine3A, Vec2, Vec3A};

use crate::Output;
use crate::quads::{QuadExtractor, QuadWriter};
use atlas::Atlas;
pub(crate) use atlas::upload_glyphs;
pub(crate) use cache::LayoutCache;
use fonts::Fonts;
use layout::Layout;
use sdf::TEXELS_PER_EM;

/// The widest outline, in ems, that fits in a glyph's margin.
const MAX_OUTLINE: f32 = 0.15;
/// The default size in bytes at which the atlas evicts glyphs. It holds about 4,000 Chinese
/// characters, so most games never generate a glyph twice.
const GLYPH_BUDGET: u64 = 128 << 20;

/// Lays text out, and caches its fonts and glyphs. The renderer has one as a resource. One made
/// with `default` can measure text without a GPU.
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
    layout_count: u64,
}

impl Typesetter {
    /// The bottom left and top right of a text's lines, relative to its entity. They are zero while
    /// its font loads in the background.
    pub fn measure(&mut self, text: &Text, assets: &Assets) -> [Vec2; 2] {
        self.lay_out(text, Some(assets)).bounds
    }

    /// How many times it has laid out a text. Layouts are cached, so a count that rises in every
    /// frame shows that some text's content or size keeps changing.
    pub fn layout_count(&self) -> u64 {
        self.layout_count
    }

    /// The bytes of GPU memory that hold its glyphs.
    pub fn glyph_bytes(&self) -> u64 {
        self.atlas.bytes()
    }

    /// Sets how many bytes of glyphs it may hold before it drops the glyphs that no text shows. The
    /// default is 128 MiB.
    pub fn set_glyph_budget(&mut self, bytes: u64) {
        self.glyph_budget = Some(bytes);
    }

    /// A typesetter that gives the same results on every machine, since it never loads the system's
    /// fonts.
    pub(crate) fn without_system_fonts() -> Self {
        Self { fonts: Some(Fonts::without_system_fonts()), ..Self::default() }
    }

    /// Registers the project's fonts that have loaded or changed.
    pub(crate) fn refresh(&mut self, assets: &Assets) {
        self.fonts.iter_mut().for_each(|fonts| fonts.refresh(assets));
    }

    /// Increases whenever a font loads or changes, which makes older layouts out of date.
    pub(crate) fn fonts_revision(&self) -> u64 {
        self.fonts.as_ref().map_or(0, |fonts| fonts.revision)
    }

    pub(crate) fn lay_out(&mut self, text: &Text, assets: Option<&Assets>) -> Layout {
        let fonts = self.fonts.get_or_insert_with(Fonts::new);
        self.layout_count += 1;
        let face = fonts.face(text.font, assets);
        face.map(|face| layout::lay_out(fonts, &face, text)).unwrap_or_default()
    }

    /// Writes the quads of a text that was laid out.
    pub(crate) fn write(&mut self, text: &Text, layout: &Layout, quads: &mut QuadWriter<'_>) {
        let Some(fonts) = &mut self.fonts else { return };
        let mut write_glyphs = |color: Color, outline_width: f32, hollow: f32| {
            for &(id, origin) in &layout.glyphs {
                let Some(glyph) = self.atlas.glyph(fonts, id) else { continue };
                let (center, size) = (origin + glyph.center * text.size, glyph.size * text.size);
                let (right, up) = (Vec3A::X * size.x, Vec3A::Y * size.y);
                let transform = Affine3A::from_cols(right, up, Vec3A::Z, center.extend(0.0).into());
                quads.glyph(
                    glyph.page,
                    glyph.region,
                    transform,
                    color,
                    Vec2::new(outline_width, hollow),
                );
            }
        };
        // All the outlines are drawn first, so that none covers the previous letter.
        if text.outline > 0.0 {
            let outline_width = text.outline.min(MAX_OUTLINE) * TEXELS_PER_EM;
            write_glyphs(
                text.outline_color,
                outline_width,
                if text.color.a < 1.0 { 1.0 } else { 0.0 },
            );
        }
        write_glyphs(text.color, 0.0, 0.0);
    }
}

/// Writes the quads of each `Text` that changed, and lays it out again if need be.
pub(crate) fn extract_text(
    output: Res<Output>,
    assets: Option<Res<Assets>>,
    removed: Removed<Text>,
    mut extractor: QuadExtractor<Text>,
    mut layouts: Scratch<LayoutCache>,
    mut typesetter: ResMut<Typesetter>,
) {
    let assets = assets.as_deref();
    removed.iter().for_each(|entity| layouts.remove(entity));
    assets.into_iter().for_each(|assets| typesetter.refresh(assets));
    let fonts_changed = layouts.clear_if_fonts_changed(&typesetter);
    let budget = typesetter.glyph_budget.unwrap_or(GLYPH_BUDGET);
    let has_evicted = output.target.is_some() && typesetter.atlas.evict_if_grown(budget);
    extractor.update(&output, fonts_changed || has_evicted, |entity, text, quads| {
        if text.visible {
            let layout = layouts.get(entity, text, &mut typesetter, assets);
            typesetter.write(text, layout, quads);
        }
        text.sorting_layer
    });
}
