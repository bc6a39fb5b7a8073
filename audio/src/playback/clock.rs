//! Advances each source by the game's clock, whether or not anything is playing it.

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::Time;

use crate::{Audio, AudioSource};

/// The playback rate for a pitch, clamped to what the mixer can play. NaN counts as 0.
pub(super) fn playback_rate(pitch: f32) -> f64 {
    if pitch > 0.0 { pitch.min(16.0).into() } else { 0.0 }
}

/// A source's time after `delta` more seconds, or `None` if it reaches its end.
pub(super) fn time_after(source: &AudioSource, delta: f32, assets: &Assets) -> Option<f64> {
    let sound = assets.get(source.sound);
    let length = sound.frames() as f64 / f64::from(sound.sample_rate);
    let time = source.time.max(0.0) + f64::from(delta) * playback_rate(source.pitch);
    Some(if source.looping { time % length } else { time }).filter(|&time| time < length)
}

/// Advances each playing source's time, and stops those that have ended.
pub(super) fn advance_sources(
    time: Res<Time>,
    assets: Res<Assets>,
    mut audio: ResMut<Audio>,
    mut sources: Query<&mut AudioSource>,
) {
    // Drop any shots that no mixer took, so that the state is the same with or without one.
    audio.take_shots().for_each(drop);
    for source in sources.iter_mut().filter(|it| it.playing && it.sound.id().is_some()) {
        let next = time_after(source, time.delta(), &assets);
        (source.playing, source.time) = (next.is_some(), next.unwrap_or(0.0));
    }
}
