//! Objects' outlines, in pixels with Y down.

use std::f32::consts::TAU;

use filbert_tiles::map::{Object, ObjectShape};
use glam::Vec2;

const ROUND_CORNERS: u8 = 16;

/// The unit vector at this angle. It uses `libm`, so that it is the same on every CPU.
pub fn unit_vector(radians: f32) -> Vec2 {
    Vec2::new(libm::cosf(radians), libm::sinf(radians))
}

/// An object's outline, relative to its position and before its rotation. It is empty for points,
/// tiles and text.
pub fn outline(object: &Object) -> Vec<Vec2> {
    let size = Vec2::from(object.size);
    let round = |radii: Vec2| {
        let directions = (0..ROUND_CORNERS)
            .map(|at| unit_vector(TAU * (f32::from(at) + 0.5) / f32::from(ROUND_CORNERS)));
        directions
            .map(|direction| {
                size / 2.0 + direction.signum() * (size / 2.0 - radii) + direction * radii
            })
            .collect()
    };
    match &object.shape {
        ObjectShape::Polygon(points) | ObjectShape::Polyline(points) => {
            points.iter().map(|&point| point.into()).collect()
        }
        _ if size.min_element() <= 0.0 => Vec::new(),
        ObjectShape::Rectangle => vec![Vec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)],
        ObjectShape::Ellipse => round(size / 2.0),
        ObjectShape::Capsule => round(Vec2::splat(size.min_element() / 2.0)),
        _ => Vec::new(),
    }
}

/// A tile's collision shapes, from (0, 0) at its top left to (1, 1).
pub fn tile_outlines(shapes: &[Object], size: Vec2) -> Vec<Vec<Vec2>> {
    let placed = shapes.iter().map(|shape| {
        let (position, rotation) =
            (Vec2::from(shape.position), unit_vector(shape.rotation.to_radians()));
        outline(shape).into_iter().map(|point| (position + rotation.rotate(point)) / size).collect()
    });
    placed.filter(|outline: &Vec<_>| outline.len() >= 3).collect()
}
