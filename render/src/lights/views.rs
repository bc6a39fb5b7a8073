//! The system that builds each view's lighting bind group, which is group 2.

use bytemuck::{Pod, Zeroable};
use filbert_ecs::prelude::*;
use glam::Vec3;

use super::clusters::ClusterGrid;
use super::{LightingKey, Lights, ShadowBindings, ShadowMap, layout};
use crate::Gpu;
use crate::cameras::Views;
use crate::gpu::{GrowingBuffer, MirroredBuffer, bind_group};
use crate::render_context::RenderContext;

/// The `Lighting` of `types.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LightingUniform {
    pub sky: Vec3,
    pub local_count: u32,
    pub ground: Vec3,
    pub count: u32,
    pub grid: ClusterGrid,
}

/// What a lit draw needs in one view.
pub(crate) struct ViewLighting {
    pub key: LightingKey,
    uniform: MirroredBuffer,
    grid: Option<ClusterGrid>,
    cluster_bits: GrowingBuffer,
    shadow_maps: MirroredBuffer,
    /// The bind group, with the resources that it binds. It is recreated only when one of them
    /// changes.
    bind_group: Option<(wgpu::BindGroup, [wgpu::Buffer; 5], wgpu::TextureView)>,
}

impl ViewLighting {
    fn new(gpu: &Gpu) -> Self {
        let size = size_of::<LightingUniform>() as u64;
        Self {
            key: LightingKey::default(),
            uniform: MirroredBuffer::new(gpu, "lighting", wgpu::BufferUsages::UNIFORM, size),
            grid: None,
            cluster_bits: GrowingBuffer::new(gpu, "clusters", wgpu::BufferUsages::STORAGE, 4),
            shadow_maps: MirroredBuffer::new(
                gpu,
                "shadow maps",
                wgpu::BufferUsages::STORAGE,
                size_of::<ShadowMap>() as u64,
            ),
            bind_group: None,
        }
    }

    /// Sets group 2.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(2, self.bind_group.as_ref().map(|(bind_group, ..)| bind_group), &[]);
    }

    fn update_bind_group(&mut self, gpu: &Gpu, lights: &Lights, atlas: &wgpu::TextureView) {
        let buffers = [
            self.uniform.get(),
            lights.uniform.get(),
            lights.storage.get(),
            self.cluster_bits.get(),
            self.shadow_maps.get(),
        ];
        if self
            .bind_group
            .as_ref()
            .is_some_and(|old| old.1.each_ref() == buffers && old.2 == *atlas)
        {
            return;
        }
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let shadows =
            [wgpu::BindingResource::TextureView(atlas), wgpu::BindingResource::Sampler(&sampler)];
        let resources = buffers.map(wgpu::Buffer::as_entire_binding).into_iter().chain(shadows);
        let bind_group = bind_group(gpu, &layout(gpu), resources);
        self.bind_group = Some((bind_group, buffers.map(Clone::clone), atlas.clone()));
    }
}

/// The lighting of each view in [`Views::all`].
#[derive(Default)]
pub(crate) struct Lighting {
    views: Vec<ViewLighting>,
    pub uploaded_bytes: u64,
}

impl Lighting {
    pub fn for_view(&self, index: usize) -> &ViewLighting {
        &self.views[index]
    }

    /// Records the compute passes that assign lights to clusters. They must precede any lit draw.
    pub fn assign_clusters(
        &self,
        RenderContext { gpu, encoder, timer, .. }: &mut RenderContext<'_>,
    ) {
        for view in &self.views {
            if let (Some(grid), Some((_, [uniform, _, lights, bits, _], _))) =
                (&view.grid, &view.bind_group)
            {
                encoder.clear_buffer(bits, 0, Some(grid.bytes()));
                let timestamp_writes = timer.compute_pass_writes("cluster lights");
                let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                grid.assign(
                    gpu,
                    &mut encoder.begin_compute_pass(&descriptor),
                    [uniform, lights, bits],
                );
            }
        }
    }
}

/// Uploads each view's lighting uniform and shadow map table, and updates its bind group.
pub(crate) fn prepare_view_lighting(
    gpu: Res<Gpu>,
    views: Res<Views>,
    lights: Res<Lights>,
    shadows: Res<ShadowBindings>,
    mut lighting: ResMut<Lighting>,
) {
    let lighting = &mut *lighting;
    lighting.uploaded_bytes = 0;
    lighting.views.resize_with(views.all.len(), || ViewLighting::new(&gpu));
    for (index, (view, view_lighting)) in views.all.iter().zip(&mut lighting.views).enumerate() {
        let is_clustered = lights.key == LightingKey::Clustered && view.viewport.can_see();
        view_lighting.key = lights.key;
        view_lighting.grid = is_clustered.then(|| ClusterGrid::new(view, lights.local()));
        let uniform = LightingUniform {
            sky: lights.sky,
            local_count: lights.local().len() as u32,
            ground: lights.ground,
            count: lights.count(),
            grid: view_lighting.grid.unwrap_or_default(),
        };
        view_lighting.cluster_bits.reserve(&gpu, uniform.grid.bytes());
        lighting.uploaded_bytes += view_lighting.uniform.write(&gpu, &[uniform]);
        lighting.uploaded_bytes += view_lighting.shadow_maps.write(&gpu, &shadows.tables[index]);
        view_lighting.update_bind_group(&gpu, &lights, &shadows.atlas);
    }
}
