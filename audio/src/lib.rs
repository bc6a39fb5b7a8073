//! Sound: sources on entities, one-shot effects, music and volume groups.
//!
//! The components are plain data that follow the game's clock, so a game's state is the same with
//! any sound device or none. The `playback` feature adds the mixer that plays them, through kira.
//!
//! ```
//! use filbert_audio::{Audio, AudioSource, VolumeGroup};
//! use filbert_ecs::prelude::*;
//! # let (rain, theme) = Default::default();
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! filbert_audio::install(&mut world, &mut schedule);
//!
//! world.spawn((AudioSource { sound: rain, looping: true, ..Default::default() },));
//! let audio = world.resource_mut::<Audio>().unwrap();
//! audio.music = theme;
//! audio.set_volume(VolumeGroup::Music, 0.5);
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `components` | [`AudioSource`], [`AudioListener`] and the [`Audio`] resource |
//! | [`sound`], [`kind`] | Sounds as assets |
//! | `playback` | The output device, the mixer, and positional sound |
//! | `bindings` | The functions that scripts call |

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
