//! Draws bodies between their last two steps.
//!
//! World transforms are displaced at the end of `PostUpdate` and put back at the end of `Render`,
//! so neither game logic nor a snapshot sees anything that depends on the display's rate.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Time, WorldTransform};
use glam::{Affine3A, Mat2, Mat3, Vec2};

use crate::components::BodyKind;
use crate::simulation::Simulation;

/// Entities, each with its true world transform and the one that is drawn.
#[derive(Default)]
pub(crate) struct Displaced(Vec<(Entity, Affine3A, Affine3A)>);

pub(crate) fn interpolate(
    simulation: NonSend<Simulation>,
    time: Res<Time>,
    hierarchy: Res<Hierarchy>,
    mut transforms: Query<Mut<WorldTransform>>,
    mut displaced: ResMut<Displaced>,
    mut stack: Scratch<Vec<Entity>>,
) {
    let (mirror, share) = (&simulation.mirror, time.overstep());
    // Like the step, a parent carries neither a dynamic child nor one that moves by itself.
    let goes_alone = |entity: &Entity| {
        mirror.body_ids.get(entity).map(|&id| &mirror.bodies[id].body).is_some_and(|body| {
            let moves = body.linear_velocity != Vec2::ZERO || body.angular_velocity != 0.0;
            body.kind == BodyKind::Dynamic || body.kind == BodyKind::Kinematic && moves
        })
    };
    for link in mirror.moved.iter().filter_map(|&id| mirror.bodies.get(id)) {
        let was_moved_since = transforms.get(link.entity).is_none_or(|it| it.0 != link.world);
        if was_moved_since || !link.body.interpolate {
            continue;
        }
        let (from, to) = (link.previous, link.frame.pose);
        let turn = to.unturn(from.rotation.lerp(to.rotation, share)).normalize_or(Vec2::X);
        let turn = Mat2::from_cols(turn, turn.perp());
        let shift = from.position.lerp(to.position, share) - turn * to.position;
        let back = Affine3A::from_mat3_translation(Mat3::from_mat2(turn), shift.extend(0.0));

        stack.push(link.entity);
        while let Some(entity) = stack.pop() {
            if let Some(mut place) = transforms.get_mut(entity) {
                let drawn = back * place.0;
                displaced.0.push((entity, std::mem::replace(&mut place.0, drawn), drawn));
            }
            stack.extend(hierarchy.children(entity).filter(|child| !goes_alone(child)));
        }
    }
}

pub(crate) fn put_back(world: &mut World) {
    if world.resource::<Displaced>().is_none_or(|displaced| displaced.0.is_empty()) {
        return;
    }
    world.with_resource(|world, displaced: &mut Displaced| {
        let mut transforms = world.query_filtered::<Mut<WorldTransform>, IncludeDisabled>();
        for (entity, actual, drawn) in displaced.0.drain(..).rev() {
            // One that has been propagated again meanwhile is right as it is.
            if let Some(mut place) = transforms.get_mut(entity).filter(|place| place.0 == drawn) {
                place.0 = actual;
            }
        }
    });
}
