//! Text that is drawn in the world.

use filbert_ecs::Reflect;

use crate::{AssetRef, Color, kind};

/// Unlit text in the entity's XY plane, sharp at any scale. Lengths are in the entity's units.
///
/// Every kind of line ending breaks a line. Lines of the built-in font are 1.362 ems apart. Any
/// `letter_spacing` turns ligatures off. Text can be picked, as sprites can.
///
/// There is no hinting. Details finer than about 1/50 em blur when they are greatly enlarged, and
/// a very dense glyph may show a speck.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Text {
    /// The text to show. It may have many lines.
    pub text: String,
    /// The font; with none, the built-in Noto Sans. System fonts supply missing letters.
    pub font: AssetRef<kind::Font>,
    /// The size of the font's em.
    #[reflect(range = 0.0..)]
    pub size: f32,
    /// The colour of the letters.
    pub color: Color,
    /// How far an outline reaches beyond the letters, as a fraction of the size.
    #[reflect(range = 0.0..=0.15)]
    pub outline: f32,
    /// The colour of the outline.
    pub outline_color: Color,
    /// Which part of each line is at the entity's X.
    pub align: TextAlign,
    /// Which part of the text is at the entity's Y.
    pub anchor: TextAnchor,
    /// Lines longer than this break between words, or within a word that is too long. 0 turns
    /// wrapping off.
    #[reflect(range = 0.0..)]
    pub wrap_width: f32,
    /// Whether the font may tighten pairs such as "AV".
    pub kerning: bool,
    /// Extra space between letters. It may be negative.
    pub letter_spacing: f32,
    /// Extra space between lines. It may be negative.
    pub line_spacing: f32,
    /// Higher layers cover lower ones, whatever their Z.
    pub sorting_layer: i16,
    /// Whether it is drawn.
    pub visible: bool,
}

impl Text {
    /// White text in the built-in font.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self {
            text: String::new(),
            font: AssetRef::NONE,
            size: 1.0,
            color: Color::WHITE,
            outline: 0.0,
            outline_color: Color::BLACK,
            align: TextAlign::default(),
            anchor: TextAnchor::default(),
            wrap_width: 0.0,
            kerning: true,
            letter_spacing: 0.0,
            line_spacing: 0.0,
            sorting_layer: 0,
            visible: true,
        }
    }
}

/// How the lines of a [`Text`] line up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum TextAlign {
    /// By their left ends.
    #[default]
    Left,
    /// By their middles.
    Center,
    /// By their right ends.
    Right,
}

/// Which height of a [`Text`] is at its entity's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
pub enum TextAnchor {
    /// The baseline of the first line.
    #[default]
    Baseline,
    /// The top of the first line.
    Top,
    /// Halfway from the top to the bottom.
    Middle,
    /// The bottom of the last line.
    Bottom,
}
