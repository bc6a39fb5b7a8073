//! The inspector edits a game's own component, which it knows only by reflection.

use filbert::prelude::*;
use filbert::scene::{Curve, Gradient, Scripts};
use filbert_editor::Event;

use super::driver::{Driver, SQUARES, key};
use crate::support::write;

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Turret {
    #[reflect(range = 0.0..=10.0)]
    reach: f32,
    ammo: u8,
    armed: bool,
    mode: Mode,
    limit: Option<i32>,
    bursts: Vec<f32>,
    target: Entity,
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Mode {
    #[default]
    Idle,
    Sweep {
        motto: String,
    },
}

fn with_turret() -> Driver {
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| _ = world.register::<Turret>());
    let mut driver = Driver::start(engine).showing(SQUARES);
    driver.click("entity/Child");
    driver.click("Add component");
    driver.enter("tur");
    driver
}

#[test]
fn every_shape_of_field_can_be_edited_and_undone() {
    let mut driver = with_turret();
    driver.fill("Turret.reach", "2.125");
    driver.fill("Turret.ammo", "12");
    driver.click("Turret.armed");
    driver.click("Turret.mode");
    driver.click("row/Sweep");
    driver.fill("Turret.mode.motto", "no ##pasarán");
    driver.click("Turret.limit");
    driver.fill("Turret.limit.some", "-4");
    driver.click("Turret.bursts.add");
    driver.click("Turret.bursts.add");
    driver.fill("Turret.bursts.1", "0.5");
    driver.click("Turret.bursts.0.remove");
    driver.drag("entity/Red", "Turret.target");
    let expected = Turret {
        reach: 2.125,
        ammo: 12,
        armed: true,
        mode: Mode::Sweep { motto: "no ##pasarán".into() },
        limit: Some(-4),
        bursts: vec![0.5],
        target: driver.entity("Red"),
    };
    assert_eq!(driver.get::<Turret>("Child"), &expected);

    driver.click("Remove Turret");
    assert!(!driver.sees("component/Turret"));
    driver.ctrl(Key::Z);
    assert_eq!(driver.get::<Turret>("Child"), &expected);
    (0..12).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(driver.get::<Turret>("Child"), &Turret::default());
    driver.ctrl(Key::Z);
    assert!(driver.document().is_saved());
}

#[test]
fn typed_numbers_stay_in_range() {
    let mut driver = with_turret();
    driver.fill("Turret.reach", "99");
    driver.fill("Turret.ammo", "300");
    driver.fill("Transform.scale.0", "1e60");
    let turret = driver.get::<Turret>("Child");
    assert_eq!((turret.reach, turret.ammo), (10.0, 255));
    assert_eq!(driver.get::<Transform>("Child").scale, Vec3::ONE);
}

#[test]
fn a_drag_is_one_step() {
    let mut driver = Driver::with(SQUARES);
    driver.click("entity/Red");
    let start = driver.find("Transform.translation.1").centre();
    driver.drag_along(MouseButton::Left, &[0.0, 20.0, 50.0, 100.0].map(|x| start + Vec2::X * x));
    assert_eq!(driver.get::<Transform>("Red").translation, Vec3::new(-2.0, 1.0, 0.0));
    driver.ctrl(Key::Z);
    assert_eq!(driver.get::<Transform>("Red").translation.y, 0.0);
}

#[test]
fn rotations_are_degrees_and_colours_are_hex() {
    let mut driver = Driver::with(SQUARES);
    driver.click("entity/Red");
    driver.fill("Transform.rotation.2", "90");
    assert!((driver.get::<Transform>("Red").rotation * Vec3::X).abs_diff_eq(Vec3::Y, 1e-6));
    driver.fill("Sprite.color", "#3366cc");
    assert!(driver.patch([0x33, 0x66, 0xcc]).is_some());
}

#[test]
fn an_entity_is_switched_off_and_on() {
    let mut driver = Driver::with(SQUARES);
    driver.click("entity/Red");
    for is_drawn in [false, true] {
        driver.click("active");
        assert_eq!(driver.patch([255, 0, 0]).is_some(), is_drawn);
    }
}

#[test]
fn a_long_paste_is_kept_whole_as_one_step() {
    let mut driver = Driver::with("entity 1 { Name: \"\" }");
    let long = "渲染 a frame，フレーム 한 ".repeat(300);
    assert!(long.len() > 10_000);
    let copy = long.clone();
    struct Clipboard(String);
    impl imgui::ClipboardBackend for Clipboard {
        fn get(&mut self) -> Option<String> {
            Some(self.0.clone())
        }
        fn set(&mut self, text: &str) {
            self.0 = text.into();
        }
    }
    driver.screen.editor.set_clipboard(Clipboard(copy));
    driver.click("entity/(unnamed)");
    driver.click("name");
    driver.ctrl(Key::V);
    driver.press(&[Key::Enter]);
    assert_eq!(driver.selected(), Some(long.as_str()));
    driver.ctrl(Key::Z);
    assert_eq!(driver.selected(), Some(""));
}

#[test]
fn a_shortcut_right_after_typing_sees_all_that_was_typed() {
    let mut driver = Driver::with("entity 1 { Name: \"\" }");
    driver.click("entity/(unnamed)");
    driver.click("name");
    let text = |text: &str| Event::Text(text.into());
    let save = [key(Key::LeftControl, true), key(Key::S, true), text("s"), key(Key::S, false)];
    driver.send([text("Quick")].into_iter().chain(save).chain([key(Key::LeftControl, false)]));
    assert!(std::fs::read_to_string(driver.path("main.scene")).unwrap().contains("\"Quick\""));
    assert_eq!(driver.selected(), Some("Quick"));
}

#[test]
fn a_camera_switched_to_perspective_gets_a_usable_lens() {
    let mut driver = Driver::with("entity 1 { Name: \"Eye\", Camera: {} }");
    driver.click("entity/Eye");
    driver.click("Camera.projection");
    driver.click("row/Perspective");
    let lens = driver.get::<Camera>("Eye").projection;
    assert!(matches!(lens, Projection::Perspective { fov_y: 0.1.., near: 0.001.., far: 10.0.. }));
}

#[test]
fn a_field_and_a_component_are_reset() {
    let mut driver = with_turret();
    driver.fill("Turret.reach", "2");
    driver.fill("Turret.ammo", "12");
    driver.choose("label/Turret.reach", "Reset");
    assert_eq!(driver.get::<Turret>("Child"), &Turret { ammo: 12, ..Turret::default() });
    driver.click("More for Transform");
    driver.click("menu/Reset");
    assert_eq!(driver.get::<Transform>("Child"), &Transform::default());
    driver.ctrl(Key::Z);
    assert_eq!(driver.get::<Transform>("Child").translation, Vec3::Y);
}

#[test]
fn an_entity_is_picked_by_search() {
    let mut driver = with_turret();
    driver.click("Turret.target");
    assert_eq!(driver.listed("row/"), ["None", "Child", "Green", "Red"]);
    driver.enter("EEN");
    assert_eq!(driver.get::<Turret>("Child").target, driver.entity("Green"));
    driver.click("Turret.target");
    driver.click("row/None");
    assert_eq!(driver.get::<Turret>("Child").target, Entity::DANGLING);
}

fn select(driver: &mut Driver, first: &str, second: &str) {
    driver.click(&format!("entity/{first}"));
    driver.holding(Key::LeftControl, |driver| driver.click(&format!("entity/{second}")));
}

#[test]
fn many_entities_get_just_the_part_that_is_edited() {
    let mut driver = Driver::with(SQUARES);
    select(&mut driver, "Red", "Green");
    assert_eq!(driver.listed("mixed/"), ["Transform.translation.0", "Sprite.color"]);
    let places = |driver: &Driver| {
        ["Red", "Green"].map(|name| driver.get::<Transform>(name).translation.truncate().to_array())
    };
    driver.fill("Transform.translation.1", "3");
    assert_eq!(places(&driver), [[-2.0, 3.0], [2.0, 3.0]]);
    // The primary one has this value already.
    driver.fill("Transform.translation.0", "2");
    assert_eq!(places(&driver), [[2.0, 3.0]; 2]);
    (0..2).for_each(|_| driver.ctrl(Key::Z));
    assert!(driver.document().is_saved());

    select(&mut driver, "Red", "Child");
    assert_eq!(driver.listed("component/"), ["Transform"]);
    driver.click("Add component");
    driver.enter("sprite");
    assert_eq!(driver.get::<Sprite>("Child"), &Sprite::default());
    assert_eq!(driver.get::<Sprite>("Red").color, Color::rgb(1.0, 0.0, 0.0));
    driver.click("Remove Sprite");
    assert_eq!(driver.document().world().iter::<&Sprite>().count(), 1);
}

#[test]
fn scripts_of_many_entities_keep_their_own_fields() {
    let driver = Driver::start(Engine::new(Pool::serial()));
    let script = "using Filbert; public class Mover : Entity { public Vector2 Way = new(1, 2); }";
    write(&driver.path("Mover.cs"), script);
    let mut driver = driver.showing(
        r#"entity 1 { Name: "A" }
        entity 2 { Name: "B", Scripts: { slots: [{ class: "Mover", fields: { Way: [5, 2] } }] } }"#,
    );
    select(&mut driver, "A", "B");
    driver.click("Add component");
    driver.enter("mover");
    assert_eq!(driver.listed("mixed/"), ["Scripts.slots.0.Way.0"]);
    driver.fill("Scripts.slots.0.Way.1", "9");
    let ways = |driver: &Driver| {
        let saved = |name| driver.get::<Scripts>(name).slots[0].field("Way");
        ["A", "B"].map(|name| saved(name).map(|way| Vec2::from_value(way).unwrap()))
    };
    assert_eq!(ways(&driver), [Some(Vec2::new(1.0, 9.0)), Some(Vec2::new(5.0, 9.0))]);
    driver.choose("label/Scripts.slots.0.Way", "Reset");
    assert_eq!(ways(&driver), [None; 2]);
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Fade {
    size: Curve,
    tint: Gradient,
}

#[test]
fn keys_of_curves_and_gradients_are_added_moved_and_removed() {
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| _ = world.register::<Fade>());
    let mut driver = Driver::start(engine).showing(r#"entity 1 { Name: "It", Fade: {} }"#);
    driver.click("entity/It");
    let [plot, bar] = ["Fade.size", "Fade.tint"].map(|name| driver.find(name));
    let on_plot = |time, value: f32| plot.min + plot.size() * Vec2::new(time, 1.0 - value);
    let on_bar = |time| bar.min + bar.size() * Vec2::new(time, 0.5);
    let fade = |driver: &Driver| driver.get::<Fade>("It").clone();

    driver.click_at(on_plot(0.5, 0.5), MouseButton::Left);
    assert_eq!(fade(&driver).size, Curve::new([(0.0, 1.0), (0.5, 0.5)]));
    // The first key stops at the second key's time, and is dragged past the top of the plot.
    driver
        .drag_along(MouseButton::Left, &[on_plot(0.0, 1.0), on_plot(0.3, 1.5), on_plot(0.9, 2.0)]);
    assert_eq!(fade(&driver).size, Curve::new([(0.5, 2.0), (0.5, 0.5)]));
    driver.ctrl(Key::Z);
    driver.fill("Fade.size.value", "-3");
    driver.click_at(driver.find("Fade.size.1").centre(), MouseButton::Right);
    assert_eq!(fade(&driver).size, Curve::constant(-3.0));

    driver.drag_along(MouseButton::Left, &[on_bar(0.4), on_bar(0.6), on_bar(1.2)]);
    driver.fill("Fade.tint.color", "#ff0000");
    let red = Color::rgb(1.0, 0.0, 0.0);
    assert_eq!(fade(&driver).tint, Gradient::new([(0.0, Color::WHITE), (1.0, red)]));
    (0..2).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(fade(&driver).tint, Gradient::default());
}

#[test]
fn one_entity_that_differs_in_a_large_selection_is_noticed() {
    let entity = |id| match id {
        3 => format!("entity {id} {{ Transform: {{ scale: [1, 5, 1] }}, Sprite: {{}} }}\n"),
        7 => format!("entity {id} {{ Transform: {{}} }}\n"),
        _ => format!("entity {id} {{ Transform: {{}}, Sprite: {{}} }}\n"),
    };
    let mut driver = Driver::with(&String::from_iter((1..=200).map(entity)));
    driver.click("viewport");
    driver.ctrl(Key::A);
    assert_eq!(driver.listed("component/"), ["Transform"]);
    assert_eq!(driver.listed("mixed/"), ["Transform.scale.1"]);
    driver.fill("Transform.scale.1", "2");
    assert!(driver.listed("mixed/").is_empty());
    driver.edit([super::driver::set(20, "Transform", "{ translation: [4, 0, 0] }")]);
    driver.settle();
    assert_eq!(driver.listed("mixed/"), ["Transform.translation.0"]);
}

#[test]
fn maps_tuples_and_durations_are_edited_as_lists_and_structs() {
    #[derive(Clone, Debug, Default, PartialEq, Reflect)]
    struct Purse {
        coins: std::collections::HashMap<String, u8>,
        spot: (f32, char),
        delay: std::time::Duration,
    }
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| _ = world.register::<Purse>());
    let mut driver = Driver::start(engine).showing(r#"entity 1 { Name: "Hero", Purse: {} }"#);
    driver.click("entity/Hero");
    driver.click("Purse.coins.add");
    driver.fill("Purse.coins.0.key", "gold");
    driver.fill("Purse.coins.0.value", "3");
    // The second of these would repeat the empty key, so it changes nothing.
    (0..2).for_each(|_| driver.click("Purse.coins.add"));
    driver.fill("Purse.spot.0", "2.5");
    driver.fill("Purse.spot.1", "x");
    driver.fill("Purse.delay.secs", "4");
    let expected = Purse {
        coins: [("gold".into(), 3), (String::new(), 0)].into(),
        spot: (2.5, 'x'),
        delay: std::time::Duration::from_secs(4),
    };
    assert_eq!(driver.get::<Purse>("Hero"), &expected);
}

#[test]
fn sets_queues_heaps_ranges_and_shared_values_are_edited_too() {
    #[derive(Clone, Default, Reflect)]
    struct Depot {
        seen: std::collections::BTreeSet<u8>,
        queue: std::collections::VecDeque<u8>,
        urgent: std::collections::BinaryHeap<u8>,
        hours: std::ops::Range<u8>,
        motto: std::sync::Arc<String>,
    }
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| _ = world.register::<Depot>());
    let mut driver = Driver::start(engine).showing(r#"entity 1 { Name: "It", Depot: {} }"#);
    driver.click("entity/It");
    for (list, item) in [("seen", "3"), ("queue", "4"), ("urgent", "5")] {
        driver.click(&format!("Depot.{list}.add"));
        driver.fill(&format!("Depot.{list}.0"), item);
    }
    driver.fill("Depot.hours.end", "17");
    driver.fill("Depot.motto", "Soon");
    let Depot { seen, queue, urgent, hours, motto } = driver.get("It");
    assert_eq!([seen.first(), queue.front(), urgent.peek()], [Some(&3), Some(&4), Some(&5)]);
    assert_eq!((hours, motto.as_str()), (&(0..17), "Soon"));
}
