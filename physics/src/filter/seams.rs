//! Keeps bodies from catching where two colliders meet to make one surface.
//!
//! A solver looks at one pair of parts at a time. A box that has sunk a millimetre into one floor
//! tile therefore runs into the side of the next: a ghost collision. Here a contact at a part's
//! corner is dropped if a neighbour carries the surface on from that corner.

use glam::Vec2;

use super::one_way::{STEP_UP, faces};
use crate::components::BodyKind;
use crate::geometry::{Hull, Outline, Pose, cast, outwards};
use crate::mirror::{Mirror, PartLink};
use crate::slots::PartId;
use crate::solver::{Solver, Spot};

/// In metres: surfaces this near in height are one. It is the overlap that Box2D allows.
pub(crate) const LEVEL: f32 = 0.0051;
/// In metres: the widest crack that counts as a seam.
const CRACK: f32 = 0.05;
/// In metres: how much deeper a body may be in one part than in its neighbour.
const SLACK: f32 = 0.02;
/// The sine of the least angle by which a normal leans.
const LEAN: f32 = 0.01;
/// The cosine of the sharpest bend that is still one surface.
const BEND: f32 = 0.49;
/// In metres a second: a point that slides this fast is past a closed seam before it can sink in.
const SLIDING: f32 = 0.1;
/// These bound the cost where very many parts lie in one place, or on one body.
const MOST_NEIGHBOURS: usize = 32;
const MOST_PARTNERS: usize = 8;

/// Finds the neighbours of the static and kinematic parts that have been added or teleported.
/// The lists only say where to look, so an entry that is out of date does no harm.
pub(crate) fn find_neighbours(mirror: &mut Mirror, solver: &dyn Solver) {
    let mut all = std::mem::take(&mut mirror.neighbours);
    let is_ground = |link: &PartLink| {
        link.part.is_solid() && mirror.bodies[link.body].body.kind != BodyKind::Dynamic
    };
    let mut add = |id: PartId, other: PartId| {
        if has_corner_near(mirror, id, other) {
            let list = all.entry(id).or_default();
            if list.len() == MOST_NEIGHBOURS {
                list.retain(|&known| has_corner_near(mirror, id, known));
            }
            if list.len() < MOST_NEIGHBOURS && !list.contains(&other) {
                list.push(other);
            }
        }
    };
    for &id in mirror.placed.iter().filter(|&&id| is_ground(&mirror.parts[id])) {
        let link = &mirror.parts[id];
        solver.parts_near(mirror.bounds(id).grown(CRACK), &mut |other_id| {
            let other = &mirror.parts[other_id];
            // The edges of one outline know their neighbours already.
            let is_same_outline = link.collider == other.collider
                && link.part.one_way == other.part.one_way
                && [link, other].iter().all(|it| matches!(it.part.outline, Outline::Edge(_)));
            if other_id != id && is_ground(other) && !is_same_outline {
                add(id, other_id);
                add(other_id, id);
            }
        });
    }
    mirror.neighbours = all;
}

fn has_corner_near(mirror: &Mirror, id: PartId, other: PartId) -> bool {
    mirror.parts.get(other).is_some() && {
        let (link, area) = (&mirror.parts[id], mirror.bounds(other).grown(CRACK));
        let pose = mirror.bodies[link.body].frame.pose;
        link.part.outline.hull().points.iter().any(|&corner| area.contains(pose.place(corner)))
    }
}

/// One end of one side of a part.
#[derive(Clone, Copy)]
struct Corner {
    point: Vec2,
    /// Out of the side.
    normal: Vec2,
    /// Along the side, and on past this end.
    onward: Vec2,
}

/// Whether the second part has met a corner of the first that lies in a seam. The normal points
/// out of the first.
pub(super) fn is_ghost(mirror: &Mirror, [id, mover_id]: [PartId; 2], spot: Spot) -> bool {
    let [link, mover] = [id, mover_id].map(|id| &mirror.parts[id]);
    if mirror.bodies[mover.body].body.kind != BodyKind::Dynamic {
        return false;
    }
    // All that follows is in the first part's frame.
    let pose = mirror.bodies[link.body].frame.pose;
    let pose_of = |link: &PartLink| mirror.bodies[link.body].frame.pose.relative_to(pose);
    let spot =
        Spot { point: pose.unturn(spot.point - pose.position), normal: pose.unturn(spot.normal) };

    // What the mover touches may be a crate or a passing lift, which no list has.
    let listed = mirror.neighbours.get(&id).into_iter().flatten().copied();
    let others = listed.chain(mirror.contacts.partners(mover_id).take(MOST_PARTNERS));
    let mut neighbours = others.filter(|&other| other != id).filter_map(|it| mirror.parts.get(it));
    neighbours.any(|other| {
        other.body != mover.body && other.part.is_solid() && other.part.meets(&mover.part) && {
            let shape = mover.part.outline.hull().placed(pose_of(mover));
            let glides = |corner: Corner, crack: f32| {
                let [ours, theirs] =
                    [link, mover].map(|it| mirror.bodies[it.body].body.linear_velocity);
                let is_sliding = pose.unturn(ours - theirs).dot(corner.onward) > SLIDING;
                is_sliding && crack <= LEVEL && shape.hull().radius == 0.0
                    || has_sole(mirror, mover, pose_of(mover), corner)
            };
            corners(&link.part.outline).filter(|corner| spot.normal.dot(corner.onward) > LEAN).any(
                |corner| is_covered(corner, spot, shape.hull(), (other, pose_of(other)), glides),
            )
        }
    })
}

/// Whether the mover's body, at `pose`, has a side that lies flat on the surface at `corner`.
/// A concave polygon is cut into pieces, and one of them may reach that side with only a point.
fn has_sole(mirror: &Mirror, mover: &PartLink, pose: Pose, corner: Corner) -> bool {
    let parts = mirror.parts_of(mover.body).map(|id| &mirror.parts[id].part);
    let faces = parts.filter(|part| part.is_solid()).flat_map(|part| part.outline.faces());
    faces.map(|face| face.map(|end| pose.place(end) - corner.point)).any(|face| {
        let [a, b] = face.map(|end| corner.onward.dot(end));
        outwards(face).distance(-corner.normal) <= LEAN
            && corner.normal.dot(face[0]).abs() <= SLACK
            && a.min(b) <= CRACK
            && a.max(b) >= -CRACK
    })
}

fn corners(outline: &Outline) -> impl Iterator<Item = Corner> {
    let neighbouring = match *outline {
        Outline::Edge([before, from, to, after]) => Some([[before, from], [to, after]]),
        _ => None,
    };
    outline.faces().chain(neighbouring.into_iter().flatten()).flat_map(|side @ [from, to]| {
        let normal = outwards(side);
        [(from, -normal.perp()), (to, normal.perp())].map(|(point, onward)| Corner {
            point,
            normal,
            onward,
        })
    })
}

/// Whether `neighbour`, at `pose`, carries the surface on from `corner`, with `mover` on top of it.
/// `glides` says whether the mover's body passes over a crack of some width that the mover is in.
fn is_covered(
    corner: Corner,
    spot: Spot,
    mover: Hull<'_>,
    (neighbour, pose): (&PartLink, Pose),
    glides: impl Fn(Corner, f32) -> bool,
) -> bool {
    let depth_below = |normal: Vec2| {
        let depths = mover.points.iter().map(|&point| normal.dot(corner.point - point));
        depths.fold(f32::MIN, f32::max) + mover.radius
    };
    neighbour.part.outline.faces().any(|face| {
        let face = face.map(|end| pose.place(end));
        let normal = outwards(face);
        let onward = normal.perp() * normal.perp().dot(corner.onward).signum();
        let [a, b] = face.map(|end| onward.dot(end - corner.point));
        let up = neighbour.part.one_way.map(|up| pose.rotation.rotate(up));
        let carries_on = normal.dot(corner.normal) > BEND
            && normal.dot(corner.point - face[0]).abs() <= LEVEL
            && a.min(b) <= CRACK
            && a.max(b) > LEVEL
            && up.is_none_or(|up| faces(normal, up));
        // On a crest, a normal between the two sides' is the corner's own.
        if !carries_on || spot.normal.dot(onward) <= LEAN {
            return false;
        }
        let gap = cast::gap(mover, neighbour.part.outline.hull().placed(pose).hull());
        // Box2D lets a body sink a long way for a step or two as it lands.
        let sunk = (-gap.distance).clamp(0.0, up.map_or(f32::MAX, |_| STEP_UP)) + SLACK;
        let is_crest = onward.dot(corner.normal) < 0.0;
        let is_on_top =
            depth_below(corner.normal) <= sunk || is_crest && depth_below(normal) <= sunk;
        // A ball that rests in a crack needs the corners on both sides of it.
        let is_in_crack = || gap.normal.dot(onward) < -LEAN && !glides(corner, a.min(b));
        is_on_top && spot.point.distance(corner.point) <= 2.0 * sunk && !is_in_crack()
    })
}
