//! Post-processing: MSAA resolve, bloom, tone mapping and a game's own passes.

mod custom;
mod fullscreen;
mod tone_mapping;

pub(crate) use custom::PostPasses;
pub use custom::{PostFrame, PostPass, PostStage, add_post_pass};
use filbert_scene::Color;

use crate::cameras::View;
use crate::gpu::{PassKey, color_attachment};
use crate::render_context::RenderContext;
use crate::{RenderTarget, color};
use fullscreen::FullscreenPass;

/// A format with one sample a pixel, which can hold colours brighter than white.
const HDR: PassKey = PassKey { format: wgpu::TextureFormat::Rgba16Float, samples: 1 };
/// The only sample count above 1 that every GPU supports.
const MSAA_SAMPLES: u32 = 4;

/// The passes of a view that draws into an intermediate texture, which is then composited onto its
/// target.
pub(crate) struct PostChain<'a> {
    view: &'a View,
    passes: &'a PostPasses,
    /// The key of the pass that draws the scene.
    pub key: PassKey,
}

impl<'a> PostChain<'a> {
    /// Returns a view's chain, or `None` if the view can draw straight into `target`.
    pub fn new(view: &'a View, passes: &'a PostPasses, target: &RenderTarget) -> Option<Self> {
        let is_hdr = view.post.is_some() || passes.has_any(view);
        let key = PassKey {
            format: if is_hdr { HDR.format } else { target.scene_format() },
            samples: if view.camera.msaa { MSAA_SAMPLES } else { 1 },
        };
        (is_hdr || view.camera.msaa).then_some(Self { view, passes, key })
    }

    /// Calls `draw_scene` to fill an attachment of the viewport's size, post-processes that, and
    /// draws the result onto `target`. If `clear` is a colour, `target` is first cleared to it.
    pub fn record(
        &self,
        context: &mut RenderContext<'_>,
        (target, clear): (&RenderTarget, Option<Color>),
        draw_scene: impl FnOnce(&mut RenderContext<'_>, wgpu::RenderPassColorAttachment<'_>),
    ) {
        let Self { view, passes, key } = *self;
        let (gpu, size) = (context.gpu, view.viewport.size);
        let mut color = context.attachments.get(gpu, size, PassKey { samples: 1, ..key }, 0);
        let multisampled = context.attachments.get(gpu, size, key, 0);
        let background = view.camera.clear.then(|| color::premultiplied(view.camera.clear_color));
        let mut scene = color_attachment(&multisampled, background.or(Some([0.0; 4])));
        if key.samples > 1 {
            (scene.resolve_target, scene.ops.store) = (Some(&color), wgpu::StoreOp::Discard);
        }
        draw_scene(context, scene);

        passes.record(context, view, PostStage::Light, &mut color);
        let mut final_pass = match &view.post {
            Some(settings) => tone_mapping::prepare(context, settings, &color),
            None => FullscreenPass::copy(&color),
        };
        if passes.has(view, PostStage::Display) {
            color = other_ping_pong_texture(context, &color);
            final_pass.record(context, &color);
            passes.record(context, view, PostStage::Display, &mut color);
            final_pass = FullscreenPass::copy(&color);
        }
        final_pass.blends = !view.camera.clear;
        let attachment = color_attachment(target.scene_view(), clear.map(color::premultiplied));
        let mut pass = context.begin_pass(final_pass.name, Some(attachment), None);
        view.set_viewport(&mut pass);
        final_pass.draw(gpu, &mut pass, target.scene_format());
    }
}

/// Passes alternate between two HDR textures. This returns the one that is not `color`.
fn other_ping_pong_texture(
    context: &mut RenderContext<'_>,
    color: &wgpu::TextureView,
) -> wgpu::TextureView {
    let mut get = |index| context.attachments.get(context.gpu, size_of_view(color), HDR, index);
    Some(get(0)).filter(|first| first != color).unwrap_or_else(|| get(1))
}

fn size_of_view(view: &wgpu::TextureView) -> glam::UVec2 {
    glam::UVec2::new(view.texture().width(), view.texture().height())
}
