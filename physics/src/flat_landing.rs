//! Corrects the solver's result when a body lands flat on the ground.
//!
//! Box2D v3 solves each contact point once in a sub-step. After a hard landing, the corners are
//! left with unequal impulses, so a box that came down flat hops and skids. Box2D 2.4 does the same
//! across a seam. Where the ground can stop a body without turning it, the result has a closed
//! form, which replaces the solver's.

use filbert_scene::Solver as SolverKind;
use glam::Vec2;

use crate::components::BodyKind;
use crate::filter::seams::LEVEL_TOLERANCE;
use crate::geometry::{Pose, outward_normal};
use crate::ids::{BodyId, ShapeId};
use crate::registry::{Registry, ShapeRecord};
use crate::solver::{Motion, Solver, StepOutput};

/// The least travel in one step, in metres, for a landing to be corrected. A contact begins at a
/// distance of 2 cm, so a body that travels this far is sure to reach the surface.
const MIN_TRAVEL: f32 = 0.025;
/// Faces that are within this many radians of parallel count as meeting flat.
const FLAT_TOLERANCE: f32 = 0.002;
/// How far apart Box2D 2.4 keeps resting polygons, in metres.
const V2_CLEARANCE: f32 = 0.015;

/// A contact that began in this step, on a body that was falling freely.
#[derive(Clone, Copy)]
struct Hit {
    body: BodyId,
    /// The body's shape, and the shape that it hit.
    shapes: [ShapeId; 2],
    /// The contact's normal, pointing towards the falling body.
    normal: Vec2,
}

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct FlatLandings {
    /// The bodies that were pushed in this step. Their velocity before the step doesn't predict
    /// their landing, so they are not corrected.
    pub pushed: Vec<BodyId>,
    hits: Vec<Hit>,
    landed: Vec<(BodyId, Motion)>,
}

impl FlatLandings {
    /// Corrects the solver and its output. The registry must still be as it was before the step.
    pub fn correct(
        &mut self,
        solver: &mut dyn Solver,
        registry: &mut Registry,
        output: &mut StepOutput,
        seconds: f32,
    ) {
        let Self { pushed, hits, landed } = self;
        let is_v2 = solver.kind() == SolverKind::Box2dV2;
        hits.clear();
        for &([a, b], touch) in &output.contact_changes {
            let Some(touch) = touch else { continue };
            for (shapes, normal) in [([a, b], -touch.normal), ([b, a], touch.normal)] {
                let body = registry.shapes[shapes[0]].body;
                let settings = &registry.bodies[body].body;
                let is_fast = settings.linear_velocity.length() * seconds > MIN_TRAVEL;
                if is_fast && settings.kind == BodyKind::Dynamic && !settings.fixed_rotation {
                    hits.push(Hit { body, shapes, normal });
                }
            }
        }
        hits.sort_unstable_by_key(|hit| (hit.body, hit.shapes));
        pushed.sort_unstable();
        landed.clear();
        for hits in hits.chunk_by(|a, b| a.body == b.body) {
            // Box2D 2.4 solves the two points of one contact together, which is exact.
            if is_v2 && hits.iter().all(|hit| hit.shapes == hits[0].shapes) {
                continue;
            }
            let body = hits[0].body;
            let centre = || solver.local_centre(body);
            let motion = flat_landing(registry, hits, centre, seconds);
            if let Some(mut motion) = motion.filter(|_| pushed.binary_search(&body).is_err()) {
                if is_v2 {
                    motion.pose.position += hits[0].normal * V2_CLEARANCE;
                }
                if solver.drop_contacts(body) {
                    registry.dropped.extend(hits.iter().map(|hit| hit.shapes));
                }
                solver.teleport(body, motion.pose);
                solver.set_velocity(body, motion.linear_velocity, 0.0);
                landed.push((body, motion));
            }
        }
        if !landed.is_empty() {
            for (body, motion) in &mut output.motions {
                let found = landed.binary_search_by_key(body, |it| it.0);
                *motion = found.map_or(*motion, |at| landed[at].1);
            }
        }
    }
}

/// The overlap of two faces that meet flat.
struct Support {
    /// The two ends of the overlap, measured along the ground from the body's origin.
    span: [f32; 2],
    /// How far the body's face is below the body's origin.
    depth: f32,
    /// How far the body's face is above the ground's.
    gap: f32,
}

/// The body's motion after the step, if these hits stop it flat and nothing else acts on it.
fn flat_landing(
    registry: &Registry,
    hits: &[Hit],
    local_centre: impl FnOnce() -> Vec2,
    seconds: f32,
) -> Option<Motion> {
    let Hit { body, shapes, normal } = hits[0];
    let (record, along) = (&registry.bodies[body], normal.perp());
    let ground_velocity = |id: ShapeId| {
        let ground = &registry.bodies[registry.shapes[id].body].body;
        match ground.kind {
            BodyKind::Static => Some(Vec2::ZERO),
            BodyKind::Kinematic if ground.angular_velocity == 0.0 => Some(ground.linear_velocity),
            _ => None,
        }
    };
    let carried = ground_velocity(shapes[1])?;
    let velocity = record.body.linear_velocity - carried;
    let (fall, slide) = (-velocity.dot(normal), velocity.dot(along));
    let is_spinning = record.body.angular_velocity.abs() * record.extent > fall * FLAT_TOLERANCE;
    if fall * seconds <= MIN_TRAVEL || is_spinning || !registry.is_unconstrained(body) {
        return None;
    }

    let (mut span, mut depth, mut gap) = ([f32::MAX, f32::MIN], 0.0_f32, f32::MAX);
    let mut highest_corner = f32::MIN;
    for hit in hits {
        let [ours, theirs] = hit.shapes.map(|id| &registry.shapes[id]);
        let bounces = ours.shape.material.restitution.max(theirs.shape.material.restitution) > 0.0;
        if bounces || hit.normal.dot(normal) < 0.99 || ground_velocity(hit.shapes[1])? != carried {
            return None;
        }
        let Some(support) = support(registry, ours, theirs, normal) else {
            let (hull, pose) =
                (theirs.shape.geometry.hull(), registry.bodies[theirs.body].frame.pose);
            let height =
                |&point| normal.dot(pose.transform_point(point) - record.frame.pose.position);
            let heights = hull.points.iter().map(|point| height(point) + hull.radius);
            highest_corner = heights.fold(highest_corner, f32::max);
            continue;
        };
        span = [span[0].min(support.span[0]), span[1].max(support.span[1])];
        (depth, gap) = (depth.max(support.depth), gap.min(support.gap));
    }
    // A ground corner that is level with the surface, such as the top of a tile layer's side,
    // changes nothing. A corner that sticks up would rotate the body.
    if highest_corner > LEVEL_TOLERANCE - depth - gap {
        return None;
    }

    let friction =
        shapes.iter().map(|&id| registry.shapes[id].shape.material.friction).product::<f32>();
    let grip = friction.sqrt() * fall;
    let braking = slide.clamp(-grip, grip);
    // The body lands without rotating only if the impulse's line through the centre of mass passes
    // through the support.
    let centre = record.frame.pose.rotation.rotate(local_centre());
    let foot = centre.dot(along) + (centre.dot(normal) + depth) * braking / fall;
    (span[0]..=span[1]).contains(&foot).then(|| {
        let linear_velocity = carried + along * (slide - braking);
        let position = record.frame.pose.position + linear_velocity * seconds - normal * gap;
        Motion {
            pose: Pose { position, ..record.frame.pose },
            linear_velocity,
            angular_velocity: 0.0,
        }
    })
}

/// Finds where a face of the body's shape, `ours`, lies flat against a face of the ground's shape,
/// `theirs`.
fn support(
    registry: &Registry,
    ours: &ShapeRecord,
    theirs: &ShapeRecord,
    normal: Vec2,
) -> Option<Support> {
    let origin = registry.bodies[ours.body].frame.pose.position;
    let face = |record: &ShapeRecord, outward: Vec2| {
        let pose = registry.bodies[record.body].frame.pose;
        let pose = Pose { position: pose.position - origin, ..pose };
        let mut faces =
            record.shape.geometry.faces().map(|face| face.map(|end| pose.transform_point(end)));
        faces.find(|&face| outward_normal(face).distance(outward) <= FLAT_TOLERANCE)
    };
    // Faces run anticlockwise round their shapes, so the ground's face runs along the tangent and
    // the body's runs against it.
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
