//! The pipelines of sprites that have a material. Groups: the view, instances and the sprite's
//! texture; the material; lights; the user's shader.

use std::sync::Arc;

use wgpu::BindingResource::{Sampler, TextureView};

use super::pipeline::{ENTRY_LAYOUT, QuadPipelines};
use crate::Gpu;
use crate::gpu::{
    Cache, PassKey, Phase, Pipeline, PipelineRecipe, buffer_entry, sampler_entry, texture_entry,
};
use crate::lights::{self, LightingKey, ViewLighting};
use crate::materials::{
    Coverage, GpuMaterial, PLAIN_SOURCE, Program, STANDARD_SOURCE, Standard, lit_source,
};

/// What the sprites of one draw call share.
pub(super) struct Coat {
    pub material: Arc<GpuMaterial>,
    pub texture: Option<wgpu::TextureView>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    key: PassKey,
    phase: Phase,
    /// `None` in a phase that needs only opacity.
    lighting: Option<LightingKey>,
    has_maps: bool,
    is_masked: bool,
}

/// Those of one user's shader, or of none.
#[derive(Default)]
struct Pipelines(Cache<Variant, Pipeline>);

impl Coat {
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.material, &other.material) && self.texture == other.texture
    }

    pub fn bind(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        (key, phase): (PassKey, Phase),
        buffers: [&wgpu::Buffer; 4],
        lit: &ViewLighting,
    ) {
        let GpuMaterial { standard, custom } = &*self.material;
        let is_lit = !matches!(phase, Phase::OpaqueDepth | Phase::Pick { .. });
        let variant = Variant {
            key,
            phase,
            lighting: is_lit.then_some(lit.key),
            has_maps: standard.has_maps,
            is_masked: standard.coverage == Coverage::Masked,
        };
        let program = custom.as_ref().map(|custom| &*custom.program);
        let pipelines = program.map_or_else(|| gpu.shared(Pipelines::default), Program::shared);
        let shared = QuadPipelines::of(gpu);
        let resources = (buffers.map(wgpu::Buffer::as_entire_binding).into_iter())
            .chain(shared.samplers.iter().map(Sampler))
            .chain([TextureView(self.texture.as_ref().unwrap_or(&shared.blank))]);
        let pipeline = pipelines.0.get_or_build(variant, || variant.build(gpu, program));
        pipeline.bind_resources(gpu, pass, resources);
        pass.set_bind_group(1, &standard.group, &[]);
        if is_lit {
            lit.bind(pass);
        }
        if let Some(custom) = custom {
            pass.set_bind_group(3, &custom.group, &[]);
        }
    }
}

impl Variant {
    fn build(self, gpu: &Gpu, program: Option<&Program>) -> Pipeline {
        let Self { key, phase, lighting, has_maps, is_masked } = self;
        let source = [
            program.map_or(PLAIN_SOURCE, |program| &program.source),
            &format!("const HAS_MAPS = {has_maps};\nconst IS_MASKED = {is_masked};\n"),
            include_str!("../common.wgsl"),
            STANDARD_SOURCE,
            &lit_source(lighting),
            include_str!("instance.wgsl"),
            include_str!("window.wgsl"),
            include_str!("texels.wgsl"),
            include_str!("material.wgsl"),
        ];
        let entries: Vec<_> = ((0..4).map(|binding| buffer_entry(binding, binding > 0)))
            .chain([4, 5].map(|it| sampler_entry(it, wgpu::SamplerBindingType::Filtering)))
            .chain([texture_entry(6, wgpu::TextureSampleType::Float { filterable: true })])
            .collect();
        PipelineRecipe {
            label: "sprites with a material",
            source: &source.concat(),
            buffers: &entries,
            textures: Some(&Standard::layout(gpu)),
            lighting: lighting.map(|_| lights::layout(gpu)).as_ref(),
            vertices: &[ENTRY_LAYOUT],
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            key,
            phase,
        }
        .build_for(gpu, program.map(|program| &program.layout))
    }
}
