//! The Rust functions behind the hand-written C# in `dotnet/Filbert/`: entities, components, script
//! slots, timers, coroutines and random numbers. Each feature registers its own functions.

mod binary;
mod components;
mod coroutines;
mod entities;
mod find;
mod maths;
mod random;
mod slots;
mod timers;

pub(crate) use binary::encoded_size;
pub(crate) use components::numbered;
pub(crate) use coroutines::ScriptCoroutines;
pub(crate) use entities::DestroyQueue;
use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
pub(crate) use maths::{LIBM, Libm};
pub(crate) use random::{rng_state, with_temporary_generators};
pub(crate) use timers::{due_timers, end_all_timers, end_timers};

pub(crate) fn install(world: &mut World) {
    random::install(world);
    world.register_state::<timers::ScriptTimers>();
    world.register_state::<DestroyQueue>();
    world.register_state::<ScriptCoroutines>();

    let api = ScriptApi::of(world);
    components::add(api);
    coroutines::add(api);
    entities::add(api);
    find::add(api);
    slots::add(api);
    timers::add(api);
}

/// Gets a resource, inserting it on first use so that it stays out of worlds that never need it.
pub(crate) fn resource_or_default<T: Default + Send + Sync + 'static>(world: &mut World) -> &mut T {
    if world.resource::<T>().is_none() {
        world.insert_resource(T::default());
    }
    world.resource_mut().expect("it was just inserted")
}
