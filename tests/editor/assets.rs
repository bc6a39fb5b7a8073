//! Prefabs and renamed files.

use std::fs;

use filbert::prelude::*;

use super::driver::Driver;
use crate::support::write;

#[test]
fn a_dropped_prefab_is_an_instance_through_undo_and_a_change_of_its_file() {
    let mut driver = Driver::with("entity 1 { Name: \"Old\" }");
    let prefab = |part: &str| {
        let root = "entity 1 { Name: \"Cart\", Transform: { scale: [2, 2, 1] } }";
        format!("filbert scene 1\n{root}\nentity 2 parent 1 {{ Name: {part:?} }}\nend")
    };
    write(&driver.path("cart.prefab"), prefab("Wheel"));
    driver.send([filbert_editor::Event::FocusGained]);
    driver.settle();
    let empty = driver.text();

    driver.drag("file/cart.prefab", "viewport");
    assert_eq!(driver.selected(), Some("Cart"));
    assert_eq!(driver.get::<Transform>("Cart").scale, Vec3::new(2.0, 2.0, 1.0));
    let (placed, wheel) = (driver.text(), driver.entity("Wheel"));
    assert!(
        placed.contains("from asset(\"cart.prefab\")") && !placed.contains("scale"),
        "{placed}"
    );

    write(&driver.path("cart.prefab"), prefab("Spare wheel"));
    driver.document().assets().refresh();
    driver.frames(2);
    assert_eq!((driver.entity("Spare wheel"), driver.text()), (wheel, placed.clone()));

    driver.ctrl(Key::Z);
    assert_eq!(driver.text(), empty);
    driver.ctrl(Key::Y);
    assert_eq!(driver.text(), placed);
}

#[test]
fn a_texture_renamed_under_unsaved_edits_still_shows() {
    let mut driver = Driver::with("entity 1 { Name: \"Old\" }");
    driver.document().assets().write_sidecars();
    driver.double_click("file/art");
    driver.drag("file/blue.png", "viewport");
    fs::rename(driver.path("art/blue.png"), driver.path("sea.png")).unwrap();
    driver.document().assets().refresh();
    driver.frames(2);
    assert!(driver.patch([0, 0, 255]).is_some() && !driver.document().is_saved());
    assert!(driver.text().contains("asset(\"sea.png\", \""));
}
