//! Playing the scene's sounds. A game's state follows its own clock, so it is the same with any
//! [`Speakers`] or none.

mod cache;
mod clock;
mod mixer;
mod spatial;
mod speakers;
mod voice;

use filbert_ecs::prelude::*;

use crate::playback::mixer::Mixer;

pub use speakers::{NoDevice, Speakers};

/// Adds the system that advances each source's time and, with `speakers`, the mixer.
pub fn install(world: &mut World, schedule: &mut Schedule, speakers: Option<&Speakers>) {
    if let Some(mixer) = speakers.and_then(Mixer::new) {
        world.insert_transient(mixer);
        schedule.add(Stage::PostUpdate, mixer::mix_sounds.named("mix sounds"));
    }
    schedule.add(Stage::PostUpdate, clock::advance_sources.named("advance sounds"));
}

/// Pauses or resumes every sound that the world is playing.
pub fn set_paused(world: &mut World, is_paused: bool) {
    if let Some(mixer) = world.resource_mut::<Mixer>() {
        mixer.set_paused(is_paused);
    }
}
