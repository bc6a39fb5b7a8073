//! The game's UI, as quads in the screen's pixels.

mod ruler;

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{Color, Sprite, Text, TextAlign, TextAnchor};
use filbert_ui::{
    Ui, UiButton, UiComputedNode, UiElements, UiImage, UiLabel, UiLayout, UiNode, UiPanel,
};
use glam::{Affine3A, Vec2, Vec3};
pub use ruler::measure_ui;
use rustc_hash::FxHashMap;

use crate::quads::{Overlay, QuadWriter};
use crate::text::{Layout, is_same_shape};
use crate::{Output, Typesetter};

/// The focus ring's width, and its distance from the button, in units.
const RING: f32 = 3.0;
const RING_GAP: f32 = 2.0;

/// The labels as last laid out.
#[derive(Default)]
pub(crate) struct Labels {
    by_entity: FxHashMap<Entity, (Text, Layout)>,
    fonts_revision: u64,
}

type Widgets = (
    Option<&'static UiPanel>,
    Option<&'static UiImage>,
    Option<&'static UiLabel>,
    Option<&'static UiButton>,
);

pub(crate) fn gather_ui(
    (output, assets, ui): (Res<Output>, Option<Res<Assets>>, Res<Ui>),
    (elements, widgets): (UiElements<'_>, Query<Widgets, With<UiNode>>),
    (mut layout, mut typesetter): (ResMut<UiLayout>, ResMut<Typesetter>),
    (mut overlay, mut labels): (ResMut<Overlay>, Scratch<Labels>),
) {
    let Some(target) = &output.target else { return };
    // An editor's camera shows the world alone.
    if output.camera.is_some() {
        return overlay.rewrite(|_| {});
    }
    layout.refresh(&elements, target.size().into());
    let is_stale = std::mem::replace(&mut labels.fonts_revision, typesetter.fonts_revision())
        != typesetter.fonts_revision();
    labels.by_entity.retain(|&entity, _| !is_stale && widgets.contains(entity));

    overlay.rewrite(|quads| {
        for place in layout.computed_nodes().iter().filter(|it| it.opacity > 0.0 && it.scale > 0.0)
        {
            let Some((panel, image, label, button)) = widgets.get(place.entity) else { continue };
            let wash =
                button.map_or(Color::TRANSPARENT, |button| ui.highlight(place.entity, button));
            let painter = Painter { place, wash };
            panel.into_iter().for_each(|panel| painter.panel(panel, quads));
            image.into_iter().for_each(|image| painter.image(image, quads));
            if let Some(label) = label {
                let is_disabled = button.is_some_and(|button| !button.enabled);
                let painter =
                    Painter { place, wash: if is_disabled { wash } else { Color::TRANSPARENT } };
                let (text, at) = painter.text(label);
                let known = labels.by_entity.get(&place.entity);
                if !known.is_some_and(|(known, _)| is_same_shape(known, &text)) {
                    let laid_out = typesetter.lay_out(&text, assets.as_deref());
                    labels.by_entity.insert(place.entity, (text.clone(), laid_out));
                }
                typesetter.write(&text, &labels.by_entity[&place.entity].1, &mut quads.at(&at));
            }
            if let Some(button) = button.filter(|_| ui.focused == Some(place.entity)) {
                painter.ring(button.ring, panel.map_or(0.0, |panel| panel.corner_radius), quads);
            }
        }
    });
}

/// What decides where a label's glyphs go.
fn shaping(label: &UiLabel, wrap_width: f32) -> Text {
    let UiLabel { font, size, align, .. } = *label;
    // A line must still fit the width that it was measured at, after that has been rounded.
    let wrap_width = wrap_width * 1.0001;
    Text { font, size, align, wrap_width, anchor: TextAnchor::Middle, ..Text::new(&label.text) }
}

/// Paints one element. Its quads have Y up, from the screen's top left.
struct Painter<'a> {
    place: &'a UiComputedNode,
    wash: Color,
}

impl Painter<'_> {
    fn faded(&self, color: Color) -> Color {
        Color { a: color.a * self.place.opacity, ..color }
    }

    /// The colour with the wash over it, and faded.
    fn washed(&self, color: Color) -> Color {
        let (wash, under) = (self.wash, color.a * (1.0 - self.wash.a));
        let alpha = wash.a + under;
        let mix = |top: f32, bottom: f32| (top * wash.a + bottom * under) / alpha.max(1e-6);
        let [r, g, b] = [mix(wash.r, color.r), mix(wash.g, color.g), mix(wash.b, color.b)];
        self.faded(Color::rgba(r, g, b, alpha))
    }

    /// A length as whole pixels, so that edges are sharp. A line never gets too thin to see.
    fn pixels(&self, units: f32) -> f32 {
        if units > 0.0 { (units * self.place.scale).round().max(1.0) } else { 0.0 }
    }

    /// The element's box on whole pixels, grown on each side.
    fn square(&self, growth: f32) -> Affine3A {
        let rect = self.place.rect;
        let (min, max) = (rect.min.round() - growth, rect.max().round() + growth);
        upright(min.midpoint(max), (max - min).max(Vec2::ZERO))
    }

    fn panel(&self, panel: &UiPanel, quads: &mut QuadWriter<'_>) {
        let (radius, border) = (panel.corner_radius * self.place.scale, self.pixels(panel.border));
        // The fill reaches under the border's inner edge, but must not fringe its outer one.
        let inset = (border - 1.0).clamp(0.0, 1.0);
        quads.rounded(self.square(-inset), self.washed(panel.color), radius - inset, 0.0);
        if border > 0.0 {
            quads.rounded(self.square(0.0), self.faded(panel.border_color), radius, border);
        }
    }

    fn image(&self, image: &UiImage, quads: &mut QuadWriter<'_>) {
        let UiImage { texture, color, region, mut nine_slice } = *image;
        nine_slice.texels_per_unit /= self.place.scale;
        let color = self.washed(color);
        let sprite = Sprite { texture, color, region, nine_slice, ..Sprite::default() };
        quads.sprite(&sprite, self.square(0.0));
    }

    fn ring(&self, color: Color, radius: f32, quads: &mut QuadWriter<'_>) {
        let (width, reach) = (self.pixels(RING), self.pixels(RING) + self.pixels(RING_GAP));
        let radius = if radius > 0.0 { radius * self.place.scale + reach } else { 0.0 };
        quads.rounded(self.square(reach), self.faded(color), radius, width);
    }

    /// A label as text in units, and what puts that on the screen.
    fn text(&self, label: &UiLabel) -> (Text, Affine3A) {
        let UiComputedNode { rect, inner_size, scale, .. } = *self.place;
        let text = Text {
            color: self.washed(label.color),
            outline: label.outline,
            outline_color: self.faded(label.outline_color),
            ..shaping(label, if label.wrap { inner_size.x.max(label.size) } else { 0.0 })
        };
        let side = match label.align {
            TextAlign::Left => -0.5,
            TextAlign::Right => 0.5,
            _ => 0.0,
        };
        let origin = rect.center() + Vec2::X * (side * inner_size.x * scale);
        (text, upright(origin, Vec2::splat(scale)))
    }
}

fn upright(pixel: Vec2, scale: Vec2) -> Affine3A {
    Affine3A::from_translation(Vec3::new(pixel.x, -pixel.y, 0.0))
        * Affine3A::from_scale(scale.extend(1.0))
}
