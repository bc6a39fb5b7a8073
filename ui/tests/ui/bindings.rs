//! The UI's script functions and callbacks.

use filbert_ecs::prelude::*;
use filbert_input::InputEvent::{KeyDown, KeyUp, MouseMove};
use filbert_input::Key;
use filbert_scene::Scripts;
use filbert_ui::{UiNode, UiRect};
use glam::vec2;

use crate::focus::keypad;
use crate::rig::scripts::{call, record_callbacks, take_callbacks, targets};

#[test]
fn scripts_are_told_of_focus_and_clicks_in_order_and_clicks_bubble_up() {
    let (mut scene, [first, second, ..]) = keypad();
    let pad = scene.hierarchy().parent(first).unwrap();
    for entity in [pad, first, second] {
        scene.world.insert_one(entity, Scripts::default()).unwrap();
    }
    record_callbacks(&mut scene.world);
    call(&mut scene.world, "Ui.Focused=").with(Some(first)).run();
    scene.feed(&[KeyDown(Key::Enter), KeyUp(Key::Enter), KeyDown(Key::Right)]);

    let received = take_callbacks(&mut scene.world);
    let expected =
        [(first, "OnFocus"), (first, "OnClick"), (pad, "OnButtonClick"), (second, "OnFocus")];
    assert_eq!(targets(&received), expected);
    assert_eq!(received[2].argument::<Entity>(), first);
    assert_eq!(call(&mut scene.world, "Ui.Focused/0").get::<Option<Entity>>(), Some(second));
}

#[test]
fn a_script_sees_the_pointer_and_a_rectangle_that_is_up_to_date() {
    let (mut scene, [first, second, ..]) = keypad();
    assert!(!call(&mut scene.world, "Ui.HasPointer/0").get::<bool>());
    scene.feed(&[MouseMove(vec2(150.0, 25.0))]);
    let world = &mut scene.world;
    assert!(call(world, "Ui.HasPointer/0").get::<bool>());
    assert_eq!(call(world, "Ui.Hovered/0").get::<Option<Entity>>(), Some(second));

    // No frame runs between this change and the calls.
    world.get_mut::<UiNode>(first).unwrap().visible = false;
    let rects =
        [first, second].map(|it| call(world, "UiNode.Rect/0").with(it).get::<Option<UiRect>>());
    assert_eq!(rects, [None, Some(UiRect { min: vec2(0.0, 0.0), size: vec2(100.0, 50.0) })]);
}
