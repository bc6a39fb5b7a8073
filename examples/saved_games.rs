//! Keeps a score between runs. Space adds a point, and Backspace deletes the saved game.
//!
//! The file goes in the player's data folder. The example prints where that is.
//!
//! `cargo run --example saved_games`

use std::process::ExitCode;

use filbert::assets::Assets;
use filbert::prelude::*;
use filbert::scene::{Effects, TextAlign};
use filbert::{Error, Saves};

const FILE: &str = "score";

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Score>();
    schedule.add(Stage::Start, open_saves).add(Stage::Start, load);
    schedule.add(Stage::Update, play);
}

#[derive(Clone, Default, Reflect)]
struct Score(u32);

fn open_saves(world: &mut World) -> Result<(), Error> {
    let assets = world.resource::<Assets>().expect("the engine adds this resource");
    let saves = Saves::of_project(assets.project())?;
    println!("saved games are in {}", saves.folder().display());
    // A transient resource is not part of the game's state, so snapshots leave it out.
    world.insert_transient(saves);
    Ok(())
}

fn load(
    saves: Res<Saves>,
    mut effects: ResMut<Effects>,
    mut commands: Commands,
) -> Result<(), Error> {
    // `in_step` makes file access safe to rewind and replay. A frame that runs again reads what
    // it read the first time, and writes nothing.
    let bytes = saves.in_step(&mut effects).read(FILE)?.unwrap_or_default();
    // A missing or damaged file gives a new game.
    let score = String::from_utf8_lossy(&bytes).parse().unwrap_or(0);

    let label = Text { align: TextAlign::Center, ..Text::default() };
    commands.spawn((Name::new("Score"), Score(score), Transform::default(), label));
    commands.spawn((Transform::default(), Camera::default()));
    Ok(())
}

fn play(
    input: Res<Input>,
    saves: Res<Saves>,
    mut effects: ResMut<Effects>,
    mut scores: Query<(&mut Score, &mut Text)>,
) -> Result<(), Error> {
    let mut saves = saves.in_step(&mut effects);
    for (Score(score), label) in scores.iter_mut() {
        if input.was_pressed(Key::Space) {
            *score += 1;
            saves.write(FILE, score.to_string().as_bytes())?;
        } else if input.was_pressed(Key::Backspace) {
            *score = 0;
            saves.delete(FILE)?;
        }
        label.text = format!("Score: {score}");
    }
    Ok(())
}
