//! Lets scripts play clips, and tells them what their entities' animations did.

use filbert_ecs::prelude::*;
use filbert_scene::Scripts;
use filbert_scene::script_api::{Callbacks, RunScripts, ScriptApi, component_mut};

use crate::{AnimationEvent, AnimationEventKind, PlayAnimations, SpriteAnimation};

/// The clip and frame that an animation has reached.
#[derive(Clone, Default, Reflect)]
struct AnimationCue {
    /// The clip's name.
    clip: String,
    /// The frame, counted within the clip.
    frame: u32,
}

pub(super) fn add(api: &mut ScriptApi, schedule: &mut Schedule) {
    api.add_type::<AnimationCue>().add(
        "SpriteAnimation.Play(this, clip, restart = false)",
        "Plays a clip from its start. If that clip is already playing, it continues unless \
         `restart` is true, so this may be called every frame.",
        |world: &mut World, entity: Entity, clip: String, restart: bool| {
            component_mut(world, entity).map(|animation: &mut SpriteAnimation| {
                animation.playing = true;
                if restart || animation.clip != clip {
                    animation.play(&clip);
                }
            })
        },
    );
    let system = call_scripts.named("run scripts (animation)");
    schedule.add(Stage::PostUpdate, system.after(PlayAnimations).before(RunScripts));
}

fn call_scripts(world: &mut World) {
    let mut callbacks = Callbacks::default();
    for &AnimationEvent { entity, kind, frame, .. } in world.events() {
        let method = match kind {
            _ if !world.has::<Scripts>(entity) => continue,
            AnimationEventKind::Frame => "OnAnimationFrame",
            AnimationEventKind::Looped => "OnAnimationLoop",
            AnimationEventKind::Ended => "OnAnimationEnd",
        };
        let clip =
            world.get::<SpriteAnimation>(entity).map(|it| it.clip.clone()).unwrap_or_default();
        callbacks.add_with(world, entity, method, &AnimationCue { clip, frame });
    }
    callbacks.run(world);
}
