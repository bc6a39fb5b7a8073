//! A game's icon, at the sizes that its window and its program need.

use std::sync::Arc;

use filbert_assets::{Assets, Filter, Texture};
use image::imageops::{self, FilterType};
use image::{Rgba, Rgba32FImage, RgbaImage};

/// The picture that a project's settings name as its icon.
pub(crate) struct Icon(Arc<Texture>);

impl Icon {
    /// Returns `None` if the project names no icon, or if that can't be loaded.
    pub fn of(assets: &Assets) -> Option<Self> {
        let texture = assets.texture(assets.id_of(assets.project().icon()?).into());
        (!texture.is_placeholder).then_some(Self(texture))
    }

    /// The picture, scaled to fit a square and centred in it.
    pub fn square(&self, side: u32) -> RgbaImage {
        let (width, height) = (self.0.image.width, self.0.image.height);
        let (pixels, longest) = (self.0.pixels().as_chunks::<4>().0, width.max(height));
        // Scale with premultiplied alpha, or the colour of clear pixels would bleed into the edge.
        let picture = Rgba32FImage::from_fn(width, height, |x, y| {
            let [r, g, b, a] = pixels[(y * width + x) as usize].map(|it| f32::from(it) / 255.0);
            Rgba([r * a, g * a, b * a, a])
        });
        let is_enlarged_pixel_art = self.0.settings.filter == Filter::Nearest && longest < side;
        let filter = if is_enlarged_pixel_art { FilterType::Nearest } else { FilterType::Triangle };
        let [width, height] = [width, height].map(|length| (length * side).div_ceil(longest));
        let (scaled, mut square) =
            (imageops::resize(&picture, width, height, filter), RgbaImage::new(side, side));
        for (x, y, &Rgba([r, g, b, a])) in scaled.enumerate_pixels().filter(|it| it.2[3] > 0.0) {
            let color = [r / a, g / a, b / a, a].map(|it| (it * 255.0).round() as u8);
            square.put_pixel(x + (side - width) / 2, y + (side - height) / 2, Rgba(color));
        }
        square
    }

    pub fn for_window(&self) -> Option<winit::window::Icon> {
        const SIDE: u32 = 128;
        winit::window::Icon::from_rgba(self.square(SIDE).into_raw(), SIDE, SIDE).ok()
    }
}
