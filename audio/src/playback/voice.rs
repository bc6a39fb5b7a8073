//! One playing sound, as a handle into kira.

use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::TrackHandle;
use kira::{Decibels, Panning, PlaybackRate, Tween};

use crate::SoundShot;
use crate::playback::clock::playback_rate;
use crate::playback::spatial::Levels;

/// One sound that is playing.
pub(super) struct Voice {
    pub handle: StaticSoundHandle,
    /// The sound, and the settings that it was last given.
    pub shot: SoundShot,
    levels: Levels,
}

impl Voice {
    /// Starts a sound, or returns `None` if the track has no free voice.
    pub fn start(
        track: &mut TrackHandle,
        data: &StaticSoundData,
        shot: SoundShot,
        levels: Levels,
    ) -> Option<Self> {
        let data = data.volume(decibels(levels.gain)).panning(Panning(levels.pan));
        let rate = PlaybackRate(playback_rate(shot.pitch));
        let handle = track.play(data.playback_rate(rate)).ok()?;
        Some(Self { handle, shot, levels })
    }

    /// Applies new settings. Each change takes a few milliseconds, so that they don't click.
    pub fn adjust(&mut self, shot: SoundShot, levels: Levels) {
        if std::mem::replace(&mut self.levels, levels) != levels {
            self.handle.set_volume(decibels(levels.gain), Tween::default());
            self.handle.set_panning(Panning(levels.pan), Tween::default());
        }
        let rate = playback_rate(shot.pitch);
        if rate != playback_rate(self.shot.pitch) {
            self.handle.set_playback_rate(PlaybackRate(rate), Tween::default());
        }
        self.shot = shot;
    }
}

fn decibels(gain: f32) -> Decibels {
    Decibels((20.0 * filbert_scene::portable::libm::log10f(gain)).max(Decibels::SILENCE.0))
}
