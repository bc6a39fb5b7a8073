//! The project's settings.

use filbert::assets::{Project, ProjectSettings};
use filbert::prelude::*;
use filbert::scene::Control;
use filbert_editor::Event;

use super::driver::{Driver, SQUARES, key};
use crate::support::write;

fn saved(driver: &Driver) -> ProjectSettings {
    Project::open(driver.path("")).unwrap().settings().clone()
}

fn text(driver: &Driver) -> String {
    std::fs::read_to_string(driver.path("project.filbert")).unwrap()
}

#[test]
fn settings_are_written_with_what_the_file_had_and_can_be_undone() {
    let mut driver = Driver::with(SQUARES);
    let own = "filbert project 1\n// Ours.\nstart_scene: \"main.scene\"\nfuture: 3\n";
    write(&driver.path("project.filbert"), own);
    driver.send([Event::FocusGained]);
    driver.toggle_panel("Project settings");
    driver.fill("Project.name", "Nuts \"##\"");
    assert!(text(&driver).starts_with(&format!("{own}name: \"Nuts \\\"##\\\"\"\nid: ")));
    assert!(driver.screen.editor.title().contains("Nuts"));
    driver.click("Project.start_scene");
    driver.click("row/other.scene");
    assert_eq!(saved(&driver).start_scene.as_deref(), Some("other.scene"));
    driver.fill("Project.lights.shadowed_lights", "2");
    assert_eq!(driver.document().world().resource::<LightSettings>().unwrap().shadowed_lights, 2);
    assert!(driver.document().is_saved());

    (0..3).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(text(&driver), own);
    assert_eq!(driver.document().world().resource::<LightSettings>().unwrap().shadowed_lights, 8);
}

#[test]
fn a_file_is_included_in_the_export() {
    let mut driver = Driver::with(SQUARES);
    write(&driver.path("project.filbert"), "filbert project 1\nexport: { include: [\"a\"] }");
    driver.send([Event::FocusGained]);
    driver.toggle_panel("Project settings");
    driver.click("tab/Export");
    driver.fill("Export.include.0", "data/*.csv");
    assert_eq!(saved(&driver).export.include, ["data/*.csv"]);
}

#[test]
fn a_file_that_cannot_be_read_is_not_written_over() {
    let mut driver = Driver::with(SQUARES);
    driver.toggle_panel("Project settings");
    write(&driver.path("project.filbert"), "filbert project 1\n<<<<<<< ours\n");
    driver.send([Event::FocusGained]);
    driver.fill("Project.name", "Lost");
    assert_eq!(text(&driver), "filbert project 1\n<<<<<<< ours\n");
}

#[test]
fn an_action_gets_controls_that_work_in_the_next_game() {
    let mut driver = Driver::with(SQUARES);
    driver.toggle_panel("Project settings");
    driver.click("tab/Input");
    driver.click("Add an action");
    driver.fill("action/0/name", "walk");
    let mut add = |side: &str, steps: &dyn Fn(&mut Driver)| {
        driver.click(&format!("action/0/{side}/add"));
        steps(&mut driver);
    };
    add("Controls", &|driver| driver.press(&[Key::D]));
    add("Controls", &|driver| driver.press(&[Key::J]));
    add("Controls", &|driver| driver.press(&[Key::Escape]));
    add("Opposite", &|driver| driver.press(&[Key::A]));
    add("Controls", &|driver| {
        ["tab/Gamepad", "row/East"].into_iter().for_each(|it| driver.click(it))
    });
    add("Opposite", &|driver| {
        ["tab/Mouse", "row/Right"].into_iter().for_each(|it| driver.click(it))
    });
    driver.click("action/0/Controls/J");
    let [walk] = &saved(&driver).actions[..] else { panic!("{}", text(&driver)) };
    assert_eq!(walk.controls, [Control::Key(Key::D), Control::Gamepad(GamepadButton::East)]);
    assert_eq!(walk.opposite, [Control::Key(Key::A), Control::Mouse(MouseButton::Right)]);

    driver.click("Add an action");
    driver.fill("action/1/name", "walk");
    assert!(driver.sees("repeated action"));
    driver.click("Remove this action");
    assert_eq!(saved(&driver).actions.len(), 1);

    driver.ctrl(Key::P);
    driver.send([key(Key::A, true)]);
    let input = driver.document().world().resource::<Input>().unwrap();
    assert_eq!(input.value(input.action("walk").unwrap()), -1.0);
}
