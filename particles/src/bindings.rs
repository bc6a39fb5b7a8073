//! Bursts, for scripts.

use filbert_ecs::prelude::*;
use filbert_scene::script_api::{ScriptApi, component_mut};

use crate::ParticleEmitter;

pub(super) fn add(api: &mut ScriptApi) {
    api.add(
        "ParticleEmitter.Burst(this, count)",
        "Emits this many particles at once.",
        |world: &mut World, entity: Entity, count: u32| {
            component_mut(world, entity).map(|emitter: &mut ParticleEmitter| {
                emitter.burst_now = emitter.burst_now.saturating_add(count);
            })
        },
    );
}
