//! The tile pipeline. A layer uses few images, so it needs no binding arrays.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use filbert_tiles::{CellShape, TileLayer};
use glam::{Affine3A, Mat4, Vec3};

use super::cull::Strip;
use crate::gpu::{Cache, PassKey, Phase, Pipeline, ScenePipelineDescriptor, buffer_entry};
use crate::{Gpu, color};

/// How many images one draw call can use. It must match `tiles.wgsl`.
pub(super) const SLOTS: usize = 16;

// These flags must match `tiles.wgsl`.
const ISOMETRIC: u32 = 1;
const STAGGERED: u32 = 2;
const HEXAGONAL: u32 = 4;
const SHIFTS_COLUMNS: u32 = 8;
const SHIFTS_EVEN: u32 = 16;

/// The `Layer` of `tiles.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LayerUniform {
    world_from_cells: Mat4,
    color: [f32; 4],
    aspect: f32,
    side: f32,
    shape: u32,
    pick_id: u32,
}

impl LayerUniform {
    pub fn new(layer: &TileLayer, transform: Affine3A, pick_id: u32) -> Self {
        let (shape, size) = (layer.layout.shape, layer.layout.cell_size);
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        let (stagger, side) = shape.stagger().map_or((0, 0.0), |(stagger, side)| {
            let columns = flag(SHIFTS_COLUMNS, stagger.shifts_columns());
            (STAGGERED | columns | flag(SHIFTS_EVEN, stagger.shifts(0)), side)
        });
        Self {
            world_from_cells: (transform * Affine3A::from_scale(Vec3::new(size.x, -size.y, 1.0)))
                .into(),
            color: color::premultiplied(layer.color),
            aspect: size.x / size.y,
            side,
            shape: stagger
                | flag(ISOMETRIC, shape == CellShape::Isometric)
                | flag(HEXAGONAL, matches!(shape, CellShape::Hexagonal { .. })),
            pick_id,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub key: PassKey,
    pub phase: Phase,
    pub slots: u32,
    pub is_grid: bool,
}

/// How many slots to bind for this many images. Using only three sizes keeps the number of
/// pipelines low.
pub(super) fn slots_for(images: usize) -> u32 {
    match images {
        ..=1 => 1,
        2..=4 => 4,
        _ => SLOTS as u32,
    }
}

pub(super) struct TilePipelines {
    sampler: wgpu::Sampler,
    /// Fills the slots that a layer leaves empty.
    blank: wgpu::TextureView,
    layouts: Cache<u32, wgpu::BindGroupLayout>,
    pipelines: Cache<PipelineKey, Pipeline>,
}

impl TilePipelines {
    pub fn of(gpu: &Gpu) -> Arc<Self> {
        gpu.shared(|| {
            let linear = wgpu::FilterMode::Linear;
            let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: linear,
                min_filter: linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            });
            let blank = gpu.device().create_texture(&wgpu::TextureDescriptor {
                label: Some("no tileset"),
                size: wgpu::Extent3d::default(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            let blank = blank.create_view(&Default::default());
            Self { sampler, blank, layouts: Cache::default(), pipelines: Cache::default() }
        })
    }

    pub fn pipeline(&self, gpu: &Gpu, pipeline_key: PipelineKey) -> Pipeline {
        self.pipelines.get_or_build(pipeline_key, || {
            let shared = [include_str!("../common.wgsl"), include_str!("tiles.wgsl")].concat();
            ScenePipelineDescriptor {
                label: "tiles",
                source: &(shared + &specialized_source(pipeline_key)),
                buffers: &[0, 1, 2, 3].map(|binding| buffer_entry(binding, binding >= 2)),
                textures: Some(&self.layout(gpu, pipeline_key.slots)),
                lighting: None,
                vertices: &[wgpu::VertexBufferLayout {
                    array_stride: size_of::<Strip>() as u64,
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes: &wgpu::vertex_attr_array![0 => Sint32x2, 1 => Uint32, 2 => Sint8x4],
                }],
                topology: wgpu::PrimitiveTopology::TriangleList,
                key: pipeline_key.key,
                phase: pipeline_key.phase,
            }
            .build(gpu)
        })
    }

    /// The layout of group 1, which has the images and then the sampler.
    fn layout(&self, gpu: &Gpu, slots: u32) -> wgpu::BindGroupLayout {
        self.layouts.get_or_build(slots, || {
            let image = wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            };
            let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
            let entries = (0..=slots).map(|binding| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::FRAGMENT,
                ty: if binding < slots { image } else { sampler },
                count: None,
            });
            let (label, entries) = (Some("tilesets"), &Vec::from_iter(entries));
            gpu.device()
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries })
        })
    }

    pub fn bind_images(
        &self,
        gpu: &Gpu,
        slots: u32,
        images: &[Option<&wgpu::TextureView>],
    ) -> wgpu::BindGroup {
        let image = |slot| images.get(slot).copied().flatten().unwrap_or(&self.blank);
        let views = (0..slots as usize).map(|slot| wgpu::BindingResource::TextureView(image(slot)));
        let resources = views.chain([wgpu::BindingResource::Sampler(&self.sampler)]);
        let entries = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("tilesets"),
            layout: &self.layout(gpu, slots),
            entries: &Vec::from_iter(entries),
        })
    }
}

fn specialized_source(PipelineKey { slots, is_grid, .. }: PipelineKey) -> String {
    let (mut bindings, mut cases) = (String::new(), String::new());
    for slot in 0..slots {
        bindings += &format!("@group(1) @binding({slot}) var image{slot}: texture_2d<f32>;\n");
        let label = if slot == 0 { "default".to_owned() } else { format!("case {slot}u") };
        cases +=
            &format!("{label}: {{ return textureSampleLevel(image{slot}, linear, uv, level); }}\n");
    }
    format!(
        "const IS_GRID = {is_grid};\n{bindings}@group(1) @binding({slots}) var linear: sampler;\n\
         fn sample_image(slot: u32, uv: vec2f, level: f32) -> vec4f {{ switch slot {{\n{cases}}} }}"
    )
}
