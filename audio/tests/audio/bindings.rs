//! The script functions for sounds, music and volumes.

use filbert_audio::{Audio, AudioSource, SoundShot, VolumeGroup, kind};
use filbert_scene::{AssetId, AssetRef};
use glam::Vec3;

use crate::rig::Scene;
use crate::rig::scripts::call;

const SOUND: AssetRef<kind::Sound> = AssetRef::new(AssetId::from_u128(7));

#[test]
fn scripts_queue_shots_with_their_settings() {
    let world = &mut Scene::on(1).world;
    let (volume, pitch, group, position, range) = (0.5, 2.0, VolumeGroup::Voice, Vec3::X, 8.0);
    call(world, "Audio.Play/4").with(SOUND).with(volume).with(pitch).with(group).run();
    let play_at = call(world, "Audio.PlayAt/5").with(SOUND).with(position).with(range);
    play_at.with(volume).with(pitch).run();

    let shots = Vec::from_iter(world.resource_mut::<Audio>().unwrap().take_shots());
    let shot = SoundShot { volume, pitch, ..SOUND.into() };
    assert_eq!(shots, [SoundShot { group, ..shot }, SoundShot { position, range, ..shot }]);
}

#[test]
fn music_starts_and_stops_with_its_own_fade() {
    let world = &mut Scene::on(1).world;
    call(world, "Audio.PlayMusic/2").with(SOUND).with(1.5_f32).run();
    let audio = world.resource::<Audio>().unwrap();
    assert_eq!((audio.music, audio.music_fade), (SOUND, 1.5));
    call(world, "Audio.StopMusic/1").with(3.0_f32).run();
    let audio = world.resource::<Audio>().unwrap();
    assert_eq!((audio.music, audio.music_fade), (AssetRef::NONE, 3.0));
}

#[test]
fn a_negative_volume_is_silence_and_nan_is_refused() {
    let world = &mut Scene::on(1).world;
    call(world, "Audio.SetVolume/2").with(VolumeGroup::Music).with(-0.1_f32).run();
    let set_nan = call(world, "Audio.SetVolume/2").with(VolumeGroup::Effects).with(f32::NAN);
    assert_eq!(set_nan.refusal(), "A volume can't be NaN.");
    let groups = [VolumeGroup::Effects, VolumeGroup::Music, VolumeGroup::Voice];
    let volumes = groups.map(|group| call(world, "Audio.GetVolume/1").with(group).get::<f32>());
    assert_eq!(volumes, [1.0, 0.0, 1.0]);
}

#[test]
fn playing_or_stopping_a_source_rewinds_it() {
    let world = &mut Scene::on(1).world;
    for (key, playing) in [("AudioSource.Play/0", true), ("AudioSource.Stop/0", false)] {
        let source = AudioSource { time: 2.0, playing: !playing, ..Default::default() };
        let entity = world.spawn((source,));
        call(world, key).with(entity).run();
        assert_eq!(world.get(entity), Some(&AudioSource { time: 0.0, playing, ..source }));
    }
}
