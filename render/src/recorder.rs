//! What every pass of a frame is recorded with.

use filbert_ecs::profile::Scopes;
use glam::UVec2;

use crate::Gpu;
use crate::gpu::{Attachments, DEPTH_FORMAT, PassKey};
use crate::timer::PassTimer;

pub(crate) struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub encoder: wgpu::CommandEncoder,
    pub timer: PassTimer<'a>,
    pub attachments: &'a mut Attachments,
}

impl<'a> Recorder<'a> {
    /// With `scopes`, its passes show in profiles.
    pub fn new(gpu: &'a Gpu, scopes: Option<&'a Scopes>, attachments: &'a mut Attachments) -> Self {
        let encoder = gpu.device().create_command_encoder(&Default::default());
        Self { gpu, encoder, timer: PassTimer::new(gpu, scopes), attachments }
    }

    /// Starts a camera's pass, with fresh depth.
    pub fn scene_pass(
        &mut self,
        color: wgpu::RenderPassColorAttachment<'_>,
    ) -> wgpu::RenderPass<'_> {
        let texture = color.view.texture();
        let key = PassKey { format: DEPTH_FORMAT, samples: texture.sample_count() };
        let depth =
            self.attachments.get(self.gpu, UVec2::new(texture.width(), texture.height()), key, 0);
        let fresh =
            wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard };
        self.pass("scene", Some(color), Some((&depth, fresh)))
    }

    /// Starts a pass, which a profile shows under `name`.
    pub fn pass(
        &mut self,
        name: &'static str,
        color: Option<wgpu::RenderPassColorAttachment<'_>>,
        depth: Option<(&wgpu::TextureView, wgpu::Operations<f32>)>,
    ) -> wgpu::RenderPass<'_> {
        let count = usize::from(color.is_some());
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            timestamp_writes: self.timer.pass(name),
            color_attachments: &[color][..count],
            depth_stencil_attachment: depth.map(|(view, ops)| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(ops),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }

    pub fn submit(self) {
        self.attachments.end_frame();
        self.timer.submit(self.encoder);
    }
}
