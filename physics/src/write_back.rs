//! After a step: writes what moved to the ECS, and nothing else.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Transform};
use glam::Affine3A;

use crate::PhysicsStats;
use crate::components::{BodyKind, RigidBody};
use crate::mirror::{BodyLink, Mirror};
use crate::placement::{self, Frame};
use crate::simulation::Simulation;
use crate::slots::BodyId;

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Buffers {
    /// Bodies with a parent that need a new local transform, after their depth.
    nested: Vec<(usize, BodyId)>,
    stack: Vec<Entity>,
}

type Transforms<'a> = Query<'a, Mut<'static, Transform>, IncludeDisabled>;

pub(crate) fn write_back(
    mut simulation: NonSendMut<Simulation>,
    hierarchy: Res<Hierarchy>,
    mut transforms: Transforms,
    mut bodies: Query<Mut<RigidBody>>,
    mut stats: ResMut<PhysicsStats>,
    mut buffers: Scratch<Buffers>,
) {
    let Simulation { mirror, report, .. } = &mut *simulation;
    let Buffers { nested, stack } = &mut *buffers;
    mirror.moved.clear();
    mirror.carried.clear();
    for &(id, motion) in &report.motions {
        let link = &mut mirror.bodies[id];
        let (entity, from) = (link.entity, std::mem::replace(&mut link.frame.pose, motion.pose));
        let (linear_velocity, angular_velocity) = (motion.linear_velocity, motion.angular_velocity);
        let body = RigidBody { linear_velocity, angular_velocity, ..link.body };
        if body != link.body {
            link.body = body;
            bodies.get_mut(entity).into_iter().for_each(|mut known| *known = body);
        } else if from == motion.pose {
            continue;
        }
        (link.previous, link.moved_in) = (from, mirror.steps);
        mirror.moved.push(id);

        let depth = |entity| hierarchy.ancestors(entity).count();
        match hierarchy.parent(entity) {
            Some(_) => nested.push((depth(entity), id)),
            None => write(link, &mut transforms, None, from.rotation != motion.pose.rotation),
        }
        // A dynamic body goes its own way, so one asleep under a moving body needs a new local
        // transform to stay where it is.
        for (child, _) in hierarchy.subtree(entity).skip(1) {
            let Some(&rider) = mirror.body_ids.get(&child) else { continue };
            match mirror.bodies[rider].body.kind {
                BodyKind::Dynamic => nested.push((depth(child), rider)),
                _ => mirror.carried.push((rider, id)),
            }
        }
    }
    let mut carried = std::mem::take(&mut mirror.carried);
    carried.retain(|&(rider, mover)| carrier(mirror, &hierarchy, rider) == Some(mover));
    carried.sort_unstable();
    mirror.carried = carried;

    // Parents first, since a child is placed relative to its parent's new place.
    nested.sort_unstable();
    nested.dedup();
    for (_, id) in nested.drain(..) {
        let link = &mut mirror.bodies[id];
        let parent = parent_matrix(&hierarchy, &transforms, link.entity, stack);
        write(link, &mut transforms, parent, true);
        let stretch = Frame::of(&link.world).stretch;
        link.is_restretched = placement::is_restretched(link.frame.stretch, stretch);
    }

    let (bodies, moved) = (mirror.body_ids.len(), mirror.moved.len());
    *stats = PhysicsStats { bodies, moved, rejected: mirror.rejected.len() };
}

/// The nearest body, this one or above it, whose place in the world was the step's to decide.
fn carrier(mirror: &Mirror, hierarchy: &Hierarchy, body: BodyId) -> Option<BodyId> {
    let above = hierarchy.ancestors(mirror.bodies[body].entity);
    let mut all =
        [body].into_iter().chain(above.filter_map(|it| mirror.body_ids.get(&it).copied()));
    all.find(|&id| mirror.has_moved(id) || mirror.bodies[id].body.kind == BodyKind::Dynamic)
}

#[inline]
fn write(link: &mut BodyLink, transforms: &mut Transforms, parent: Option<Affine3A>, turned: bool) {
    if let Some(mut local) = transforms.get_mut(link.entity) {
        placement::place(&mut local, parent.as_ref(), link.frame, turned);
        link.world = compose(parent, &local);
    }
}

/// The parent's world transform as it is now, which propagation hasn't yet worked out.
fn parent_matrix(
    hierarchy: &Hierarchy,
    transforms: &Transforms,
    entity: Entity,
    stack: &mut Vec<Entity>,
) -> Option<Affine3A> {
    stack.extend(hierarchy.ancestors(entity));
    stack.drain(..).rev().fold(None, |parent, ancestor| match transforms.get(ancestor) {
        Some(local) => Some(compose(parent, local)),
        None => parent,
    })
}

/// Gives the same bits as propagation, or the next sync would take our write for a teleport.
fn compose(parent: Option<Affine3A>, local: &Transform) -> Affine3A {
    parent.map_or_else(|| local.matrix(), |parent| parent * local.matrix())
}
