//! The built-in shapes. Seen from outside, the texture on each side is upright and not mirrored.

use std::f32::consts::{PI, TAU};

use filbert_assets::model::MeshPart;
use glam::{Vec2, Vec3};

const SEGMENTS: u32 = 48;
const RINGS: u32 = 24;

pub(super) fn cube() -> MeshPart {
    let mut part = MeshPart::default();
    let sides = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z].map(|right| (right, Vec3::Y));
    for (right, up) in sides.into_iter().chain([(Vec3::X, Vec3::NEG_Z), (Vec3::X, Vec3::Z)]) {
        add_square(&mut part, right, up, 0.5);
    }
    part
}

pub(super) fn plane() -> MeshPart {
    let mut part = MeshPart::default();
    add_square(&mut part, Vec3::X, Vec3::NEG_Z, 0.0);
    part
}

pub(super) fn sphere() -> MeshPart {
    let mut part = MeshPart::default();
    add_grid(&mut part, [SEGMENTS, RINGS], |uv| {
        let down = Vec2::from_angle(uv.y * PI);
        // The sine of pi is not quite zero, which would leave a hole at the pole.
        let normal = outward(uv.x) * down.y.max(0.0) + Vec3::Y * down.x;
        (normal / 2.0, normal, uv)
    });
    part
}

pub(super) fn cylinder() -> MeshPart {
    let mut part = MeshPart::default();
    add_grid(&mut part, [SEGMENTS, 1], |uv| {
        (outward(uv.x) / 2.0 + Vec3::Y * (0.5 - uv.y), outward(uv.x), uv)
    });
    for side in [1.0, -1.0] {
        add_grid(&mut part, [SEGMENTS, 1], |uv| {
            let point = outward(uv.x) / 2.0 * if side > 0.0 { uv.y } else { 1.0 - uv.y };
            (point.with_y(side / 2.0), Vec3::Y * side, Vec2::new(point.x, point.z * side) + 0.5)
        });
    }
    part
}

/// A direction that goes once around the Y axis as `turns` goes from 0 to 1. The seam is at the
/// back.
fn outward(turns: f32) -> Vec3 {
    let around = Vec2::from_angle(turns.fract() * TAU);
    Vec3::new(-around.y, 0.0, -around.x)
}

/// Adds a unit square whose normal is `right` cross `up`, at a distance of `height` from the
/// origin.
fn add_square(part: &mut MeshPart, right: Vec3, up: Vec3, height: f32) {
    let normal = right.cross(up);
    add_grid(part, [1, 1], |uv| {
        (right * (uv.x - 0.5) + up * (0.5 - uv.y) + normal * height, normal, uv)
    });
}

/// Adds a grid of quads. `vertex` gives the position, normal and UV at a point of the unit square,
/// whose axes run right and down when seen from the front.
fn add_grid(
    part: &mut MeshPart,
    [columns, rows]: [u32; 2],
    vertex: impl Fn(Vec2) -> (Vec3, Vec3, Vec2),
) {
    let (first, stride) = (part.positions.len() as u32, columns + 1);
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let (position, normal, uv) =
            vertex(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32));
        part.positions.push(position.into());
        part.normals.push(normal.into());
        part.uvs.push(uv.into());
        if row < rows && column < columns {
            let corner = first + row * stride + column;
            part.indices
                .extend([0, stride, stride + 1, 0, stride + 1, 1].map(|step| corner + step));
        }
    }
}
