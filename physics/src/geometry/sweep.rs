//! Tests whether two convex shapes touch at any moment of a step in which both move and rotate.

use glam::Vec2;

use super::{Aabb, Hull, Pose, cast};

/// The most iterations of conservative advancement. Shapes that only slide need a few, but one that
/// spins close to another needs many.
const MAX_ADVANCES: usize = 256;

/// A shape that moves linearly from one pose to another.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub hull: Hull<'a>,
    pub from: Pose,
    pub to: Pose,
}

/// An upper bound on how far rotating between two poses moves a point that is 1 m from the pivot.
pub(crate) fn rotation_bound(from: Pose, to: Pose) -> f32 {
    let Vec2 { x: cos, y: sin } = from.inverse_rotate(to.rotation);
    2.0 * sin.abs() / (1.0 + cos).max(0.01)
}

impl Sweep<'_> {
    /// The bounds of the whole sweep.
    pub fn bounds(self) -> Aabb {
        let [from, to] = [self.from, self.to].map(|pose| self.hull.bounds(pose));
        // An arc of up to a quarter turn strays from its chord by less than a quarter of its length.
        Aabb::around([from.min, from.max, to.min, to.max]).expanded(self.rotation_travel() / 4.0)
    }

    /// The distance to `other` at the end of the step.
    pub fn final_distance(self, other: Self) -> f32 {
        self.gap(other, [self.to, other.to]).0
    }

    /// Whether it comes within `reach` of `other`. It uses conservative advancement: each iteration
    /// advances time by as much as cannot close the gap.
    pub fn meets(self, other: Self, reach: f32) -> bool {
        let start = self.from.position - other.from.position;
        let travel = self.to.position - other.to.position - start;
        let rotation_travel = self.rotation_travel() + other.rotation_travel();
        let (mut time, mut poses) = (0.0, [self.from, other.from]);
        for _ in 0..MAX_ADVANCES {
            let (distance, normal) = self.gap(other, poses);
            let closing = rotation_travel - travel.dot(normal);
            if distance <= reach {
                return true;
            }
            time += (distance - reach / 2.0) / closing;
            if closing <= 0.0 || time >= 1.0 {
                break;
            }
            poses = [(self, start + travel * time), (other, Vec2::ZERO)].map(|(it, position)| {
                let rotation = it.from.rotation.lerp(it.to.rotation, time).normalize_or(Vec2::X);
                Pose { position, rotation }
            });
        }
        false
    }

    /// The distance between the two at these poses, and the direction from `other` in the world.
    fn gap(self, other: Self, [ours, theirs]: [Pose; 2]) -> (f32, Vec2) {
        let gap =
            cast::separation(self.hull.transformed(ours.relative_to(theirs)).hull(), other.hull);
        (gap.distance, theirs.rotation.rotate(gap.normal))
    }

    /// The farthest that its rotation moves any of its points.
    fn rotation_travel(self) -> f32 {
        rotation_bound(self.from, self.to) * self.hull.extent()
    }
}
