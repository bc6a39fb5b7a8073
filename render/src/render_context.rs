//! The encoder, timer and attachments that a frame's passes are recorded with.

use filbert_ecs::profile::Scopes;
use glam::UVec2;

use crate::Gpu;
use crate::gpu::{AttachmentPool, DEPTH_FORMAT, PassKey};
use crate::timer::PassTimer;

pub(crate) struct RenderContext<'a> {
    pub gpu: &'a Gpu,
    pub encoder: wgpu::CommandEncoder,
    pub timer: PassTimer<'a>,
    pub attachments: &'a mut AttachmentPool,
}

impl<'a> RenderContext<'a> {
    /// Starts a command encoder. If `scopes` is given, the passes appear in profiles.
    pub fn new(
        gpu: &'a Gpu,
        scopes: Option<&'a Scopes>,
        attachments: &'a mut AttachmentPool,
    ) -> Self {
        let encoder = gpu.device().create_command_encoder(&Default::default());
        Self { gpu, encoder, timer: PassTimer::new(gpu, scopes), attachments }
    }

    /// Begins a camera's pass, with a cleared depth buffer.
    pub fn begin_scene_pass(
        &mut self,
        color: wgpu::RenderPassColorAttachment<'_>,
    ) -> wgpu::RenderPass<'_> {
        let texture = color.view.texture();
        let key = PassKey { format: DEPTH_FORMAT, samples: texture.sample_count() };
        let depth =
            self.attachments.get(self.gpu, UVec2::new(texture.width(), texture.height()), key, 0);
        let depth_ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard };
        self.begin_pass("scene", Some(color), Some((&depth, depth_ops)))
    }

    /// Begins a pass, which profiles show under `name`.
    pub fn begin_pass(
        &mut self,
        name: &'static str,
        color: Option<wgpu::RenderPassColorAttachment<'_>>,
        depth: Option<(&wgpu::TextureView, wgpu::Operations<f32>)>,
    ) -> wgpu::RenderPass<'_> {
        let count = usize::from(color.is_some());
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            timestamp_writes: self.timer.render_pass_writes(name),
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
