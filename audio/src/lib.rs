//! Sound: sources on entities, one-shot effects, music and volume groups.
//!
//! The components are plain data that follow the game's clock. The `playback` feature adds the
//! mixer that plays them.

mod bindings;
mod components;
pub mod kind;
#[cfg(feature = "playback")]
pub mod playback;
pub mod sound;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;

pub use components::{Audio, AudioListener, AudioSource, SoundShot, VolumeGroup};

/// Adds the components, the [`Audio`] resource and their script bindings.
pub fn install(world: &mut World, _: &mut Schedule) {
    world.register::<AudioSource>();
    world.register::<AudioListener>();
    world.register_state::<Audio>();
    world.insert_resource(Audio::default());
    bindings::add(ScriptApi::of(world));
}
