//! The script functions for actions, gamepads, keys and the mouse.

use filbert_input::InputEvent::{GamepadMove, KeyDown, KeyUp, MouseMove};
use filbert_input::{GamepadAxis, GamepadButton, Input, InputEvent, Key};
use filbert_scene::Camera;
use filbert_scene::script_api::ScriptApi;
use glam::{Vec2, vec2};

use crate::rig::Scene;
use crate::rig::scripts::{Call, call};

fn frame_with(scene: &mut Scene, events: &[InputEvent]) {
    let input = scene.world.resource_mut::<Input>().unwrap();
    events.iter().for_each(|&event| input.apply(event));
    scene.frame();
}

fn bind<'w>(scene: &'w mut Scene, name: &str, controls: &str, opposite: &str) -> Call<'w> {
    call(&mut scene.world, "Actions.Bind/3").with_text(name).with_text(controls).with_text(opposite)
}

#[test]
fn a_script_binds_an_action_and_reads_it() {
    let mut scene = Scene::on(1);
    bind(&mut scene, "move", "D, GamepadLeftStickRight", "a").run();
    for (events, value, was_pressed) in [
        (&[KeyDown(Key::A)][..], -1.0, true),
        (&[], -1.0, false),
        (&[KeyUp(Key::A), GamepadMove(GamepadAxis::LeftX, 0.75)], 0.75, true),
    ] {
        frame_with(&mut scene, events);
        let world = &mut scene.world;
        assert_eq!(call(world, "Actions.Value/1").with_text("move").get::<f32>(), value);
        assert_eq!(
            call(world, "Actions.WasPressed/1").with_text("move").get::<bool>(),
            was_pressed
        );
    }
    let world = &mut scene.world;
    assert_eq!(call(world, "Gamepad.Axis/1").with(GamepadAxis::LeftX).get::<f32>(), 0.75);
    assert!(call(world, "Gamepad.IsDown/1").with(GamepadButton::LeftStickRight).get::<bool>());
}

#[test]
fn an_unknown_name_is_refused_with_the_known_ones() {
    let mut scene = Scene::on(1);
    bind(&mut scene, "jump", "Space", "").run();
    assert!(bind(&mut scene, "duck", "S, Spcae", "").refusal().contains("\"Spcae\""));
    assert_eq!(bind(&mut scene, "", "S", "").refusal(), "An action needs a name.");
    let refusal = call(&mut scene.world, "Actions.IsDown/1").with_text("duck").refusal();
    assert!(refusal.ends_with("no action called \"duck\"; they have jump."), "{refusal}");
}

#[test]
fn each_keys_state_has_a_bit_for_down_pressed_and_released() {
    let mut scene = Scene::on(1);
    frame_with(&mut scene, &[KeyDown(Key::A), KeyDown(Key::B)]);
    frame_with(&mut scene, &[KeyUp(Key::B), KeyDown(Key::Menu)]);
    let mut states = [0; 512];
    ScriptApi::read_keys(&scene.world, &mut states);
    let found = [Key::A, Key::B, Key::Menu, Key::C].map(|key| states[usize::from(key.code())]);
    assert_eq!(found, [0b001, 0b100, 0b011, 0]);
}

#[test]
fn the_mouse_has_a_world_position_only_through_a_camera() {
    let mut scene = Scene::on(1);
    frame_with(&mut scene, &[MouseMove(vec2(640.0, 0.0))]);
    let world = &mut scene.world;
    assert_eq!(call(world, "Screen.MouseInWorld/0").get::<Option<Vec2>>(), None);
    world.spawn((Camera::default(),));
    assert_eq!(call(world, "Screen.MouseInWorld/0").get::<Option<Vec2>>(), Some(vec2(0.0, 5.0)));
}
