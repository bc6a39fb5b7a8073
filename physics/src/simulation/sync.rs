//! Before a step: tells the solver what changed in the ECS.

use filbert_ecs::prelude::*;
use filbert_scene::WorldTransform;
use filbert_tiles::TileLayer;

use super::Simulation;
use crate::components::{CollisionLayers, OneWay, RigidBody, Sensor};
use crate::describe::{self, Attached, AttachmentChanged, validate, with_attachments};
use crate::mirror::BodyLink;
use crate::placement;
use crate::slots::{BodyId, Id};

/// Entities with an edit that change tracking doesn't report, such as a removal. Hooks put them
/// here, where they wait however many frames pass without a fixed step.
#[derive(Clone, Default, Reflect)]
pub(crate) struct Noted(Vec<Entity>);

fn note(hook: &mut Hook, entity: Entity) {
    if describe::is_physical(hook, entity)
        && let Some(noted) = hook.resource_mut::<Noted>()
    {
        noted.0.push(entity);
    }
}

pub(crate) fn install(world: &mut World) {
    world.register_derived::<Noted>();
    world.insert_resource(Noted::default());
    macro_rules! watch {
        ($($component:ty),*) => {$(
            world.track_changes::<$component>();
            world.on_remove::<$component>(note);
        )*};
    }
    with_attachments!(watch);
    watch!(RigidBody, CollisionLayers, OneWay);
    world.track_changes::<WorldTransform>();
    world.on_add::<Sensor>(note);
    world.on_remove::<Sensor>(note);
    world.on_add::<Disabled>(note);
    world.on_remove::<Disabled>(note);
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

        // A collider that becomes a body of its own queues those below it.
        while !simulation.pending.colliders.is_empty() {
            std::mem::swap(&mut stale, &mut simulation.pending.colliders);
            tidy(&mut stale);
            stale
                .drain(..)
                .for_each(|(entity, edited)| simulation.sync_child(world, entity, edited));
        }
        simulation.pending.stale = stale;

        drain(simulation, |it| &mut it.pending.reshaped, Simulation::reweigh);
        if std::mem::take(&mut simulation.pending.bodies_changed) {
            simulation.pending.joints.extend(&simulation.mirror.idle_joints);
        }
        drain(simulation, |it| &mut it.pending.joints, |it, key| it.sync_joint(world, key));
        simulation.mirror.synced = world.advance_tick();
    });
}

/// Lists the entities that may be out of date, and whether more than their motion may be.
fn find_stale(world: &mut World, simulation: &mut Simulation, stale: &mut Vec<(Entity, bool)>) {
    let (mirror, since) = (&simulation.mirror, simulation.mirror.synced);
    let noted = world.resource_mut::<Noted>().into_iter().flat_map(|noted| noted.0.drain(..));
    stale.extend(noted.map(|entity| (entity, true)));
    // A disabled body that an idle joint waits for may have been despawned.
    simulation.pending.bodies_changed |= !stale.is_empty();

    let edited = world.query_filtered::<Entity, Edited>().since(since);
    stale.extend(edited.iter().map(|entity| (entity, true)));
    let children = world.query_filtered::<Entity, ChildMoved>().since(since);
    stale.extend(children.iter().map(|entity| (entity, false)));
    let moved = world.query_filtered::<(Entity, &RigidBody, &WorldTransform), Moved>().since(since);
    // Rows are mostly in the order in which their bodies were made, which saves looking them up.
    let mut next = BodyId::default();
    moved.iter().for_each(|(entity, body, place)| {
        let is_next = mirror.bodies.get(next).is_some_and(|link| link.entity == entity);
        let id = if is_next { Some(next) } else { mirror.body_ids.get(&entity).copied() };
        next = id.map_or(next, |id| BodyId::new(id.index() + 1));
        let link = id.map(|id| &mirror.bodies[id]);
        let differs =
            |link: &BodyLink| link.body != *body || link.world != place.0 || link.is_restretched;
        if link.is_none_or(differs) || validate::has_run_away(body) {
            stale.push((entity, false));
        }
    });
    tidy(stale);
}

/// The order of creation affects Box2D's results, so it must not depend on how rows are laid out.
fn tidy(entities: &mut Vec<(Entity, bool)>) {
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

/// Solid tiles are ground without anyone's saying so.
fn give_tiles_a_body(world: &mut World, entity: Entity) {
    if world.get::<TileLayer>(entity).is_some_and(describe::has_collision)
        && placement::body_above(world, entity).is_none()
    {
        _ = world.insert_one(entity, RigidBody::default());
    }
}
