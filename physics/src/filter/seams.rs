//! Keeps bodies from catching where two colliders meet to make one surface.
//!
//! A solver looks at one pair of shapes at a time. A box that has sunk a millimetre into one floor
//! tile therefore runs into the side of the next: a ghost collision. Here, a contact at a shape's
//! corner is disabled if a neighbouring shape continues the surface from that corner.

use glam::Vec2;

use super::one_way::{STEP_UP, faces_up};
use crate::components::BodyKind;
use crate::geometry::{Geometry, Hull, Pose, cast, outward_normal};
use crate::ids::ShapeId;
use crate::registry::{Registry, ShapeRecord};
use crate::solver::{ContactPoint, Solver};

/// Surfaces this close in height, in metres, count as one. It is about Box2D's linear slop.
pub(crate) const LEVEL_TOLERANCE: f32 = 0.0051;
/// The widest crack that counts as a seam, in metres.
const MAX_CRACK: f32 = 0.05;
/// How much deeper a body may be in one shape than in its neighbour, in metres.
const DEPTH_SLACK: f32 = 0.02;
/// The sine of the smallest angle at which a normal counts as tilted.
const MIN_TILT: f32 = 0.01;
/// The cosine of the sharpest bend that is still one surface.
const MAX_BEND: f32 = 0.49;
/// A corner that slides this fast, in metres a second, passes a closed seam before it can sink in.
const SLIDING_SPEED: f32 = 0.1;
/// These two limits bound the cost where very many shapes lie in one place, or touch one body.
const MAX_NEIGHBOURS: usize = 32;
const MAX_PARTNERS: usize = 8;

/// Finds the neighbours of the static and kinematic shapes that were added or teleported. The lists
/// are only candidates for `is_ghost_collision`, so a stale entry does no harm.
pub(crate) fn find_neighbours(registry: &mut Registry, solver: &dyn Solver) {
    let mut all = std::mem::take(&mut registry.neighbours);
    let is_ground = |record: &ShapeRecord| {
        record.shape.is_solid() && registry.bodies[record.body].body.kind != BodyKind::Dynamic
    };
    let mut add = |id: ShapeId, other: ShapeId| {
        if has_corner_near(registry, id, other) {
            let list = all.entry(id).or_default();
            if list.len() == MAX_NEIGHBOURS {
                list.retain(|&known| has_corner_near(registry, id, known));
            }
            if list.len() < MAX_NEIGHBOURS && !list.contains(&other) {
                list.push(other);
            }
        }
    };
    for &id in registry.placed_shapes.iter().filter(|&&id| is_ground(&registry.shapes[id])) {
        let record = &registry.shapes[id];
        solver.shapes_near(registry.bounds(id).expanded(MAX_CRACK), &mut |other_id| {
            let other = &registry.shapes[other_id];
            // The edges of one chain already have each other as ghost vertices.
            let is_same_outline = record.collider == other.collider
                && record.shape.one_way == other.shape.one_way
                && [record, other].iter().all(|it| matches!(it.shape.geometry, Geometry::Edge(_)));
            if other_id != id && is_ground(other) && !is_same_outline {
                add(id, other_id);
                add(other_id, id);
            }
        });
    }
    registry.neighbours = all;
}

fn has_corner_near(registry: &Registry, id: ShapeId, other: ShapeId) -> bool {
    registry.shapes.get(other).is_some() && {
        let (record, area) = (&registry.shapes[id], registry.bounds(other).expanded(MAX_CRACK));
        let pose = registry.bodies[record.body].frame.pose;
        let corners = record.shape.geometry.hull().points;
        corners.iter().any(|&corner| area.contains(pose.transform_point(corner)))
    }
}

/// One end of one side of a shape.
#[derive(Clone, Copy)]
struct Corner {
    point: Vec2,
    /// The side's outward normal.
    normal: Vec2,
    /// The direction along the side, pointing out past this end.
    onward: Vec2,
}

/// Whether the second shape has hit a corner of the first shape that lies in a seam. The contact's
/// normal points out of the first shape.
pub(super) fn is_ghost_collision(
    registry: &Registry,
    [id, mover_id]: [ShapeId; 2],
    touch: ContactPoint,
) -> bool {
    let [record, mover] = [id, mover_id].map(|id| &registry.shapes[id]);
    if registry.bodies[mover.body].body.kind != BodyKind::Dynamic {
        return false;
    }
    // All that follows is in the first shape's frame.
    let pose = registry.bodies[record.body].frame.pose;
    let pose_of = |record: &ShapeRecord| registry.bodies[record.body].frame.pose.relative_to(pose);
    let touch = ContactPoint {
        point: pose.inverse_rotate(touch.point - pose.position),
        normal: pose.inverse_rotate(touch.normal),
    };

    // Also test the shapes that the mover touches, since a dynamic crate or a passing lift is in no
    // list of neighbours.
    let listed = registry.neighbours.get(&id).into_iter().flatten().copied();
    let others = listed.chain(registry.contacts.partners(mover_id).take(MAX_PARTNERS));
    let mut neighbours =
        others.filter(|&other| other != id).filter_map(|it| registry.shapes.get(it));
    neighbours.any(|other| {
        let can_hold_mover = other.body != mover.body
            && other.shape.is_solid()
            && other.shape.layers_match(&mover.shape);
        if !can_hold_mover {
            return false;
        }
        let placed = mover.shape.geometry.hull().transformed(pose_of(mover));
        let can_cross = |corner: Corner, crack: f32| {
            let [ours, theirs] =
                [record, mover].map(|it| registry.bodies[it.body].body.linear_velocity);
            let is_sliding = pose.inverse_rotate(ours - theirs).dot(corner.onward) > SLIDING_SPEED;
            is_sliding && crack <= LEVEL_TOLERANCE && placed.hull().radius == 0.0
                || has_flat_side_on(registry, mover, pose_of(mover), corner)
        };
        let is_hit = |corner: &Corner| touch.normal.dot(corner.onward) > MIN_TILT;
        corners(&record.shape.geometry).filter(is_hit).any(|corner| {
            continues_surface(corner, touch, placed.hull(), (other, pose_of(other)), can_cross)
        })
    })
}

/// Whether the mover's body, at `pose`, has a side that lies flat on the surface at `corner`.
/// A concave polygon is cut into pieces, and one of them may reach that side with only a point.
fn has_flat_side_on(registry: &Registry, mover: &ShapeRecord, pose: Pose, corner: Corner) -> bool {
    let shapes = registry.shapes_of(mover.body).map(|id| &registry.shapes[id].shape);
    let faces = shapes.filter(|shape| shape.is_solid()).flat_map(|shape| shape.geometry.faces());
    faces.map(|face| face.map(|end| pose.transform_point(end) - corner.point)).any(|face| {
        let [a, b] = face.map(|end| corner.onward.dot(end));
        outward_normal(face).distance(-corner.normal) <= MIN_TILT
            && corner.normal.dot(face[0]).abs() <= DEPTH_SLACK
            && a.min(b) <= MAX_CRACK
            && a.max(b) >= -MAX_CRACK
    })
}

fn corners(geometry: &Geometry) -> impl Iterator<Item = Corner> {
    let neighbouring = match *geometry {
        Geometry::Edge([before, from, to, after]) => Some([[before, from], [to, after]]),
        _ => None,
    };
    geometry.faces().chain(neighbouring.into_iter().flatten()).flat_map(|side @ [from, to]| {
        let normal = outward_normal(side);
        [(from, -normal.perp()), (to, normal.perp())].map(|(point, onward)| Corner {
            point,
            normal,
            onward,
        })
    })
}

/// Whether `neighbour`, at `pose`, continues the surface from `corner`, with `mover` on top of it.
/// `can_cross` says whether the mover's body can pass over a crack of the given width.
fn continues_surface(
    corner: Corner,
    touch: ContactPoint,
    mover: Hull<'_>,
    (neighbour, pose): (&ShapeRecord, Pose),
    can_cross: impl Fn(Corner, f32) -> bool,
) -> bool {
    let depth_below = |normal: Vec2| {
        let depths = mover.points.iter().map(|&point| normal.dot(corner.point - point));
        depths.fold(f32::MIN, f32::max) + mover.radius
    };
    neighbour.shape.geometry.faces().any(|face| {
        let face = face.map(|end| pose.transform_point(end));
        let normal = outward_normal(face);
        let onward = normal.perp() * normal.perp().dot(corner.onward).signum();
        let [a, b] = face.map(|end| onward.dot(end - corner.point));
        let up = neighbour.shape.one_way.map(|up| pose.rotation.rotate(up));
        let continues = normal.dot(corner.normal) > MAX_BEND
            && normal.dot(corner.point - face[0]).abs() <= LEVEL_TOLERANCE
            && a.min(b) <= MAX_CRACK
            && a.max(b) > LEVEL_TOLERANCE
            && up.is_none_or(|up| faces_up(normal, up));
        // Where the ground bends downwards, a normal that lies between the two sides' normals is a
        // real contact with the corner.
        if !continues || touch.normal.dot(onward) <= MIN_TILT {
            return false;
        }
        let gap = cast::separation(mover, neighbour.shape.geometry.hull().transformed(pose).hull());
        // Box2D lets a body sink a long way for a step or two as it lands.
        let sunk = (-gap.distance).clamp(0.0, up.map_or(f32::MAX, |_| STEP_UP)) + DEPTH_SLACK;
        let is_crest = onward.dot(corner.normal) < 0.0;
        let is_on_top =
            depth_below(corner.normal) <= sunk || is_crest && depth_below(normal) <= sunk;
        // A ball that rests in a crack needs the corners on both sides of it.
        let is_in_crack = || gap.normal.dot(onward) < -MIN_TILT && !can_cross(corner, a.min(b));
        is_on_top && touch.point.distance(corner.point) <= 2.0 * sunk && !is_in_crack()
    })
}
