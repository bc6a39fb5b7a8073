//! Lets scripts play sounds and music, and set volumes.

use filbert_ecs::prelude::*;
use filbert_scene::AssetRef;
use filbert_scene::script_api::ScriptApi;
use glam::Vec3;

use crate::{Audio, AudioSource, SoundShot, VolumeGroup, kind};

type Sound = AssetRef<kind::Sound>;

pub(super) fn add(api: &mut ScriptApi) {
    api.describe_class("Audio", "Plays sounds and music, and sets volumes.");
    api.add(
        "Audio.Play(sound, volume = 1, pitch = 1, group = VolumeGroup.Effects)",
        "Plays a sound once, to its end.",
        |world: &mut World, sound: Sound, volume: f32, pitch: f32, group: VolumeGroup| {
            with_audio(world, |audio| {
                audio.play(SoundShot { volume, pitch, group, ..sound.into() })
            });
        },
    )
    .add(
        "Audio.PlayAt(sound, position, range, volume = 1, pitch = 1)",
        "Plays a sound once at a position in the world. It fades to silence at the distance \
         `range`.",
        |world: &mut World, sound: Sound, position: Vec3, range: f32, volume: f32, pitch: f32| {
            let shot = SoundShot { position, range, volume, pitch, ..sound.into() };
            with_audio(world, |audio| audio.play(shot));
        },
    )
    .add(
        "Audio.PlayMusic(music, fadeSeconds = 0)",
        "Loops a piece of music, replacing the current one. It continues across scenes, and is \
         not restarted if it is already playing.",
        |world: &mut World, music: Sound, fade: f32| {
            with_audio(world, |audio| (audio.music, audio.music_fade) = (music, fade));
        },
    )
    .add("Audio.StopMusic(fadeSeconds = 0)", "Ends the music.", |world: &mut World, fade: f32| {
        with_audio(world, |audio| (audio.music, audio.music_fade) = (Sound::NONE, fade));
    })
    .add(
        "Audio.GetVolume(group)",
        "Returns a group's volume, which starts at 1.",
        |world: &mut World, group: VolumeGroup| {
            world.resource::<Audio>().map_or(1.0, |audio| audio.volume(group))
        },
    )
    .add(
        "Audio.SetVolume(group, volume)",
        "Sets a group's volume. It also applies to sounds that are already playing.",
        |world: &mut World, group: VolumeGroup, volume: f32| {
            let is_valid = volume.is_finite();
            // A negative volume counts as 0, since a menu may step down past zero.
            let set = || with_audio(world, |audio| audio.set_volume(group, volume.max(0.0)));
            is_valid.then(set).ok_or_else(|| format!("A volume can't be {volume}."))
        },
    )
    .add(
        "AudioSource.Play(this)",
        "Plays the sound from its start.",
        |world: &mut World, it: Entity| rewind(world, it, true),
    )
    .add(
        "AudioSource.Stop(this)",
        "Stops and rewinds the sound.",
        |world: &mut World, it: Entity| rewind(world, it, false),
    );
}

fn with_audio(world: &mut World, request: impl FnOnce(&mut Audio)) {
    world.resource_mut().map(request);
}

/// Moves a source to its start, and either plays or stops it.
fn rewind(world: &mut World, entity: Entity, playing: bool) -> Result<(), &'static str> {
    let source = world.get_mut::<AudioSource>(entity).ok_or("The entity has no AudioSource.")?;
    (source.playing, source.time) = (playing, 0.0);
    Ok(())
}
