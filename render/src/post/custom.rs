//! Post-processing passes that a game adds.

use std::any::type_name;

use bytemuck::NoUninit;
use filbert_ecs::prelude::*;
use filbert_scene::Camera;

use super::fullscreen::{FullscreenPass, uniform_buffer};
use super::other_ping_pong_texture;
use crate::cameras::View;
use crate::render_context::RenderContext;
use crate::{Draw, Gpu, Output};

/// A component that changes the picture of its entity's camera. Call [`add_post_pass`] for it.
///
/// ```
/// use filbert_render::{PostFrame, PostPass};
///
/// #[derive(Clone)]
/// struct Fade(f32);
///
/// impl PostPass for Fade {
///     fn record(&self, frame: &mut PostFrame<'_, '_>) {
///         let shader = "
///             @group(0) @binding(2) var<uniform> fade: f32;
///             @fragment fn fragment(pixel: Pixel) -> @location(0) vec4f {
///                 return picture_at(pixel.uv) * vec4f(vec3f(1.0 - fade), 1.0);
///             }";
///         frame.filter(shader, &self.0);
///     }
/// }
/// ```
pub trait PostPass: Clone + Send + Sync + 'static {
    /// When it runs. Passes of the same stage run in the order that they were added.
    const STAGE: PostStage = PostStage::Display;

    /// Records the pass. It is called once a frame for each camera that has this component.
    fn record(&self, frame: &mut PostFrame<'_, '_>);
}

/// Where a [`PostPass`] comes among a camera's own steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PostStage {
    /// Before exposure and bloom, on the scene's HDR colour.
    Light,
    /// After tone mapping, where 1 is the screen's white.
    Display,
}

/// One camera's picture so far: `Rgba16Float`, linear and premultiplied, of the viewport's size.
pub struct PostFrame<'a, 'gpu> {
    name: &'static str,
    context: &'a mut RenderContext<'gpu>,
    color: &'a mut wgpu::TextureView,
}

impl PostFrame<'_, '_> {
    /// Replaces the picture with what the WGSL function `fragment` returns for each `Pixel`.
    /// The shader can use `picture`, `picture_sampler` and `picture_at(uv)`, and may declare
    /// `uniform` at binding 2 of group 0. It is compiled once; a broken one is logged and skipped.
    pub fn filter(&mut self, wgsl: &'static str, uniform: &impl NoUninit) {
        let (from, to) = self.flip();
        let uniform = Some(uniform_buffer(self.gpu(), bytemuck::bytes_of(uniform)));
        let (name, entry) = (self.name, "fragment");
        FullscreenPass { name, source: wgsl, entry, uniform, ..FullscreenPass::copy(&from) }
            .record(self.context, &to);
    }

    /// For a pass that uses wgpu directly. Returns the picture to sample, and the attachment that
    /// becomes the new picture. The pass must draw every pixel of that attachment.
    pub fn flip(&mut self) -> (wgpu::TextureView, wgpu::TextureView) {
        let next = other_ping_pong_texture(self.context, self.color);
        (std::mem::replace(self.color, next.clone()), next)
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        self.context.gpu
    }

    /// The frame's encoder.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.context.encoder
    }
}

/// Makes each camera that has a `T` run it as a pass.
pub fn add_post_pass<T: PostPass>(schedule: &mut Schedule) {
    let name = format!("gather {}", type_name::<T>());
    schedule.add(Stage::Render, extract::<T>.named(name).before(Draw));
}

struct ExtractedPass {
    camera: Entity,
    name: &'static str,
    stage: PostStage,
    record: Box<dyn Fn(&mut PostFrame<'_, '_>) + Send + Sync>,
}

/// The custom passes of this frame. Drawing takes them, and leaves the list empty.
#[derive(Default)]
pub(crate) struct PostPasses(Vec<ExtractedPass>);

impl PostPasses {
    fn for_view(&self, view: &View) -> impl Iterator<Item = &ExtractedPass> {
        let camera = view.entity;
        self.0.iter().filter(move |pass| Some(pass.camera) == camera)
    }

    pub(super) fn has_any(&self, view: &View) -> bool {
        self.for_view(view).next().is_some()
    }

    pub(super) fn has(&self, view: &View, stage: PostStage) -> bool {
        self.for_view(view).any(|pass| pass.stage == stage)
    }

    pub(super) fn record(
        &self,
        context: &mut RenderContext<'_>,
        view: &View,
        stage: PostStage,
        color: &mut wgpu::TextureView,
    ) {
        for pass in self.for_view(view).filter(|pass| pass.stage == stage) {
            (pass.record)(&mut PostFrame { name: pass.name, context, color });
        }
    }
}

fn extract<T: PostPass>(
    output: Res<Output>,
    cameras: Query<(Entity, &T), With<Camera>>,
    mut passes: ResMut<PostPasses>,
) {
    if output.target.is_none() {
        return;
    }
    for (camera, pass) in cameras.iter() {
        let pass = pass.clone();
        let record = Box::new(move |frame: &mut PostFrame<'_, '_>| pass.record(frame));
        passes.0.push(ExtractedPass { camera, name: type_name::<T>(), stage: T::STAGE, record });
    }
}
