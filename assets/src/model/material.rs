//! A model's materials, in one form for all formats.

use serde::{Deserialize, Serialize};

use crate::texture::{Filter, Wrap};

/// How a surface looks. Colours are linear; a map multiplies the value that it goes with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// Its name, which may be empty or repeated.
    pub name: String,
    /// How it responds to light.
    pub shading: Shading,
    /// Red, green, blue and alpha.
    pub base_color: [f32; 4],
    /// In sRGB.
    pub base_color_map: Option<TextureSlot>,
    /// The light that it gives off; may exceed 1.
    pub emissive: [f32; 3],
    /// In sRGB.
    pub emissive_map: Option<TextureSlot>,
    /// In tangent space, with green pointing up the image.
    pub normal_map: Option<TextureSlot>,
    /// Multiplies the normal map's x and y.
    pub normal_scale: f32,
    /// In the red channel.
    pub occlusion_map: Option<TextureSlot>,
    /// How much the occlusion map counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha does.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
}

/// How a material responds to light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shading {
    /// Not at all.
    Unlit,
    /// With a diffuse colour and a highlight.
    BlinnPhong {
        /// The highlight's colour.
        specular: [f32; 3],
        /// The highlight's exponent.
        shininess: f32,
    },
    /// As in glTF.
    MetallicRoughness {
        /// From 0 to 1.
        metallic: f32,
        /// From 0 to 1.
        roughness: f32,
        /// Roughness in green, and metalness in blue.
        map: Option<TextureSlot>,
    },
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// Hides the pixels whose alpha is under this.
    Mask(f32),
    /// Mixes with what lies behind.
    Blend,
}

/// An image as a material samples it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureSlot {
    /// An index of [`Model::images`](super::Model::images).
    pub image: u32,
    /// How pixels blend.
    pub filter: Filter,
    /// What lies past the edges, along u and v.
    pub wrap: [Wrap; 2],
    /// Whether it uses the mesh's second set of coordinates.
    pub second_uvs: bool,
    /// The columns of an affine map, applied to the coordinates before sampling.
    pub transform: [[f32; 2]; 3],
}

impl Material {
    /// White and matt, as a part with no material is drawn.
    pub fn plain(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            shading: Shading::BlinnPhong { specular: [0.0; 3], shininess: 1.0 },
            base_color: [1.0; 4],
            base_color_map: None,
            emissive: [0.0; 3],
            emissive_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            double_sided: false,
        }
    }
}

impl TextureSlot {
    /// All of an image, smooth and repeating.
    pub fn new(image: u32) -> Self {
        Self {
            image,
            filter: Filter::Linear,
            wrap: [Wrap::Repeat; 2],
            second_uvs: false,
            transform: [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]],
        }
    }
}
