//! The view and projection of each of a light's shadow maps.

use std::f32::consts::FRAC_PI_3;

use filbert_scene::Projection;
use glam::{Mat3, Mat4, Vec2, Vec3};

use crate::cameras::{View, frustum_intersects_sphere};
use crate::lights::{LightKind, ShadowLight};

/// The texels kept around a map, so that the filter never reads a neighbouring map.
const MARGIN: f32 = 3.0;
/// The widest spot light that uses one shadow map. One map would be too coarse for a wider light,
/// so that uses six, like a point light.
const MAX_SPOT_ANGLE: f32 = FRAC_PI_3;
/// The near plane. Nothing closer than this to a light casts a shadow.
const NEAR: f32 = 0.02;
/// Where cascades end, as fractions of the shadow distance.
const PERSPECTIVE_SPLITS: [f32; 4] = [0.08, 0.2, 0.45, 1.0];
const ORTHOGRAPHIC_SPLITS: [f32; 4] = [0.25, 0.5, 0.75, 1.0];
/// How far a cascade extends toward its light, to include the casters there.
const DIRECTIONAL_REACH: f32 = 10_000.0;

/// What one shadow map sees. Equal views give the same map, so this is also the atlas's cache key.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ShadowView {
    pub clip_from_world: Mat4,
    /// A texel's width in world units, where clip-space W is 1.
    pub texel_size: f32,
    /// Whether the map takes a quarter of an atlas cell, rather than a whole one.
    pub is_small: bool,
    /// The light's position and range. A directional light has neither.
    light_sphere: Option<(Vec3, f32)>,
}

impl ShadowView {
    /// Whether something inside this sphere could appear in the map.
    pub fn intersects_sphere(&self, center: Vec3, radius: f32) -> bool {
        self.light_sphere.is_none_or(|(light, range)| light.distance(center) <= range + radius)
            && frustum_intersects_sphere(&self.clip_from_world, center, radius)
    }
}

/// The fraction of a map's width that is inside the margin.
pub(super) fn inner_extent(size: u32) -> f32 {
    1.0 - 2.0 * MARGIN / size as f32
}

impl ShadowLight {
    /// The most atlas cells that the light needs, for this many camera views.
    pub(super) fn cell_count(&self, views: usize) -> usize {
        match self.kind {
            LightKind::Spot { angle, .. } if angle <= MAX_SPOT_ANGLE => 1,
            LightKind::Point | LightKind::Spot { .. } => 2,
            LightKind::Directional { .. } => ORTHOGRAPHIC_SPLITS.len() * views,
        }
    }

    /// The light's views, in the order that `shadows.wgsl` expects, for cells of `size` texels.
    pub(super) fn shadow_views(&self, view: &View, size: u32) -> Vec<ShadowView> {
        match self.kind {
            LightKind::Spot { axis, angle } if angle <= MAX_SPOT_ANGLE => {
                vec![self.perspective_view(axis, angle.tan(), size, false)]
            }
            LightKind::Point | LightKind::Spot { .. } => {
                let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                axes.map(|axis| self.perspective_view(axis, 1.0, size / 2, true)).collect()
            }
            LightKind::Directional { axis } => self.cascades(axis, view, size),
        }
    }

    fn perspective_view(&self, axis: Vec3, slope: f32, size: u32, is_small: bool) -> ShadowView {
        let slope = slope / inner_extent(size);
        let (near, far) = (NEAR.min(self.range / 2.0), self.range);
        let projection =
            Projection::Perspective { fov_y: 2.0 * slope.atan(), near, far }.matrix(1.0);
        let rotation = Mat4::from_mat3(rotation_to_z(axis));
        ShadowView {
            clip_from_world: projection * rotation * Mat4::from_translation(-self.position),
            texel_size: 2.0 * slope / size as f32,
            is_small,
            light_sphere: Some((self.position, self.range)),
        }
    }

    /// Splits the camera's view into four ranges of depth, and gives a cascade for each, nearest
    /// first.
    fn cascades(&self, axis: Vec3, view: &View, size: u32) -> Vec<ShadowView> {
        let (eye, forward) = (view.transform.translation, -view.transform.z_axis.normalize());
        let (eye, forward) = (Vec3::from(eye), Vec3::from(forward));
        let rays = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| {
            view.viewport.screen_to_ray(
                view.viewport.corner.as_vec2() + corner * view.viewport.size.as_vec2(),
            )
        });
        let corners_at = |depth: f32| {
            rays.map(|(start, ray)| {
                start + ray * ((depth - forward.dot(start - eye)) / forward.dot(ray))
            })
        };
        let (splits, near, far) = match view.camera.projection {
            Projection::Perspective { near, far, .. } => (PERSPECTIVE_SPLITS, near, far),
            Projection::Orthographic { near, far, .. } => (ORTHOGRAPHIC_SPLITS, near, far),
        };
        let (near, far) = (near.max(-self.range), far.min(self.range));
        let mut start = near;
        let cascade = |split: f32| {
            let end = near + (far - near) * split;
            let corners = [corners_at(std::mem::replace(&mut start, end)), corners_at(end)];
            cascade_view(axis, corners.as_flattened(), size)
        };
        splits.map(cascade).into_iter().filter(|map| map.clip_from_world.is_finite()).collect()
    }
}

/// A cascade that covers the bounding sphere of `points`. It keeps its size as the camera turns,
/// and moves by whole texels, so that the edges of shadows don't shimmer.
fn cascade_view(axis: Vec3, points: &[Vec3], size: u32) -> ShadowView {
    let center = points.iter().sum::<Vec3>() / points.len() as f32;
    let radius = points.iter().map(|point| point.distance(center)).fold(0.0, f32::max);
    let radius = ((radius.log2() * 8.0).ceil() / 8.0).exp2() / inner_extent(size);
    let (rotation, texel_size) = (rotation_to_z(axis), 2.0 * radius / size as f32);
    let center = (rotation * center / texel_size).round() * texel_size;
    let (near, far) = (-radius - DIRECTIONAL_REACH, radius);
    let projection = Projection::Orthographic { height: 2.0 * radius, near, far }.matrix(1.0);
    let clip_from_world = projection * Mat4::from_translation(-center) * Mat4::from_mat3(rotation);
    ShadowView { clip_from_world, texel_size, is_small: false, light_sphere: None }
}

/// A rotation that takes `axis` to +Z.
fn rotation_to_z(axis: Vec3) -> Mat3 {
    let right = axis.any_orthonormal_vector();
    Mat3::from_cols(right, axis.cross(right), axis).transpose()
}
