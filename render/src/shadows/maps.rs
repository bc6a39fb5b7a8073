//! What each of a light's shadow maps looks at.

use std::f32::consts::FRAC_PI_3;

use filbert_scene::Projection;
use glam::{Mat3, Mat4, Vec2, Vec3};

use crate::cameras::{View, sees_sphere};
use crate::lights::{Caster, Shape};

/// Texels kept round a map for the filter, so that it never reads a neighbour.
const MARGIN: f32 = 3.0;
/// A wider spot light would spread one map too thinly, and takes a point light's six.
const WIDEST_SPOT: f32 = FRAC_PI_3;
/// Nothing closer than this to a light blocks it.
const NEAR: f32 = 0.02;
/// Where cascades end, as shares of the distance that they cover.
const PERSPECTIVE_SPLITS: [f32; 4] = [0.08, 0.2, 0.45, 1.0];
const EVEN_SPLITS: [f32; 4] = [0.25, 0.5, 0.75, 1.0];
/// How far toward a directional light, from a cascade, things still block it.
const SUN_REACH: f32 = 10_000.0;

/// Two that are equal hold the same picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Map {
    pub clip_from_world: Mat4,
    /// A texel's width in the world, where clip-space W is 1.
    pub texel: f32,
    /// Whether it takes a quarter of a cell, rather than all.
    pub is_small: bool,
    /// The light's position and range, if it has them.
    reach: Option<(Vec3, f32)>,
}

impl Map {
    /// Whether something in this sphere could show in it.
    pub fn sees(&self, centre: Vec3, radius: f32) -> bool {
        self.reach.is_none_or(|(light, range)| light.distance(centre) <= range + radius)
            && sees_sphere(&self.clip_from_world, centre, radius)
    }
}

/// The share of a map's width that is not margin.
pub(super) fn inner(size: u32) -> f32 {
    1.0 - 2.0 * MARGIN / size as f32
}

impl Caster {
    /// How many of the atlas's cells it may need.
    pub(super) fn cells(&self, views: usize) -> usize {
        match self.shape {
            Shape::Spot { angle, .. } if angle <= WIDEST_SPOT => 1,
            Shape::Point | Shape::Spot { .. } => 2,
            Shape::Directional { .. } => EVEN_SPLITS.len() * views,
        }
    }

    /// In the order that `shadows.wgsl` expects, for cells of `size` texels.
    pub(super) fn maps(&self, view: &View, size: u32) -> Vec<Map> {
        match self.shape {
            Shape::Spot { axis, angle } if angle <= WIDEST_SPOT => {
                vec![self.cone(axis, angle.tan(), size, false)]
            }
            Shape::Point | Shape::Spot { .. } => {
                let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                axes.map(|axis| self.cone(axis, 1.0, size / 2, true)).collect()
            }
            Shape::Directional { axis } => self.cascades(axis, view, size),
        }
    }

    fn cone(&self, axis: Vec3, slope: f32, size: u32, is_small: bool) -> Map {
        let slope = slope / inner(size);
        let (near, far) = (NEAR.min(self.range / 2.0), self.range);
        let lens = Projection::Perspective { fov_y: 2.0 * slope.atan(), near, far }.matrix(1.0);
        let turn = Mat4::from_mat3(looking_against(axis));
        Map {
            clip_from_world: lens * turn * Mat4::from_translation(-self.position),
            texel: 2.0 * slope / size as f32,
            is_small,
            reach: Some((self.position, self.range)),
        }
    }

    /// One map for each of four stretches of the view, nearest first.
    fn cascades(&self, axis: Vec3, view: &View, size: u32) -> Vec<Map> {
        let (eye, forward) = (view.transform.translation, -view.transform.z_axis.normalize());
        let (eye, forward) = (Vec3::from(eye), Vec3::from(forward));
        let rays = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| {
            view.frame
                .screen_to_ray(view.frame.corner.as_vec2() + corner * view.frame.size.as_vec2())
        });
        let corners_at = |depth: f32| {
            rays.map(|(start, ray)| {
                start + ray * ((depth - forward.dot(start - eye)) / forward.dot(ray))
            })
        };
        let (splits, near, far) = match view.camera.projection {
            Projection::Perspective { near, far, .. } => (PERSPECTIVE_SPLITS, near, far),
            Projection::Orthographic { near, far, .. } => (EVEN_SPLITS, near, far),
        };
        let (near, far) = (near.max(-self.range), far.min(self.range));
        let mut start = near;
        let cascade = |split: f32| {
            let end = near + (far - near) * split;
            let corners = [corners_at(std::mem::replace(&mut start, end)), corners_at(end)];
            slab(axis, corners.as_flattened(), size)
        };
        splits.map(cascade).into_iter().filter(|map| map.clip_from_world.is_finite()).collect()
    }
}

/// A directional light's map of the sphere round `points`. It keeps its size as the camera turns,
/// and moves by whole texels, so that the edges of shadows stay still.
fn slab(axis: Vec3, points: &[Vec3], size: u32) -> Map {
    let centre = points.iter().sum::<Vec3>() / points.len() as f32;
    let radius = points.iter().map(|point| point.distance(centre)).fold(0.0, f32::max);
    let radius = ((radius.log2() * 8.0).ceil() / 8.0).exp2() / inner(size);
    let (turn, texel) = (looking_against(axis), 2.0 * radius / size as f32);
    let centre = (turn * centre / texel).round() * texel;
    let (near, far) = (-radius - SUN_REACH, radius);
    let lens = Projection::Orthographic { height: 2.0 * radius, near, far }.matrix(1.0);
    let clip_from_world = lens * Mat4::from_translation(-centre) * Mat4::from_mat3(turn);
    Map { clip_from_world, texel, is_small: false, reach: None }
}

/// Turns the world so that `axis` becomes +Z.
fn looking_against(axis: Vec3) -> Mat3 {
    let right = axis.any_orthonormal_vector();
    Mat3::from_cols(right, axis.cross(right), axis).transpose()
}
