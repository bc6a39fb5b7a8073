//! Sound assets, converted to the stereo frames that kira plays.

use std::sync::{Arc, Weak};

use kira::Frame;
use kira::sound::static_sound::StaticSoundData;

use crate::sound::Sound;

/// A stereo copy of each sound that has been played, for as long as the asset stays loaded.
#[derive(Default)]
pub(super) struct SoundCache(Vec<(Weak<Sound>, StaticSoundData)>);

impl SoundCache {
    /// The sound's stereo copy, or `None` if it has no samples, as with a missing file.
    pub fn get_or_convert(&mut self, sound: &Arc<Sound>) -> Option<&StaticSoundData> {
        if sound.frames() == 0 {
            return None;
        }
        self.0.retain(|(source, _)| source.strong_count() > 0);
        let known = self.0.iter().position(|(source, _)| source.as_ptr() == Arc::as_ptr(sound));
        let index = known.unwrap_or_else(|| {
            self.0.push((Arc::downgrade(sound), to_stereo(sound)));
            self.0.len() - 1
        });
        Some(&self.0[index].1)
    }
}

fn to_stereo(sound: &Sound) -> StaticSoundData {
    let frame = |samples: &[f32]| match *samples {
        [left, right] => Frame::new(left, right),
        // Layouts of more channels vary, so any sound that is not stereo is mixed down to mono.
        _ => Frame::from_mono(samples.iter().sum::<f32>() / samples.len() as f32),
    };
    let frames = sound.samples.chunks_exact(sound.channels.max(1).into()).map(frame).collect();
    let (settings, slice) = Default::default();
    StaticSoundData { sample_rate: sound.sample_rate, frames, settings, slice }
}
