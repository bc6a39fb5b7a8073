//! Reads a named action, a key and the mouse.
//!
//! A and D, or a gamepad's left stick, move the ball. A click puts it under the pointer, and
//! Escape quits.
//!
//! `cargo run --example input`

use std::process::ExitCode;

use filbert::prelude::*;
use filbert::scene::{Control, InputAction, Screen};

/// Units a second.
const SPEED: f32 = 6.0;

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Ball>();
    schedule.add(Stage::Start, set_up);
    schedule.add(Stage::Update, walk).add(Stage::Update, go_to_click).add(Stage::Update, quit);
}

#[derive(Clone, Default, Reflect)]
struct Ball;

fn set_up(mut input: ResMut<Input>, mut commands: Commands) {
    // An action gives one name to several controls. A project file can list actions too.
    input.bind(InputAction {
        name: "walk".into(),
        controls: vec![Control::Key(Key::D), Control::Gamepad(GamepadButton::LeftStickRight)],
        opposite: vec![Control::Key(Key::A), Control::Gamepad(GamepadButton::LeftStickLeft)],
    });
    commands.spawn((Transform::default(), Camera::default()));
    commands.spawn((Name::new("Ball"), Ball, Transform::default(), Circle::default()));
}

fn walk(input: Res<Input>, time: Res<Time>, mut balls: Query<&mut Transform, With<Ball>>) {
    // An action's value runs from -1, for its `opposite` controls, to 1.
    let direction = input.action("walk").map_or(0.0, |walk| input.value(walk));
    for ball in balls.iter_mut() {
        ball.translation.x += direction * SPEED * time.delta();
    }
}

fn go_to_click(
    input: Res<Input>,
    screen: Res<Screen>,
    cameras: Query<(&Camera, &WorldTransform)>,
    mut balls: Query<&mut Transform, With<Ball>>,
) {
    // `was_pressed` is true for one frame. `is_down` is true until the button is released.
    if !input.was_pressed(MouseButton::Left) {
        return;
    }
    // The cursor is in pixels. The camera's view converts it to a point on the plane Z = 0.
    let Some((camera, transform)) = cameras.single() else { return };
    if let Some(point) = camera.view(transform.0, screen.size).screen_to_world(input.cursor(), 0.0)
    {
        balls.iter_mut().for_each(|ball| ball.translation = point);
    }
}

fn quit(input: Res<Input>, mut director: ResMut<Director>) {
    if input.was_pressed(Key::Escape) {
        director.quit();
    }
}
