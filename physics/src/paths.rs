//! The path that each shape followed during the last step.

use glam::Vec2;

use crate::geometry::sweep::{Sweep, rotation_bound};
use crate::geometry::{Aabb, Hull, OwnedHull, Pose};
use crate::ids::{BodyId, ShapeId};
use crate::registry::{Registry, ShapeRecord};
use crate::solver::{StepOutput, Waypoint};

/// Looks up the path of any shape. The paths are valid once the step has been written back.
#[derive(Clone, Copy)]
pub(crate) struct Paths<'a> {
    pub registry: &'a Registry,
    pub output: &'a StepOutput,
}

impl<'a> Paths<'a> {
    /// The bodies that moved, by themselves or with a parent.
    pub fn movers(self) -> impl Iterator<Item = BodyId> {
        self.registry.moved.iter().copied().chain(self.registry.carried.iter().map(|it| it.0))
    }

    pub fn has_moved(self, body: BodyId) -> bool {
        self.registry.has_moved(body) || self.carrier(body).is_some()
    }

    /// Whether the body's whole path is certainly within `distance` of its final pose.
    pub fn stays_within(self, body: BodyId, distance: f32) -> bool {
        let record = &self.registry.bodies[body];
        let (from, to) = (record.previous, record.frame.pose);
        self.carrier(body).is_none()
            && self.waypoints(body).is_empty()
            && from.position.distance(to.position) + rotation_bound(from, to) * record.extent
                <= distance
    }

    pub fn of(self, id: ShapeId) -> Path<'a> {
        let ShapeRecord { shape, body, .. } = &self.registry.shapes[id];
        let (hull, carrier) = (shape.geometry.hull(), self.carrier(*body));
        let mover = carrier.unwrap_or(*body);
        let record = &self.registry.bodies[mover];
        let from = if self.registry.has_moved(mover) { record.previous } else { record.frame.pose };
        let on_carrier = carrier.map(|_| self.registry.bodies[*body].frame.pose.relative_to(from));
        let on_carrier = on_carrier.map(|on_carrier| (on_carrier, hull.transformed(on_carrier)));
        Path { hull, on_carrier, from, waypoints: self.waypoints(mover), to: record.frame.pose }
    }

    /// The moving ancestor that carried this body in the last step, if there is one.
    fn carrier(self, body: BodyId) -> Option<BodyId> {
        let carried = &self.registry.carried;
        carried.binary_search_by_key(&body, |it| it.0).ok().map(|at| carried[at].1)
    }

    fn waypoints(self, body: BodyId) -> &'a [Waypoint] {
        let all = &self.output.waypoints;
        &all[all.partition_point(|it| it.body < body)..all.partition_point(|it| it.body <= body)]
    }
}

/// A shape, and the poses of the body that moved it. It moves linearly from each pose to the next.
pub(crate) struct Path<'a> {
    pub hull: Hull<'a>,
    /// If an ancestor carried the shape's body: the body's pose in the carrier's frame, and the
    /// hull in that frame.
    on_carrier: Option<(Pose, OwnedHull)>,
    from: Pose,
    waypoints: &'a [Waypoint],
    to: Pose,
}

impl Path<'_> {
    /// The final pose of the shape's own body.
    pub fn end(&self) -> Pose {
        self.on_carrier.as_ref().map_or(self.to, |(on_carrier, _)| Pose {
            position: self.to.transform_point(on_carrier.position),
            rotation: self.to.rotation.rotate(on_carrier.rotation),
        })
    }

    /// The bounds of the whole path.
    pub fn bounds(&self) -> Aabb {
        if self.waypoints.is_empty() {
            return self.segment(0.0, 1.0).bounds();
        }
        let segments = segments([self, self]).map(|(start, end)| self.segment(start, end).bounds());
        Aabb::around(segments.flat_map(|bounds| [bounds.min, bounds.max]))
    }

    /// The distance to `other` at the end of the step.
    pub fn final_distance(&self, other: &Self) -> f32 {
        self.segment(0.0, 1.0).final_distance(other.segment(0.0, 1.0))
    }

    /// Whether it comes within `reach` of `other` at any moment.
    pub fn meets(&self, other: &Self, reach: f32) -> bool {
        segments([self, other])
            .any(|(start, end)| self.segment(start, end).meets(other.segment(start, end), reach))
    }

    fn segment(&self, start: f32, end: f32) -> Sweep<'_> {
        let hull = self.on_carrier.as_ref().map_or(self.hull, |(_, placed)| placed.hull());
        Sweep { hull, from: self.pose_at(start), to: self.pose_at(end) }
    }

    fn pose_at(&self, time: f32) -> Pose {
        if time == 0.0 || time == 1.0 {
            return if time == 0.0 { self.from } else { self.to };
        }
        let (passed, ahead) = self.waypoints.split_at(self.waypoints_reached(time));
        let (start, from) = passed.last().map_or((0.0, self.from), |it| (it.time, it.pose));
        let (end, to) = ahead.first().map_or((1.0, self.to), |it| (it.time, it.pose));
        let share = (time - start) / (end - start);
        let rotation = from.rotation.lerp(to.rotation, share).normalize_or(Vec2::X);
        Pose { position: from.position.lerp(to.position, share), rotation }
    }

    /// How many waypoints it has reached at `time`.
    fn waypoints_reached(&self, time: f32) -> usize {
        self.waypoints.partition_point(|it| it.time <= time)
    }
}

/// The intervals of the step during which neither path changes course.
fn segments<'a>(paths: [&'a Path<'a>; 2]) -> impl Iterator<Item = (f32, f32)> {
    let from = move |start: f32| {
        let turns =
            paths.into_iter().filter_map(|path| path.waypoints.get(path.waypoints_reached(start)));
        (start < 1.0).then(|| (start, turns.map(|it| it.time).fold(1.0, f32::min)))
    };
    std::iter::successors(from(0.0), move |&(_, end)| from(end))
}
