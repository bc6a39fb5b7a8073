//! Colliders and joints as lines. No solver is needed, so an editor can show them too.

use std::f32::consts::{PI, TAU};

use filbert_ecs::prelude::*;
use filbert_scene::{Color, SceneWorld};
use glam::{Vec2, Vec3};

use crate::check::{context_of, frame_of};
use crate::components::BodyKind;
use crate::extract::{Attached, colliders, joints};
use crate::geometry::{Geometry, Pose, outward_normal, sides};
use crate::solver::JointKind;

const STATIC: Color = Color::rgb(0.35, 0.9, 0.35);
const KINEMATIC: Color = Color::rgb(0.4, 0.65, 1.0);
const DYNAMIC: Color = Color::rgb(1.0, 0.6, 0.85);
const SENSOR: Color = Color::rgb(1.0, 0.85, 0.2);
const JOINT: Color = Color::rgb(0.3, 0.95, 0.95);

/// The enabled entities that have a collider, a tile layer or a joint.
pub fn outlined(world: &World) -> impl Iterator<Item = Entity> {
    world.iter_filtered::<Entity, Attached>()
}

/// Calls `line` for each world-space line that outlines one entity's shapes and joints.
///
/// Static shapes are green, kinematic blue, dynamic pink, sensors yellow and joints cyan. A short
/// line marks the solid side of an edge or a one-way platform. A collider or joint with an invalid
/// value has no lines.
pub fn outline(world: &World, entity: Entity, line: &mut dyn FnMut(Vec3, Vec3, Color)) {
    let z = world.world_transform(entity).map_or(0.0, |place| place.translation.z);
    let mut stroke = |from: Vec2, to: Vec2, color| line(from.extend(z), to.extend(z), color);

    let mut built = colliders::ColliderShapes::default();
    if let Some((pose, context)) = context_of(world, entity, true)
        && colliders::build_shapes(world, entity, context, None, &mut built).is_ok()
    {
        let tiles = built.chunks.into_iter().flat_map(|(_, shapes)| shapes);
        for shape in built.shapes.into_iter().chain(tiles).filter(|it| it.interior_of.is_none()) {
            let color = match context.kind {
                _ if shape.is_sensor => SENSOR,
                BodyKind::Static => STATIC,
                BodyKind::Kinematic => KINEMATIC,
                BodyKind::Dynamic => DYNAMIC,
            };
            let mut stroke =
                |from, to| stroke(pose.transform_point(from), pose.transform_point(to), color);
            outline_geometry(&shape.geometry, &mut stroke);
            let facing = match shape.geometry {
                Geometry::Edge([_, from, to, _]) => Some(outward_normal([from, to])),
                _ => shape.one_way,
            };
            if let Some(facing) = facing {
                let bounds = shape.geometry.hull().bounds(Pose::IDENTITY);
                let centre = bounds.min.midpoint(bounds.max);
                stroke(centre, centre + facing * 0.15);
            }
        }
    }

    for kind in JointKind::ALL {
        let resolved = joints::resolve(world, (entity, kind), true, |it| frame_of(world, it));
        let Ok(Some(joints::ResolvedJoint { body, other, joint, .. })) = resolved else { continue };
        let pose_of =
            |body: Option<Entity>| body.and_then(|it| frame_of(world, it)).map(|it| it.pose);
        let mut anchors = [joint.anchor, joint.other_anchor];
        for (anchor, pose) in anchors.iter_mut().zip([pose_of(Some(body)), pose_of(other)]) {
            if let Some(pose) = pose {
                *anchor = pose.transform_point(*anchor);
                stroke(pose.position, *anchor, JOINT);
            }
            outline_geometry(&Geometry::Circle { centre: *anchor, radius: 0.06 }, &mut |a, b| {
                stroke(a, b, JOINT)
            });
        }
        stroke(anchors[0], anchors[1], JOINT);
    }
}

fn outline_geometry(geometry: &Geometry, stroke: &mut dyn FnMut(Vec2, Vec2)) {
    const SIDES: usize = 32;
    let mut ring = |points: &[Vec2]| sides(points).for_each(|[from, to]| stroke(from, to));
    match *geometry {
        Geometry::Polygon(polygon) => ring(polygon.corners()),
        Geometry::Circle { centre, radius } => {
            let point = |at| centre + Vec2::from_angle(at as f32 * TAU / SIDES as f32) * radius;
            ring(&std::array::from_fn::<_, SIDES, _>(point));
        }
        Geometry::Capsule { ends: [from, to], radius } => {
            let side = outward_normal([from, to]) * radius;
            ring(&std::array::from_fn::<_, { SIDES + 2 }, _>(|at| {
                let turn = (at % (SIDES / 2 + 1)) as f32 * PI / (SIDES / 2) as f32;
                let offset = Vec2::from_angle(turn).rotate(side);
                if at <= SIDES / 2 { to + offset } else { from - offset }
            }));
        }
        Geometry::Edge([_, from, to, _]) => stroke(from, to),
    }
}
