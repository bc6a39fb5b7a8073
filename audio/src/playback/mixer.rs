//! Keeps the sounds that are playing in step with the scene.

use std::collections::BTreeMap;
use std::time::Duration;

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{AssetRef, Effects, Time, WorldTransform};
use glam::Vec3;
use kira::Tween;
use kira::sound::PlaybackState;
use kira::track::TrackHandle;

use crate::playback::cache::SoundCache;
use crate::playback::clock::time_after;
use crate::playback::spatial::{Listener, Listeners};
use crate::playback::speakers::{MAX_VOICES, Speakers};
use crate::playback::voice::Voice;
use crate::{Audio, AudioSource, SoundShot, VolumeGroup, kind};

const MAX_FADE_SECONDS: f32 = 3600.0;
/// The most one-shot sounds that start in one frame. The loudest are chosen.
const MAX_SHOTS_PER_FRAME: usize = 64;

type Sources<'w> = Query<'w, (Entity, &'static AudioSource, Option<&'static WorldTransform>)>;

/// The voice that plays an [`AudioSource`].
struct SourceVoice {
    voice: Voice,
    /// The source's `sound`, `looping` and `time` in the next frame, unless the game changes them.
    expected: (AssetRef<kind::Sound>, bool, f64),
}

/// The transient resource that holds one world's track and its voices.
pub(super) struct Mixer {
    track: TrackHandle,
    cache: SoundCache,
    sources: BTreeMap<Entity, SourceVoice>,
    /// Voices that no longer follow a source and just play to their end: shots, the tails of
    /// sources, and music that is fading out.
    detached: Vec<Voice>,
    music: Option<Voice>,
    is_paused: bool,
}

impl Mixer {
    pub fn new(speakers: &Speakers) -> Option<Self> {
        let (cache, sources, detached, music, is_paused) = Default::default();
        Some(Self { track: speakers.add_track()?, cache, sources, detached, music, is_paused })
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        match (std::mem::replace(&mut self.is_paused, is_paused), is_paused) {
            (false, true) => self.track.pause(Tween::default()),
            (true, false) => self.track.resume(Tween::default()),
            _ => {}
        }
    }

    /// Cross-fades to [`Audio::music`] if it has changed.
    fn update_music(&mut self, audio: &Audio, assets: &Assets, listener: &Listener) {
        let seconds =
            if audio.music_fade > 0.0 { audio.music_fade.min(MAX_FADE_SECONDS) } else { 0.01 };
        let fade = Tween { duration: Duration::from_secs_f32(seconds), ..Tween::default() };
        if let Some(mut old) = self.music.take_if(|voice| voice.shot.sound != audio.music) {
            old.handle.stop(fade);
            self.detached.push(old);
        }
        let shot = SoundShot { group: VolumeGroup::Music, ..audio.music.into() };
        let levels = listener.levels(&shot, audio);
        if let Some(voice) = &mut self.music {
            voice.adjust(shot, levels);
        } else if let Some(sound) = audio.music.id().and_then(|_| assets.present(audio.music))
            && let Some(data) = self.cache.get_or_convert(&sound)
        {
            let data = data.loop_region(..).fade_in_tween(fade);
            self.music = Voice::start(&mut self.track, &data, shot, levels);
        }
    }

    /// Starts, adjusts and stops voices, so that each playing [`AudioSource`] has one.
    fn update_sources(
        &mut self,
        sources: &Sources<'_>,
        delta: f32,
        audio: &Audio,
        assets: &Assets,
        listener: &Listener,
    ) {
        let Self { track, cache, sources: voices, detached, .. } = self;

        // After a seek, a rewind or a change of sound, a source needs a new voice.
        voices.retain(|&entity, SourceVoice { voice, expected }| {
            let source = sources.get(entity).map(|item| item.1).filter(|source| source.playing);
            let continues = source.is_some_and(|it| (it.sound, it.looping, it.time) == *expected);
            if !continues {
                voice.handle.stop(Tween::default());
            }
            continues
        });
        let is_crowded = sources.iter().filter(|item| item.1.playing).count() > MAX_VOICES / 2;
        for (entity, source, transform) in sources.iter().filter(|item| item.1.playing) {
            let AudioSource { sound, looping, volume, pitch, group, range, .. } = *source;
            let position = transform.map_or(Vec3::ZERO, |transform| transform.0.translation.into());
            let shot = SoundShot { sound, volume, pitch, group, range, position };
            let levels = listener.levels(&shot, audio);
            // When many sources play, an inaudible one gives up its voice until it is audible.
            if levels.gain == 0.0 && is_crowded {
                if let Some(mut silent) = voices.remove(&entity) {
                    silent.voice.handle.stop(Tween::default());
                }
                continue;
            }
            let voice = voices.remove(&entity).map(|it| it.voice).or_else(|| {
                let data = cache.get_or_convert(&assets.get(sound.id().map(|_| sound)?))?;
                let from = source.time.max(0.0);
                let data = data.loop_region(looping.then(|| (..).into()));
                let data =
                    (from < data.duration().as_secs_f64()).then(|| data.start_position(from))?;
                Voice::start(track, &data, shot, levels)
            });
            let Some(mut voice) = voice else { continue };
            voice.adjust(shot, levels);
            match time_after(source, delta, assets) {
                Some(next) => {
                    voices.insert(entity, SourceVoice { voice, expected: (sound, looping, next) });
                }
                None if looping => voice.handle.stop(Tween::default()),
                // The device lags a little behind the game, so let the voice play to its end.
                None => detached.push(voice),
            }
        }
    }

    /// Forgets the detached voices that have ended, and adjusts the rest.
    fn update_detached(&mut self, audio: &Audio, listener: &Listener) {
        self.detached.retain(|voice| voice.handle.state() != PlaybackState::Stopped);
        for voice in &mut self.detached {
            voice.adjust(voice.shot, listener.levels(&voice.shot, audio));
        }
    }

    /// Starts the loudest of the one-shot sounds that this frame asked for.
    fn start_shots(&mut self, audio: &mut Audio, assets: &Assets, listener: &Listener) {
        let Self { track, cache, detached, .. } = self;
        // At a pitch of zero a shot would never end.
        let shots = Vec::from_iter(audio.take_shots().filter(|shot| shot.pitch > 0.0));
        let mut shots =
            Vec::from_iter(shots.into_iter().map(|it| (it, listener.levels(&it, audio))));
        shots.sort_by(|a, b| b.1.gain.total_cmp(&a.1.gain));
        for (shot, levels) in shots.into_iter().take(MAX_SHOTS_PER_FRAME) {
            let data = shot.sound.id().and_then(|_| cache.get_or_convert(&assets.get(shot.sound)));
            // An inaudible shot may come into range later, but must not crowd out audible ones.
            let has_room = levels.gain > 0.0 || detached.len() < MAX_SHOTS_PER_FRAME;
            detached.extend(
                data.filter(|_| has_room).and_then(|data| Voice::start(track, data, shot, levels)),
            );
        }
    }
}

/// Brings the mixer's voices into line with the music, the sources and this frame's shots.
pub(super) fn mix_sounds(
    time: Res<Time>,
    assets: Res<Assets>,
    effects: Res<Effects>,
    listeners: Listeners<'_>,
    sources: Sources<'_>,
    mut audio: ResMut<Audio>,
    mut mixer: ResMut<Mixer>,
) {
    // Frames that are stepped through while paused, or run again unseen, start no sounds. They
    // would otherwise all play at once.
    if mixer.is_paused || !effects.is_presented() {
        return;
    }
    let listener = listeners.active();
    mixer.update_music(&audio, &assets, &listener);
    mixer.update_sources(&sources, time.delta(), &audio, &assets, &listener);
    mixer.update_detached(&audio, &listener);
    mixer.start_shots(&mut audio, &assets, &listener);
}
