//! Conversions that several formats' materials need.

use filbert_assets::model::{Alpha, Material, TextureSlot};
use filbert_scene::Color;

/// Sets a material's alpha, and makes it blend if that is below 1.
pub(super) fn set_opacity(material: &mut Material, opacity: f32) {
    material.base_color[3] = opacity.clamp(0.0, 1.0);
    material.alpha = if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque };
}

/// Sets a slot's transform, given one for texture coordinates that start at the bottom left.
pub(super) fn set_bottom_left_transform(slot: &mut TextureSlot, [u, v, offset]: [[f32; 2]; 3]) {
    slot.transform = [[u[0], -u[1]], [-v[0], v[1]], [offset[0] + v[0], 1.0 - v[1] - offset[1]]];
}

/// An sRGB colour as linear light.
pub(super) fn linear(color: [f32; 4]) -> [f32; 4] {
    Color::from_array(color).to_linear()
}
