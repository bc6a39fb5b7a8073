//! An app's sounds, from WAV files to mixed samples. The mixer's own tests are in `audio/tests`.

use filbert::prelude::*;
use filbert::scene::{StepKind, kind};
use filbert::{Recording, Speakers};

use super::*;

const RATE: u32 = 48_000;
const FRAME: usize = 800;

struct Studio {
    desk: Desk,
    app: App,
    speakers: Speakers,
}

impl Studio {
    fn new() -> Self {
        let speakers = Speakers::offline(RATE);
        let app = App::new(&Engine::new(Pool::new(2)).with_speakers(speakers.clone()));
        Self { desk: Desk::new(), app, speakers }
    }

    /// Writes a mono WAV file of 8,000 samples a second.
    fn sound(&self, name: &str, seconds: f32, at: impl Fn(f32) -> f32) -> AssetRef<kind::Sound> {
        let count = (seconds * 8000.0) as u32;
        let mut file = b"RIFF".to_vec();
        file.extend((36 + count * 4).to_le_bytes());
        file.extend(b"WAVEfmt ");
        file.extend([16, 0x1_0003, 8000, 32_000, 0x20_0004_u32].map(u32::to_le_bytes).concat());
        file.extend(b"data");
        file.extend((count * 4).to_le_bytes());
        file.extend((0..count).flat_map(|i| at(i as f32 / 8000.0).to_le_bytes()));
        self.desk.write(name, file);
        self.app.engine().assets().id_of(self.desk.path(name)).into()
    }

    fn audio(&mut self) -> &mut Audio {
        self.app.world.resource_mut().unwrap()
    }

    fn source(&mut self, entity: Entity) -> &mut AudioSource {
        self.app.world.get_mut(entity).unwrap()
    }

    fn mix(&self) -> [[f32; 2]; FRAME] {
        let mut samples = [[0.0; 2]; FRAME];
        self.speakers.mix(&mut samples);
        samples
    }

    fn run(&mut self, frames: usize) -> Vec<[f32; 2]> {
        let frame = |_| {
            self.app.frame(Recording::FRAME).unwrap();
            self.mix()
        };
        (0..frames).flat_map(frame).collect()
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
fn a_source_pauses_seeks_loops_and_rewinds() {
    let mut studio = Studio::new();
    // Each sample is its own time.
    let sound = studio.sound("ramp.wav", 0.9, |t| t);
    let source = AudioSource { sound, looping: true, ..Default::default() };
    let entity = studio.app.world.spawn((source,));
    studio.hears(6, [0.1; 2]);
    let early = studio.app.world.snapshot().unwrap();
    studio.source(entity).playing = false;
    studio.hears(30, [0.0; 2]);
    studio.source(entity).playing = true;
    studio.hears(6, [0.2; 2]);
    studio.source(entity).time = 0.7;
    studio.hears(6, [0.8; 2]);
    studio.hears(24, [0.3; 2]);
    studio.app.world.restore(&early).unwrap();
    studio.hears(6, [0.2; 2]);

    studio.app.set_sound_paused(true);
    assert_eq!([studio.mix(), studio.mix()][1], [[0.0; 2]; FRAME]);
    studio.app.set_sound_paused(false);
    assert!(studio.run(6).last().unwrap()[0] > 0.29);
    studio.app = App::new(studio.app.engine());
    studio.hears(2, [0.0; 2]);
}

#[test]
fn bad_numbers_and_files_spoil_no_other_sound_and_speakers_change_no_state() {
    let mut studio = Studio::new();
    let mut silent = App::new(&Engine::new(Pool::new(1)));
    let (sound, hush) = (studio.sound("a.wav", 1.0, |_| 0.4), studio.sound("b.wav", 0.1, |_| 0.0));
    studio.desk.write("broken.wav", "RIFF");
    let assets = [studio.app.engine().assets().clone(), silent.engine().assets().clone()];
    let id = |name| assets.each_ref().map(|it| it.id_of(studio.desk.path(name)))[0].into();
    let (broken, _, _) = (id("broken.wav"), id("a.wav"), id("b.wav"));
    let good = AudioSource { sound, ..Default::default() };
    let mut sources = vec![good, AudioSource { sound: broken, looping: true, ..good }];
    for bad in [f32::NAN, f32::INFINITY, -1.0] {
        for looping in [false, true] {
            let quiet = AudioSource { sound: hush, looping, ..good };
            sources.push(AudioSource { volume: bad, range: bad, ..quiet });
            sources.push(AudioSource { pitch: bad, ..quiet });
            sources.push(AudioSource { time: bad.into(), ..quiet });
        }
    }
    for world in [&mut studio.app.world, &mut silent.world] {
        world.spawn_batch(sources.iter().map(|&source| (source,)));
        world.resource_mut::<Audio>().unwrap().play(broken);
    }
    studio.hears(10, [0.4; 2]);
    (0..10).for_each(|_| silent.frame(Recording::FRAME).unwrap());
    assert_eq!(studio.app.world.state_hash().unwrap(), silent.world.state_hash().unwrap());
}

#[test]
fn a_frame_that_is_run_again_is_heard_only_if_it_is_watched() {
    for (kind, level) in [(StepKind::Repeated, 0.0), (StepKind::Replayed, 0.25)] {
        let mut studio = Studio::new();
        let sound = studio.sound("hum.wav", 2.0, |_| 0.25);
        studio.audio().play(sound);
        studio.app.frame_as(kind, Vec::new(), Recording::FRAME).unwrap();
        studio.hears(3, [level; 2]);
    }
}
