//! Validates a scene's physics components, without simulating it.

use filbert_ecs::prelude::*;
use filbert_scene::{SceneWorld, Solver as SolverKind};
use glam::Affine2;

use crate::components::RigidBody;
use crate::extract::colliders::{self, BodyContext};
use crate::extract::{Attached, joints, validate};
use crate::geometry::Pose;
use crate::placement::{self, BodyFrame};
use crate::solver::{self, JointKind};

/// An invalid value, which makes physics leave out a body, a collider or a joint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadValue {
    /// The entity that has the value.
    pub entity: Entity,
    /// The name of the component at fault.
    pub component: &'static str,
    /// The field, and what is wrong with it.
    pub message: String,
}

/// Lists each body, collider and joint that `solver` would leave out.
///
/// A bad joint, or a bad collider on a child, leaves its body in. A body is also left out if its
/// joints drive its velocity past the limit.
///
/// | Value | Limit |
/// |---|---|
/// | Any number | Not NaN, and within ±1,000,000; a push within 10,000,000 |
/// | Scale | Not zero in X or Y |
/// | A shape's scaled thickness | At least 5 mm, and 1/50,000 of its offset plus half its length |
/// | A shape's scaled half length and offset | At most 100 km |
/// | A shape's offset on a dynamic body | At most 100 half lengths |
/// | Density | 0, or at least 0.000001 |
/// | Friction, restitution, its threshold, damping | Not negative; restitution at most 100 |
/// | A joint's other entity | Alive, and on another body |
pub fn check_bodies(world: &World, solver: SolverKind) -> Vec<BadValue> {
    let is_v3 = solver::available(solver) == SolverKind::Box2dV3;
    let (mut problems, mut shapes) = (Vec::new(), colliders::ColliderShapes::default());
    for entity in
        world.iter_filtered::<Entity, (Or<(With<RigidBody>, Attached)>, IncludeDisabled)>()
    {
        let body = world.get::<RigidBody>(entity).zip(frame_of(world, entity));
        let shape =
            body.map_or(Ok(()), |(body, frame)| validate::body(body, frame)).and_then(|()| {
                let context = context_of(world, entity, is_v3);
                context.map_or(Ok(()), |(_, context)| {
                    colliders::build_shapes(world, entity, context, None, &mut shapes)
                })
            });
        let joints = JointKind::ALL.map(|kind| {
            joints::resolve(world, (entity, kind), is_v3, |it| frame_of(world, it)).err()
        });
        let found = shape.err().into_iter().chain(joints.into_iter().flatten());
        problems.extend(found.map(|problem| BadValue {
            entity,
            component: problem.field.0,
            message: problem.to_string(),
        }));
    }
    problems
}

pub(crate) fn frame_of(world: &World, entity: Entity) -> Option<BodyFrame> {
    world.world_transform(entity).as_ref().map(BodyFrame::of)
}

/// Finds the body that the entity's colliders would belong to. Returns its pose, and the context
/// for building their shapes.
pub(crate) fn context_of(
    world: &World,
    entity: Entity,
    is_v3: bool,
) -> Option<(Pose, BodyContext)> {
    let (body, within) =
        placement::nearest_body(world, entity).unwrap_or((entity, Affine2::IDENTITY));
    let BodyFrame { pose, scale } = frame_of(world, body)?;
    let kind = world.get::<RigidBody>(body).map(|it| it.kind).unwrap_or_default();
    Some((pose, BodyContext { space: Affine2::from_mat2(scale) * within, kind, is_v3 }))
}
