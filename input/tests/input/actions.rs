//! Actions and gamepads.

use filbert_ecs::prelude::*;
use filbert_input::InputEvent::{GamepadDown, GamepadMove, GamepadUp, KeyDown, KeyUp, ReleaseAll};
use filbert_input::{Control, GamepadAxis, GamepadButton, Input, InputAction, Key};

use crate::rig::{Scene, pass};

fn action(name: &str, controls: &[Control], opposite: &[Control]) -> InputAction {
    InputAction { name: name.into(), controls: controls.into(), opposite: opposite.into() }
}

#[test]
fn each_press_of_an_action_reaches_one_frame_and_one_step() {
    fn count<const STAGE: usize>(input: Res<Input>, mut jumps: ResMut<[u32; 2]>) {
        jumps[STAGE] += u32::from(input.was_pressed(input.action("jump").unwrap()));
    }
    let mut scene = Scene::on(2);
    scene.world.insert_resource([0u32; 2]);
    scene.schedule.add(Stage::FixedUpdate, count::<0>).add(Stage::Update, count::<1>);
    let (key, pad) = (Key::Space, GamepadButton::South);
    let jump = action("jump", &[Control::Key(key), Control::Gamepad(pad)], &[]);
    scene.world.resource_mut::<Input>().unwrap().bind(jump);
    for (events, steps, jumps) in [
        (&[KeyDown(key), KeyUp(key)][..], 0, [0, 1]),
        (&[GamepadDown(pad)], 3, [2, 2]),
        // A second control, while the first is held, is no new press.
        (&[KeyDown(key)], 1, [2, 2]),
        (&[GamepadUp(pad), GamepadDown(pad)], 1, [2, 2]),
        (&[ReleaseAll, KeyDown(key)], 3, [3, 3]),
    ] {
        let input = scene.world.resource_mut::<Input>().unwrap();
        events.iter().for_each(|&event| input.apply(event));
        pass(&mut scene, f64::from(steps) / 60.0);
        assert_eq!(scene.world.resource::<[u32; 2]>(), Some(&jumps), "{events:?}");
    }
}

#[test]
fn an_axis_takes_keys_and_a_stick_alike() {
    let mut input = Input::default();
    let right = [Control::Key(Key::D), Control::Gamepad(GamepadButton::LeftStickRight)];
    let left = [Control::Key(Key::A), Control::Gamepad(GamepadButton::LeftStickLeft)];
    input.bind(action("walk", &right, &left));
    let walk = input.action("walk").unwrap();
    let stick = |to| GamepadMove(GamepadAxis::LeftX, to);
    for (event, value, is_down) in [
        (KeyDown(Key::A), -1.0, true),
        (KeyDown(Key::D), 0.0, true),
        (ReleaseAll, 0.0, false),
        (stick(-0.45), -0.45, false),
        (stick(-0.55), -0.55, true),
        (stick(-0.45), -0.45, true),
        (stick(0.25), 0.25, false),
        (stick(7.0), 1.0, true),
        (stick(f32::NAN), 0.0, false),
    ] {
        input.apply(event);
        assert_eq!((input.value(walk), input.is_down(walk)), (value, is_down), "{event:?}");
    }

    input.apply(KeyDown(Key::L));
    input.bind(action("walk", &[Control::Key(Key::L)], &[]));
    assert_eq!((input.value(walk), input.is_down(walk)), (1.0, true));
    assert_eq!(input.action("run"), None);
}
