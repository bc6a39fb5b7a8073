//! Playing [`SpriteAnimation`]s.

mod bindings;
mod clips;
mod components;
mod playhead;
mod systems;
mod timeline;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;

use crate::sprite::clips::Clips;
use crate::sprite::playhead::Playhead;
use crate::sprite::systems::{play_animations, show_frames};

pub use components::{AnimationEvent, AnimationEventKind, Playback, SheetFrame, SpriteAnimation};

/// Labels the system in `PostUpdate` that advances animations and sends [`AnimationEvent`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, filbert_ecs::SystemSet)]
pub struct PlayAnimations;

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<SpriteAnimation>();
    world.register_state::<AnimationEvent>();
    world.register_derived::<SheetFrame>();
    world.register_transient::<Clips>();
    world.insert_resource(Clips::default());
    world.register_state::<Playhead>();
    world.require::<SpriteAnimation, _>(Playhead::default());
    world.require::<SpriteAnimation, _>(SheetFrame::default());
    world.on_remove::<SpriteAnimation>(|hook, entity| {
        hook.commands().remove::<(Playhead, SheetFrame)>(entity);
    });
    schedule.add(Stage::PostUpdate, play_animations.named("play animations").label(PlayAnimations));
    // `Render` is the only stage that runs while a scene is being edited, and frames must show
    // then.
    schedule.add(Stage::Render, show_frames.named("show frames"));
    bindings::add(ScriptApi::of(world), schedule);
}
