//! The samples that a world's sounds mix to.

use filbert_assets::{Assets, Project};
use filbert_audio::playback::{self, Speakers};
use filbert_audio::sound::Sound;
use filbert_audio::{Audio, AudioListener, AudioSource, SoundShot, VolumeGroup, kind};
use filbert_ecs::prelude::*;
use filbert_scene::{AssetRef, Camera, Transform};
use glam::Vec3;

use crate::rig::{Scene, pass};

/// The samples in a frame of 1/60 second.
const FRAME: usize = 800;

/// A world that plays to an offline output.
struct Studio {
    scene: Scene,
    assets: Assets,
    speakers: Speakers,
}

impl Studio {
    fn new() -> Self {
        let (mut scene, speakers) = (Scene::on(2), Speakers::offline(48_000));
        let assets = Assets::new(Project::bare("."));
        scene.world.insert_transient(assets.clone());
        playback::install(&mut scene.world, &mut scene.schedule, Some(&speakers));
        Self { scene, assets, speakers }
    }

    /// Adds a mono sound of 8,000 samples a second, from its level at each time.
    fn sound(&self, name: &str, seconds: f32, at: impl Fn(f32) -> f32) -> AssetRef<kind::Sound> {
        let samples = (0..(seconds * 8000.0) as u32).map(|i| at(i as f32 / 8000.0)).collect();
        self.assets.add(name, Sound { sample_rate: 8000, channels: 1, samples })
    }

    fn audio(&mut self) -> &mut Audio {
        self.scene.world.resource_mut().unwrap()
    }

    fn source(&self, entity: Entity) -> &AudioSource {
        self.scene.world.get(entity).unwrap()
    }

    /// Runs some frames, and returns their samples.
    fn run(&mut self, frames: usize) -> Vec<[f32; 2]> {
        let mut samples = vec![[0.0; 2]; frames * FRAME];
        for frame in samples.chunks_mut(FRAME) {
            pass(&mut self.scene, 1.0 / 60.0);
            self.speakers.mix(frame);
        }
        samples
    }

    /// Runs some frames, and checks the last sample.
    #[track_caller]
    fn hears(&mut self, frames: usize, expected: [f32; 2]) {
        let found = *self.run(frames).last().unwrap();
        let is_near = (0..2).all(|side| (found[side] - expected[side]).abs() < 0.003);
        assert!(is_near, "heard {found:?}, not {expected:?}");
    }
}

#[test]
fn sounds_add_up_under_their_own_and_their_groups_volumes() {
    let mut studio = Studio::new();
    let sound = studio.sound("level", 1.0, |_| 0.4);
    studio.hears(1, [0.0; 2]);
    studio.audio().play(SoundShot { volume: 0.5, ..sound.into() });
    studio.hears(1, [0.2; 2]);
    let source = AudioSource { sound, group: VolumeGroup::Voice, ..Default::default() };
    let speaker = studio.scene.world.spawn((source,));
    studio.hears(1, [0.6; 2]);
    studio.audio().set_volume(VolumeGroup::Effects, 0.0);
    studio.hears(1, [0.4; 2]);
    studio.audio().set_volume(VolumeGroup::Master, 0.25);
    studio.hears(1, [0.1; 2]);
    studio.scene.world.despawn(speaker).unwrap();
    studio.hears(1, [0.0; 2]);
}

#[test]
fn pitch_scales_the_frequency_and_the_length() {
    for (pitch, frames) in [(1.0, 30), (2.0, 15)] {
        let mut studio = Studio::new();
        let sound = studio.sound("a", 0.5, |t| {
            filbert_scene::portable::libm::sinf(t * 440.0 * std::f32::consts::TAU) / 2.0
        });
        let entity =
            studio.scene.world.spawn((AudioSource { sound, pitch, ..Default::default() },));
        let mut samples = studio.run(frames - 1);
        assert!(studio.source(entity).playing);
        samples.extend(studio.run(2));
        assert!(!studio.source(entity).playing);
        let waves = samples.windows(2).filter(|it| it[0][0] < 0.25 && it[1][0] >= 0.25).count();
        assert_eq!(waves, 220, "at pitch {pitch}");
        studio.hears(1, [0.0; 2]);
    }
}

#[test]
fn a_placed_sound_fades_with_distance_and_comes_from_its_side() {
    let mut studio = Studio::new();
    let sound = studio.sound("level", 1.0, |_| 0.4);
    let source = AudioSource { sound, looping: true, range: 10.0, ..Default::default() };
    let entity = studio.scene.world.spawn((Transform::from_xyz(100.0, 0.0, 0.0), source));
    studio.scene.world.spawn((Transform::from_xyz(100.0, 0.0, 50.0), Camera::default()));
    studio.hears(2, [0.4; 2]);
    // At 4 of 10 units, two thirds are left and the pan is 0.8: each side's power is 1 ± 0.8.
    let [quiet, loud] = [0.2_f32, 1.8].map(|power| 0.4 * 2.0 / 3.0 * power.sqrt());
    for (x, expected) in [(104.0, [quiet, loud]), (96.0, [loud, quiet]), (111.0, [0.0; 2])] {
        studio.scene.world.get_mut::<Transform>(entity).unwrap().translation.x = x;
        studio.hears(2, expected);
    }
    studio.scene.world.spawn((Transform::from_xyz(111.0, 0.0, 0.0), AudioListener));
    studio.hears(2, [0.4; 2]);
}

#[test]
fn music_loops_and_gives_way_to_the_next_piece() {
    let mut studio = Studio::new();
    let first = studio.sound("first", 0.1, |_| 0.5);
    let second = studio.sound("second", 0.1, |_| -0.25);
    studio.audio().music = first;
    studio.hears(20, [0.5; 2]);
    (studio.audio().music, studio.audio().music_fade) = (second, 0.5);
    assert!(studio.run(1)[FRAME - 1][0] > 0.3, "the first is still fading");
    studio.hears(31, [-0.25; 2]);
    studio.audio().set_volume(VolumeGroup::Music, 0.4);
    studio.hears(1, [-0.1; 2]);
}

#[test]
fn a_crowd_of_sounds_that_cannot_be_heard_keeps_out_none_that_can() {
    let mut studio = Studio::new();
    let sound = studio.sound("hum", 2.0, |_| 0.25);
    let far = Vec3::X * 100.0;
    for _ in 0..300 {
        let source = AudioSource { sound, looping: true, range: 1.0, ..Default::default() };
        studio.scene.world.spawn((Transform::from_translation(far), source));
    }
    for _ in 0..6 {
        (0..100).for_each(|_| {
            studio.audio().play(SoundShot { position: far, range: 1.0, ..sound.into() })
        });
        studio.hears(1, [0.0; 2]);
    }
    (0..100)
        .for_each(|_| studio.audio().play(SoundShot { position: far, range: 1.0, ..sound.into() }));
    studio.audio().play(sound);
    studio.hears(3, [0.25; 2]);
}

#[test]
fn stereo_keeps_its_sides_and_more_channels_are_averaged() {
    for (frame, expected) in [(&[0.5, -0.25][..], [0.5, -0.25]), (&[0.9, 0.0, 0.0], [0.3; 2])] {
        let mut studio = Studio::new();
        let (channels, samples) = (frame.len() as u16, frame.repeat(8000));
        let sound = studio.assets.add("level", Sound { sample_rate: 8000, channels, samples });
        studio.audio().play(sound);
        studio.hears(1, expected);
    }
}

#[test]
fn only_the_loudest_64_shots_of_a_frame_are_started() {
    let mut studio = Studio::new();
    let sound = studio.sound("level", 1.0, |_| 0.01);
    for volume in [[0.5; 64], [1.0; 64]].concat() {
        studio.audio().play(SoundShot { volume, ..sound.into() });
    }
    studio.hears(2, [0.64; 2]);
}
