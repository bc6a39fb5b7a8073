//! After each step, writes the bodies that moved back to the ECS, and touches no others.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Transform};
use glam::Affine3A;

use crate::PhysicsStats;
use crate::components::{BodyKind, RigidBody};
use crate::ids::BodyId;
use crate::inherited::Inherited;
use crate::placement::{self, BodyFrame};
use crate::registry::BodyRecord;
use crate::simulation::Simulation;

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Buffers {
    /// The bodies that have a parent and need a new local transform, each with its depth in the
    /// hierarchy.
    nested: Vec<(usize, BodyId)>,
    /// The descendants that are left to visit, each with the moving body that carries it, if any.
    below: Vec<(Entity, Option<BodyId>)>,
    depths: Inherited<usize>,
    /// Up-to-date world transforms, which propagation hasn't computed yet.
    matrices: Inherited<Option<Affine3A>>,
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
    let Buffers { nested, below, depths, matrices } = &mut *buffers;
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

        match hierarchy.parent(entity) {
            Some(_) => nested.push((0, id)),
            None => write(record, &mut transforms, None, from.rotation != motion.pose.rotation),
        }
        below.extend(hierarchy.children(entity).map(|child| (child, Some(id))));
    }

    while let Some((entity, mut carrier)) = below.pop() {
        if let Some(&rider) = registry.body_ids.get(&entity) {
            if registry.has_moved(rider) {
                // Its children were listed above.
                continue;
            } else if registry.bodies[rider].body.kind == BodyKind::Dynamic {
                // A dynamic body doesn't follow its parent. So a sleeping dynamic child of a moving
                // body needs a new local transform to stay where it is.
                nested.push((0, rider));
                carrier = None;
            }
            registry.carried.extend(carrier.map(|carrier| (rider, carrier)));
        }
        below.extend(hierarchy.children(entity).map(|child| (child, carrier)));
    }
    registry.carried.sort_unstable();

    // Parents first, since a child is placed relative to its parent's new place.
    for (depth, id) in &mut *nested {
        *depth = depths.above(registry.bodies[*id].entity, &hierarchy, |depth, _| depth + 1);
    }
    nested.sort_unstable();
    for (_, id) in nested.drain(..) {
        let record = &mut registry.bodies[id];
        let parent = matrices.above(record.entity, &hierarchy, |parent, ancestor| {
            transforms.get(ancestor).map(|local| compose(parent, local)).or(parent)
        });
        write(record, &mut transforms, parent, true);
        let scale = BodyFrame::of(&record.world).scale;
        record.is_rescaled = placement::is_rescaled(record.frame.scale, scale);
    }
    depths.clear();
    matrices.clear();

    let (bodies, moved) = (registry.body_ids.len(), registry.moved.len());
    *stats = PhysicsStats { bodies, moved, rejected: registry.rejected.len() };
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

/// Computes a world transform. It must give the same bits as propagation, or the next sync would
/// mistake the write for a teleport.
fn compose(parent: Option<Affine3A>, local: &Transform) -> Affine3A {
    parent.map_or_else(|| local.matrix(), |parent| parent * local.matrix())
}
