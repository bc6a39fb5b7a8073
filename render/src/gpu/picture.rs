//! Pixels that were read back from the GPU.

use std::fmt;
use std::path::Path;

use filbert_assets::Image;
use filbert_scene::Color;

use crate::{RenderError, color};

/// A drawn frame in host memory: 8-bit sRGB with straight alpha.
#[derive(Clone, PartialEq)]
pub struct Picture(Image);

impl Picture {
    /// Takes a target's premultiplied pixels, and converts them to straight alpha.
    pub(super) fn new(width: u32, height: u32, mut pixels: Vec<u8>) -> Self {
        for pixel in
            pixels.as_chunks_mut::<4>().0.iter_mut().filter(|it| matches!(it, [.., 1..=254]))
        {
            let [r, g, b, a] = color::unpack(*pixel).to_linear();
            *pixel = color::pack(Color::from_linear([r / a, g / a, b / a, a])).to_le_bytes();
        }
        Self(Image { width, height, pixels })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.0.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.0.height
    }

    /// RGBA bytes, top row first.
    pub fn pixels(&self) -> &[u8] {
        &self.0.pixels
    }

    /// The pixel `x` from the left and `y` from the top.
    ///
    /// # Panics
    /// If that is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.0.width && y < self.0.height, "({x}, {y}) is outside {self:?}");
        self.0.pixels.as_chunks().0[y as usize * self.0.width as usize + x as usize]
    }

    /// Writes a PNG file, whatever the path's extension.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<(), RenderError> {
        self.0.save_png(path).map_err(RenderError::Save)
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({}x{})", self.0.width, self.0.height)
    }
}
