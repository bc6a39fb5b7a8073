//! The editor survives random input.

use filbert::assets::Scene;
use filbert::prelude::*;
use filbert_editor::{Action, Event};

use super::driver::{Driver, SQUARES, key};
use crate::support::write;

const PLAIN: &[Key] = {
    use Key::*;
    &[Delete, Enter, Escape, Tab, Down, Up, Left, Right, F, F2, W, E, R, X, S, C, D3, D2, T, K, D0]
};
const WITH_CTRL: &[Key] = {
    use Key::*;
    &[Z, Y, P, S, A, C, X, V, D, E, M, K, Comma, Period]
};
const CART: &str = r#"filbert scene 1
entity 1 { Name: "Cart", Transform: {}, Sprite: {}, RigidBody: { kind: Dynamic }, BoxCollider: {} }
entity 2 parent 1 { Name: "Wheel", Transform: {} }
end"#;
const MORE: &str = r#"
entity 4 from asset("cart.prefab") { Sprite: { color: [0, 1, 1, 1] } }
entity 5 { Name: "Ground", Transform: {}, Terrain: {} }
"#;

#[test]
fn random_clicks_drags_and_keys_break_nothing() {
    let mut driver = Driver::with(SQUARES);
    let mut state = 7u64;
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mut scenes = std::collections::HashSet::new();
    for round in 0..800 {
        if round % 20 == 0 {
            driver.press(&[Key::Escape]);
            write(&driver.path("cart.prefab"), CART);
            driver = driver.showing(&format!("{SQUARES}{MORE}"));
            let closed_at_first = ["Tiles", "Sheet slicer", "Profiler", "Project settings"];
            if let Some(title) = closed_at_first.get(round / 20 % 6) {
                driver.click("menu/View");
                if driver.sees(&format!("menu/{title}")) {
                    driver.click(&format!("menu/{title}"));
                }
            }
            let entity = ["entity/Green", "entity/Cart", "entity/Ground"][below(3)];
            if driver.sees(entity) {
                driver.click(entity);
            }
            if below(2) == 0 {
                driver.ask(Action::Play);
            }
        }
        // A path dialog could wander out of the test's folder.
        if driver.sees("path") {
            driver.press(&[Key::Escape]);
        }
        // Other tests' messages must not change what this one does.
        let mut widget_names = driver.screen.widget_names();
        widget_names.retain(|name| !name.starts_with("console/"));
        let [from, to] = [(); 2].map(|()| match widget_names.get(below(widget_names.len() + 8)) {
            Some(name) => driver.find(name).centre(),
            None => Vec2::new(below(1280) as f32, below(720) as f32),
        });
        let button =
            [MouseButton::Left, MouseButton::Left, MouseButton::Left, MouseButton::Right][below(4)];
        let (down, up) = (Event::Button(button, true), Event::Button(button, false));
        let any = PLAIN[below(PLAIN.len())];
        let handle = driver.selected_place().unwrap_or(from) + Vec2::X * below(90) as f32;
        match below(13) {
            0 => driver.send([key(any, true), key(any, false)]),
            1 | 7 => driver.ctrl(WITH_CTRL[below(WITH_CTRL.len())]),
            2 => driver.send([Event::Text(["1e999", "##", "-3", "é", "0"][below(5)].into())]),
            3 | 4 => driver.send([Event::Pointer(from), down, Event::Pointer(to), up]),
            5 => driver.drag_along(MouseButton::Left, &[handle, from, to]),
            6 => driver.holding([Key::LeftShift, Key::LeftControl][below(2)], |driver| {
                driver.send([Event::Pointer(from), down, up]);
            }),
            _ => driver.send([Event::Pointer(from), down, up]),
        }
        scenes.insert(Scene::capture(driver.document().world()).to_text());
    }
    driver.screen.picture().unwrap();
    assert!(scenes.len() > 10, "the test hardly edited anything: {} scenes", scenes.len());
}
