//! Materials and their shaders.

mod file;
mod imported;
mod shader;

use filbert_ecs::Reflect;
use filbert_ecs::reflect::Value;
use filbert_scene::{AssetRef, Color, kind};
use glam::Vec2;

pub use self::imported::ShaderMaterial;
pub use self::shader::Shader;

/// How a surface looks. A map multiplies the value that it goes with.
///
/// A `Mask` cuts its holes in shadows too.
///
/// ```
/// use filbert_assets::{Assets, Material, Shading};
/// use filbert_scene::{Color, kind};
///
/// let gold = Material {
///     shading: Shading::MetallicRoughness { metallic: 1.0, roughness: 0.3, map: Default::default() },
///     color: Color::rgb(1.0, 0.85, 0.55),
///     ..Material::default()
/// };
/// let gold = Assets::default().add::<kind::Material>("gold", gold);
/// ```
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Material {
    /// How it responds to light.
    pub shading: Shading,
    /// The surface's own colour and opacity.
    pub color: Color,
    /// Multiplies the colour.
    pub texture: AssetRef<kind::Texture>,
    /// In tangent space, with green pointing up the image.
    pub normal_map: AssetRef<kind::Texture>,
    /// Deepens or flattens the normal map.
    pub normal_scale: f32,
    /// The light that it gives off. This doesn't light anything else.
    pub emissive: Color,
    /// Multiplies that light.
    #[reflect(range = 0.0..)]
    pub emissive_strength: f32,
    /// Multiplies that light.
    pub emissive_map: AssetRef<kind::Texture>,
    /// Its red channel dims ambient light.
    pub occlusion_map: AssetRef<kind::Texture>,
    /// Multiplies the texture coordinates.
    pub tiling: Vec2,
    /// Added to the texture coordinates after `tiling`.
    pub offset: Vec2,
    /// What opacity does.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// A WGSL shader that computes each pixel's final colour, and may move vertices.
    pub shader: AssetRef<kind::Shader>,
    /// The shader's uniforms and textures by name; see [`set`](Self::set).
    pub values: Value,
}

/// How a material responds to light.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub enum Shading {
    /// Not at all.
    Unlit,
    /// With a diffuse colour and a highlight.
    BlinnPhong {
        /// The highlight's colour.
        #[reflect(default = Color::rgb(0.25, 0.25, 0.25))]
        specular: Color,
        /// The higher, the tighter the highlight.
        #[reflect(default = 32.0, range = 1.0..)]
        shininess: f32,
    },
    /// As in glTF.
    MetallicRoughness {
        /// 1 for bare metal, and otherwise 0.
        #[reflect(range = 0.0..=1.0)]
        metallic: f32,
        /// From a mirror to matte.
        #[reflect(default = 0.5, range = 0.0..=1.0)]
        roughness: f32,
        /// Roughness in green, and metalness in blue.
        map: AssetRef<kind::Texture>,
    },
}

/// What a material's opacity does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    #[default]
    Opaque,
    /// Cuts holes.
    Mask {
        /// Pixels that are less opaque than this are left out.
        #[reflect(default = 0.5, range = 0.0..=1.0)]
        cutoff: f32,
    },
    /// Mixes with what lies behind.
    Blend,
}

impl Default for Shading {
    fn default() -> Self {
        Self::MetallicRoughness { metallic: 0.0, roughness: 0.5, map: AssetRef::NONE }
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::default(),
            color: Color::WHITE,
            texture: AssetRef::NONE,
            normal_map: AssetRef::NONE,
            normal_scale: 1.0,
            emissive: Color::BLACK,
            emissive_strength: 1.0,
            emissive_map: AssetRef::NONE,
            occlusion_map: AssetRef::NONE,
            tiling: Vec2::ONE,
            offset: Vec2::ZERO,
            alpha: Alpha::Opaque,
            double_sided: false,
            shader: AssetRef::NONE,
            values: Value::default(),
        }
    }
}

impl Material {
    /// One flat colour, whatever the light.
    pub fn unlit(color: Color) -> Self {
        Self { shading: Shading::Unlit, color, ..Self::default() }
    }

    /// Gives a value to the shader's uniform or texture of this name: a number, a vector, a
    /// matrix, a [`Color`] or an [`AssetRef`] of a texture.
    pub fn set(&mut self, name: &str, value: impl Reflect) {
        let mut fields = self.values.fields().to_vec();
        match fields.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value.to_value(),
            None => fields.push((name.to_owned().into(), value.to_value())),
        }
        self.values = Value::Struct(fields);
    }

    /// What was [`set`](Self::set) under this name, if it is a `T`.
    pub fn get<T: Reflect>(&self, name: &str) -> Option<T> {
        T::from_value(self.values.field(name)?).ok()
    }

    /// Flat magenta, which stands in for a missing or broken material.
    pub fn placeholder() -> Self {
        Self { double_sided: true, ..Self::unlit(Color::rgb(1.0, 0.0, 1.0)) }
    }
}
