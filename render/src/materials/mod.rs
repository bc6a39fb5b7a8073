//! Materials on the GPU, with their textures and users' shaders. Meshes and sprites both use them.

mod builder;
mod cache;
mod custom;
mod expiring_cache;
mod shader;
mod standard;
mod textures;

use filbert_scene::{AssetRef, kind};

pub(crate) use self::cache::{MaterialCache, prepare_materials};
pub(crate) use self::custom::CustomMaterial;
pub(crate) use self::expiring_cache::{ExpiringCache, InUse};
pub(crate) use self::shader::{DEFAULT_SHADER_SOURCE, ShaderProgram};
pub use self::shader::{ShaderError, ShaderInputs};
pub(crate) use self::standard::{AlphaMode, SOURCE as STANDARD_SOURCE, StandardMaterial};
use crate::lights::LightingKey;

pub(crate) type MaterialRef = AssetRef<kind::Material>;

/// A material that is ready to draw with.
pub(crate) struct GpuMaterial {
    pub standard: StandardMaterial,
    pub custom: Option<CustomMaterial>,
}

/// WGSL for the function `lit`, which a [`ShaderProgram`] needs. Without lighting, it returns the
/// colour unchanged.
pub(crate) fn lit_source(lighting: Option<LightingKey>) -> String {
    match lighting {
        Some(lighting) => format!("{}{}", lighting.source(), include_str!("lit.wgsl")),
        None => "fn lit(in: Fragment) -> vec3f { return in.color.rgb; }\n".to_owned(),
    }
}
