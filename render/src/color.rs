//! Converts authored sRGB colours to the forms that the GPU takes.

use filbert_scene::Color;

/// Packs a colour into four sRGB bytes with red lowest, as `unpack_color` in `common.wgsl` reads
/// them.
#[inline]
pub(crate) fn pack(color: Color) -> u32 {
    // The cast saturates, and makes NaN zero.
    u32::from_le_bytes(color.to_array().map(|c| (c * 255.0 + 0.5) as u8))
}

pub(crate) fn unpack(bytes: [u8; 4]) -> Color {
    Color::from_array(bytes.map(|byte| f32::from(byte) / 255.0))
}

/// Linear RGB and alpha, each from 0 to 1. The colour is first rounded as [`pack`] rounds it, so
/// that a background matches a sprite of the same colour.
pub(crate) fn to_linear(color: Color) -> [f32; 4] {
    unpack(pack(color).to_le_bytes()).to_linear()
}

/// The result of [`to_linear`], with RGB multiplied by alpha.
pub(crate) fn premultiplied(color: Color) -> [f32; 4] {
    let [r, g, b, a] = to_linear(color);
    [r * a, g * a, b * a, a]
}
