//! Keeps the sounds that are playing in step with the scene.

use std::collections::BTreeMap;
use std::time::Duration;

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::{AssetRef, Effects, Time, WorldTransform};
use glam::Vec3;
use kira::sound::PlaybackState;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::TrackHandle;
use kira::{Decibels, Panning, PlaybackRate, Tween};

use super::clips::Clips;
use super::hearing::{Cameras, Ears, Heard, Listeners};
use super::speakers::MAX_VOICES;
use super::{Speakers, rate, time_after};
use crate::{Audio, AudioSource, SoundShot, VolumeGroup, kind};

const LONGEST_FADE: f32 = 3600.0;
/// Of the shots of one frame, this many of the loudest are started.
const MAX_SHOTS: usize = 64;

/// One sound that is playing.
struct Voice {
    handle: StaticSoundHandle,
    shot: SoundShot,
    heard: Heard,
}

impl Voice {
    fn start(
        track: &mut TrackHandle,
        clip: &StaticSoundData,
        shot: SoundShot,
        heard: Heard,
    ) -> Option<Self> {
        let clip = clip.volume(decibels(heard.gain)).panning(Panning(heard.pan));
        let handle = track.play(clip.playback_rate(PlaybackRate(rate(shot.pitch)))).ok()?;
        Some(Self { handle, shot, heard })
    }

    /// Changes take a few milliseconds, so that they don't click.
    fn adjust(&mut self, shot: SoundShot, heard: Heard) {
        if std::mem::replace(&mut self.heard, heard) != heard {
            self.handle.set_volume(decibels(heard.gain), Tween::default());
            self.handle.set_panning(Panning(heard.pan), Tween::default());
        }
        if rate(std::mem::replace(&mut self.shot, shot).pitch) != rate(shot.pitch) {
            self.handle.set_playback_rate(PlaybackRate(rate(shot.pitch)), Tween::default());
        }
    }
}

fn decibels(gain: f32) -> Decibels {
    Decibels((20.0 * gain.log10()).max(Decibels::SILENCE.0))
}

/// The voice of an [`AudioSource`], and what that should be in the next frame if left alone.
struct Following {
    voice: Voice,
    expected: (AssetRef<kind::Sound>, bool, f64),
}

pub(super) struct Mixer {
    track: TrackHandle,
    clips: Clips,
    sources: BTreeMap<Entity, Following>,
    /// Voices that only have to run out.
    loose: Vec<Voice>,
    music: Option<Voice>,
    is_paused: bool,
}

impl Mixer {
    pub fn new(speakers: &Speakers) -> Option<Self> {
        let (clips, sources, loose, music, is_paused) = Default::default();
        Some(Self { track: speakers.add_track()?, clips, sources, loose, music, is_paused })
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        match (std::mem::replace(&mut self.is_paused, is_paused), is_paused) {
            (false, true) => self.track.pause(Tween::default()),
            (true, false) => self.track.resume(Tween::default()),
            _ => {}
        }
    }

    fn follow_music(&mut self, audio: &Audio, assets: &Assets, ears: &Ears) {
        let seconds =
            if audio.music_fade > 0.0 { audio.music_fade.min(LONGEST_FADE) } else { 0.01 };
        let fade = Tween { duration: Duration::from_secs_f32(seconds), ..Tween::default() };
        if let Some(mut old) = self.music.take_if(|voice| voice.shot.sound != audio.music) {
            old.handle.stop(fade);
            self.loose.push(old);
        }
        let shot = SoundShot { group: VolumeGroup::Music, ..audio.music.into() };
        let heard = ears.hear(&shot, audio);
        if let Some(voice) = &mut self.music {
            voice.adjust(shot, heard);
        } else if let Some(sound) = audio.music.id().and_then(|_| assets.present(audio.music))
            && let Some(clip) = self.clips.of(&sound)
        {
            let clip = clip.loop_region(..).fade_in_tween(fade);
            self.music = Voice::start(&mut self.track, &clip, shot, heard);
        }
    }
}

pub(super) fn mix(
    (time, assets, effects): (Res<Time>, Res<Assets>, Res<Effects>),
    (listeners, cameras): (Listeners<'_>, Cameras<'_>),
    sources: Query<(Entity, &AudioSource, Option<&WorldTransform>)>,
    (mut audio, mut mixer): (ResMut<Audio>, ResMut<Mixer>),
) {
    // Or the sounds of every frame that was stepped through would burst out together.
    if mixer.is_paused || !effects.is_presented() {
        return;
    }
    let (mixer, ears) = (&mut *mixer, Ears::find(&listeners, &cameras));
    mixer.follow_music(&audio, &assets, &ears);
    let Mixer { track, clips, sources: following, loose, .. } = mixer;

    // A seek, a rewind or another sound takes a new voice.
    following.retain(|&entity, Following { voice, expected }| {
        let source = sources.get(entity).map(|item| item.1).filter(|source| source.playing);
        let goes_on = source.is_some_and(|it| (it.sound, it.looping, it.time) == *expected);
        if !goes_on {
            voice.handle.stop(Tween::default());
        }
        goes_on
    });
    let is_crowded = sources.iter().filter(|item| item.1.playing).count() > MAX_VOICES / 2;
    for (entity, source, place) in sources.iter().filter(|item| item.1.playing) {
        let AudioSource { sound, looping, volume, pitch, group, range, .. } = *source;
        let position = place.map_or(Vec3::ZERO, |place| place.0.translation.into());
        let shot = SoundShot { sound, volume, pitch, group, range, position };
        let heard = ears.hear(&shot, &audio);
        // In a crowd, a source that can't be heard gives up its voice until it can.
        if heard.gain == 0.0 && is_crowded {
            following
                .remove(&entity)
                .into_iter()
                .for_each(|mut it| it.voice.handle.stop(Tween::default()));
            continue;
        }
        let voice = following.remove(&entity).map(|it| it.voice).or_else(|| {
            let clip = clips.of(&assets.get(sound.id().map(|_| sound)?))?;
            let from = source.time.max(0.0);
            let clip = clip.loop_region(looping.then(|| (..).into()));
            let clip = (from < clip.duration().as_secs_f64()).then(|| clip.start_position(from))?;
            Voice::start(track, &clip, shot, heard)
        });
        let Some(mut voice) = voice else { continue };
        voice.adjust(shot, heard);
        match time_after(source, time.delta(), &assets) {
            Some(next) => {
                following.insert(entity, Following { voice, expected: (sound, looping, next) });
            }
            None if looping => voice.handle.stop(Tween::default()),
            // The device is a little behind the game, and must not lose the sound's end.
            None => loose.push(voice),
        }
    }

    loose.retain(|voice| voice.handle.state() != PlaybackState::Stopped);
    for voice in loose.iter_mut() {
        voice.adjust(voice.shot, ears.hear(&voice.shot, &audio));
    }

    // At a pitch of zero a shot would never end.
    let shots = Vec::from_iter(audio.take_shots().filter(|shot| shot.pitch > 0.0));
    let mut shots = Vec::from_iter(shots.into_iter().map(|it| (it, ears.hear(&it, &audio))));
    shots.sort_by(|a, b| b.1.gain.total_cmp(&a.1.gain));
    for (shot, heard) in shots.into_iter().take(MAX_SHOTS) {
        let clip = shot.sound.id().and_then(|_| clips.of(&assets.get(shot.sound)));
        // A shot that can't be heard yet leaves room for those that can.
        let has_room = heard.gain > 0.0 || loose.len() < MAX_SHOTS;
        loose.extend(
            clip.filter(|_| has_room).and_then(|clip| Voice::start(track, clip, shot, heard)),
        );
    }
}
