//! Plane geometry that knows neither the ECS nor a solver.

pub(crate) mod boundary;
pub(crate) mod cast;
pub(crate) mod decompose;
pub(crate) mod sweep;

use glam::Vec2;

/// The most corners that Box2D allows a polygon.
pub(crate) const MAX_CORNERS: usize = 8;

/// Where a body is in the world's XY plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub position: Vec2,
    /// The cosine and sine of its angle.
    pub rotation: Vec2,
}

impl Pose {
    pub const IDENTITY: Self = Self { position: Vec2::ZERO, rotation: Vec2::X };

    pub fn angle(self) -> f32 {
        self.rotation.to_angle()
    }

    pub fn transform_point(self, point: Vec2) -> Vec2 {
        self.position + self.rotation.rotate(point)
    }

    /// This pose in another's frame.
    pub fn relative_to(self, frame: Self) -> Self {
        let position = frame.inverse_rotate(self.position - frame.position);
        Self { position, rotation: frame.inverse_rotate(self.rotation) }
    }

    /// Rotates a direction in the world into the body's frame.
    pub fn inverse_rotate(self, vector: Vec2) -> Vec2 {
        Vec2::new(self.rotation.dot(vector), self.rotation.perp_dot(vector))
    }
}

/// The convex geometry of one shape, in metres in its body's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Geometry {
    Polygon(Polygon),
    Circle {
        centre: Vec2,
        radius: f32,
    },
    Capsule {
        ends: [Vec2; 2],
        radius: f32,
    },
    /// A one-sided segment from the second point to the third, which stops things on its right. The
    /// outer points are ghost vertices from the neighbouring edges, and keep things from catching
    /// on its ends.
    Edge([Vec2; 4]),
}

impl Geometry {
    pub fn hull(&self) -> Hull<'_> {
        let (points, radius) = match self {
            Self::Polygon(polygon) => (polygon.corners(), 0.0),
            Self::Circle { centre, radius } => (std::slice::from_ref(centre), *radius),
            Self::Capsule { ends, radius } => (&ends[..], *radius),
            Self::Edge(points) => (&points[1..3], 0.0),
        };
        Hull { points, radius }
    }

    /// The flat sides of a polygon or an edge, each with the outside on its right. Circles and
    /// capsules give none.
    pub fn faces(&self) -> impl Iterator<Item = [Vec2; 2]> {
        let count = match self {
            Self::Polygon(polygon) => polygon.count,
            Self::Edge(_) => 1,
            Self::Circle { .. } | Self::Capsule { .. } => 0,
        };
        sides(self.hull().points).take(count)
    }
}

/// A strictly convex polygon, with its corners in anticlockwise order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Polygon {
    corners: [Vec2; MAX_CORNERS],
    count: usize,
}

impl Polygon {
    /// Takes up to eight corners of a convex shape, either way round, and drops those that barely
    /// stick out. A sliver gives `None`.
    pub fn new(points: impl IntoIterator<Item = Vec2>) -> Option<Self> {
        /// A corner that sticks out by no more than this many metres is dropped.
        const FLAT: f32 = 5e-4;
        let mut new = Self { corners: [Vec2::ZERO; MAX_CORNERS], count: 0 };
        for point in points {
            new.corners[new.count] = point;
            new.count += 1;
        }
        if area(new.corners()) < 0.0 {
            new.corners[..new.count].reverse();
        }
        while new.count >= 3 {
            let is_flat = |&index: &usize| {
                let [before, at, after] =
                    [new.count - 1, 0, 1].map(|offset| new.corners[(index + offset) % new.count]);
                (at - before).perp_dot(after - before) <= FLAT * before.distance(after)
            };
            let Some(flat) = (0..new.count).find(is_flat) else {
                return (area(new.corners()) > 1e-6).then_some(new);
            };
            new.corners.copy_within(flat + 1.., flat);
            new.count -= 1;
        }
        None
    }

    pub fn corners(&self) -> &[Vec2] {
        &self.corners[..self.count]
    }

    /// The outward unit normal of each side.
    pub fn normals(&self) -> impl Iterator<Item = Vec2> {
        sides(self.corners()).map(outward_normal)
    }

    pub fn centroid(&self) -> Vec2 {
        let origin = self.corners[0];
        let (mut sum, mut weight) = (glam::DVec2::ZERO, 0.0);
        for side in sides(self.corners()) {
            let [from, to] = side.map(|end| end.as_dvec2() - origin.as_dvec2());
            sum += (from + to) * from.perp_dot(to);
            weight += 3.0 * from.perp_dot(to);
        }
        (origin.as_dvec2() + sum / weight).as_vec2()
    }
}

/// A rounded convex shape: everything within `radius` of a point, a segment, or an anticlockwise
/// convex polygon.
#[derive(Clone, Copy)]
pub(crate) struct Hull<'a> {
    pub points: &'a [Vec2],
    pub radius: f32,
}

impl Hull<'_> {
    pub fn bounds(self, pose: Pose) -> Aabb {
        Aabb::around(self.points.iter().map(|&point| pose.transform_point(point)))
            .expanded(self.radius)
    }

    /// The greatest distance from the origin to any of its points.
    pub fn extent(self) -> f32 {
        self.points.iter().map(|point| point.length()).fold(0.0, f32::max)
    }

    pub fn transformed(self, pose: Pose) -> OwnedHull {
        let mut points = [Vec2::ZERO; MAX_CORNERS];
        points.iter_mut().zip(self.points).for_each(|(new, &old)| *new = pose.transform_point(old));
        OwnedHull { points, count: self.points.len(), radius: self.radius }
    }
}

/// A hull that owns its points.
pub(crate) struct OwnedHull {
    points: [Vec2; MAX_CORNERS],
    count: usize,
    radius: f32,
}

impl OwnedHull {
    pub fn hull(&self) -> Hull<'_> {
        Hull { points: &self.points[..self.count], radius: self.radius }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    pub min: Vec2,
    pub max: Vec2,
}

impl Aabb {
    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        let empty = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
        let add = |all: Self, point| Self { min: all.min.min(point), max: all.max.max(point) };
        points.into_iter().fold(empty, add)
    }

    pub fn expanded(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn contains(self, point: Vec2) -> bool {
        self.overlaps(Self { min: point, max: point })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}

/// A polygon's sides: each point with the next, and the last with the first.
pub(crate) fn sides(points: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The unit normal on the right of a side, or zero if the side has no length.
pub(crate) fn outward_normal([from, to]: [Vec2; 2]) -> Vec2 {
    -(to - from).perp().normalize_or_zero()
}

/// Whether a simple polygon has `point` inside it.
pub(crate) fn polygon_contains(points: &[Vec2], point: Vec2) -> bool {
    let is_to_the_right = |&[from, to]: &[Vec2; 2]| {
        (from.y > point.y) != (to.y > point.y)
            && ((to - from).perp_dot(point - from) > 0.0) == (to.y > from.y)
    };
    sides(points).filter(is_to_the_right).count() % 2 == 1
}

/// A polygon's signed area, which is positive if the points go round anticlockwise.
pub(crate) fn area(points: &[Vec2]) -> f32 {
    sides(points).map(|[from, to]| (from - points[0]).perp_dot(to - points[0])).sum::<f32>() / 2.0
}
