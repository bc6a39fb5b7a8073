//! Shortcuts follow the keyboard's layout, and the camera's fly keys follow physical positions.

use filbert::prelude::*;
use filbert_editor::{Event, Modifiers};

use super::desktop::Desktop;
use super::driver::{Driver, SQUARES, key};
use crate::support::Xvfb;

/// X11's numbers for keys, named by their places on a US keyboard.
const CTRL: &str = "37";
const CAPS_LOCK: &str = "66";
const SUPER: &str = "133";
const DELETE: &str = "119";
const Q: &str = "24";
const W: &str = "25";
const A: &str = "38";
const Z: &str = "52";
const X: &str = "53";
const SLASH: &str = "61";
const LEFT_BRACKET: &str = "34";

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn shortcuts_follow_the_layout() {
    let twin = Driver::with(SQUARES);
    let (row, scene) = (twin.find("entity/Red").centre(), twin.path("main.scene"));
    // Each layout lists keys that must not quit, keys that undo, and keys that quit.
    for (layout, idle, undo, quit) in [
        ("us -option ctrl:nocaps", [SUPER, Q], [CAPS_LOCK, Z], [CAPS_LOCK, Q]),
        ("us -option ctrl:swapcaps", [CTRL, Q], [CAPS_LOCK, Z], [CAPS_LOCK, Q]),
        ("us -variant dvorak", [CTRL, Q], [CTRL, SLASH], [CTRL, X]),
        ("fr", [CTRL, LEFT_BRACKET], [CTRL, W], [CTRL, A]),
        ("ru", [SUPER, Q], [CTRL, Z], [CTRL, Q]),
        ("gr", [SUPER, Q], [CTRL, Z], [CTRL, Q]),
    ] {
        let x = Xvfb::start();
        // The first key from xdotool resets the layout.
        x.xdotool(&["key", CTRL]);
        x.set_layout(layout);
        let press = |[a, b]: [&str; 2]| x.xdotool(&["keydown", a, "key", b, "keyup", a]);
        let mut desktop = Desktop::open(&x, &scene, "main.scene");
        press(idle);
        desktop.click(row);
        x.xdotool(&["key", DELETE]);
        desktop.wait_for_title("main.scene* ");
        press(undo);
        desktop.wait_for_title("main.scene - ");
        press(quit);
        assert!(desktop.process.status().success(), "{layout}");
    }
}

#[test]
fn the_fly_keys_go_by_their_places() {
    let mut driver = Driver::with(SQUARES);
    driver.press(&[Key::D3]);
    let centre = driver.find("viewport").centre();
    driver.send([Event::Pointer(centre), Event::Button(MouseButton::Right, true)]);
    let before = driver.place(0.0, 0.0);
    // On a French keyboard, the key for going left says Q.
    driver.send([Event::Key { place: Key::A, printed: Key::Q, down: true }]);
    let moved = driver.place(0.0, 0.0) - before;
    assert!(moved.x > 5.0 && moved.y.abs() < 0.5, "{moved}");
    // The layout may change while a key is down.
    driver.send([key(Key::A, false)]);
    let stopped = driver.place(0.0, 0.0);
    driver.frames(3);
    assert_eq!(driver.place(0.0, 0.0), stopped);
}

#[test]
fn no_modifier_outlasts_the_focus() {
    let mut driver = Driver::with(SQUARES);
    driver.click("entity/Red");
    let ctrl = Event::Modifiers(Modifiers { ctrl: true, ..Modifiers::default() });
    driver.send([ctrl, Event::FocusLost, Event::FocusGained]);
    driver.click("entity/Green");
    assert_eq!(driver.all_selected(), ["Green"]);
}
