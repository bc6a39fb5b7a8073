//! Delivers the registry's callbacks to C#.

use filbert_ecs::prelude::*;

use super::{Request, builtin::state};

/// The calls that were asked for while a script was running.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "ScriptCallbacks")]
pub(crate) struct DeferredCallbacks(Vec<u8>);

impl DeferredCallbacks {
    pub fn take(world: &mut World) -> Option<Vec<u8>> {
        world.remove_resource().map(|Self(calls)| calls)
    }
}

/// Makes the calls now, or at the end of the stage if a script is running.
pub(super) fn deliver(world: &mut World, calls: &[u8]) {
    if crate::host::is_in_call() {
        state::<DeferredCallbacks>(world).0.extend(calls);
    } else {
        crate::play::request(world, Request::Callbacks, calls);
    }
}
