//! Lets scripts play clips, and tells them what their entities' animations did.

use filbert_ecs::prelude::*;
use filbert_scene::Scripts;
use filbert_scene::script_api::{Callback, Callbacks, RunScripts, ScriptApi, component_mut};

use crate::{AnimationEvent, AnimationEventKind, PlayAnimations, SpriteAnimation};

/// The clip and frame that an animation has reached.
#[derive(Clone, Default, Reflect)]
struct AnimationCue {
    /// The clip's name.
    clip: String,
    /// The frame, counted within the clip.
    frame: u32,
}

const ON_FRAME: Callback<AnimationCue> = Callback::with_argument(
    "OnAnimationFrame",
    "cue",
    "Called when the entity's `SpriteAnimation` begins a frame, even one too short to be drawn.",
);
const ON_LOOP: Callback<AnimationCue> = Callback::with_argument(
    "OnAnimationLoop",
    "cue",
    "Called when the entity's `SpriteAnimation` ends its clip and starts it again.",
);
const ON_END: Callback<AnimationCue> = Callback::with_argument(
    "OnAnimationEnd",
    "cue",
    "Called when the entity's `SpriteAnimation` finishes a clip that doesn't loop.",
);

pub(super) fn add(api: &mut ScriptApi, schedule: &mut Schedule) {
    api.add_callback(ON_FRAME).add_callback(ON_LOOP).add_callback(ON_END);
    api.add(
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
        let callback = match kind {
            _ if !world.has::<Scripts>(entity) => continue,
            AnimationEventKind::Frame => ON_FRAME,
            AnimationEventKind::Looped => ON_LOOP,
            AnimationEventKind::Ended => ON_END,
        };
        let clip =
            world.get::<SpriteAnimation>(entity).map(|it| it.clip.clone()).unwrap_or_default();
        callbacks.queue_with(world, entity, callback, &AnimationCue { clip, frame });
    }
    callbacks.run(world);
}
