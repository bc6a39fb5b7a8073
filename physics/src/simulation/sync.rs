//! Before each step, tells the solver what has changed in the ECS.

use filbert_ecs::prelude::*;
use filbert_scene::WorldTransform;
use filbert_tiles::TileLayer;

use super::Simulation;
use crate::components::{CollisionLayers, OneWay, RigidBody, Sensor};
use crate::extract::{self, Attached, AttachmentChanged, validate, with_attachments};
use crate::ids::{BodyId, Id};
use crate::placement;
use crate::registry::BodyRecord;

/// Entities with an edit that change tracking doesn't report, such as a removal. Hooks add them
/// here, and they stay until the next fixed step, however many frames that takes.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "Noted")]
pub(crate) struct DirtyEntities(Vec<Entity>);

fn mark_dirty(hook: &mut Hook, entity: Entity) {
    if extract::is_physical(hook, entity)
        && let Some(dirty) = hook.resource_mut::<DirtyEntities>()
    {
        dirty.0.push(entity);
    }
}

pub(crate) fn install(world: &mut World) {
    world.register_derived::<DirtyEntities>();
    world.insert_resource(DirtyEntities::default());
    macro_rules! watch {
        ($($component:ty),*) => {$(
            world.track_changes::<$component>();
            world.on_remove::<$component>(mark_dirty);
        )*};
    }
    with_attachments!(watch);
    watch!(RigidBody, CollisionLayers, OneWay);
    world.track_changes::<WorldTransform>();
    world.on_add::<Sensor>(mark_dirty);
    world.on_remove::<Sensor>(mark_dirty);
    world.on_add::<Disabled>(mark_dirty);
    world.on_remove::<Disabled>(mark_dirty);
}

type Edited = Or<(AttachmentChanged, Changed<CollisionLayers>, Changed<OneWay>)>;
type Moved = Or<(Changed<RigidBody>, Changed<WorldTransform>)>;
type ChildMoved = (Changed<WorldTransform>, Without<RigidBody>, Attached);

pub(crate) fn sync_bodies(world: &mut World) {
    world.with_resource(|world, simulation: &mut Simulation| {
        let mut stale = std::mem::take(&mut simulation.pending.stale);
        find_stale(world, simulation, &mut stale);
        for (entity, edited) in stale.drain(..) {
            give_tiles_a_body(world, entity);
            simulation.sync_body(world, entity, edited);
        }

        // Loop, because a collider that becomes a body of its own queues the colliders below it.
        while !simulation.pending.colliders.is_empty() {
            std::mem::swap(&mut stale, &mut simulation.pending.colliders);
            sort_and_dedup(&mut stale);
            stale
                .drain(..)
                .for_each(|(entity, edited)| simulation.sync_child(world, entity, edited));
        }
        simulation.pending.stale = stale;

        drain(simulation, |it| &mut it.pending.reshaped, Simulation::update_mass);
        if std::mem::take(&mut simulation.pending.bodies_changed) {
            simulation.pending.joints.extend(&simulation.registry.idle_joints);
        }
        drain(simulation, |it| &mut it.pending.joints, |it, key| it.sync_joint(world, key));
        simulation.registry.synced = world.advance_tick();
    });
}

/// Lists the entities that may be out of date, each with whether more than its motion may have
/// changed.
fn find_stale(world: &mut World, simulation: &mut Simulation, stale: &mut Vec<(Entity, bool)>) {
    let (registry, since) = (&simulation.registry, simulation.registry.synced);
    let dirty =
        world.resource_mut::<DirtyEntities>().into_iter().flat_map(|dirty| dirty.0.drain(..));
    stale.extend(dirty.map(|entity| (entity, true)));
    // A disabled body that an idle joint waits for may have been despawned.
    simulation.pending.bodies_changed |= !stale.is_empty();

    let edited = world.query_filtered::<Entity, Edited>().since(since);
    stale.extend(edited.iter().map(|entity| (entity, true)));
    let children = world.query_filtered::<Entity, ChildMoved>().since(since);
    stale.extend(children.iter().map(|entity| (entity, false)));
    let moved = world.query_filtered::<(Entity, &RigidBody, &WorldTransform), Moved>().since(since);
    // Rows are mostly in the order in which their bodies were made, so trying the next id usually
    // saves a hash lookup.
    let mut next = BodyId::default();
    moved.iter().for_each(|(entity, body, transform)| {
        let is_next = registry.bodies.get(next).is_some_and(|record| record.entity == entity);
        let id = if is_next { Some(next) } else { registry.body_ids.get(&entity).copied() };
        next = id.map_or(next, |id| BodyId::new(id.index() + 1));
        let record = id.map(|id| &registry.bodies[id]);
        let differs = |record: &BodyRecord| {
            record.body != *body || record.world != transform.0 || record.is_rescaled
        };
        if record.is_none_or(differs) || validate::has_diverged(body) {
            stale.push((entity, false));
        }
    });
    sort_and_dedup(stale);
}

/// Sorts by entity, and keeps one entry for each. The order in which bodies are made affects
/// Box2D's results, so it must not depend on how rows are laid out.
fn sort_and_dedup(entities: &mut Vec<(Entity, bool)>) {
    entities.sort_unstable_by_key(|&(entity, edited)| (entity, !edited));
    entities.dedup_by_key(|(entity, _)| *entity);
}

/// Does `work` once for each item of a queue, in sorted order.
fn drain<T: Ord>(
    simulation: &mut Simulation,
    queue: fn(&mut Simulation) -> &mut Vec<T>,
    mut work: impl FnMut(&mut Simulation, T),
) {
    let mut items = std::mem::take(queue(simulation));
    items.sort_unstable();
    items.dedup();
    items.drain(..).for_each(|item| work(simulation, item));
    *queue(simulation) = items;
}

/// Gives a static body to a tile layer that has solid tiles and no body on or above it.
fn give_tiles_a_body(world: &mut World, entity: Entity) {
    if world.get::<TileLayer>(entity).is_some_and(extract::has_collision)
        && placement::nearest_body(world, entity).is_none()
    {
        _ = world.insert_one(entity, RigidBody::default());
    }
}
