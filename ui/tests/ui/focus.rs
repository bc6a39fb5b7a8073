//! Hovering, focusing and clicking buttons.

use filbert_input::InputEvent::*;
use filbert_input::*;
use filbert_scene::*;
use filbert_ui::*;
use glam::vec2;

use super::*;

const DOWN: InputEvent = MouseDown(MouseButton::Left);
const UP: InputEvent = MouseUp(MouseButton::Left);

/// Buttons of 100 by 50 in two rows of three, at the top left.
pub fn keypad() -> (Scene, [Entity; 6]) {
    let mut scene = Scene::on(1);
    let pad = UiNode {
        direction: UiDirection::Row,
        wrap: true,
        size: vec2(300.0, 0.0),
        ..UiNode::default()
    };
    let pad = scene.element(None, pad);
    let buttons = [0; 6].map(|_| {
        let key = scene.element(Some(pad), UiNode { size: vec2(100.0, 50.0), ..UiNode::default() });
        scene.world.insert_one(key, UiButton::default()).unwrap();
        key
    });
    scene.feed(&[MouseMove(vec2(900.0, 600.0))]);
    (scene, buttons)
}

impl Scene {
    /// Runs a frame with these events, and gives the buttons that were clicked.
    pub fn feed(&mut self, events: &[InputEvent]) -> Vec<Entity> {
        events.iter().for_each(|&it| self.world.resource_mut::<Input>().unwrap().apply(it));
        self.frame();
        self.world.events::<UiClick>().iter().map(|click| click.button).collect()
    }

    fn ui(&self) -> &Ui {
        self.world.resource().unwrap()
    }

    fn tap(&mut self, key: Key) -> Option<Entity> {
        self.feed(&[KeyDown(key), KeyUp(key)]);
        self.ui().focused
    }

    fn button(&mut self, entity: Entity) -> &mut UiButton {
        self.world.get_mut(entity).unwrap()
    }
}

#[test]
fn a_click_is_a_press_and_a_release_on_one_button() {
    let (mut scene, keys) = keypad();
    let [first, fifth] = [vec2(99.0, 49.0), vec2(100.0, 50.0)].map(MouseMove);
    assert!(!scene.ui().has_pointer());
    assert_eq!(scene.feed(&[fifth, DOWN]), []);
    let ui = scene.ui();
    assert_eq!([ui.hovered(), ui.pressed(), ui.focused], [Some(keys[4]); 3]);
    assert!(ui.has_pointer());
    assert_eq!(scene.feed(&[UP]), [keys[4]]);
    assert_eq!(scene.feed(&[]), []);

    scene.feed(&[DOWN]);
    scene.feed(&[first]);
    assert_eq!(scene.ui().pressed(), None);
    assert_eq!(scene.feed(&[UP]), []);
    assert_eq!(scene.feed(&[DOWN, UP]), [keys[0]]);
    scene.feed(&[DOWN]);
    assert_eq!([scene.feed(&[UP, DOWN]), scene.feed(&[UP])], [[keys[0]]; 2]);
    scene.button(keys[0]).enabled = false;
    assert_eq!(scene.feed(&[DOWN, UP]), []);
}

#[test]
fn keys_and_gamepads_move_the_focus_and_click() {
    let (mut scene, keys) = keypad();
    assert_eq!(scene.feed(&[KeyDown(Key::Enter), KeyUp(Key::Enter)]), []);
    use Key::{Down, Left, Right, Tab, Up};
    for (key, stop) in [
        (Down, 0),
        (Right, 1),
        (Down, 4),
        (Down, 1),
        (Up, 4),
        (Left, 3),
        (Left, 5),
        (Tab, 0),
        (Tab, 1),
    ] {
        assert_eq!(scene.tap(key), Some(keys[stop]), "{key:?} to {stop}");
    }
    scene.button(keys[0]).focusable = false;
    scene.feed(&[KeyDown(Key::LeftShift)]);
    assert_eq!(scene.tap(Tab), Some(keys[5]));

    scene.button(keys[4]).enabled = false;
    scene.feed(&[GamepadMove(GamepadAxis::LeftX, -1.0)]);
    assert!(matches!(scene.world.events::<UiFocus>(), [only] if only.button == keys[3]));
    assert_eq!(scene.feed(&[GamepadDown(GamepadButton::South)]), []);
    assert_eq!(scene.ui().pressed(), Some(keys[3]));
    assert_eq!(scene.feed(&[GamepadUp(GamepadButton::South)]), [keys[3]]);
}

#[test]
fn a_modal_element_takes_the_focus_and_shuts_out_what_is_behind_it() {
    let (mut scene, keys) = keypad();
    // A key that was held as the dialog opened must not click its button.
    scene.feed(&[KeyDown(Key::Space), MouseMove(vec2(10.0, 10.0))]);
    let dialog = UiNode {
        anchor: UiAnchor::Center,
        size: vec2(80.0, 80.0),
        modal: true,
        ..UiNode::default()
    };
    let (canvas, button) = (
        UiCanvas { order: 1, ..UiCanvas::default() },
        UiButton { autofocus: true, ..UiButton::default() },
    );
    let dialog = scene.world.spawn((dialog, canvas, button));
    assert_eq!(scene.feed(&[KeyUp(Key::Space), DOWN, UP]), []);
    assert_eq!([scene.tap(Key::Up), scene.tap(Key::Tab)], [Some(dialog); 2]);

    scene.world.set_enabled(dialog, false).unwrap();
    scene.feed(&[]);
    assert_eq!(scene.ui().focused, None);
    assert_eq!(scene.feed(&[DOWN, UP]), [keys[0]]);
}

#[test]
fn a_panel_covers_a_button_unless_it_is_its_child() {
    let (mut scene, keys) = keypad();
    let node = UiNode { anchor: UiAnchor::Fill, ..UiNode::default() };
    let cover = scene.world.spawn((node, UiPanel::default()));
    assert_eq!(scene.feed(&[MouseMove(vec2(150.0, 10.0)), DOWN, UP]), []);
    scene.world.set_parent(cover, Some(keys[1]), Keep::Local).unwrap();
    scene.feed(&[DOWN]);
    let held = scene.world.snapshot().unwrap();
    assert_eq!(scene.feed(&[UP]), [keys[1]]);
    scene.world.restore(&held).unwrap();
    assert_eq!(scene.feed(&[UP]), [keys[1]]);
}

/// The middle of a button of the keypad.
fn over(index: usize) -> InputEvent {
    MouseMove(vec2((index % 3 * 100 + 50) as f32, (index / 3 * 50 + 25) as f32))
}

#[test]
fn the_events_of_one_frame_keep_their_order() {
    let (mut scene, keys) = keypad();
    assert_eq!(scene.feed(&[over(0), DOWN, UP, over(1)]), [keys[0]]);
    assert_eq!([scene.ui().hovered(), scene.ui().focused], [Some(keys[1]); 2]);
    assert_eq!(scene.feed(&[DOWN, over(2), UP]), []);
    assert_eq!(scene.feed(&[DOWN, over(0), over(2), UP]), [keys[2]]);
    let clicks = scene.feed(&[over(5), DOWN, UP, DOWN, UP, over(3), DOWN, UP]);
    assert_eq!(clicks, [keys[5], keys[5], keys[3]]);
    let focuses = scene.world.events::<UiFocus>().iter().map(|it| (it.button, it.earlier_clicks));
    assert_eq!(Vec::from_iter(focuses), [(keys[5], 0), (keys[3], 2)]);

    let tap = |key| [KeyDown(key), KeyUp(key)];
    let back = [KeyDown(Key::LeftShift), KeyDown(Key::Tab), KeyUp(Key::Tab), KeyUp(Key::LeftShift)];
    let [enter, right] = [Key::Enter, Key::Right].map(tap);
    let clicks = scene.feed(&[&enter[..], &right, &right, &enter, &back, &enter].concat());
    assert_eq!(clicks, [keys[3], keys[5], keys[4]]);
    assert_eq!(scene.feed(&[DOWN, UP].repeat(300)).len(), 300);
}

#[test]
fn the_same_buttons_are_clicked_however_the_events_fall_into_frames() {
    let mut seed = 7_u32;
    let mut random = move |bound: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) as usize % bound
    };
    let keys = [Key::Enter, Key::Tab, Key::Down, Key::LeftShift];
    let event = |_| match random(9) {
        0 | 1 => over(random(6)),
        2 => DOWN,
        3 => UP,
        4 | 5 => KeyDown(keys[random(4)]),
        6 | 7 => KeyUp(keys[random(4)]),
        _ => [ReleaseAll, UP, DOWN][random(3)],
    };
    // Each move is followed by a key that does nothing, since a frame skips moves that only pass.
    let events = (0..1200).map(event).flat_map(|it| [it, KeyDown(Key::F1), KeyUp(Key::F1)]);
    let events = Vec::from_iter(events);
    let clicks = |per_frame: usize| {
        let (mut scene, _) = keypad();
        Vec::from_iter(events.chunks(per_frame).flat_map(|frame| scene.feed(frame)))
    };
    let expected = clicks(3);
    assert!(expected.len() > 30, "{}", expected.len());
    assert_eq!([clicks(7), clicks(50), clicks(3600)], [&expected[..]; 3]);
}

#[test]
fn losing_the_focus_clicks_nothing() {
    let (mut scene, _) = keypad();
    scene.feed(&[over(0), DOWN, KeyDown(Key::Enter)]);
    assert_eq!(scene.feed(&[ReleaseAll]), []);
    assert_eq!(scene.ui().pressed(), None);
    assert!(scene.world.resource::<Input>().unwrap().was_released(Key::Enter));
}

#[test]
fn the_game_sees_a_click_where_it_was_made() {
    let (mut scene, _) = keypad();
    let away = vec2(900.0, 600.0);
    let seen = |scene: &Scene| {
        (scene.world.resource::<Input>().unwrap().cursor(), scene.ui().has_pointer())
    };
    scene.feed(&[over(0), DOWN, MouseMove(away)]);
    assert_eq!(seen(&scene), (vec2(50.0, 25.0), true));
    scene.feed(&[]);
    assert_eq!(seen(&scene), (away, false));
    scene.feed(&[UP, over(0)]);
    assert_eq!(seen(&scene), (away, false));
}

#[test]
fn a_mouse_that_has_not_been_seen_is_over_nothing() {
    let mut scene = Scene::on(1);
    let node = UiNode { anchor: UiAnchor::TopLeft, size: vec2(80.0, 80.0), ..UiNode::default() };
    let button = scene.world.spawn((node, UiButton::default()));
    scene.feed(&[]);
    assert_eq!((scene.ui().hovered(), scene.ui().has_pointer()), (None, false));
    assert_eq!(scene.feed(&[DOWN, UP]), [button]);
}
