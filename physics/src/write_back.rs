//! After each step, writes the bodies that moved back to the ECS, and touches no others.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Transform};
use glam::Affine3A;

use crate::PhysicsStats;
use crate::components::{BodyKind, RigidBody};
use crate::ids::BodyId;
use crate::placement::{self, BodyFrame};
use crate::registry::{BodyRecord, Registry};
use crate::simulation::Simulation;

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Buffers {
    /// The bodies that have a parent and need a new local transform, each with its depth in the
    /// hierarchy.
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
    let Simulation { registry, output, .. } = &mut *simulation;
    let Buffers { nested, stack } = &mut *buffers;
    registry.moved.clear();
    registry.carried.clear();
    for &(id, motion) in &output.motions {
        let record = &mut registry.bodies[id];
        let (entity, from) =
            (record.entity, std::mem::replace(&mut record.frame.pose, motion.pose));
        let (linear_velocity, angular_velocity) = (motion.linear_velocity, motion.angular_velocity);
        let body = RigidBody { linear_velocity, angular_velocity, ..record.body };
        if body != record.body {
            record.body = body;
            bodies.get_mut(entity).into_iter().for_each(|mut known| *known = body);
        } else if from == motion.pose {
            continue;
        }
        (record.previous, record.moved_in) = (from, registry.steps);
        registry.moved.push(id);

        let depth = |entity| hierarchy.ancestors(entity).count();
        match hierarchy.parent(entity) {
            Some(_) => nested.push((depth(entity), id)),
            None => write(record, &mut transforms, None, from.rotation != motion.pose.rotation),
        }
        // A dynamic body doesn't follow its parent. So a sleeping dynamic child of a moving body
        // needs a new local transform to stay where it is.
        for (child, _) in hierarchy.subtree(entity).skip(1) {
            let Some(&rider) = registry.body_ids.get(&child) else { continue };
            match registry.bodies[rider].body.kind {
                BodyKind::Dynamic => nested.push((depth(child), rider)),
                _ => registry.carried.push((rider, id)),
            }
        }
    }
    let mut carried = std::mem::take(&mut registry.carried);
    carried.retain(|&(rider, mover)| carrier(registry, &hierarchy, rider) == Some(mover));
    carried.sort_unstable();
    registry.carried = carried;

    // Parents first, since a child is placed relative to its parent's new place.
    nested.sort_unstable();
    nested.dedup();
    for (_, id) in nested.drain(..) {
        let record = &mut registry.bodies[id];
        let parent = parent_matrix(&hierarchy, &transforms, record.entity, stack);
        write(record, &mut transforms, parent, true);
        let scale = BodyFrame::of(&record.world).scale;
        record.is_rescaled = placement::is_rescaled(record.frame.scale, scale);
    }

    let (bodies, moved) = (registry.body_ids.len(), registry.moved.len());
    *stats = PhysicsStats { bodies, moved, rejected: registry.rejected.len() };
}

/// The nearest body, this one or an ancestor, whose world pose the solver decided: one that moved
/// or is dynamic.
fn carrier(registry: &Registry, hierarchy: &Hierarchy, body: BodyId) -> Option<BodyId> {
    let above = hierarchy.ancestors(registry.bodies[body].entity);
    let mut all =
        [body].into_iter().chain(above.filter_map(|it| registry.body_ids.get(&it).copied()));
    all.find(|&id| registry.has_moved(id) || registry.bodies[id].body.kind == BodyKind::Dynamic)
}

#[inline]
fn write(
    record: &mut BodyRecord,
    transforms: &mut Transforms,
    parent: Option<Affine3A>,
    turned: bool,
) {
    if let Some(mut local) = transforms.get_mut(record.entity) {
        placement::set_pose(&mut local, parent.as_ref(), record.frame, turned);
        record.world = compose(parent, &local);
    }
}

/// The parent's up-to-date world transform, which propagation hasn't computed yet.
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

/// Computes a world transform. It must give the same bits as propagation, or the next sync would
/// mistake the write for a teleport.
fn compose(parent: Option<Affine3A>, local: &Transform) -> Affine3A {
    parent.map_or_else(|| local.matrix(), |parent| parent * local.matrix())
}
