//! Delivers batches of [`Callbacks`](crate::Callbacks) to C#.

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;

use crate::{
    bindings::resource_or_default,
    host::{self, Request},
};

/// The encoded callbacks that were requested while a script was running.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "ScriptCallbacks")]
pub(super) struct DeferredCallbacks(Vec<u8>);

impl DeferredCallbacks {
    pub fn take(world: &mut World) -> Option<Vec<u8>> {
        world.remove_resource().map(|Self(calls)| calls)
    }
}

pub(super) fn install(world: &mut World) {
    world.register_state::<DeferredCallbacks>();
    ScriptApi::of(world).set_callback_handler(deliver);
}

/// Makes the calls now, or at the end of the stage if a script is running.
fn deliver(world: &mut World, calls: &[u8]) {
    if host::is_in_call() {
        resource_or_default::<DeferredCallbacks>(world).0.extend(calls);
    } else {
        super::request(world, Request::Callbacks, calls);
    }
}
