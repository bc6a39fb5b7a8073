//! The functions that every world with scripts has. The undeclared ones are called from the files
//! of like name in `dotnet/Filbert/`.

mod animation;
mod binary;
mod bodies;
mod components;
mod debug;
mod entities;
mod mouse;
mod random;
mod slots;
mod tiles;
mod timers;

pub(crate) use entities::Doomed;
use filbert_ecs::prelude::*;
use filbert_scene::Name;
pub(crate) use random::ScriptRandom;
pub(crate) use timers::{due_timers, end_all_timers, end_timers};

use super::ScriptApi;

pub(crate) fn install(world: &mut World) {
    world.register_state::<ScriptRandom>();
    world.register_state::<timers::ScriptTimers>();
    world.register_state::<Doomed>();
    world.register_state::<super::DeferredCallbacks>();
    ScriptApi::hide_state(world);
}

pub(super) fn add(api: &mut ScriptApi) {
    animation::add(api);
    bodies::add(api);
    components::add(api);
    debug::add(api);
    entities::add(api);
    mouse::add(api);
    random::add(api);
    slots::add(api);
    tiles::add(api);
    timers::add(api);
}

fn read<T: Reflect>(world: &World, entity: Entity) -> Result<&T, String> {
    world.get(entity).ok_or_else(|| missing(world, entity, &T::name()))
}

fn write<T: Reflect>(world: &mut World, entity: Entity) -> Result<&mut T, String> {
    read::<T>(world, entity)?;
    Ok(world.get_mut(entity).expect("it was just read"))
}

fn missing(world: &World, entity: Entity, component: &str) -> String {
    let name = world.get::<Name>(entity).map_or("", |name| &name.0);
    format!("The entity \"{name}\" has no {component}.")
}

/// A resource that is added on first use, so that it is no part of a world that never uses it.
pub(super) fn state<T: Default + Send + Sync + 'static>(world: &mut World) -> &mut T {
    if world.resource::<T>().is_none() {
        world.insert_resource(T::default());
    }
    world.resource_mut().expect("it was just inserted")
}
