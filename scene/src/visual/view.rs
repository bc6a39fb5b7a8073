//! Converting between the world and a camera's pixels.

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::portable;
use crate::visual::{Camera, Projection};

/// A camera with its world transform, on a target of a known size. Pixels count from the target's
/// top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraView {
    /// The matrix from world space to clip space.
    pub clip_from_world: Mat4,
    /// The viewport's top left, in pixels.
    pub corner: UVec2,
    /// The viewport's size, in pixels.
    pub size: UVec2,
    transform: Affine3A,
    projection: Projection,
}

impl Camera {
    /// The camera's view from `transform`, on a target of this many pixels.
    pub fn view(&self, mut transform: Affine3A, target: UVec2) -> CameraView {
        let (corner, size) = self.viewport.pixels(target);
        let (mut projection, pixels) = (self.projection, size.as_vec2());
        if let Projection::Orthographic { height, .. } = &mut projection
            && self.pixels_per_unit > 0.0
        {
            // The small tolerance keeps an exact fit from being rounded down.
            let zoom = (pixels.y / (*height * self.pixels_per_unit) + 1e-3).floor().max(1.0);
            let scale = zoom * self.pixels_per_unit;
            *height = pixels.y / scale;
            // Snap the view's edges to whole pixels, not its centre. If the size is odd, the centre
            // falls in the middle of a pixel.
            let half = pixels / 2.0;
            let snapped =
                ((transform.translation.xy() * scale - half + 0.5).floor() + half) / scale;
            transform.translation = snapped.extend(transform.translation.z).into();
        }
        let clip_from_world = projection.matrix(pixels.x / pixels.y) * portable::inverse(transform);
        CameraView { clip_from_world, corner, size, transform, projection }
    }
}

impl CameraView {
    /// Whether the view encloses any space. It doesn't if the camera has a zero scale or a NaN, or
    /// if a perspective camera's `near` or `far` is not above zero. Such a view draws nothing.
    pub fn can_see(&self) -> bool {
        let has_depth = match self.projection {
            Projection::Perspective { near, far, .. } => near > 0.0 && far > 0.0,
            Projection::Orthographic { .. } => true,
        };
        has_depth && self.clip_from_world.is_finite()
    }

    /// Whether a point of the target is in the viewport.
    pub fn contains(&self, pixel: Vec2) -> bool {
        let inside = pixel - self.corner.as_vec2();
        (inside.cmpge(Vec2::ZERO) & inside.cmplt(self.size.as_vec2())).all()
    }

    /// Where the ray through a point of the target leaves the near plane, and its unit direction.
    pub fn screen_to_ray(&self, pixel: Vec2) -> (Vec3, Vec3) {
        let size = self.size.as_vec2();
        let offset = (pixel - self.corner.as_vec2() - size / 2.0) / size.y * Vec2::new(1.0, -1.0);
        let (origin, direction) = match self.projection {
            Projection::Perspective { fov_y, near, .. } => {
                let direction = (offset * 2.0 * libm::tanf(fov_y / 2.0)).extend(-1.0);
                (direction * near, direction)
            }
            Projection::Orthographic { height, near, .. } => {
                ((offset * height).extend(-near), Vec3::NEG_Z)
            }
        };
        let direction = self.transform.transform_vector3(direction).normalize_or_zero();
        (self.transform.transform_point3(origin), direction)
    }

    /// The point on the plane at `z` that is shown at a pixel, or `None` if the pixel's ray never
    /// meets that plane.
    pub fn screen_to_world(&self, pixel: Vec2, z: f32) -> Option<Vec3> {
        let (origin, direction) = self.screen_to_ray(pixel);
        let distance = (z - origin.z) / direction.z;
        (distance >= 0.0 && distance.is_finite()).then(|| (origin + direction * distance).with_z(z))
    }

    /// The pixel that a world point projects to, which may be outside the viewport. `None` if it is
    /// behind a perspective camera.
    pub fn world_to_screen(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.clip_from_world * point.extend(1.0);
        let fraction = Vec2::new(clip.x, -clip.y) / clip.w / 2.0 + 0.5;
        (clip.w > 0.0).then(|| self.corner.as_vec2() + fraction * self.size.as_vec2())
    }
}
