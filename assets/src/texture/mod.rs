//! Textures: pixels, and how they are sampled.

mod image;
mod slicing;

use filbert_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::files::MappedBytes;

pub use self::image::Image;
pub use self::slicing::{ClipSettings, Direction, GridSettings};

/// An image ready for the renderer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The image. If the texture comes from a pack, this holds only its size, so read the pixels
    /// with [`pixels`](Self::pixels).
    pub image: Image,
    /// How the texture is sampled.
    pub settings: TextureSettings,
    /// Whether this stands in for a missing or broken file.
    pub is_placeholder: bool,
    mapped: Option<MappedBytes>,
}

/// A texture's import settings, from its sidecar.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextureSettings {
    /// How pixels blend when the texture is stretched.
    pub filter: Filter,
    /// What lies past the texture's edge.
    pub wrap: Wrap,
    /// Whether smaller copies keep it smooth when it is shrunk. `Nearest` never uses them.
    pub mipmaps: bool,
    /// How to cut it into frames, when it is loaded as a sprite sheet.
    #[serde(skip)]
    pub grid: Option<GridSettings>,
    /// Named runs of those frames.
    #[serde(skip)]
    pub clips: Vec<ClipSettings>,
}

impl Default for TextureSettings {
    fn default() -> Self {
        Self {
            filter: Filter::default(),
            wrap: Wrap::default(),
            mipmaps: true,
            grid: None,
            clips: Vec::new(),
        }
    }
}

/// How pixels blend when a texture is stretched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// Smoothly.
    #[default]
    Linear,
    /// Not at all, for pixel art.
    Nearest,
}

/// What lies past a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The edge's pixels.
    Clamp,
    /// The texture again, mirrored.
    Mirror,
}

impl Texture {
    /// A texture of an image.
    pub fn new(image: Image, settings: TextureSettings) -> Self {
        Self { image, settings, is_placeholder: false, mapped: None }
    }

    pub(crate) fn mapped(size: [u32; 2], pixels: MappedBytes, settings: TextureSettings) -> Self {
        let image = Image { width: size[0], height: size[1], pixels: Vec::new() };
        Self { mapped: Some(pixels), ..Self::new(image, settings) }
    }

    /// The pixels, laid out as in an [`Image`].
    pub fn pixels(&self) -> &[u8] {
        self.mapped.as_deref().unwrap_or(&self.image.pixels)
    }

    pub(crate) fn white() -> Self {
        Self::new(Image { width: 1, height: 1, pixels: vec![255; 4] }, TextureSettings::default())
    }

    /// A magenta and black chequerboard, which can't be mistaken for real art.
    pub(crate) fn placeholder() -> Self {
        const SIDE: u32 = 8;
        let pixel = |at| [[255, 0, 255, 255], [0, 0, 0, 255]][(at / SIDE + at % SIDE) as usize % 2];
        let pixels = (0..SIDE * SIDE).flat_map(pixel).collect();
        Self {
            image: Image { width: SIDE, height: SIDE, pixels },
            settings: TextureSettings { filter: Filter::Nearest, ..TextureSettings::default() },
            is_placeholder: true,
            mapped: None,
        }
    }
}
