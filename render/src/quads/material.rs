//! The pipelines of sprites that have a material. Their bind groups are, in order: the view,
//! instances and sprite's texture; the material; the lights; and the user's shader.

use std::sync::Arc;

use wgpu::BindingResource::{Sampler, TextureView};

use super::pipeline::{ENTRY_LAYOUT, QuadPipelines};
use crate::Gpu;
use crate::gpu::{
    Cache, PassKey, Phase, Pipeline, ScenePipelineDescriptor, buffer_entry, sampler_entry,
    texture_entry,
};
use crate::lights::{self, LightingKey, ViewLighting};
use crate::materials::{
    AlphaMode, DEFAULT_SHADER_SOURCE, GpuMaterial, STANDARD_SOURCE, ShaderProgram,
    StandardMaterial, lit_source,
};

/// The material and texture that the sprites of one draw call share.
pub(super) struct SpriteMaterialBinding {
    pub material: Arc<GpuMaterial>,
    pub texture: Option<wgpu::TextureView>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PipelineKey {
    key: PassKey,
    phase: Phase,
    /// How the shader finds its lights, or `None` in a phase that needs only opacity.
    lighting: Option<LightingKey>,
    has_maps: bool,
    is_masked: bool,
}

/// The pipelines of one user's shader, or of the default shader.
#[derive(Default)]
struct Pipelines(Cache<PipelineKey, Pipeline>);

impl SpriteMaterialBinding {
    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.material, &other.material) && self.texture == other.texture
    }

    pub fn bind(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        (key, phase): (PassKey, Phase),
        buffers: [&wgpu::Buffer; 4],
        view_lighting: &ViewLighting,
    ) {
        let GpuMaterial { standard, custom } = &*self.material;
        let is_lit = !matches!(phase, Phase::DepthPrepass | Phase::Pick { .. });
        let pipeline_key = PipelineKey {
            key,
            phase,
            lighting: is_lit.then_some(view_lighting.key),
            has_maps: standard.has_maps,
            is_masked: standard.alpha_mode == AlphaMode::Masked,
        };
        let program = custom.as_ref().map(|custom| &*custom.program);
        let pipelines =
            program.map_or_else(|| gpu.shared(Pipelines::default), ShaderProgram::shared);
        let shared = QuadPipelines::of(gpu);
        let resources = (buffers.map(wgpu::Buffer::as_entire_binding).into_iter())
            .chain(shared.samplers.iter().map(Sampler))
            .chain([TextureView(self.texture.as_ref().unwrap_or(&shared.blank))]);
        let pipeline = pipelines.0.get_or_build(pipeline_key, || pipeline_key.build(gpu, program));
        pipeline.bind_resources(gpu, pass, resources);
        pass.set_bind_group(1, &standard.bind_group, &[]);
        if is_lit {
            view_lighting.bind(pass);
        }
        if let Some(custom) = custom {
            pass.set_bind_group(3, &custom.bind_group, &[]);
        }
    }
}

impl PipelineKey {
    fn build(self, gpu: &Gpu, program: Option<&ShaderProgram>) -> Pipeline {
        let Self { key, phase, lighting, has_maps, is_masked } = self;
        let source = [
            program.map_or(DEFAULT_SHADER_SOURCE, |program| &program.source),
            &format!("const HAS_MAPS = {has_maps};\nconst IS_MASKED = {is_masked};\n"),
            include_str!("../common.wgsl"),
            STANDARD_SOURCE,
            &lit_source(lighting),
            include_str!("instance.wgsl"),
            include_str!("sampling.wgsl"),
            include_str!("lookup.wgsl"),
            include_str!("material.wgsl"),
        ];
        let entries: Vec<_> = ((0..4).map(|binding| buffer_entry(binding, binding > 0)))
            .chain([4, 5].map(|it| sampler_entry(it, wgpu::SamplerBindingType::Filtering)))
            .chain([texture_entry(6, wgpu::TextureSampleType::Float { filterable: true })])
            .collect();
        ScenePipelineDescriptor {
            label: "sprites with a material",
            source: &source.concat(),
            buffers: &entries,
            textures: Some(&StandardMaterial::layout(gpu)),
            lighting: lighting.map(|_| lights::layout(gpu)).as_ref(),
            vertices: &[ENTRY_LAYOUT],
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            key,
            phase,
        }
        .build_with_user_layout(gpu, program.map(|program| &program.layout))
    }
}
