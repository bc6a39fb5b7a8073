//! What happens to a camera's picture between the scene and the target.

mod custom;
mod develop;
mod filter;

pub(crate) use custom::PostPasses;
pub use custom::{PostFrame, PostPass, PostStage, add_post_pass};
use filbert_scene::Color;

use crate::cameras::View;
use crate::gpu::{PassKey, color_attachment};
use crate::recorder::Recorder;
use crate::{RenderTarget, color};
use filter::Filter;

/// One sample a pixel, with room for light brighter than white.
const HDR: PassKey = PassKey { format: wgpu::TextureFormat::Rgba16Float, samples: 1 };
/// The only count that every GPU has.
const MSAA_SAMPLES: u32 = 4;

/// A view that draws into a picture of its own, and then onto its target.
pub(crate) struct Chain<'a> {
    view: &'a View,
    passes: &'a PostPasses,
    /// Of the pass that draws the scene.
    pub key: PassKey,
}

impl<'a> Chain<'a> {
    /// `None` if the view can draw straight into `target`.
    pub fn of(view: &'a View, passes: &'a PostPasses, target: &RenderTarget) -> Option<Self> {
        let is_hdr = view.post.is_some() || passes.has_any(view);
        let key = PassKey {
            format: if is_hdr { HDR.format } else { target.scene_format() },
            samples: if view.camera.msaa { MSAA_SAMPLES } else { 1 },
        };
        (is_hdr || view.camera.msaa).then_some(Self { view, passes, key })
    }

    /// Has `draw_scene` fill an attachment of the viewport's size, and takes that to `target`,
    /// which is first cleared if there is a colour to `clear` it to.
    pub fn record(
        &self,
        recorder: &mut Recorder<'_>,
        (target, clear): (&RenderTarget, Option<Color>),
        draw_scene: impl FnOnce(&mut Recorder<'_>, wgpu::RenderPassColorAttachment<'_>),
    ) {
        let Self { view, passes, key } = *self;
        let (gpu, size) = (recorder.gpu, view.frame.size);
        let mut picture = recorder.attachments.get(gpu, size, PassKey { samples: 1, ..key }, 0);
        let samples = recorder.attachments.get(gpu, size, key, 0);
        let background = view.camera.clear.then(|| color::premultiplied(view.camera.clear_color));
        let mut scene = color_attachment(&samples, background.or(Some([0.0; 4])));
        if key.samples > 1 {
            (scene.resolve_target, scene.ops.store) = (Some(&picture), wgpu::StoreOp::Discard);
        }
        draw_scene(recorder, scene);

        passes.record(recorder, view, PostStage::Light, &mut picture);
        let mut last = match &view.post {
            Some(settings) => develop::prepare(recorder, settings, &picture),
            None => Filter::copy(&picture),
        };
        if passes.has(view, PostStage::Display) {
            picture = spare(recorder, &picture);
            last.fill(recorder, &picture);
            passes.record(recorder, view, PostStage::Display, &mut picture);
            last = Filter::copy(&picture);
        }
        last.blends = !view.camera.clear;
        let onto = color_attachment(target.scene_view(), clear.map(color::premultiplied));
        let mut pass = recorder.pass(last.name, Some(onto), None);
        view.confine(&mut pass);
        last.draw(gpu, &mut pass, target.scene_format());
    }
}

/// The other of the two pictures that passes alternate between.
fn spare(recorder: &mut Recorder<'_>, picture: &wgpu::TextureView) -> wgpu::TextureView {
    let mut copy = |copy| recorder.attachments.get(recorder.gpu, size_of_view(picture), HDR, copy);
    Some(copy(0)).filter(|first| first != picture).unwrap_or_else(|| copy(1))
}

fn size_of_view(view: &wgpu::TextureView) -> glam::UVec2 {
    glam::UVec2::new(view.texture().width(), view.texture().height())
}
