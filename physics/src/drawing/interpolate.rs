//! Draws bodies between their last two steps.
//!
//! World transforms are interpolated at the end of `PostUpdate`, and restored at the end of
//! `Render`. So neither game logic nor a snapshot sees anything that depends on the display's rate.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Time, WorldTransform};
use glam::{Affine3A, Mat2, Mat3, Vec2};

use crate::components::BodyKind;
use crate::simulation::Simulation;

/// Entities, each with its true world transform and the one that is drawn.
#[derive(Default)]
pub(crate) struct InterpolatedTransforms(Vec<(Entity, Affine3A, Affine3A)>);

pub(crate) fn interpolate(
    simulation: NonSend<Simulation>,
    time: Res<Time>,
    hierarchy: Res<Hierarchy>,
    mut transforms: Query<Mut<WorldTransform>>,
    mut interpolated: ResMut<InterpolatedTransforms>,
    mut stack: Scratch<Vec<Entity>>,
) {
    let (registry, share) = (&simulation.registry, time.overstep());
    // As in the step, a parent carries neither a dynamic child nor a kinematic one that moves by
    // itself.
    let moves_independently = |entity: &Entity| {
        registry.body_ids.get(entity).map(|&id| &registry.bodies[id].body).is_some_and(|body| {
            let moves = body.linear_velocity != Vec2::ZERO || body.angular_velocity != 0.0;
            body.kind == BodyKind::Dynamic || body.kind == BodyKind::Kinematic && moves
        })
    };
    for record in registry.moved.iter().filter_map(|&id| registry.bodies.get(id)) {
        let was_moved_since = transforms.get(record.entity).is_none_or(|it| it.0 != record.world);
        if was_moved_since || !record.body.interpolate {
            continue;
        }
        let (from, to) = (record.previous, record.frame.pose);
        let turn = to.inverse_rotate(from.rotation.lerp(to.rotation, share)).normalize_or(Vec2::X);
        let turn = Mat2::from_cols(turn, turn.perp());
        let shift = from.position.lerp(to.position, share) - turn * to.position;
        let back = Affine3A::from_mat3_translation(Mat3::from_mat2(turn), shift.extend(0.0));

        stack.push(record.entity);
        while let Some(entity) = stack.pop() {
            if let Some(mut transform) = transforms.get_mut(entity) {
                let drawn = back * transform.0;
                interpolated.0.push((entity, std::mem::replace(&mut transform.0, drawn), drawn));
            }
            stack.extend(hierarchy.children(entity).filter(|child| !moves_independently(child)));
        }
    }
}

pub(crate) fn restore_transforms(world: &mut World) {
    if world
        .resource::<InterpolatedTransforms>()
        .is_none_or(|interpolated| interpolated.0.is_empty())
    {
        return;
    }
    world.with_resource(|world, interpolated: &mut InterpolatedTransforms| {
        let mut transforms = world.query_filtered::<Mut<WorldTransform>, IncludeDisabled>();
        for (entity, actual, drawn) in interpolated.0.drain(..).rev() {
            // A transform that has been propagated again meanwhile is already correct.
            if let Some(mut transform) =
                transforms.get_mut(entity).filter(|transform| transform.0 == drawn)
            {
                transform.0 = actual;
            }
        }
    });
}
