//! Where each part went in the step that has just been taken.

use glam::Vec2;

use crate::geometry::motion::{Moving, turn_rate};
use crate::geometry::{Bounds, Hull, Placed, Pose};
use crate::mirror::{Mirror, PartLink};
use crate::slots::{BodyId, PartId};
use crate::solver::{Report, Waypoint};

/// Gives the paths, once the step has been written back.
#[derive(Clone, Copy)]
pub(crate) struct Paths<'a> {
    pub mirror: &'a Mirror,
    pub report: &'a Report,
}

impl<'a> Paths<'a> {
    /// The bodies that moved, by themselves or with a parent.
    pub fn movers(self) -> impl Iterator<Item = BodyId> {
        self.mirror.moved.iter().copied().chain(self.mirror.carried.iter().map(|it| it.0))
    }

    pub fn has_moved(self, body: BodyId) -> bool {
        self.mirror.has_moved(body) || self.carrier(body).is_some()
    }

    /// Whether all of its path is surely within `distance` of where the solver has it.
    pub fn stays_within(self, body: BodyId, distance: f32) -> bool {
        let link = &self.mirror.bodies[body];
        let (from, to) = (link.previous, link.frame.pose);
        self.carrier(body).is_none()
            && self.waypoints(body).is_empty()
            && from.position.distance(to.position) + turn_rate(from, to) * link.reach <= distance
    }

    pub fn of(self, id: PartId) -> Path<'a> {
        let PartLink { part, body, .. } = &self.mirror.parts[id];
        let (hull, carrier) = (part.outline.hull(), self.carrier(*body));
        let mover = carrier.unwrap_or(*body);
        let link = &self.mirror.bodies[mover];
        let from = if self.mirror.has_moved(mover) { link.previous } else { link.frame.pose };
        let seat = carrier.map(|_| self.mirror.bodies[*body].frame.pose.relative_to(from));
        let seat = seat.map(|seat| (seat, hull.placed(seat)));
        Path { hull, seat, from, waypoints: self.waypoints(mover), to: link.frame.pose }
    }

    fn carrier(self, body: BodyId) -> Option<BodyId> {
        let carried = &self.mirror.carried;
        carried.binary_search_by_key(&body, |it| it.0).ok().map(|at| carried[at].1)
    }

    fn waypoints(self, body: BodyId) -> &'a [Waypoint] {
        let all = &self.report.waypoints;
        &all[all.partition_point(|it| it.body < body)..all.partition_point(|it| it.body <= body)]
    }
}

/// A part, and the poses of the body that moved it. It goes steadily from each to the next.
pub(crate) struct Path<'a> {
    pub hull: Hull<'a>,
    /// If its own body was carried: that body's pose on the carrier, and the hull there.
    seat: Option<(Pose, Placed)>,
    from: Pose,
    waypoints: &'a [Waypoint],
    to: Pose,
}

impl Path<'_> {
    /// Where its own body ends up.
    pub fn end(&self) -> Pose {
        self.seat.as_ref().map_or(self.to, |(seat, _)| Pose {
            position: self.to.place(seat.position),
            rotation: self.to.rotation.rotate(seat.rotation),
        })
    }

    /// All that it passes through.
    pub fn bounds(&self) -> Bounds {
        if self.waypoints.is_empty() {
            return self.leg(0.0, 1.0).bounds();
        }
        let legs = legs([self, self]).map(|(start, end)| self.leg(start, end).bounds());
        Bounds::around(legs.flat_map(|bounds| [bounds.min, bounds.max]))
    }

    /// The distance to `other` once both have arrived.
    pub fn final_distance(&self, other: &Self) -> f32 {
        self.leg(0.0, 1.0).final_distance(other.leg(0.0, 1.0))
    }

    /// Whether it comes within `reach` of `other` at any moment.
    pub fn meets(&self, other: &Self, reach: f32) -> bool {
        legs([self, other])
            .any(|(start, end)| self.leg(start, end).meets(other.leg(start, end), reach))
    }

    fn leg(&self, start: f32, end: f32) -> Moving<'_> {
        let hull = self.seat.as_ref().map_or(self.hull, |(_, placed)| placed.hull());
        Moving { hull, from: self.pose_at(start), to: self.pose_at(end) }
    }

    fn pose_at(&self, time: f32) -> Pose {
        if time == 0.0 || time == 1.0 {
            return if time == 0.0 { self.from } else { self.to };
        }
        let (passed, ahead) = self.waypoints.split_at(self.passed(time));
        let (start, from) = passed.last().map_or((0.0, self.from), |it| (it.time, it.pose));
        let (end, to) = ahead.first().map_or((1.0, self.to), |it| (it.time, it.pose));
        let share = (time - start) / (end - start);
        let rotation = from.rotation.lerp(to.rotation, share).normalize_or(Vec2::X);
        Pose { position: from.position.lerp(to.position, share), rotation }
    }

    /// How many waypoints it has reached by then.
    fn passed(&self, time: f32) -> usize {
        self.waypoints.partition_point(|it| it.time <= time)
    }
}

/// The spans of the step in which neither changes course.
fn legs<'a>(paths: [&'a Path<'a>; 2]) -> impl Iterator<Item = (f32, f32)> {
    let from = move |start: f32| {
        let turns = paths.into_iter().filter_map(|path| path.waypoints.get(path.passed(start)));
        (start < 1.0).then(|| (start, turns.map(|it| it.time).fold(1.0, f32::min)))
    };
    std::iter::successors(from(0.0), move |&(_, end)| from(end))
}
