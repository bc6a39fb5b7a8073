//! Lines that any system can ask for, and that last one frame.

use std::f32::consts::TAU;

use filbert_ecs::prelude::ResMut;
use glam::{Affine3A, Vec2, Vec3};

use crate::Color;

/// The resource that takes lines to draw over this frame, in world space. It is outside snapshots
/// and the state hash, and is there with or without a renderer.
///
/// The lines are one pixel wide and cover everything. Cameras that show render layer 0 show them.
#[derive(Debug, Default)]
pub struct DebugDraw {
    lines: Vec<DebugLine>,
}

/// One line segment of [`DebugDraw`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugLine {
    /// The start of the segment.
    pub from: Vec3,
    /// The end of the segment.
    pub to: Vec3,
    /// Its colour and opacity.
    pub color: Color,
}

/// Labels the system in `Render` that empties [`DebugDraw`]. Order a system that draws the lines
/// before this label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, filbert_ecs::SystemSet)]
pub struct ClearDebugDraw;

impl DebugDraw {
    /// Draws a straight line.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        self.lines.push(DebugLine { from, to, color });
    }

    /// Draws the closed outline through these points.
    pub fn polygon(&mut self, points: &[Vec3], color: Color) {
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            self.line(from, to, color);
        }
    }

    /// Draws the outline of a rectangle that is centred in the XY plane of `transform`.
    pub fn rectangle(&mut self, transform: Affine3A, size: Vec2, color: Color) {
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        let to_world = |corner| transform.transform_point3((Vec2::from(corner) * size).extend(0.0));
        self.polygon(&corners.map(to_world), color);
    }

    /// Draws the outline of a circle that is parallel to XY.
    pub fn circle(&mut self, center: Vec3, radius: f32, color: Color) {
        const SIDES: usize = 48;
        let direction = |side| Vec2::from_angle(side as f32 * TAU / SIDES as f32).extend(0.0);
        let points: [_; SIDES] = std::array::from_fn(|side| center + direction(side) * radius);
        self.polygon(&points, color);
    }

    /// The segments that have been added in this frame.
    pub fn lines(&self) -> &[DebugLine] {
        &self.lines
    }
}

pub(super) fn clear(mut debug: ResMut<DebugDraw>) {
    debug.lines.clear();
}
