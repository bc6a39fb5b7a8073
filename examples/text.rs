//! Writes text in the world, with an outline, alignment and wrapping, and changes it every frame.
//!
//! For text that stays in place on the screen, see `UiLabel` in the `ui` example.
//!
//! `cargo run --example text`

use std::process::ExitCode;

use filbert::prelude::*;
use filbert::scene::{TextAlign, TextAnchor};

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Clock>();
    schedule.add(Stage::Start, set_up).add(Stage::Update, show_time);
}

#[derive(Clone, Default, Reflect)]
struct Clock;

fn set_up(mut commands: Commands) {
    commands.spawn((Transform::default(), Camera::default()));

    // The size is in world units, and the outline is a fraction of the size.
    let title = Text {
        size: 2.2,
        color: Color::rgb(1.0, 0.85, 0.4),
        outline: 0.06,
        outline_color: Color::rgb(0.6, 0.2, 0.1),
        align: TextAlign::Center,
        ..Text::new("Filbert")
    };
    // Text stays sharp at any scale or angle.
    let tilted = Transform::from_xyz(0.0, 2.0, 0.0).with_rotation(Quat::from_rotation_z(0.08));
    commands.spawn((tilted, title));

    // To use a font of your own, set `font` to a TrueType or OpenType file in the project.
    let words =
        "The built-in font covers Latin, Ελληνικά and кириллица. Long lines wrap at spaces.";
    let paragraph =
        Text { size: 0.7, wrap_width: 12.0, anchor: TextAnchor::Top, ..Text::new(words) };
    commands.spawn((Transform::from_xyz(-6.0, 0.8, 0.0), paragraph));

    let clock = Text { align: TextAlign::Right, ..Text::default() };
    commands.spawn((Name::new("Clock"), Clock, Transform::from_xyz(8.0, -4.0, 0.0), clock));
}

fn show_time(time: Res<Time>, mut clocks: Query<&mut Text, With<Clock>>) {
    for clock in clocks.iter_mut() {
        clock.text = format!("{:.1} s", time.elapsed());
    }
}
