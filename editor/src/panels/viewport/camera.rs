//! The editor's own camera, which orbits a pivot.

use filbert::ecs::Entity;
use filbert::ecs::World;
use filbert::glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};
use filbert::render::Viewpoint;
use filbert::scene::{Camera, Color, MeshRenderer, Projection, SceneWorld, Terrain};

use super::bounds::Bounds;

const FOV_Y: f32 = 0.7;
const RADIANS_PER_POINT: f32 = 0.006;
const MARGIN: f32 = 1.2;
const BACKGROUND: Color = Color::rgb(0.16, 0.17, 0.2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct EditorCamera {
    /// In 2D, the camera is orthographic, looks down -Z and does not orbit.
    pub is_2d: bool,
    pivot: Vec3,
    distance: f32,
    yaw: f32,
    pitch: f32,
    fov_y: f32,
}

impl Default for EditorCamera {
    fn default() -> Self {
        Self { is_2d: true, pivot: Vec3::ZERO, distance: 14.0, yaw: 0.0, pitch: 0.0, fov_y: FOV_Y }
    }
}

impl EditorCamera {
    /// The starting camera for a scene. If the scene has depth and a perspective camera, it starts
    /// where that camera is. Otherwise it frames everything.
    pub fn showing(world: &World, aspect: f32) -> Self {
        let mut camera = Self::default();
        let Some(bounds) = Bounds::of_scene(world) else { return camera };
        let active = world.iter::<(Entity, &Camera)>().filter(|(_, camera)| camera.active);
        let active = active.min_by_key(|(entity, _)| *entity);
        let has_depth = bounds.size().z > 0.02 * bounds.size().max_element();
        if has_depth
            && let Some((entity, game)) = active
            && let Projection::Perspective { fov_y, .. } = game.projection
            && let Some(pose) = world.world_transform(entity).filter(Affine3A::is_finite)
            && let Some(forward) = Vec3::from(-pose.z_axis).try_normalize()
            && let eye = Vec3::from(pose.translation)
            && let Some(distance) = Bounds::median_depth(world, eye, forward)
            && (0.05..3.0).contains(&fov_y)
        {
            let (yaw, pitch) = ((-forward.x).atan2(-forward.z), forward.y.clamp(-1.0, 1.0).asin());
            let pivot = eye + forward * distance;
            return Self { is_2d: false, pivot, distance: distance * 1.1, yaw, pitch, fov_y };
        }
        // Layers of sprites have depth too, but are meant to be seen head on.
        let has_terrain = world.iter::<&Terrain>().next().is_some();
        if has_terrain || has_depth && world.iter::<&MeshRenderer>().next().is_some() {
            camera = Self { is_2d: false, yaw: 0.5, pitch: -0.4, ..camera };
        }
        camera.frame(bounds, aspect);
        camera
    }

    fn rotation(&self) -> Quat {
        if self.is_2d {
            Quat::IDENTITY
        } else {
            Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
        }
    }

    /// The height of the view in world units, at the pivot's depth.
    pub fn height(&self) -> f32 {
        2.0 * self.distance * (self.fov_y / 2.0).tan()
    }

    pub fn viewpoint(&self) -> Viewpoint {
        let rotation = self.rotation();
        let (eye, projection) = if self.is_2d {
            let depth = self.distance.max(1000.0);
            (
                self.pivot,
                Projection::Orthographic { height: self.height(), near: -depth, far: depth },
            )
        } else {
            let (near, far) = (self.distance * 0.005, self.distance.max(10.0) * 1000.0);
            let eye = self.pivot + rotation * Vec3::Z * self.distance;
            (eye, Projection::Perspective { fov_y: self.fov_y, near, far })
        };
        let transform = Affine3A::from_rotation_translation(rotation, eye);
        Viewpoint::new(transform, projection, BACKGROUND)
    }

    /// The ray through a position in the view. Its Y runs from -0.5 at the top to 0.5 at the
    /// bottom.
    pub fn ray(&self, place: Vec2) -> (Vec3, Vec3) {
        let through = self.point_at(place);
        if self.is_2d {
            return (through + Vec3::Z * self.distance.max(1000.0), Vec3::NEG_Z);
        }
        let eye = Vec3::from(self.viewpoint().transform.translation);
        (eye, (through - eye).normalize_or(Vec3::NEG_Z))
    }

    /// The world point at a position in the view, at the pivot's depth.
    pub fn point_at(&self, place: Vec2) -> Vec3 {
        self.pivot + self.rotation() * Vec3::new(place.x, -place.y, 0.0) * self.height()
    }

    /// Tilts to look down at the ground, unless it does already.
    pub fn look_down(&mut self) {
        if self.is_2d || self.pitch > -0.2 {
            *self = Self { is_2d: false, yaw: 0.5, pitch: -0.7, ..*self };
        }
    }

    pub fn orbit(&mut self, points: Vec2) {
        self.yaw -= points.x * RADIANS_PER_POINT;
        self.pitch = (self.pitch - points.y * RADIANS_PER_POINT).clamp(-1.57, 1.57);
    }

    /// Moves along its own axes, in units of its distance from the pivot.
    pub fn fly(&mut self, by: Vec3) {
        self.pivot += self.rotation() * by * self.distance;
    }

    /// Pans, in units of the view's height.
    pub fn pan(&mut self, by: Vec2) {
        self.pivot = self.point_at(-by);
    }

    /// Zooms in by some notches of the wheel. The point at `place` stays fixed in the view.
    pub fn zoom(&mut self, notches: f32, place: Vec2) {
        let anchor = self.point_at(place);
        self.distance = (self.distance * 0.85f32.powf(notches)).clamp(1e-2, 1e6);
        self.pivot += anchor - self.point_at(place);
    }

    pub fn frame(&mut self, bounds: Bounds, aspect: f32) {
        let to_view = Affine3A::from_quat(self.rotation().inverse());
        let size = Bounds::of_box(to_view, bounds.size()).size();
        let height = size.y.max(size.x / aspect) * MARGIN;
        let height = if height > 0.0 { height } else { 4.0 };
        let behind = if self.is_2d { 0.0 } else { size.z / 2.0 };
        self.distance = (height / 2.0 / (self.fov_y / 2.0).tan() + behind).clamp(1e-2, 1e6);
        self.pivot = bounds.centre();
    }
}

#[cfg(test)]
mod tests {
    use filbert::glam::vec2;

    use super::*;

    fn cameras() -> [EditorCamera; 2] {
        let flat = EditorCamera { pivot: Vec3::new(3.0, -1.0, 2.0), ..Default::default() };
        [flat, EditorCamera { is_2d: false, yaw: 0.7, pitch: -0.3, ..flat }]
    }

    #[test]
    fn a_ray_goes_through_what_the_renderer_shows_there() {
        for camera in cameras() {
            let (origin, direction) = camera.ray(vec2(0.5, -0.25));
            let seen =
                camera.viewpoint().view_projection(2.0).project_point3(origin + direction * 9.0);
            assert!(seen.truncate().abs_diff_eq(vec2(0.5, 0.5), 1e-4), "{seen}");
        }
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        for mut camera in cameras() {
            let (place, distance) = (vec2(0.3, 0.2), camera.distance);
            let before = camera.point_at(place);
            camera.zoom(3.0, place);
            assert!(camera.distance < distance && camera.point_at(place).abs_diff_eq(before, 1e-4));
        }
    }
}
