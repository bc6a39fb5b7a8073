//! Distances and casts between convex shapes. Queries use these on either solver, so their answers
//! agree.

use glam::Vec2;

use super::{Hull, outward_normal, sides};

/// The distance and direction from an obstacle to a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// The distance between their surfaces; negative if they overlap. For a cast, the distance
    /// travelled.
    pub distance: f32,
    /// The unit normal, pointing out of the obstacle.
    pub normal: Vec2,
    /// The nearest point on the obstacle.
    pub point: Vec2,
}

fn min_separation(gaps: impl Iterator<Item = Separation>) -> Option<Separation> {
    gaps.min_by(|a, b| a.distance.total_cmp(&b.distance))
}

pub(crate) fn separation(shape: Hull<'_>, obstacle: Hull<'_>) -> Separation {
    let on_obstacle = side_gaps(obstacle.points, shape.points)
        .map(|gap| Separation { point: gap.point - gap.normal * gap.distance, ..gap });
    let on_shape = side_gaps(shape.points, obstacle.points)
        .map(|gap| Separation { normal: -gap.normal, ..gap });
    let widest = on_obstacle.chain(on_shape).max_by(|a, b| a.distance.total_cmp(&b.distance));

    // If no side separates the hulls' cores, they overlap, and the axis of greatest separation is
    // the shortest way out.
    let core = widest.filter(|gap| gap.distance < 0.0).unwrap_or_else(|| {
        let pairs = nearest_points(shape.points, obstacle.points)
            .chain(nearest_points(obstacle.points, shape.points).map(|[a, b]| [b, a]));
        let touching = widest.map_or(Vec2::Y, |gap| gap.normal);
        let gaps = pairs.map(|[ours, point]| {
            let distance = ours.distance(point);
            let normal = if distance > 1e-4 { (ours - point) / distance } else { touching };
            Separation { distance, normal, point }
        });
        min_separation(gaps).expect("a hull has a point")
    });
    Separation {
        distance: core.distance - shape.radius - obstacle.radius,
        point: core.point + core.normal * obstacle.radius,
        ..core
    }
}

/// For each side of `hull`, the separation of whichever of `points` lies deepest behind it.
fn side_gaps(hull: &[Vec2], points: &[Vec2]) -> impl Iterator<Item = Separation> {
    sides(hull).filter(|[from, to]| from != to).filter_map(|side| {
        let normal = outward_normal(side);
        let gap = |&point| Separation { distance: normal.dot(point - side[0]), normal, point };
        min_separation(points.iter().map(gap))
    })
}

/// Each of `points`, with the nearest place on each side of `hull`.
fn nearest_points(points: &[Vec2], hull: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    sides(hull).flat_map(move |[from, to]| {
        let (along, length_squared) = (to - from, from.distance_squared(to).max(f32::MIN_POSITIVE));
        let share = move |point: Vec2| (along.dot(point - from) / length_squared).clamp(0.0, 1.0);
        points.iter().map(move |&point| [point, from + along * share(point)])
    })
}

/// Casts `shape` along the unit vector `direction`, and returns its first hit on `obstacle`. The
/// two must not overlap at the start.
pub(crate) fn sweep(shape: Hull<'_>, direction: Vec2, obstacle: Hull<'_>) -> Option<Separation> {
    // Two convex shapes first touch at a corner of one of them, so cast a ray from each corner.
    let radius = shape.radius + obstacle.radius;
    let ours = shape.points.iter().filter_map(|&corner| {
        let hit = ray(corner, direction, Hull { radius, ..obstacle })?;
        Some(Separation { point: hit.point - hit.normal * shape.radius, ..hit })
    });
    let theirs = obstacle.points.iter().filter_map(|&corner| {
        let hit = ray(corner, -direction, Hull { radius, ..shape })?;
        Some(Separation {
            normal: -hit.normal,
            point: corner - hit.normal * obstacle.radius,
            ..hit
        })
    });
    min_separation(ours.chain(theirs))
}

fn ray(origin: Vec2, direction: Vec2, hull: Hull<'_>) -> Option<Separation> {
    let on_sides = sides(hull.points).filter_map(|side @ [from, to]| {
        let normal = outward_normal(side);
        let closing = -normal.dot(direction);
        let distance = (normal.dot(origin - from) - hull.radius) / closing;
        let point = origin + direction * distance;
        // The slack keeps a ray from slipping between two sides.
        let is_within = (-1e-5..=1.0 + 1e-5)
            .contains(&((point - from).dot(to - from) / from.distance_squared(to)));
        (closing > 0.0 && is_within).then_some(Separation { distance, normal, point })
    });
    let on_corners = hull.points.iter().filter(|_| hull.radius > 0.0).filter_map(|&centre| {
        let aside = direction.perp_dot(origin - centre);
        let short = (hull.radius * hull.radius - aside * aside).sqrt();
        let normal = (direction.perp() * aside - direction * short) / hull.radius;
        let distance = direction.dot(centre - origin) - short;
        (short > 0.0).then_some(Separation {
            distance,
            normal,
            point: centre + normal * hull.radius,
        })
    });
    min_separation(on_sides.chain(on_corners).filter(|hit| hit.distance >= 0.0))
}
