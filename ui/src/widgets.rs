//! The components that an element shows. One element may have them all: its panel is drawn first,
//! then its image, then its label.

use filbert_ecs::Reflect;
use filbert_scene::{AssetRef, Color, NineSlice, Region, TextAlign, kind};

/// Fills an element with a colour. The mouse can't reach what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(label = "UI panel")]
pub struct UiPanel {
    /// The colour within the border.
    pub color: Color,
    /// How far its corners are rounded.
    #[reflect(range = 0.0..)]
    pub corner_radius: f32,
    /// The width of a line just inside its edge.
    #[reflect(range = 0.0..)]
    pub border: f32,
    /// The colour of that line.
    pub border_color: Color,
}

impl Default for UiPanel {
    fn default() -> Self {
        let color = Color::rgb(0.2, 0.22, 0.28);
        Self { color, corner_radius: 0.0, border: 0.0, border_color: Color::WHITE }
    }
}

/// Fills an element with a picture. The mouse can't reach what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(label = "UI image")]
pub struct UiImage {
    /// The picture. An element with no size takes a unit for each texel.
    pub texture: AssetRef<kind::Texture>,
    /// Multiplies the texture.
    pub color: Color,
    /// The part of the texture to show. An empty region is the whole texture.
    pub region: Region,
    /// Borders that keep their size while the middle stretches.
    pub nine_slice: NineSlice,
}

impl Default for UiImage {
    fn default() -> Self {
        Self {
            texture: AssetRef::NONE,
            color: Color::WHITE,
            region: Region::default(),
            nine_slice: NineSlice { texels_per_unit: 1.0, ..NineSlice::default() },
        }
    }
}

/// Shows text in an element, inside its padding and centred vertically.
///
/// It is measured with only its own font and the built-in one, so that recorded clicks replay on
/// any machine. Letters from the system's fonts are drawn, but may overflow.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(label = "UI label")]
pub struct UiLabel {
    /// The text to show. It may have many lines.
    pub text: String,
    /// The font; with none, the built-in Noto Sans.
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
    /// Where each line goes between the element's sides.
    pub align: TextAlign,
    /// Whether lines break to fit the element's width.
    pub wrap: bool,
}

impl UiLabel {
    /// White, centred text in the built-in font.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Default for UiLabel {
    fn default() -> Self {
        Self {
            text: String::new(),
            font: AssetRef::NONE,
            size: 24.0,
            color: Color::WHITE,
            outline: 0.0,
            outline_color: Color::BLACK,
            align: TextAlign::Center,
            wrap: false,
        }
    }
}

/// Lets an element be focused and clicked. Its tints are blended over its panel and image,
/// according to their opacity.
///
/// A transparent colour changes nothing, and an opaque one replaces the element's own. A direction
/// moves the focus to the nearest button that way, and wraps round at the end of a row or column.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(label = "UI button")]
pub struct UiButton {
    /// Whether it can be used.
    pub enabled: bool,
    /// Whether keys and gamepads can reach it. Turn it off for one that shows during play.
    pub focusable: bool,
    /// Whether it takes the focus when nothing has it.
    pub autofocus: bool,
    /// The tint while the mouse is over it.
    pub hovered: Color,
    /// The tint while it has the focus.
    pub focused: Color,
    /// The tint while it is held down.
    pub pressed: Color,
    /// The tint while it is not enabled, which its label gets too.
    pub disabled: Color,
    /// The colour of the ring around it while it has the focus.
    pub ring: Color,
}

impl Default for UiButton {
    fn default() -> Self {
        Self {
            enabled: true,
            focusable: true,
            autofocus: false,
            hovered: Color::rgba(1.0, 1.0, 1.0, 0.2),
            focused: Color::rgba(1.0, 1.0, 1.0, 0.1),
            pressed: Color::rgba(0.0, 0.0, 0.0, 0.3),
            disabled: Color::rgba(0.3, 0.3, 0.3, 0.6),
            ring: Color::WHITE,
        }
    }
}
