//! Selects the cameras that draw in this frame, orders them, and uploads their uniforms.

mod clear;
mod render_textures;

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{Camera, CameraView, PostProcessing, Projection, WorldTransform};
use glam::{Affine3A, Mat4, UVec2, Vec2, Vec4};
pub(crate) use render_textures::RenderTextures;
use rustc_hash::FxHashMap;

use crate::gpu::MirroredBuffer;
use crate::textures::TextureRef;
use crate::{Gpu, Output, Viewpoint, color};

/// The `View` of `common.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ViewUniform {
    clip_from_world: Mat4,
    eye: Vec4,
    background: [f32; 4],
    size: Vec2,
    pixels_per_unit: f32,
    layer_mask: u32,
}

/// Writes a view uniform for screen space: one unit is a pixel, the origin is the top left, and Y
/// points up. Returns the bytes uploaded.
pub(crate) fn write_screen_view(gpu: &Gpu, buffer: &mut MirroredBuffer, size: UVec2) -> u64 {
    let size = size.as_vec2();
    let uniform = ViewUniform {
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
    /// The camera's entity, or `None` for a [`Viewpoint`].
    pub entity: Option<Entity>,
    pub camera: Camera,
    pub post: Option<PostProcessing>,
    pub transform: Affine3A,
    pub viewport: CameraView,
    /// Whether it clears its whole target, which hides all earlier cameras on that target.
    pub covers_target: bool,
    pub uniform: wgpu::Buffer,
}

impl View {
    /// Restricts a pass over the whole target to this view's viewport.
    pub fn set_viewport(&self, pass: &mut wgpu::RenderPass<'_>) {
        let ([x, y], [width, height]) = (self.viewport.corner.into(), self.viewport.size.into());
        pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
        pass.set_scissor_rect(x, y, width, height);
    }
}

/// Whether a sphere may be inside the frustum. The test is conservative: it is false only if the
/// sphere is wholly outside one of the planes.
pub(crate) fn frustum_intersects_sphere(
    clip_from_world: &Mat4,
    center: glam::Vec3,
    radius: f32,
) -> bool {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
    let is_outside =
        |plane: Vec4| plane.dot(center.extend(1.0)) < -radius * plane.truncate().length();
    ![w + x, w - x, w + y, w - y, z, w - z].into_iter().any(is_outside)
}

/// The cameras of this frame.
#[derive(Default)]
pub(crate) struct Views {
    /// In drawing order, grouped by target. The views of the screen come last.
    pub all: Vec<View>,
    pub render_textures: RenderTextures,
    pub uploaded_bytes: u64,
    uniforms: Vec<MirroredBuffer>,
    /// How many degenerate cameras the last frame had, so that each is reported once.
    degenerate_count: usize,
}

impl Views {
    /// The views that draw to the screen, each with its index in `all`.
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
        let viewport = camera.view(transform, target);
        if viewport.size.min_element() == 0 {
            return;
        }
        let covers_target = camera.clear && viewport.size == target;
        while covers_target && self.all.pop_if(|v| v.camera.target == camera.target).is_some() {}
        if self.uniforms.len() == self.all.len() {
            let size = size_of::<ViewUniform>() as u64;
            self.uniforms.push(MirroredBuffer::new(gpu, "view", wgpu::BufferUsages::UNIFORM, size));
        }
        let uniform = self.uniforms[self.all.len()].get().clone();
        self.all.push(View { entity, camera, post, transform, viewport, covers_target, uniform });
    }

    fn upload(&mut self, gpu: &Gpu) {
        self.uploaded_bytes = 0;
        for (View { camera, transform, viewport, .. }, buffer) in
            self.all.iter().zip(&mut self.uniforms)
        {
            let (clip_from_world, size) = (viewport.clip_from_world, viewport.size.as_vec2());
            let uniform = ViewUniform {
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

    fn warn_about_degenerate_cameras(&mut self) {
        let degenerate = || self.all.iter().filter(|view| !view.viewport.can_see());
        for view in degenerate().skip(self.degenerate_count) {
            log::warn!(
                "the camera can see nothing: its transform must be finite with no zero scale, and \
                 its projection ({:?}) must enclose some space",
                view.camera.projection
            );
        }
        self.degenerate_count = degenerate().count();
    }
}

/// Rebuilds [`Views`] from the active cameras and the [`Output`].
pub(crate) fn select_cameras(
    gpu: Res<Gpu>,
    output: Res<Output>,
    assets: Option<Res<Assets>>,
    cameras: Query<(Entity, &Camera, (&WorldTransform, Option<&PostProcessing>))>,
    mut views: ResMut<Views>,
) {
    views.all.clear();
    let Some(screen) = &output.target else { return };
    let screen = UVec2::from(screen.size());
    let mut active: Vec<_> = cameras.iter().filter(|(_, camera, _)| camera.active).collect();
    // Targets are ordered by their last camera, so that cameras with a greater `order` see the
    // finished texture.
    let mut last_order = FxHashMap::default();
    for (_, camera, _) in &active {
        let order = last_order.entry(camera.target).or_insert(camera.order);
        *order = camera.order.max(*order);
    }
    // When orders tie, the older entity is drawn on top, so that adding a camera hides nothing.
    active.sort_unstable_by_key(|(entity, camera, _)| {
        let target = camera.target.id();
        (
            target.is_none(),
            last_order[&camera.target],
            target,
            camera.order,
            Reverse(entity.index()),
        )
    });
    let targets = active.iter().map(|(_, camera, _)| camera.target);
    views.render_textures.update(&gpu, assets.as_deref(), targets);

    for (entity, camera, (transform, post)) in active {
        let size = match camera.target.id() {
            Some(_) => {
                views.render_textures.target(camera.target).map(|target| target.size().into())
            }
            None => Some(screen),
        };
        if let Some(size) = size {
            views.push(&gpu, (Some(entity), *camera, post.copied()), transform.0, size);
        }
    }
    if let Some(Viewpoint { transform, projection, clear_color }) = output.camera {
        // A `Viewpoint` takes its MSAA and post-processing from the scene's camera, so that the
        // scene looks the same in an editor.
        let (msaa, post) =
            views.on_screen().next().map_or((false, None), |(_, it)| (it.camera.msaa, it.post));
        let camera = Camera { projection, clear_color, msaa, ..Camera::default() };
        views.push(&gpu, (None, camera, post), transform, screen);
    }
    views.upload(&gpu);
    views.warn_about_degenerate_cameras();
}
