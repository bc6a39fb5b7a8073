//! Animates fields with tweens, and starts a second tween when the first ends.
//!
//! Four balls cross the screen with different easing, and each turns green when it arrives.
//!
//! `cargo run --example tweens`

use std::process::ExitCode;

use filbert::prelude::*;
use filbert::scene::TweenError;

/// A tween names its field by the component's name and a path. Any reflected number, vector,
/// colour or rotation can be tweened, in your own components too.
const X: &str = "Transform.translation.x";

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(_: &mut World, schedule: &mut Schedule) {
    schedule.add(Stage::Start, set_up).add(Stage::Update, turn_green_on_arrival);
}

/// A system that takes `&mut World` changes the world at once, with no commands.
fn set_up(world: &mut World) -> Result<(), TweenError> {
    world.spawn((Transform::default(), Camera::default()));

    let rows =
        [(3.0, Ease::Linear), (1.0, Ease::CubicIn), (-1.0, Ease::BackOut), (-3.0, Ease::BounceOut)];
    for (y, ease) in rows {
        let name = format!("{ease:?}");
        let label = Text { size: 0.5, ..Text::new(&name) };
        world.spawn((Transform::from_xyz(-8.0, y - 0.2, 0.0), label));

        let start = Transform::from_xyz(-4.0, y, 0.0);
        let ball = world.spawn((Name::new(name), start, Circle::default()));
        // The ball goes from where it is now to X = 6, in 2 seconds.
        Tween { ease, ..Tween::new(X, 6.0, 2.0) }.start(world, ball)?;
    }
    Ok(())
}

fn turn_green_on_arrival(ended: EventReader<TweenEnded>, mut commands: Commands) {
    for event in ended.iter().filter(|event| event.field == X) {
        let (ball, fade) =
            (event.entity, Tween::new("Circle.color", Color::rgb(0.0, 1.0, 0.5), 0.5));
        commands.queue(move |world: &mut World| fade.start(world, ball));
    }
}
