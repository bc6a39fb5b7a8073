//! Users' shaders, which are validated alone and then spliced into the pipelines of meshes and
//! sprites.

mod check;
mod inputs;
mod isolate;
mod nesting;
mod reflect;
mod tokens;

use std::any::{Any, TypeId};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use filbert_assets::Shader;
use filbert_scene::AssetId;
use rustc_hash::FxHashMap;

pub use self::check::ShaderError;
pub use self::inputs::ShaderInputs;
use super::standard::{sampler_entry, texture_entry};
use crate::Gpu;
use crate::gpu::{Cache, buffer_entry};

/// The bind group of a user's uniforms and textures.
const GROUP: u32 = 3;
/// The binding of the time uniform. Users' bindings must be lower.
pub(super) const TIME_BINDING: u32 = 64;

const INTERFACE: &str = include_str!("interface.wgsl");
const TIME_SOURCE: &str = "
@group(3) @binding(64) var<uniform> engine_time: f32;
fn time() -> f32 { return engine_time; }
";

/// Takes the place of [`ShaderProgram::source`] for a material with no shader.
pub(crate) const DEFAULT_SHADER_SOURCE: &str = concat!(
    include_str!("interface.wgsl"),
    "fn paint(in: Fragment) -> vec4f { return vec4f(lit(in), in.color.a); }\n",
    "fn displace(vertex: Vertex) -> Vertex { return vertex; }\n",
);

/// A user's shader that has passed validation.
pub(crate) struct ShaderProgram {
    /// WGSL that goes first in a module. It declares `interface.wgsl`, `paint` and `displace`, and
    /// needs `fn lit(in: Fragment) -> vec3f`. The user's own names are prefixed, so they cannot
    /// clash with the engine's.
    pub source: String,
    /// The layout of group 3.
    pub layout: wgpu::BindGroupLayout,
    pub displaces: bool,
    pub uses_time: bool,
    pub(super) inputs: ShaderInputs,
    shared: Cache<TypeId, Arc<dyn Any + Send + Sync>>,
}

/// Each shader's newest text, and its newest valid program. The device owns this cache, so that a
/// world made for Play also gets the last valid version.
#[derive(Default)]
struct ProgramCache(Mutex<FxHashMap<(AssetId, PathBuf), (String, Option<Arc<ShaderProgram>>)>>);

impl ShaderProgram {
    /// The program for a shader. If the shader is invalid, this is the program of its last valid
    /// version. Each invalid version is reported once.
    pub(super) fn get_or_compile(
        gpu: &Gpu,
        id: AssetId,
        file: PathBuf,
        shader: &Shader,
    ) -> Option<Arc<Self>> {
        let programs = gpu.shared(ProgramCache::default);
        let mut programs = programs.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut is_new = false;
        let (text, program) = programs.entry((id, file)).or_insert_with(|| {
            is_new = true;
            Default::default()
        });
        if !shader.is_placeholder && (is_new || *text != shader.text) {
            text.clone_from(&shader.text);
            match check::check(shader) {
                Ok(checked) => *program = Some(Arc::new(Self::new(gpu, shader, checked))),
                Err(error) => log::error!("{error}"),
            }
        }
        program.clone()
    }

    fn new(gpu: &Gpu, shader: &Shader, checked: check::CheckedShader) -> Self {
        let check::CheckedShader { inputs, paints, displaces } = checked;
        let paint = if paints { "user_paint(in)" } else { "vec4f(lit(in), in.color.a)" };
        let displace = if displaces { "user_displace(vertex)" } else { "vertex" };
        let source = format!(
            "{}\n{INTERFACE}{TIME_SOURCE}\
             fn paint(in: Fragment) -> vec4f {{ return {paint}; }}\n\
             fn displace(vertex: Vertex) -> Vertex {{ return {displace}; }}\n",
            isolate::prefix_names(&shader.text)
        );
        let blocks = inputs.blocks.iter().map(|block| block.binding).chain([TIME_BINDING]);
        let entries: Vec<_> = (blocks.map(|binding| buffer_entry(binding, false)))
            .chain(inputs.textures.iter().map(|texture| texture_entry(texture.binding)))
            .chain(inputs.samplers.iter().map(|sampler| sampler_entry(sampler.binding)))
            .collect();
        let descriptor =
            wgpu::BindGroupLayoutDescriptor { label: Some("shader"), entries: &entries };
        let layout = gpu.device().create_bind_group_layout(&descriptor);
        let uses_time = tokens::mentions(&shader.text, "time");
        Self { source, layout, displaces, uses_time, inputs, shared: Cache::default() }
    }

    /// Returns this program's shared `T`, such as its pipeline cache, and creates it on first use.
    /// The `T` is dropped when the shader is replaced.
    pub fn shared<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let any = self.shared.get_or_build(TypeId::of::<T>(), || Arc::new(T::default()));
        any.downcast().expect("values are stored under their own type")
    }
}
