//! Choosing the frame's cameras, and the order that they draw in.

mod background;
mod canvas;
mod viewpoint;

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
pub(crate) use canvas::Canvases;
use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{Camera, CameraView, PostProcessing, Projection, WorldTransform};
use glam::{Affine3A, Mat4, UVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;
pub use viewpoint::Viewpoint;

use crate::gpu::MirroredBuffer;
use crate::textures::TextureRef;
use crate::{Gpu, Output, color};

/// The `View` of `common.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    clip_from_world: Mat4,
    eye: Vec4,
    background: [f32; 4],
    size: Vec2,
    pixels_per_unit: f32,
    layer_mask: u32,
}

/// Writes the view in which a unit is a pixel, with Y up from the screen's top left. Returns the
/// bytes sent.
pub(crate) fn write_screen_view(gpu: &Gpu, buffer: &mut MirroredBuffer, size: UVec2) -> u64 {
    let size = size.as_vec2();
    let uniform = Uniform {
        clip_from_world: Mat4::from_translation(glam::Vec3::new(-1.0, 1.0, 0.5))
            * Mat4::from_scale((2.0 / size).extend(1.0)),
        eye: Vec4::Z,
        background: [0.0; 4],
        size,
        pixels_per_unit: 1.0,
        layer_mask: u32::MAX,
    };
    buffer.write(gpu, &[uniform])
}

/// A camera that draws in this frame.
pub(crate) struct View {
    /// A [`Viewpoint`] has none.
    pub entity: Option<Entity>,
    pub camera: Camera,
    pub post: Option<PostProcessing>,
    pub transform: Affine3A,
    pub frame: CameraView,
    /// Whether it clears the whole of its target.
    pub covers_target: bool,
    pub uniform: wgpu::Buffer,
}

impl View {
    /// Keeps a pass on the whole target to this view's part of it.
    pub fn confine(&self, pass: &mut wgpu::RenderPass<'_>) {
        let ([x, y], [width, height]) = (self.frame.corner.into(), self.frame.size.into());
        pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
        pass.set_scissor_rect(x, y, width, height);
    }
}

/// False only if the sphere is wholly outside what the matrix shows.
pub(crate) fn sees_sphere(clip_from_world: &Mat4, centre: glam::Vec3, radius: f32) -> bool {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
    let is_outside =
        |plane: Vec4| plane.dot(centre.extend(1.0)) < -radius * plane.truncate().length();
    ![w + x, w - x, w + y, w - y, z, w - z].into_iter().any(is_outside)
}

/// The cameras of this frame.
#[derive(Default)]
pub(crate) struct Views {
    /// In drawing order, target by target, with the screen's last.
    pub all: Vec<View>,
    pub canvases: Canvases,
    pub uploaded_bytes: u64,
    uniforms: Vec<MirroredBuffer>,
    blind: usize,
}

impl Views {
    pub fn on_screen(&self) -> impl Iterator<Item = (usize, &View)> {
        self.all.iter().enumerate().filter(|(_, view)| view.camera.target == TextureRef::NONE)
    }

    fn push(
        &mut self,
        gpu: &Gpu,
        (entity, camera, post): (Option<Entity>, Camera, Option<PostProcessing>),
        transform: Affine3A,
        target: UVec2,
    ) {
        let frame = camera.view(transform, target);
        if frame.size.min_element() == 0 {
            return;
        }
        let covers_target = camera.clear && frame.size == target;
        while covers_target && self.all.pop_if(|v| v.camera.target == camera.target).is_some() {}
        if self.uniforms.len() == self.all.len() {
            let size = size_of::<Uniform>() as u64;
            self.uniforms.push(MirroredBuffer::new(gpu, "view", wgpu::BufferUsages::UNIFORM, size));
        }
        let uniform = self.uniforms[self.all.len()].get().clone();
        self.all.push(View { entity, camera, post, transform, frame, covers_target, uniform });
    }

    fn upload(&mut self, gpu: &Gpu) {
        self.uploaded_bytes = 0;
        for (View { camera, transform, frame, .. }, buffer) in
            self.all.iter().zip(&mut self.uniforms)
        {
            let (clip_from_world, size) = (frame.clip_from_world, frame.size.as_vec2());
            let uniform = Uniform {
                clip_from_world,
                eye: match camera.projection {
                    Projection::Perspective { .. } => transform.translation.extend(1.0),
                    Projection::Orthographic { .. } => transform.z_axis.extend(0.0),
                },
                background: color::premultiplied(camera.clear_color),
                size,
                pixels_per_unit: clip_from_world.row(1).truncate().length() * size.y / 2.0,
                layer_mask: camera.layer_mask,
            };
            self.uploaded_bytes += buffer.write(gpu, &[uniform]);
        }
    }

    fn warn_of_blind_cameras(&mut self) {
        let blind = || self.all.iter().filter(|view| !view.frame.can_see());
        for view in blind().skip(self.blind) {
            log::warn!(
                "the camera can see nothing: its transform must be finite with no zero scale, and \
                 its projection ({:?}) must enclose some space",
                view.camera.projection
            );
        }
        self.blind = blind().count();
    }
}

pub(crate) fn select_cameras(
    (gpu, output, assets): (Res<Gpu>, Res<Output>, Option<Res<Assets>>),
    cameras: Query<(Entity, &Camera, (&WorldTransform, Option<&PostProcessing>))>,
    mut views: ResMut<Views>,
) {
    views.all.clear();
    let Some(screen) = &output.target else { return };
    let screen = UVec2::from(screen.size());
    let mut active: Vec<_> = cameras.iter().filter(|(_, camera, _)| camera.active).collect();
    // A texture is finished when its last camera has drawn, and later cameras see it so.
    let mut finished = FxHashMap::default();
    for (_, camera, _) in &active {
        let order = finished.entry(camera.target).or_insert(camera.order);
        *order = camera.order.max(*order);
    }
    // Of equals, the first goes on top, so that adding a camera hides nothing.
    active.sort_unstable_by_key(|(entity, camera, _)| {
        let target = camera.target.id();
        (target.is_none(), finished[&camera.target], target, camera.order, Reverse(entity.index()))
    });
    let targets = active.iter().map(|(_, camera, _)| camera.target);
    views.canvases.update(&gpu, assets.as_deref(), targets);

    for (entity, camera, (transform, post)) in active {
        let size = match camera.target.id() {
            Some(_) => views.canvases.drawn(camera.target).map(|target| target.size().into()),
            None => Some(screen),
        };
        if let Some(size) = size {
            views.push(&gpu, (Some(entity), *camera, post.copied()), transform.0, size);
        }
    }
    if let Some(Viewpoint { transform, projection, clear_color }) = output.camera {
        // A scene that was lit for its camera's exposure should look the same to an editor.
        let (msaa, post) =
            views.on_screen().next().map_or((false, None), |(_, it)| (it.camera.msaa, it.post));
        let camera = Camera { projection, clear_color, msaa, ..Camera::default() };
        views.push(&gpu, (None, camera, post), transform, screen);
    }
    views.upload(&gpu);
    views.warn_of_blind_cameras();
}
