//! Starting clips and bursts, which takes more than setting one field.

use filbert_ecs::prelude::*;
use filbert_scene::{ParticleEmitter, SpriteAnimation};

use super::write;
use crate::ScriptApi;

pub(super) fn add(api: &mut ScriptApi) {
    api.add(
        "SpriteAnimation.Play(this, clip, restart = false)",
        "Plays a clip from its start. The present clip just carries on, unless restart is true.",
        |world: &mut World, entity: Entity, clip: String, restart: bool| {
            write(world, entity).map(|animation: &mut SpriteAnimation| {
                animation.playing = true;
                if restart || animation.clip != clip {
                    animation.play(&clip);
                }
            })
        },
    )
    .add(
        "ParticleEmitter.Burst(this, count)",
        "Gives off this many particles at once.",
        |world: &mut World, entity: Entity, count: u32| {
            write(world, entity).map(|emitter: &mut ParticleEmitter| {
                emitter.burst_now = emitter.burst_now.saturating_add(count);
            })
        },
    );
}
