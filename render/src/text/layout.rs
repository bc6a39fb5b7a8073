//! Shapes a text, breaks it into lines, and aligns them.

use cosmic_text::{Align, Attrs, Buffer, Family, FeatureTag, FontFeatures, Metrics, Shaping, Wrap};
use filbert_scene::{Text, TextAlign, TextAnchor};
use glam::Vec2;

use super::fonts::{Face, Fonts, GlyphId};

/// Text is shaped at this size and then scaled, since its own size may be zero or huge.
const EM: f32 = 64.0;

/// Where a text's glyphs go, in its entity's units, with Y up.
#[derive(Default)]
pub(crate) struct Layout {
    /// Each glyph, with its origin.
    pub glyphs: Vec<(GlyphId, Vec2)>,
    /// The bottom left and top right of the lines.
    pub bounds: [Vec2; 2],
}

/// Whether two texts have the same layout. They may still differ in colour or outline.
pub(super) fn has_same_layout(a: &Text, b: &Text) -> bool {
    let lengths = |it: &Text| [it.size, it.wrap_width, it.letter_spacing, it.line_spacing];
    let choices = |it: &Text| (it.font, it.align, it.anchor, it.kerning);
    a.text == b.text && lengths(a) == lengths(b) && choices(a) == choices(b)
}

pub(super) fn lay_out(fonts: &mut Fonts, face: &Face, text: &Text) -> Layout {
    let is_finite = text.size.is_finite() && (text.letter_spacing + text.line_spacing).is_finite();
    if !is_finite || text.size <= 0.0 {
        return Layout::default();
    }
    let mut buffer = shape(fonts, face, text);
    let mut all = buffer.layout_runs().flat_map(|line| line.glyphs);
    if !all.all(|glyph| fonts.is_portable((glyph.font_id, glyph.glyph_id), face))
        && fonts.load_system_fonts()
    {
        buffer = shape(fonts, face, text);
    }

    let (scale, pitch) = (text.size / EM, face.line_height * text.size + text.line_spacing);
    let last_line_offset = pitch * buffer.layout_runs().count().saturating_sub(1) as f32;
    let (top, bottom) = (face.ascent * text.size, face.descent * text.size - last_line_offset);
    let anchor_offset = match text.anchor {
        TextAnchor::Baseline => 0.0,
        TextAnchor::Top => -top,
        TextAnchor::Middle => -top.midpoint(bottom),
        TextAnchor::Bottom => -bottom,
    };
    let align_factor = match text.align {
        TextAlign::Center => 0.5,
        TextAlign::Right => 1.0,
        _ => 0.0,
    };

    let (mut glyphs, mut widest) = (Vec::new(), 0.0_f32);
    for (row, line) in buffer.layout_runs().enumerate() {
        let Some(left) = line.glyphs.iter().map(|glyph| glyph.x).reduce(f32::min) else { continue };
        // The shaper adds letter spacing after the last letter too.
        let width = line.line_w * scale - text.letter_spacing;
        let start = Vec2::new(-width * align_factor, anchor_offset - pitch * row as f32);
        widest = widest.max(width);
        let drawn = line.glyphs.iter().filter(|it| line.text.get(it.start..it.end) != Some("\t"));
        glyphs.extend(drawn.map(|glyph| {
            let offset = Vec2::new(glyph.x_offset, glyph.y_offset) * text.size;
            let pen = start + Vec2::new(glyph.x - left, -glyph.y) * scale;
            ((glyph.font_id, glyph.glyph_id), pen + offset)
        }));
    }
    let left = -widest * align_factor;
    Layout {
        glyphs,
        bounds: [
            Vec2::new(left, bottom + anchor_offset),
            Vec2::new(left + widest, top + anchor_offset),
        ],
    }
}

fn shape(fonts: &mut Fonts, face: &Face, text: &Text) -> Buffer {
    let mut features = FontFeatures::new();
    if !text.kerning {
        features.disable(FeatureTag::KERNING);
    }
    if text.letter_spacing != 0.0 {
        features.disable(FeatureTag::STANDARD_LIGATURES).disable(FeatureTag::CONTEXTUAL_LIGATURES);
    }
    let spacing = (text.letter_spacing / text.size).clamp(-1e6, 1e6);
    let attrs = Attrs::new().family(Family::Name(&face.family)).font_features(features);
    // A line that was measured to fit must not break for a rounding error.
    let width = (text.wrap_width + text.letter_spacing) / text.size * EM * 1.0001;
    let width = (text.wrap_width > 0.0 && width.is_finite()).then_some(width);

    let mut buffer = Buffer::new_empty(Metrics::new(EM, EM));
    buffer.set_wrap(if width.is_some() { Wrap::WordOrGlyph } else { Wrap::None });
    buffer.set_size(width, None);
    let (content, attrs) = (printable(&text.text), attrs.letter_spacing(spacing));
    buffer.set_text(&content, &attrs, Shaping::Advanced, Some(Align::Left));
    buffer.shape_until_scroll(&mut fonts.system, false);
    buffer
}

/// Turns every kind of line ending into `\n`, since the shaper panics on some, and drops the other
/// control characters except tabs.
fn printable(text: &str) -> String {
    let kept = text.char_indices().filter_map(|(at, character)| match character {
        '\r' if text[at..].starts_with("\r\n") => None,
        '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        _ => (character == '\t' || !character.is_control()).then_some(character),
    });
    kept.collect()
}
