//! Unlit shapes with smooth edges.

use filbert_ecs::Reflect;
use glam::Vec3;

use crate::Color;

/// A disc or ring, one unit across, centred in the entity's XY plane.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Circle {
    /// Its colour and opacity.
    pub color: Color,
    /// The ring's width as a fraction of the radius. 1 is a filled disc.
    #[reflect(range = 0.0..=1.0)]
    pub thickness: f32,
    /// The width of the soft edge as a fraction of the radius. It is never under one pixel.
    #[reflect(range = 0.0..=1.0)]
    pub fade: f32,
    /// Higher layers cover lower ones, whatever their Z.
    pub sorting_layer: i16,
    /// Whether it is drawn.
    pub visible: bool,
}

impl Default for Circle {
    fn default() -> Self {
        Self { color: Color::WHITE, thickness: 1.0, fade: 0.005, sorting_layer: 0, visible: true }
    }
}

/// A unit square or its outline, centred in the entity's XY plane. Scale the entity to size it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Rectangle {
    /// Its colour and opacity.
    pub color: Color,
    /// The outline's width in world units, inwards from the edge. 0 fills the rectangle.
    #[reflect(range = 0.0..)]
    pub outline: f32,
    /// Higher layers cover lower ones, whatever their Z.
    pub sorting_layer: i16,
    /// Whether it is drawn.
    pub visible: bool,
}

impl Default for Rectangle {
    fn default() -> Self {
        Self { color: Color::WHITE, outline: 0.0, sorting_layer: 0, visible: true }
    }
}

/// Straight strokes with round ends, through a list of points. They face the camera.
///
/// A translucent line is denser at its joints.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Line {
    /// Its colour and opacity.
    pub color: Color,
    /// The width in world units, whatever the entity's scale.
    #[reflect(range = 0.0..)]
    pub width: f32,
    /// The points that it passes through, relative to the entity.
    pub points: Vec<Vec3>,
    /// Whether the last point joins the first.
    pub closed: bool,
    /// Higher layers cover lower ones, whatever their Z.
    pub sorting_layer: i16,
    /// Whether it is drawn.
    pub visible: bool,
}

impl Default for Line {
    fn default() -> Self {
        Self {
            color: Color::WHITE,
            width: 0.05,
            points: vec![Vec3::ZERO, Vec3::X],
            closed: false,
            sorting_layer: 0,
            visible: true,
        }
    }
}
