//! The functions that every world with scripts has. The undeclared ones are called from the files
//! of like name in `dotnet/Filbert/`.

mod binary;
mod components;
mod entities;
mod random;
mod slots;
mod timers;

pub(crate) use entities::Doomed;
use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
pub(crate) use random::ScriptRandom;
pub(crate) use timers::{due_timers, end_all_timers, end_timers};

pub(crate) fn install(world: &mut World) {
    world.register_state::<ScriptRandom>();
    world.register_state::<timers::ScriptTimers>();
    world.register_state::<Doomed>();
    world.register_state::<super::DeferredCallbacks>();
    ScriptApi::hide_registered_state(world);

    let api = ScriptApi::of(world);
    api.set_callback_handler(super::callbacks::deliver);
    components::add(api);
    entities::add(api);
    random::add(api);
    slots::add(api);
    timers::add(api);
}

/// A resource that is added on first use, so that it is no part of a world that never uses it.
pub(super) fn state<T: Default + Send + Sync + 'static>(world: &mut World) -> &mut T {
    if world.resource::<T>().is_none() {
        world.insert_resource(T::default());
    }
    world.resource_mut().expect("it was just inserted")
}
