//! Cuts polygons into triangles.

use filbert_assets::model::area_normal;
use glam::{Vec2, Vec3};

/// Cuts a polygon of N corners, which may be concave, into N - 2 triangles.
pub(super) fn triangulate(corners: &[Vec3]) -> Vec<u32> {
    let count = corners.len() as u32;
    let fan = || (2..count).flat_map(|last| [0, last - 1, last]).collect();
    let Some(normal) = area_normal(corners.iter().copied()).try_normalize() else { return fan() };
    let faces_forward =
        |pair: &[Vec3]| (pair[0] - corners[0]).cross(pair[1] - corners[0]).dot(normal) >= 0.0;
    if corners[1..].windows(2).all(faces_forward) {
        return fan();
    }
    let (u, v) = normal.any_orthonormal_pair();
    let flat =
        |&corner: &Vec3| Vec2::new((corner - corners[0]).dot(u), (corner - corners[0]).dot(v));
    let mut indices = Vec::<u32>::new();
    let points = corners.iter().map(|corner| flat(corner).as_dvec2().to_array());
    earcut::Earcut::new().earcut(points, &[], &mut indices);
    for triangle in indices.as_chunks_mut::<3>().0 {
        if area_normal(triangle.iter().map(|&index| corners[index as usize])).dot(normal) < 0.0 {
            triangle.swap(1, 2);
        }
    }
    // earcut gives no triangle for corners in a straight line. Pad with degenerate triangles, so
    // that the count matches the file's.
    indices.resize((corners.len() - 2) * 3, 0);
    indices
}
