//! The panels as a whole, the content browser and the console.

use filbert::prelude::*;
use filbert_editor::ConsoleLogger;

use super::driver::{Driver, SQUARES};

#[allow(dead_code)]
#[path = "../../editor/examples/custom_editor.rs"]
mod example;

#[test]
fn each_panel_is_a_system() {
    let driver = Driver::with("");
    let systems = driver.screen.editor.schedule.systems();
    let names: Vec<_> = systems.map(|(_, name)| name.to_string()).collect();
    for panel in ["viewport", "hierarchy", "inspector", "content", "console", "apply edits"] {
        assert!(names.iter().any(|name| name == panel), "{panel} is not among {names:?}");
    }
}

#[test]
fn textures_are_dragged_to_a_slot_and_to_the_viewport() {
    let mut driver = Driver::with(SQUARES);
    assert_eq!(driver.listed("file/"), ["art", "main.scene", "other.scene", "project.filbert"]);
    driver.double_click("file/art");
    let blue = driver.document().assets().id_of(driver.path("art/blue.png"));

    driver.drag("file/blue.png", "viewport");
    assert_eq!(driver.selected(), Some("blue"));
    assert_eq!(driver.get::<Transform>("blue").scale, Vec3::new(2.0, 1.0, 1.0));
    let shown = driver.patch([0, 0, 255]).unwrap();
    assert!(shown.centre().distance(driver.find("viewport").centre()) < 3.0);

    driver.click("entity/Red");
    driver.drag("file/blue.png", "Sprite.texture");
    assert_eq!(driver.get::<Sprite>("Red").texture.id(), Some(blue));
    driver.click("Empty this slot");
    assert_eq!(driver.get::<Sprite>("Red").texture.id(), None);
}

#[test]
fn a_scene_dragged_to_the_viewport_opens() {
    let mut driver = Driver::with(SQUARES);
    driver.drag("file/other.scene", "viewport");
    assert_eq!(driver.listed("entity/"), ["Other"]);
}

#[test]
fn the_console_shows_and_filters_the_log() {
    ConsoleLogger::install();
    let mut driver = Driver::with("");
    driver.click("Clear the console");
    log::warn!("100%s ## sure");
    driver.settle();
    assert!(driver.sees("console/100%s ## sure"));
    driver.click("Show or hide warnings");
    assert!(!driver.sees("console/100%s ## sure"));
}

#[test]
fn the_layout_is_remembered_unless_its_file_is_damaged() {
    let settings = tempfile::tempdir().unwrap();
    let file = settings.path().join("layout.txt");
    let open = || {
        let mut driver = Driver::start(Engine::new(Pool::serial()));
        driver.screen.editor.keep_layout_in(file.clone());
        driver.showing(SQUARES)
    };
    let mut driver = open();
    let first = driver.find("viewport");
    let splitter = Vec2::new(first.min.x - 1.0, first.centre().y);
    driver.send([filbert_editor::Event::Pointer(splitter)]);
    driver.drag_along(
        MouseButton::Left,
        &[splitter, splitter + 30.0, splitter + 60.0, splitter + 60.0],
    );
    driver.click("menu/View");
    driver.click("menu/Console");
    driver.frames(30);
    let moved = driver.find("viewport");
    assert!(moved.min.x > first.min.x + 50.0 && !driver.sees("Clear the console"));
    drop(driver);

    let mut driver = open();
    assert_eq!((driver.find("viewport"), driver.sees("Clear the console")), (moved, false));
    let saved = std::fs::read_to_string(&file).unwrap();
    driver.click("menu/View");
    driver.click("menu/Reset the layout");
    assert_eq!((driver.find("viewport"), driver.sees("Clear the console")), (first, true));
    drop(driver);

    std::fs::write(&file, &saved[..saved.len() - 60]).unwrap();
    assert_eq!(open().find("viewport"), first);
}

#[test]
fn the_cross_on_a_tab_closes_its_panel_and_the_menu_brings_it_back() {
    let mut driver = Driver::with(SQUARES);
    let tab = driver.find("tab/Console");
    driver.drag_along(MouseButton::Left, &[Vec2::new(tab.max.x - 14.0, tab.centre().y); 3]);
    assert!(!driver.sees("Clear the console") && driver.sees("entity/Red"));
    driver.click("menu/View");
    driver.click("menu/Console");
    assert!(driver.sees("Clear the console"));
}

#[test]
fn a_games_own_panel_and_tool_plug_in() {
    let mut driver = Driver::start(Engine::new(Pool::serial()).with_plugin(example::install));
    example::extend(&mut driver.screen.editor);
    let mut driver = driver.showing(SQUARES);
    let start = driver.text();
    assert!(driver.sees("Clear the console") && !driver.sees("double"), "the first tab leads");

    driver.click("Scatter coins");
    let cells = [-1.0, 0.0, 0.1, 1.0, 1.0].map(|x| driver.place(x, -1.0));
    driver.drag_along(MouseButton::Left, &cells);
    assert_eq!(driver.listed("entity/Coin").len(), 3);
    driver.click("menu/View");
    driver.click("menu/Console");
    driver.click("entity/Coin");
    driver.click("double");
    assert_eq!(driver.text().matches("worth: 2").count(), 1);
    driver.ctrl(Key::Z);
    driver.ctrl(Key::Z);
    assert_eq!(driver.text(), start);
}
