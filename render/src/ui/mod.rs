//! Draws the game's UI as screen-space quads.

mod measure;

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{Color, Sprite, Text, TextAlign, TextAnchor};
use filbert_ui::{
    Ui, UiButton, UiComputedNode, UiElements, UiImage, UiLabel, UiLayout, UiNode, UiPanel,
};
use glam::{Affine3A, Vec2, Vec3};
pub use measure::measure_ui;

use crate::quads::{Overlay, QuadWriter};
use crate::text::LayoutCache;
use crate::{Output, Typesetter};

/// The focus ring's width, and its distance from the button, in UI units.
const RING_WIDTH: f32 = 3.0;
const RING_GAP: f32 = 2.0;

type Widgets = (
    Option<&'static UiPanel>,
    Option<&'static UiImage>,
    Option<&'static UiLabel>,
    Option<&'static UiButton>,
);

/// The UI's state, elements and layout.
#[derive(SystemParam)]
pub(crate) struct UiInputs<'w> {
    ui: Res<'w, Ui>,
    elements: UiElements<'w>,
    widgets: Query<'w, Widgets, With<UiNode>>,
    layout: ResMut<'w, UiLayout>,
}

/// Lays out the UI, and writes its quads to the [`Overlay`].
pub(crate) fn extract_ui(
    output: Res<Output>,
    assets: Option<Res<Assets>>,
    UiInputs { ui, elements, widgets, mut layout }: UiInputs,
    mut typesetter: ResMut<Typesetter>,
    mut overlay: ResMut<Overlay>,
    mut labels: Scratch<LayoutCache>,
) {
    let Some(target) = &output.target else { return };
    // An editor's camera shows the world without the UI.
    if output.camera.is_some() {
        return overlay.rewrite(|_| {});
    }
    layout.refresh(&elements, target.size().into());
    labels.clear_if_fonts_changed(&typesetter);
    labels.retain(|entity| widgets.contains(entity));

    overlay.rewrite(|quads| {
        for node in layout.computed_nodes().iter().filter(|it| it.opacity > 0.0 && it.scale > 0.0) {
            let Some((panel, image, label, button)) = widgets.get(node.entity) else { continue };
            let highlight =
                button.map_or(Color::TRANSPARENT, |button| ui.highlight(node.entity, button));
            let painter = ElementPainter { node, highlight };
            panel.into_iter().for_each(|panel| painter.panel(panel, quads));
            image.into_iter().for_each(|image| painter.image(image, quads));
            if let Some(label) = label {
                let is_disabled = button.is_some_and(|button| !button.enabled);
                let painter = ElementPainter {
                    node,
                    highlight: if is_disabled { highlight } else { Color::TRANSPARENT },
                };
                let (text, transform) = painter.text(label);
                let glyphs = labels.get(node.entity, &text, &mut typesetter, assets.as_deref());
                typesetter.write(&text, glyphs, &mut quads.at(&transform));
            }
            if let Some(button) = button.filter(|_| ui.focused == Some(node.entity)) {
                painter.focus_ring(
                    button.ring,
                    panel.map_or(0.0, |panel| panel.corner_radius),
                    quads,
                );
            }
        }
    });
}

/// A `Text` with the properties of a label that affect its layout.
fn layout_text(label: &UiLabel, wrap_width: f32) -> Text {
    let UiLabel { font, size, align, .. } = *label;
    // A line must still fit the width that it was measured at, after that has been rounded.
    let wrap_width = wrap_width * 1.0001;
    Text { font, size, align, wrap_width, anchor: TextAnchor::Middle, ..Text::new(&label.text) }
}

/// Writes the quads of one element. Their coordinates are pixels from the screen's top left, with Y
/// up.
struct ElementPainter<'a> {
    node: &'a UiComputedNode,
    /// The colour that a button's state lays over the element.
    highlight: Color,
}

impl ElementPainter<'_> {
    fn faded(&self, color: Color) -> Color {
        Color { a: color.a * self.node.opacity, ..color }
    }

    /// The colour with the highlight blended over it, and then faded.
    fn highlighted(&self, color: Color) -> Color {
        let (highlight, under) = (self.highlight, color.a * (1.0 - self.highlight.a));
        let alpha = highlight.a + under;
        let mix = |top: f32, bottom: f32| (top * highlight.a + bottom * under) / alpha.max(1e-6);
        let [r, g, b] =
            [mix(highlight.r, color.r), mix(highlight.g, color.g), mix(highlight.b, color.b)];
        self.faded(Color::rgba(r, g, b, alpha))
    }

    /// Rounds a length to whole pixels, so that edges are sharp. A positive length is at least one
    /// pixel.
    fn pixels(&self, units: f32) -> f32 {
        if units > 0.0 { (units * self.node.scale).round().max(1.0) } else { 0.0 }
    }

    /// The element's box, snapped to whole pixels and grown by `growth` on each side.
    fn box_transform(&self, growth: f32) -> Affine3A {
        let rect = self.node.rect;
        let (min, max) = (rect.min.round() - growth, rect.max().round() + growth);
        screen_transform(min.midpoint(max), (max - min).max(Vec2::ZERO))
    }

    fn panel(&self, panel: &UiPanel, quads: &mut QuadWriter<'_>) {
        let (radius, border) = (panel.corner_radius * self.node.scale, self.pixels(panel.border));
        // The fill extends under the border, but is inset so that it can't show at the outer edge.
        let inset = (border - 1.0).clamp(0.0, 1.0);
        quads.rounded(
            self.box_transform(-inset),
            self.highlighted(panel.color),
            radius - inset,
            0.0,
        );
        if border > 0.0 {
            quads.rounded(self.box_transform(0.0), self.faded(panel.border_color), radius, border);
        }
    }

    fn image(&self, image: &UiImage, quads: &mut QuadWriter<'_>) {
        let UiImage { texture, color, region, mut nine_slice } = *image;
        nine_slice.texels_per_unit /= self.node.scale;
        let color = self.highlighted(color);
        let sprite = Sprite { texture, color, region, nine_slice, ..Sprite::default() };
        quads.sprite(&sprite, self.box_transform(0.0));
    }

    fn focus_ring(&self, color: Color, radius: f32, quads: &mut QuadWriter<'_>) {
        let (width, reach) =
            (self.pixels(RING_WIDTH), self.pixels(RING_WIDTH) + self.pixels(RING_GAP));
        let radius = if radius > 0.0 { radius * self.node.scale + reach } else { 0.0 };
        quads.rounded(self.box_transform(reach), self.faded(color), radius, width);
    }

    /// A label as a `Text` in UI units, and the transform that puts it on the screen.
    fn text(&self, label: &UiLabel) -> (Text, Affine3A) {
        let UiComputedNode { rect, inner_size, scale, .. } = *self.node;
        let text = Text {
            color: self.highlighted(label.color),
            outline: label.outline,
            outline_color: self.faded(label.outline_color),
            ..layout_text(label, if label.wrap { inner_size.x.max(label.size) } else { 0.0 })
        };
        let side = match label.align {
            TextAlign::Left => -0.5,
            TextAlign::Right => 0.5,
            _ => 0.0,
        };
        let origin = rect.center() + Vec2::X * (side * inner_size.x * scale);
        (text, screen_transform(origin, Vec2::splat(scale)))
    }
}

fn screen_transform(pixel: Vec2, scale: Vec2) -> Affine3A {
    Affine3A::from_translation(Vec3::new(pixel.x, -pixel.y, 0.0))
        * Affine3A::from_scale(scale.extend(1.0))
}
