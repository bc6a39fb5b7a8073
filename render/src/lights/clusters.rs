//! Dividing a view into clusters, and the pass that marks the lights that reach each.

use bytemuck::{Pod, Zeroable};
use filbert_scene::Projection;
use glam::{Mat4, UVec3, Vec2, Vec4};

use super::pack::PackedLight;
use crate::Gpu;
use crate::cameras::View;
use crate::gpu::bind_group;

const TILE_PIXELS: u32 = 32;
const SLICES: u32 = 32;
/// Tiles grow until a view's bits fit in this.
const MOST_BYTES: u64 = 32 << 20;
/// As in `assign.wgsl`.
const WORKGROUP: u32 = 64;

/// The `ClusterGrid` of `types.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Grid {
    pub grid_from_world: Mat4,
    pub world_from_grid: Mat4,
    pub size: UVec3,
    pub perspective: f32,
    pub slicing: Vec2,
    pub summary_words: u32,
    pub words: u32,
}

impl Grid {
    /// Spends its slices on the depths at which the view has some of `lights`.
    pub fn new(view: &View, lights: &[PackedLight]) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view.frame.clip_from_world.row(row));
        let (is_perspective, depth, seen) = match view.camera.projection {
            Projection::Perspective { near, far, .. } => (true, w, [near.min(far), near.max(far)]),
            Projection::Orthographic { .. } => (false, z, [0.0, 1.0]),
        };
        let (mut near, mut far, scale) = (seen[1], seen[0], depth.truncate().length());
        for light in lights {
            let (middle, reach) = (depth.dot(light.position.extend(1.0)), light.range() * scale);
            (near, far) = (near.min(middle - reach), far.max(middle + reach));
        }
        (near, far) = (near.max(seen[0]), far.min(seen[1]));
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
            size: view.frame.size.map(|pixels| pixels.div_ceil(TILE_PIXELS)).extend(SLICES),
            perspective: f32::from(is_perspective),
            slicing: Vec2::new(density, -near * density),
            summary_words,
            words: summary_words + light_words,
        };
        while grid.bytes() > MOST_BYTES && grid.size.truncate().max_element() > 1 {
            grid.size = grid.size.truncate().map(|tiles| tiles.div_ceil(2)).extend(SLICES);
        }
        grid
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.size.element_product()) * u64::from(self.words) * 4
    }

    /// `buffers` are the view's uniform, the lights and the cleared bits.
    pub fn assign(&self, gpu: &Gpu, pass: &mut wgpu::ComputePass<'_>, buffers: [&wgpu::Buffer; 3]) {
        let pipeline = &gpu.shared(|| Assign::new(gpu)).0;
        let resources = buffers.map(wgpu::Buffer::as_entire_binding);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &bind_group(gpu, &pipeline.get_bind_group_layout(0), resources),
            &[],
        );
        let lights = (self.words - self.summary_words) * 32;
        pass.dispatch_workgroups(lights.div_ceil(WORKGROUP), self.size.x, self.size.y);
    }
}

struct Assign(wgpu::ComputePipeline);

impl Assign {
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
