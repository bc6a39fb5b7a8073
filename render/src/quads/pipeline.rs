//! The quad pipelines. They bind many textures as one binding array, or else as separate bindings.

use std::num::NonZeroU32;
use std::sync::Arc;

use super::batches::DrawEntry;
use crate::Gpu;
use crate::gpu::{Cache, PassKey, Phase, Pipeline, ScenePipelineDescriptor, buffer_entry};

const GENERAL_SOURCE: &str = concat!(
    include_str!("quad.wgsl"),
    include_str!("shapes.wgsl"),
    include_str!("glyphs.wgsl"),
    include_str!("lookup.wgsl")
);

pub(super) const ENTRY_LAYOUT: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<DrawEntry>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Uint32x2],
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub key: PassKey,
    pub slots: u32,
    pub phase: Phase,
    pub shader: QuadShader,
}

/// Which shader a draw call uses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum QuadShader {
    /// `simple.wgsl`, a fast path that serves most sprites in most views.
    Simple(SimpleFeatures),
    /// `quad.wgsl`, which can draw any quad.
    General,
}

/// The optional features that the simple shader is compiled with.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct SimpleFeatures {
    pub regions: bool,
    pub nearest: bool,
}

pub(super) struct QuadPipelines {
    /// Two linear samplers: one repeats, and one clamps. The shaders emulate the other filters and
    /// wraps.
    pub samplers: [wgpu::Sampler; 2],
    /// Fills the slots that a batch leaves empty.
    pub blank: wgpu::TextureView,
    layouts: Cache<u32, wgpu::BindGroupLayout>,
    pipelines: Cache<PipelineKey, Pipeline>,
}

impl QuadPipelines {
    pub fn of(gpu: &Gpu) -> Arc<Self> {
        gpu.shared(|| Self {
            samplers: [wgpu::AddressMode::Repeat, wgpu::AddressMode::ClampToEdge].map(|wrap| {
                gpu.device().create_sampler(&wgpu::SamplerDescriptor {
                    address_mode_u: wrap,
                    address_mode_v: wrap,
                    mag_filter: wgpu::FilterMode::Linear,
                    min_filter: wgpu::FilterMode::Linear,
                    mipmap_filter: wgpu::MipmapFilterMode::Linear,
                    ..Default::default()
                })
            }),
            blank: (gpu.device().create_texture(&wgpu::TextureDescriptor {
                label: Some("blank"),
                size: wgpu::Extent3d::default(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8UnormSrgb,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            }))
            .create_view(&Default::default()),
            layouts: Cache::default(),
            pipelines: Cache::default(),
        })
    }

    /// How many slots to bind for this many textures. Without binding arrays the shader selects a
    /// texture with a `switch`. A software renderer pays for every case, so the count is kept low.
    pub fn slots_for(gpu: &Gpu, textures: usize) -> u32 {
        match gpu.has_binding_arrays() {
            true => gpu.texture_slots(),
            false => (textures.next_power_of_two() as u32).min(gpu.texture_slots()),
        }
    }

    pub fn pipeline(&self, gpu: &Gpu, pipeline_key: PipelineKey) -> Pipeline {
        self.pipelines.get_or_build(pipeline_key, || {
            let slots = slot_source(gpu.has_binding_arrays(), pipeline_key.slots);
            let shader = match pipeline_key.shader {
                QuadShader::Simple(SimpleFeatures { regions, nearest }) => &format!(
                    "const HAS_REGIONS = {regions};\nconst HAS_NEAREST = {nearest};\n{}",
                    include_str!("simple.wgsl")
                ),
                QuadShader::General => GENERAL_SOURCE,
            };
            ScenePipelineDescriptor {
                label: "quads",
                source: &[
                    include_str!("../common.wgsl"),
                    include_str!("instance.wgsl"),
                    include_str!("sampling.wgsl"),
                    &slots,
                    shader,
                ]
                .concat(),
                buffers: &[
                    buffer_entry(0, false),
                    buffer_entry(1, true),
                    buffer_entry(2, true),
                    buffer_entry(3, true),
                ],
                textures: Some(&self.layout(gpu, pipeline_key.slots)),
                lighting: None,
                vertices: &[ENTRY_LAYOUT],
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                key: pipeline_key.key,
                phase: pipeline_key.phase,
            }
            .build(gpu)
        })
    }

    fn layout(&self, gpu: &Gpu, slots: u32) -> wgpu::BindGroupLayout {
        self.layouts.get_or_build(slots, || {
            let visibility = wgpu::ShaderStages::FRAGMENT;
            let entry =
                |binding, ty, count| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count };
            let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
            let texture = wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            };
            let mut entries = vec![entry(0, sampler, None), entry(1, sampler, None)];
            match gpu.has_binding_arrays() {
                true => entries.push(entry(2, texture, NonZeroU32::new(slots))),
                false => entries.extend((0..slots).map(|slot| entry(2 + slot, texture, None))),
            }
            gpu.device().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("texture slots"),
                entries: &entries,
            })
        })
    }

    pub fn bind_textures(
        &self,
        gpu: &Gpu,
        slots: u32,
        textures: &[wgpu::TextureView],
    ) -> wgpu::BindGroup {
        let mut views: Vec<_> = textures.iter().collect();
        views.resize(slots as usize, &self.blank);
        let mut resources = Vec::from(self.samplers.each_ref().map(wgpu::BindingResource::Sampler));
        match gpu.has_binding_arrays() {
            true => resources.push(wgpu::BindingResource::TextureViewArray(&views)),
            false => resources.extend(views.iter().map(|v| wgpu::BindingResource::TextureView(v))),
        }
        let entries: Vec<_> = ((0..).zip(resources))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("texture slots"),
            layout: &self.layout(gpu, slots),
            entries: &entries,
        })
    }
}

/// WGSL for the texture bindings and `sample_slot`, which is the only code that depends on binding
/// arrays.
fn slot_source(has_binding_arrays: bool, slots: u32) -> String {
    let sample =
        |texture: &str| format!("return textureSampleLevel({texture}, linear, uv, level);");
    let (bindings, body) = if has_binding_arrays {
        let array = format!("binding_array<texture_2d<f32>, {slots}>");
        (format!("@group(1) @binding(2) var slots: {array};\n"), sample("slots[slot]"))
    } else {
        let binding = |n| format!("@group(1) @binding({}) var slot{n}: texture_2d<f32>;\n", n + 2);
        let case = |n| format!("case {n}u: {{ {} }}\n", sample(&format!("slot{n}")));
        let cases: String = (1..slots).map(case).collect();
        let body = format!("switch slot {{\n{cases}default: {{ {} }}\n}}", sample("slot0"));
        ((0..slots).map(binding).collect(), body)
    };
    format!(
        "@group(1) @binding(0) var repeat_sampler: sampler;\n\
         @group(1) @binding(1) var clamp_sampler: sampler;\n\
         {bindings}\
         fn sample_slot(slot: u32, linear: sampler, uv: vec2f, level: f32) -> vec4f {{\n{body}\n}}"
    )
}
