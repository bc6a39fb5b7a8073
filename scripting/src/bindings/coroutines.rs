//! Tells the frame loop whether any coroutine is running. `Coroutines.cs` keeps and runs them.

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;

/// A resource that exists while scripts have coroutines. Without it, C# is never asked to resume
/// any.
#[derive(Clone, Default, Reflect)]
pub(crate) struct ScriptCoroutines;

pub(super) fn add(api: &mut ScriptApi) {
    api.add_undeclared("Coroutine.SetAnyRunning", |world: &mut World, is_any_running: bool| {
        match is_any_running {
            true => _ = world.init_resource::<ScriptCoroutines>(),
            false => _ = world.remove_resource::<ScriptCoroutines>(),
        }
    });
}
