//! Plays the clips of a sprite sheet, and reacts when one ends.
//!
//! The squirrel runs. Space plays its jump once, and then it runs again.
//!
//! `cargo run --example sprite_animation`

use std::process::ExitCode;

use filbert::assets::Assets;
use filbert::prelude::*;
use filbert::scene::{AnimationEvent, AnimationEventKind, Playback};

/// A sheet in Aseprite's JSON format. Its tags, such as "run" and "jump", are the clips.
const SHEET: &str = "../../samples/platformer/sheets/squirrel.json";

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(_: &mut World, schedule: &mut Schedule) {
    schedule.add(Stage::Start, set_up).add(Stage::Update, run_again).add(Stage::Update, jump);
}

fn set_up(assets: Res<Assets>, mut commands: Commands) {
    commands.spawn((Transform::default(), Camera::default()));

    let animation = SpriteAnimation {
        sheet: assets.id_of(SHEET).into(),
        clip: "run".into(),
        // The frames are 144 texels high, so this makes them 4 units high.
        texels_per_unit: 36.0,
        ..SpriteAnimation::default()
    };
    // The animation chooses the picture. The sprite still gives the colour, pivot and flips.
    commands.spawn((Name::new("Squirrel"), Transform::default(), Sprite::default(), animation));
}

fn jump(input: Res<Input>, mut animations: Query<&mut SpriteAnimation>) {
    if input.was_pressed(Key::Space) {
        for animation in animations.iter_mut() {
            animation.playback = Playback::Once;
            animation.play("jump");
        }
    }
}

fn run_again(events: EventReader<AnimationEvent>, mut animations: Query<&mut SpriteAnimation>) {
    for event in events.iter().filter(|event| event.kind == AnimationEventKind::Ended) {
        if let Some(animation) = animations.get_mut(event.entity) {
            animation.playback = Playback::Loop;
            animation.play("run");
        }
    }
}
