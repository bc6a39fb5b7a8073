//! Divides a view into clusters, and records the compute pass that assigns lights to them.

use bytemuck::{Pod, Zeroable};
use filbert_scene::Projection;
use glam::{Mat4, UVec3, Vec2, Vec4};

use super::pack::GpuLight;
use crate::Gpu;
use crate::cameras::View;
use crate::gpu::bind_group;

const TILE_PIXELS: u32 = 32;
const SLICES: u32 = 32;
/// Tiles are made larger until a view's cluster bits fit in this many bytes.
const MAX_BYTES: u64 = 32 << 20;
/// Must match `assign.wgsl`.
const WORKGROUP_SIZE: u32 = 64;

/// The `ClusterGrid` of `types.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ClusterGrid {
    pub grid_from_world: Mat4,
    pub world_from_grid: Mat4,
    pub size: UVec3,
    pub perspective: f32,
    pub slicing: Vec2,
    pub summary_words: u32,
    pub words: u32,
}

impl ClusterGrid {
    /// Builds a view's grid. Its depth slices cover only the range of depths that `lights` reach.
    pub fn new(view: &View, lights: &[GpuLight]) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view.viewport.clip_from_world.row(row));
        let (is_perspective, depth, depth_range) = match view.camera.projection {
            Projection::Perspective { near, far, .. } => (true, w, [near.min(far), near.max(far)]),
            Projection::Orthographic { .. } => (false, z, [0.0, 1.0]),
        };
        let (mut near, mut far, scale) =
            (depth_range[1], depth_range[0], depth.truncate().length());
        for light in lights {
            let (center, radius) = (depth.dot(light.position.extend(1.0)), light.range() * scale);
            (near, far) = (near.min(center - radius), far.max(center + radius));
        }
        (near, far) = (near.max(depth_range[0]), far.min(depth_range[1]));
        if is_perspective {
            (near, far) = (near.max(far / 256.0).log2(), far.log2());
        }
        let density = SLICES as f32 / (far - near).max(1e-6);

        let light_words = lights.len().div_ceil(32) as u32;
        let summary_words = light_words.div_ceil(32);
        let grid_from_world = Mat4::from_cols(x, y, depth, Vec4::W).transpose();
        let mut grid = Self {
            grid_from_world,
            world_from_grid: grid_from_world.inverse(),
            size: view.viewport.size.map(|pixels| pixels.div_ceil(TILE_PIXELS)).extend(SLICES),
            perspective: f32::from(is_perspective),
            slicing: Vec2::new(density, -near * density),
            summary_words,
            words: summary_words + light_words,
        };
        while grid.bytes() > MAX_BYTES && grid.size.truncate().max_element() > 1 {
            grid.size = grid.size.truncate().map(|tiles| tiles.div_ceil(2)).extend(SLICES);
        }
        grid
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.size.element_product()) * u64::from(self.words) * 4
    }

    /// Dispatches `assign.wgsl`. `buffers` are the view's lighting uniform, the lights, and the
    /// cluster bits, which must be cleared.
    pub fn assign(&self, gpu: &Gpu, pass: &mut wgpu::ComputePass<'_>, buffers: [&wgpu::Buffer; 3]) {
        let pipeline = &gpu.shared(|| AssignPipeline::new(gpu)).0;
        let resources = buffers.map(wgpu::Buffer::as_entire_binding);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &bind_group(gpu, &pipeline.get_bind_group_layout(0), resources),
            &[],
        );
        let lights = (self.words - self.summary_words) * 32;
        pass.dispatch_workgroups(lights.div_ceil(WORKGROUP_SIZE), self.size.x, self.size.y);
    }
}

struct AssignPipeline(wgpu::ComputePipeline);

impl AssignPipeline {
    fn new(gpu: &Gpu) -> Self {
        let label = Some("cluster lights");
        let source = concat!(include_str!("types.wgsl"), include_str!("assign.wgsl"));
        let source = wgpu::ShaderSource::Wgsl(source.into());
        Self(gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module:
                &gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        }))
    }
}
