//! Passes that a game adds.

use std::any::type_name;

use bytemuck::NoUninit;
use filbert_ecs::prelude::*;
use filbert_scene::Camera;

use super::filter::{Filter, parameters};
use super::spare;
use crate::cameras::View;
use crate::recorder::Recorder;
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
    /// When it runs. Those of one stage run in the order that they were added.
    const STAGE: PostStage = PostStage::Display;

    /// Records its work, once a frame for each camera that has it.
    fn record(&self, frame: &mut PostFrame<'_, '_>);
}

/// Where a [`PostPass`] comes among a camera's own steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PostStage {
    /// Before exposure and bloom, on the scene's light.
    Light,
    /// After tone mapping, where 1 is the screen's white.
    Display,
}

/// One camera's picture so far: `Rgba16Float`, linear and premultiplied, of the viewport's size.
pub struct PostFrame<'a, 'gpu> {
    name: &'static str,
    recorder: &'a mut Recorder<'gpu>,
    picture: &'a mut wgpu::TextureView,
}

impl PostFrame<'_, '_> {
    /// Replaces the picture with what the WGSL function `fragment` returns for each `Pixel`.
    /// The shader can use `picture`, `picture_sampler` and `picture_at(uv)`, and may declare
    /// `uniform` at binding 2 of group 0. It is compiled once; a broken one is logged and skipped.
    pub fn filter(&mut self, wgsl: &'static str, uniform: &impl NoUninit) {
        let (from, to) = self.flip();
        let parameters = Some(parameters(self.gpu(), bytemuck::bytes_of(uniform)));
        let (name, entry) = (self.name, "fragment");
        Filter { name, source: wgsl, entry, parameters, ..Filter::copy(&from) }
            .fill(self.recorder, &to);
    }

    /// For a pass made with wgpu itself: the picture to sample, and the attachment that becomes
    /// the picture, all of which the pass must draw.
    pub fn flip(&mut self) -> (wgpu::TextureView, wgpu::TextureView) {
        let next = spare(self.recorder, self.picture);
        (std::mem::replace(self.picture, next.clone()), next)
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        self.recorder.gpu
    }

    /// The frame's encoder.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.recorder.encoder
    }
}

/// Makes cameras that have a `T` run it.
pub fn add_post_pass<T: PostPass>(schedule: &mut Schedule) {
    let name = format!("gather {}", type_name::<T>());
    schedule.add(Stage::Render, gather::<T>.named(name).before(Draw));
}

struct Gathered {
    camera: Entity,
    name: &'static str,
    stage: PostStage,
    record: Box<dyn Fn(&mut PostFrame<'_, '_>) + Send + Sync>,
}

/// This frame's passes, which drawing uses up.
#[derive(Default)]
pub(crate) struct PostPasses(Vec<Gathered>);

impl PostPasses {
    fn of(&self, view: &View) -> impl Iterator<Item = &Gathered> {
        let camera = view.entity;
        self.0.iter().filter(move |pass| Some(pass.camera) == camera)
    }

    pub(super) fn has_any(&self, view: &View) -> bool {
        self.of(view).next().is_some()
    }

    pub(super) fn has(&self, view: &View, stage: PostStage) -> bool {
        self.of(view).any(|pass| pass.stage == stage)
    }

    pub(super) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        view: &View,
        stage: PostStage,
        picture: &mut wgpu::TextureView,
    ) {
        for pass in self.of(view).filter(|pass| pass.stage == stage) {
            (pass.record)(&mut PostFrame { name: pass.name, recorder, picture });
        }
    }
}

fn gather<T: PostPass>(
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
        passes.0.push(Gathered { camera, name: type_name::<T>(), stage: T::STAGE, record });
    }
}
