//! The hierarchy, and the commands that work on the selection.

use filbert::assets::PrefabLink;
use filbert::prelude::*;
use filbert::scene::Inactive;
use filbert_editor::Event;

use super::driver::{Driver, SQUARES};
use crate::support::write;

const LETTERS: &str = r#"
entity 1 { Name: "a" } entity 2 { Name: "b" } entity 3 { Name: "c" } entity 4 { Name: "d" }
"#;

#[test]
fn entities_are_created_deleted_and_brought_back() {
    let mut driver = Driver::with(SQUARES);
    let start = driver.text();
    driver.click("Create an entity");
    driver.click("row/Cube");
    assert_eq!(driver.selected(), Some("Cube"));
    assert_eq!(driver.get::<MeshRenderer>("Cube").mesh, Mesh::Cube);

    driver.click("entity/Green");
    driver.press(&[Key::Delete]);
    assert_eq!(driver.listed("entity/"), ["Red", "Cube"]);
    driver.ctrl(Key::Z);
    assert_eq!(driver.listed("entity/"), ["Red", "Green", "Child", "Cube"]);
    driver.ctrl(Key::Z);
    assert_eq!(driver.text(), start);
    driver.ctrl(Key::Y);
    assert!(driver.sees("entity/Cube"));

    driver.click_at(driver.find("entity/Red").centre(), MouseButton::Right);
    driver.click("menu/Delete");
    assert_eq!(driver.listed("entity/"), ["Green", "Child", "Cube"]);
}

#[test]
fn the_tree_folds_and_is_searched() {
    let mut driver = Driver::with(SQUARES);
    driver.click_at(driver.find("entity/Green").min + 11.0, MouseButton::Left);
    assert_eq!(driver.listed("entity/"), ["Red", "Green"]);
    driver.fill("search entities", "CHI");
    assert_eq!(driver.listed("entity/"), ["Child"]);
}

#[test]
fn dragging_reparents_in_place_but_never_makes_a_loop() {
    let mut driver = Driver::with(SQUARES);
    driver.drag("entity/Red", "entity/Child");
    assert_eq!(driver.listed("entity/"), ["Green", "Child", "Red"]);
    assert_eq!(driver.get::<Transform>("Red").translation, Vec3::new(-4.0, -1.0, 0.0));
    let nested = driver.text();
    driver.drag("entity/Green", "entity/Red");
    assert_eq!(driver.text(), nested);
    driver.drag("entity/Red", "hierarchy background");
    assert_eq!(driver.get::<Transform>("Red").translation, Vec3::new(-2.0, 0.0, 0.0));
}

#[test]
fn names_stay_text() {
    // The first two would look alike if imgui took them as labels. The last two would look alike if
    // the font lacked their glyphs.
    let names = ["a##1", "a##2", "", "%s%n", "渲", "帧"];
    let entity = |(id, name)| format!("entity {} {{ Name: \"{name}\" }}\n", id + 1);
    let mut driver = Driver::with(&names.iter().enumerate().map(entity).collect::<String>());
    let rows = driver.listed("entity/");
    assert_eq!(rows.len(), names.len());
    let picture = driver.screen.picture().unwrap();
    let mut looks = std::collections::HashSet::new();
    for row in &rows {
        let corner = driver.find(&format!("entity/{row}")).min.as_uvec2();
        let pixels = (0..20).flat_map(|y| (0..120).map(move |x| (corner.x + x, corner.y + y)));
        let look: Vec<_> = pixels.map(|(x, y)| picture.pixel(x, y)).collect();
        assert!(looks.insert(look), "{row} looks like another row");
    }
    for (row, name) in rows.iter().zip(names) {
        driver.click(&format!("entity/{row}"));
        assert_eq!(driver.selected(), Some(name));
    }
}

#[test]
fn only_the_rows_in_sight_are_drawn() {
    let entities = (1..=2000).map(|id| format!("entity {id} {{ Name: \"e{id}\" }}\n"));
    let mut driver = Driver::with(&entities.collect::<String>());
    assert!(driver.listed("entity/").len() < 40);
    driver.send([Event::Pointer(driver.find("entity/e3").centre()), Event::Wheel(Vec2::Y * -1e4)]);
    assert!(driver.sees("entity/e2000"));
}

#[test]
fn ctrl_and_shift_select_many_which_are_disabled_and_deleted_as_one_step() {
    let mut driver = Driver::with(LETTERS);
    let start = driver.text();
    driver.click("entity/d");
    driver.holding(Key::LeftShift, |driver| driver.click("entity/b"));
    assert_eq!(driver.all_selected(), ["c", "d", "b"]);
    driver.holding(Key::LeftControl, |driver| driver.click("entity/c"));
    assert_eq!(driver.all_selected(), ["d", "b"]);

    let disabled = |driver: &Driver| driver.text().matches("Inactive").count();
    driver.click("eye/d");
    assert_eq!(disabled(&driver), 2);
    driver.ctrl(Key::E);
    assert_eq!(disabled(&driver), 0);
    driver.click("eye/a");
    assert!(
        driver.document().world().has::<Inactive>(driver.entity("a")) && disabled(&driver) == 1
    );
    driver.press(&[Key::Delete]);
    assert_eq!(driver.listed("entity/"), ["a", "c"]);
    (0..4).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(driver.text(), start);
    driver.ctrl(Key::A);
    assert_eq!(driver.all_selected(), ["a", "b", "c", "d"]);
}

#[test]
fn the_arrow_keys_walk_and_fold() {
    let mut driver = Driver::with(SQUARES);
    driver.click("entity/Red");
    driver.press(&[Key::Down]);
    driver.press(&[Key::LeftShift, Key::Down]);
    assert_eq!(driver.all_selected(), ["Green", "Child"]);
    driver.press(&[Key::Left]);
    driver.press(&[Key::Left]);
    assert_eq!((driver.selected(), driver.sees("entity/Child")), (Some("Green"), false));
    driver.press(&[Key::Right]);
    assert!(driver.sees("entity/Child"));
}

#[test]
fn dropping_between_rows_reorders() {
    let mut driver = Driver::with(LETTERS);
    let mut drop = |selected: &[&str], on: &str, height: f32| {
        driver.click("hierarchy background");
        for name in selected {
            driver.holding(Key::LeftControl, |driver| driver.click(&format!("entity/{name}")));
        }
        let [from, to] = [selected[0], on].map(|name| driver.find(&format!("entity/{name}")));
        let to = to.min + to.size() * Vec2::new(0.5, height);
        driver.drag_along(MouseButton::Left, &[from.centre(), to]);
        (driver.listed("entity/").concat(), driver.document().is_saved())
    };
    assert_eq!(drop(&["b"], "c", 0.1), ("abcd".into(), true), "it was there already");
    assert_eq!(drop(&["a"], "c", 0.9).0, "bcad");
    assert_eq!(drop(&["d", "b"], "a", 0.1).0, "cbda");
    assert_eq!(drop(&["c", "a"], "d", 0.1).0, "bcad");
    assert!(!driver.text().contains("parent"));
    (0..3).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(
        (driver.listed("entity/").concat(), driver.document().is_saved()),
        ("abcd".into(), true)
    );
}

#[test]
fn a_rename_takes_long_chinese_text_as_one_step_and_escape_drops_it() {
    let mut driver = Driver::with(LETTERS);
    let long = "渲染 frame ##%s 帧".repeat(600);
    driver.click("entity/b");
    driver.press(&[Key::F2]);
    driver.send([Event::Text("no".into())]);
    driver.press(&[Key::Escape]);
    assert!(driver.document().is_saved() && !driver.sees("rename"));

    driver.press(&[Key::F2]);
    driver.send([Event::Text(long.clone())]);
    driver.ctrl(Key::A);
    driver.ctrl(Key::X);
    driver.ctrl(Key::V);
    driver.press(&[Key::Enter]);
    assert_eq!(driver.selected(), Some(long.as_str()));
    assert_eq!(driver.listed("entity/").len(), 4, "the field's keys are its own");
    driver.ctrl(Key::Z);
    assert!(driver.selected() == Some("b") && driver.document().is_saved());
}

#[derive(Clone, Default, Reflect)]
struct Aim {
    at: Entity,
}

#[test]
fn copies_refer_to_copies_and_several_pastes_undo_and_redo_to_the_byte() {
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| _ = world.register::<Aim>());
    let mut driver = Driver::start(engine).showing(
        r#"entity 1 { Name: "a", Aim: { at: entity(3) }, Mystery: { x: 1 } }
           entity 2 { Name: "b" }
           entity 3 parent 2 { Name: "c", Aim: { at: entity(2) } }"#,
    );
    let start = driver.text();
    let check_copies = |driver: &Driver| {
        let (world, copies) = (driver.document().world(), driver.selected_entities());
        let aim = |entity| world.get::<Aim>(entity).unwrap().at;
        assert_eq!(driver.all_selected(), ["a", "c"]);
        assert!(copies.iter().all(|&copy| world.get::<StableId>(copy).unwrap().0 > 3));
        assert_eq!(aim(copies[0]), copies[1]);
        assert_eq!(world.get(aim(copies[1])), Some(&StableId(2)), "what was not copied is shared");
    };
    driver.click("entity/a");
    driver.holding(Key::LeftControl, |driver| driver.click("entity/c"));
    driver.ctrl(Key::C);
    driver.ctrl(Key::D);
    check_copies(&driver);
    assert_eq!(driver.listed("entity/").concat(), "abcca");
    driver.click("hierarchy background");
    for _ in 0..2 {
        driver.ctrl(Key::V);
        check_copies(&driver);
    }
    let end = driver.text();
    assert_eq!(
        (driver.listed("entity/").concat(), end.matches("Mystery").count()),
        ("abccaacac".into(), 4)
    );
    (0..3).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(driver.text(), start);
    (0..3).for_each(|_| driver.ctrl(Key::Y));
    assert_eq!(driver.text(), end);
}

#[test]
fn an_instance_cut_from_one_scene_is_still_one_in_another_and_other_text_pastes_nothing() {
    let driver = Driver::start(Engine::new(Pool::serial()));
    let cart = r#"filbert scene 1 entity 1 { Name: "Cart", Transform: {} }
        entity 2 parent 1 { Name: "Wheel", Transform: {}, Sprite: { texture: asset("art/blue.png") } } end"#;
    write(&driver.path("cart.prefab"), cart);
    let mut driver = driver.showing("");
    driver.drag("file/cart.prefab", "viewport");
    driver.click("entity/Cart");
    driver.ctrl(Key::X);
    assert!(driver.listed("entity/").is_empty());

    driver.open(&driver.path("other.scene"));
    driver.click("entity/Other");
    driver.ctrl(Key::V);
    assert_eq!(driver.listed("entity/"), ["Other", "Cart", "Wheel"]);
    assert!(driver.get::<PrefabLink>("Cart").prefab().is_some());
    let blue = driver.document().assets().id_of(driver.path("art/blue.png"));
    assert_eq!(driver.get::<Sprite>("Wheel").texture.id(), Some(blue));

    let pasted = driver.text();
    driver.press(&[Key::F2]);
    driver.ctrl(Key::C);
    driver.press(&[Key::Escape]);
    driver.ctrl(Key::V);
    assert_eq!(driver.text(), pasted);
}
