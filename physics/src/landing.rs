//! Gives a flat landing its exact outcome.
//!
//! Box2D v3 solves each point of contact once in a sub-step. After a hard landing the corners are
//! left with unequal shares, so a box that came down flat hops and skids. Box2D 2.4 does the
//! same across a seam. Where the ground can stop a body without turning it, the outcome has a closed
//! form, and that replaces the solver's.

use filbert_scene::Solver as Choice;
use glam::Vec2;

use crate::components::BodyKind;
use crate::filter::seams::LEVEL;
use crate::geometry::{Pose, outwards};
use crate::mirror::{Mirror, PartLink};
use crate::slots::{BodyId, PartId};
use crate::solver::{Motion, Report, Solver};

/// In metres. A contact begins at 2 cm, so a body that comes this far in a step surely arrives.
const LEAST_TRAVEL: f32 = 0.025;
/// In radians: faces this near to parallel meet flat.
const FLAT: f32 = 0.002;
/// In metres: how far apart Box2D 2.4 keeps resting polygons.
const V2_CLEARANCE: f32 = 0.015;

/// A contact that began in this step, on a body that was falling freely.
#[derive(Clone, Copy)]
struct Hit {
    body: BodyId,
    /// The body's part, and the one that it met.
    parts: [PartId; 2],
    /// Towards the body.
    normal: Vec2,
}

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Landings {
    /// The bodies that were pushed in this step, whose velocity before it says too little.
    pub pushed: Vec<BodyId>,
    hits: Vec<Hit>,
    landed: Vec<(BodyId, Motion)>,
}

impl Landings {
    /// Corrects the solver and its report. The mirror is still as it was before the step.
    pub fn settle(
        &mut self,
        solver: &mut dyn Solver,
        mirror: &mut Mirror,
        report: &mut Report,
        seconds: f32,
    ) {
        let Self { pushed, hits, landed } = self;
        let is_v2 = solver.choice() == Choice::Box2dV2;
        hits.clear();
        for &([a, b], spot) in &report.touches {
            let Some(spot) = spot else { continue };
            for (parts, normal) in [([a, b], -spot.normal), ([b, a], spot.normal)] {
                let body = mirror.parts[parts[0]].body;
                let settings = &mirror.bodies[body].body;
                let is_fast = settings.linear_velocity.length() * seconds > LEAST_TRAVEL;
                if is_fast && settings.kind == BodyKind::Dynamic && !settings.fixed_rotation {
                    hits.push(Hit { body, parts, normal });
                }
            }
        }
        hits.sort_unstable_by_key(|hit| (hit.body, hit.parts));
        pushed.sort_unstable();
        landed.clear();
        for hits in hits.chunk_by(|a, b| a.body == b.body) {
            // Box2D 2.4 solves the two points of one contact together, which is exact.
            if is_v2 && hits.iter().all(|hit| hit.parts == hits[0].parts) {
                continue;
            }
            let body = hits[0].body;
            let centre = || solver.local_centre(body);
            let motion = flat_landing(mirror, hits, centre, seconds);
            if let Some(mut motion) = motion.filter(|_| pushed.binary_search(&body).is_err()) {
                if is_v2 {
                    motion.pose.position += hits[0].normal * V2_CLEARANCE;
                }
                if solver.drop_contacts(body) {
                    mirror.dropped.extend(hits.iter().map(|hit| hit.parts));
                }
                solver.teleport(body, motion.pose);
                solver.set_velocity(body, motion.linear_velocity, 0.0);
                landed.push((body, motion));
            }
        }
        if !landed.is_empty() {
            for (body, motion) in &mut report.motions {
                let found = landed.binary_search_by_key(body, |it| it.0);
                *motion = found.map_or(*motion, |at| landed[at].1);
            }
        }
    }
}

/// Where two faces meet flat.
struct Support {
    /// Its ends, along the ground from the body's origin.
    span: [f32; 2],
    /// How far the body's face is below its origin, and above the ground's.
    depth: f32,
    gap: f32,
}

/// The body's motion after the step, if these hits stop it flat and nothing else acts on it.
fn flat_landing(
    mirror: &Mirror,
    hits: &[Hit],
    local_centre: impl FnOnce() -> Vec2,
    seconds: f32,
) -> Option<Motion> {
    let Hit { body, parts, normal } = hits[0];
    let (link, along) = (&mirror.bodies[body], normal.perp());
    let ground_velocity = |id: PartId| {
        let ground = &mirror.bodies[mirror.parts[id].body].body;
        match ground.kind {
            BodyKind::Static => Some(Vec2::ZERO),
            BodyKind::Kinematic if ground.angular_velocity == 0.0 => Some(ground.linear_velocity),
            _ => None,
        }
    };
    let carried = ground_velocity(parts[1])?;
    let velocity = link.body.linear_velocity - carried;
    let (fall, slide) = (-velocity.dot(normal), velocity.dot(along));
    let is_spinning = link.body.angular_velocity.abs() * link.reach > fall * FLAT;
    if fall * seconds <= LEAST_TRAVEL || is_spinning || !mirror.is_free(body) {
        return None;
    }

    let (mut span, mut depth, mut gap) = ([f32::MAX, f32::MIN], 0.0_f32, f32::MAX);
    let mut highest_corner = f32::MIN;
    for hit in hits {
        let [ours, theirs] = hit.parts.map(|id| &mirror.parts[id]);
        let bounces = ours.part.material.restitution.max(theirs.part.material.restitution) > 0.0;
        if bounces || hit.normal.dot(normal) < 0.99 || ground_velocity(hit.parts[1])? != carried {
            return None;
        }
        let Some(support) = support(mirror, ours, theirs, normal) else {
            let (hull, pose) = (theirs.part.outline.hull(), mirror.bodies[theirs.body].frame.pose);
            let height = |&point| normal.dot(pose.place(point) - link.frame.pose.position);
            let heights = hull.points.iter().map(|point| height(point) + hull.radius);
            highest_corner = heights.fold(highest_corner, f32::max);
            continue;
        };
        span = [span[0].min(support.span[0]), span[1].max(support.span[1])];
        (depth, gap) = (depth.max(support.depth), gap.min(support.gap));
    }
    // The top of a tile layer's side lies in the surface, and changes nothing. A spike would.
    if highest_corner > LEVEL - depth - gap {
        return None;
    }

    let friction = parts.iter().map(|&id| mirror.parts[id].part.material.friction).product::<f32>();
    let grip = friction.sqrt() * fall;
    let braking = slide.clamp(-grip, grip);
    // The impulse turns nothing only if its line through the centre of mass meets the support.
    let centre = link.frame.pose.rotation.rotate(local_centre());
    let foot = centre.dot(along) + (centre.dot(normal) + depth) * braking / fall;
    (span[0]..=span[1]).contains(&foot).then(|| {
        let linear_velocity = carried + along * (slide - braking);
        let position = link.frame.pose.position + linear_velocity * seconds - normal * gap;
        Motion {
            pose: Pose { position, ..link.frame.pose },
            linear_velocity,
            angular_velocity: 0.0,
        }
    })
}

fn support(mirror: &Mirror, ours: &PartLink, theirs: &PartLink, normal: Vec2) -> Option<Support> {
    let origin = mirror.bodies[ours.body].frame.pose.position;
    let face = |link: &PartLink, outward: Vec2| {
        let pose = mirror.bodies[link.body].frame.pose;
        let pose = Pose { position: pose.position - origin, ..pose };
        let mut faces = link.part.outline.faces().map(|face| face.map(|end| pose.place(end)));
        faces.find(|&face| outwards(face).distance(outward) <= FLAT)
    };
    // Both run anticlockwise round their parts, so the ground's runs along and the body's against.
    let ([our_end, our_start], [start, end]) = (face(ours, -normal)?, face(theirs, normal)?);
    let along = |point: Vec2| point.dot(normal.perp());
    let span = [along(our_start).max(along(start)), along(our_end).min(along(end))];
    let middle = |[from, to]: [Vec2; 2]| {
        let share = (span[0].midpoint(span[1]) - along(from)) / along(to - from);
        from.lerp(to, share).dot(normal)
    };
    let (our_height, height) = (middle([our_start, our_end]), middle([start, end]));
    Some(Support { span, depth: -our_height, gap: our_height - height })
}
