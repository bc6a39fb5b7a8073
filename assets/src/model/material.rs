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
    /// The surface's colour, as red, green, blue and alpha.
    pub base_color: [f32; 4],
    /// The colour map, in sRGB.
    pub base_color_map: Option<TextureSlot>,
    /// The light that it gives off. The channels may exceed 1.
    pub emissive: [f32; 3],
    /// The emissive map, in sRGB.
    pub emissive_map: Option<TextureSlot>,
    /// The normal map, in tangent space, with green pointing up the image.
    pub normal_map: Option<TextureSlot>,
    /// Multiplies the normal map's x and y.
    pub normal_scale: f32,
    /// The ambient occlusion map, in its red channel.
    pub occlusion_map: Option<TextureSlot>,
    /// How strongly the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// How alpha is used.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
}

/// How a material responds to light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shading {
    /// It ignores lights.
    Unlit,
    /// It has a diffuse colour and a specular highlight.
    BlinnPhong {
        /// The highlight's colour.
        specular: [f32; 3],
        /// The highlight's exponent.
        shininess: f32,
    },
    /// It uses glTF's metallic-roughness model.
    MetallicRoughness {
        /// How metallic the surface is, from 0 to 1.
        metallic: f32,
        /// How rough the surface is, from 0 to 1.
        roughness: f32,
        /// A map with roughness in green, and metalness in blue.
        map: Option<TextureSlot>,
    },
}

/// How a material's alpha is used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Alpha {
    /// Alpha is ignored.
    Opaque,
    /// Pixels whose alpha is below this cutoff are discarded.
    Mask(f32),
    /// The surface is blended with what lies behind it.
    Blend,
}

/// An image as a material samples it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureSlot {
    /// The image, as an index into [`Model::images`](super::Model::images).
    pub image: u32,
    /// How the image is filtered.
    pub filter: Filter,
    /// How coordinates outside the image wrap, along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether it uses the mesh's second set of coordinates.
    pub second_uvs: bool,
    /// The columns of an affine map, applied to the coordinates before sampling.
    pub transform: [[f32; 2]; 3],
}

impl Material {
    /// A white, matte material. A part with no material is drawn like this.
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
    /// A slot that samples the whole of an image, with linear filtering and repeat wrapping.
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
