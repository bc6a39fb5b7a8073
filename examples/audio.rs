//! Plays music, a one-off sound, and a looping sound that moves from side to side.
//!
//! Space plays the one-off sound, and P pauses the moving one. With no audio device, the game
//! runs the same in silence.
//!
//! `cargo run --example audio`

use std::process::ExitCode;

use filbert::assets::Assets;
use filbert::prelude::*;
use filbert::scene::AssetId;

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(_: &mut World, schedule: &mut Schedule) {
    schedule.add(Stage::Start, set_up).add(Stage::Update, answer_keys);
}

fn sound(assets: &Assets, name: &str) -> AssetId {
    assets.id_of(format!("../../samples/platformer/sounds/{name}.ogg"))
}

fn set_up(assets: Res<Assets>, mut audio: ResMut<Audio>, mut commands: Commands) {
    // Sounds are heard from the entity that has the `AudioListener`.
    commands.spawn((Transform::default(), Camera::default(), AudioListener));

    // Music loops, and plays on when the scene changes. Each group of sounds has its own volume.
    audio.music = sound(&assets, "day").into();
    audio.set_volume(VolumeGroup::Music, 0.3);

    // A source with a range pans and fades as its entity moves.
    let source = AudioSource {
        sound: sound(&assets, "lantern").into(),
        playing: true,
        looping: true,
        range: 10.0,
        ..AudioSource::default()
    };
    let sweep =
        Tween { repeat: Repeat::PingPong, ..Tween::new("Transform.translation.x", 7.0, 4.0) };
    commands.spawn((
        Name::new("Chime"),
        Transform::from_xyz(-7.0, 0.0, 0.0),
        Circle::default(),
        Tweens { list: vec![sweep] },
        source,
    ));
}

fn answer_keys(
    input: Res<Input>,
    assets: Res<Assets>,
    mut audio: ResMut<Audio>,
    mut sources: Query<&mut AudioSource>,
) {
    if input.was_pressed(Key::Space) {
        audio.play(AssetRef::new(sound(&assets, "coin")));
    }
    if input.was_pressed(Key::P) {
        sources.iter_mut().for_each(|source| source.playing = !source.playing);
    }
}
