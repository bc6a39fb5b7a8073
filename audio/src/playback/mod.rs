//! Playing the scene's sounds. A game's state follows its own clock, so it is the same with any
//! [`Speakers`] or none.

mod clips;
mod hearing;
mod mixer;
mod speakers;

use crate::{Audio, AudioSource};
use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::Time;
use mixer::Mixer;
pub use speakers::{NoDevice, Speakers};

/// Adds the system that moves sources along their sounds and, with `speakers`, the mixer.
pub fn install(world: &mut World, schedule: &mut Schedule, speakers: Option<&Speakers>) {
    if let Some(mixer) = speakers.and_then(Mixer::new) {
        world.insert_transient(mixer);
        schedule.add(Stage::PostUpdate, mixer::mix.named("mix sounds"));
    }
    schedule.add(Stage::PostUpdate, advance.named("advance sounds"));
}

/// Holds every sound where it is, or lets them go on.
pub fn set_paused(world: &mut World, is_paused: bool) {
    if let Some(mixer) = world.resource_mut::<Mixer>() {
        mixer.set_paused(is_paused);
    }
}

/// Within what the mixer can play. NaN stands still.
fn rate(pitch: f32) -> f64 {
    if pitch > 0.0 { pitch.min(16.0).into() } else { 0.0 }
}

/// Where a source is after `delta` seconds, or `None` if it has come to its end.
fn time_after(source: &AudioSource, delta: f32, assets: &Assets) -> Option<f64> {
    let sound = assets.get(source.sound);
    let length = sound.frames() as f64 / f64::from(sound.sample_rate);
    let time = source.time.max(0.0) + f64::from(delta) * rate(source.pitch);
    Some(if source.looping { time % length } else { time }).filter(|&time| time < length)
}

fn advance(
    time: Res<Time>,
    assets: Res<Assets>,
    mut audio: ResMut<Audio>,
    mut sources: Query<&mut AudioSource>,
) {
    audio.take_shots().for_each(drop);
    for source in sources.iter_mut().filter(|it| it.playing && it.sound.id().is_some()) {
        let next = time_after(source, time.delta(), &assets);
        (source.playing, source.time) = (next.is_some(), next.unwrap_or(0.0));
    }
}
