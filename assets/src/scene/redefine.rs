//! Keeps a running world's values when scripts' structs are given new fields.

use filbert_ecs::ComponentId;
use filbert_ecs::prelude::*;
use filbert_scene::StableId;

use super::capture::capture_entity;
use super::component_writer::ComponentWriter;
use super::spawn::reported_in;
use super::values::{Remainder, authored};
use super::{Origin, Scene, SceneComponent, Unrecognized};

/// Calls `redefine`, which may change components that were described at run time. As when a scene
/// loads, values that no longer fit are reported and preserved, and preserved values that now fit
/// are used.
pub fn redefine_components(world: &mut World, redefine: impl FnOnce(&mut World)) {
    let before = run_time_values(world);
    redefine(world);
    let (scene, reported) = (Scene::default(), reported_in(world));
    let mut writer = ComponentWriter::new(&scene, &[], world, true, reported);
    for (entity, old_id, SceneComponent { name, data, .. }) in before {
        let Some(info) = authored(world, &name).filter(|info| Some(info.id()) != old_id) else {
            continue;
        };
        let (id, component) = (info.id(), info.name().to_owned().into());
        // A hook may have despawned the entity.
        let Ok(preserved) = writer.insert(world, entity, id, &data, Origin(0)) else { continue };
        if preserved.is_some() || world.has::<Unrecognized>(entity) {
            let mut unrecognized = world.get::<Unrecognized>(entity).cloned().unwrap_or_default();
            unrecognized.components.retain(|unknown| unknown.name != name);
            unrecognized.remainders.retain(|old| old.component != name);
            unrecognized.remainders.push(Remainder {
                component,
                preserved: preserved.map(Box::new),
                comments: Vec::new(),
            });
            _ = world.insert_one(entity, unrecognized);
        }
    }
}

/// Each component value that has no Rust type, as a save would write it, with its entity. The
/// component's id is `None` if the world doesn't know the component.
fn run_time_values(world: &World) -> Vec<(Entity, Option<ComponentId>, SceneComponent)> {
    let is_run_time = |id: ComponentId| world.components()[id].type_id().is_none();
    // A value that refers to an entity with no stable id can't be converted to `Data`. Such a value
    // is skipped here, and the world migrates it.
    let is_writable = |entity, id| {
        let mut is_writable = true;
        world.get_value(entity, id).unwrap_or_default().map_entities(&mut |target| {
            is_writable &= !world.contains(target) || world.has::<StableId>(target);
            target
        });
        is_writable
    };
    let mut values = Vec::new();
    for (entity, &id) in world.iter_filtered::<(Entity, &StableId), IncludeDisabled>() {
        if world.has::<Unrecognized>(entity)
            || world.components_of(entity).iter().any(|&it| is_run_time(it))
        {
            for component in capture_entity(world, entity, id).components {
                let id = authored(world, &component.name).map(|info| info.id());
                if id.is_none_or(|id| is_run_time(id) && is_writable(entity, id)) {
                    values.push((entity, id, component));
                }
            }
        }
    }
    values
}
