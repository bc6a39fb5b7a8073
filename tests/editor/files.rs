//! Opening and saving, and the questions that keep work from being lost.

use std::fs;

use filbert::prelude::*;
use filbert_editor::Event;

use super::driver::{Driver, SQUARES};
use crate::support::write;

fn edited() -> Driver {
    let mut driver = Driver::with(SQUARES);
    driver.click("entity/Red");
    driver.fill("name", "Crimson");
    assert!(driver.screen.editor.title().starts_with("main.scene* "));
    driver
}

fn holds_edit(driver: &Driver, file: &str) -> bool {
    fs::read_to_string(driver.path(file)).unwrap().contains("Crimson")
}

fn save_as(driver: &mut Driver, name: &str) {
    driver.press(&[Key::LeftControl, Key::LeftShift, Key::S]);
    driver.enter(name);
}

#[test]
fn the_start_page_opens_a_scene_by_its_path() {
    let mut driver = Driver::start(Engine::new(Pool::serial()));
    let path = driver.path("a folder/é.scene");
    write(&path, "filbert scene 1\nentity 1 { Name: \"Here\" }\nend");
    driver.click("Open…");
    driver.enter(driver.path("nowhere").to_str().unwrap());
    assert!(driver.listed("message/")[0].contains("does not exist"));
    driver.enter(driver.path("").to_str().unwrap());
    driver.double_click("row/a folder");
    driver.double_click("row/é.scene");
    assert_eq!(driver.listed("entity/"), ["Here"]);
}

#[test]
fn the_start_page_makes_a_project_and_lists_it_the_next_time() {
    let home = tempfile::tempdir().unwrap();
    let folder = filbert_files::paths::real(home.path()).join("my ##game");
    let start = || {
        let mut driver = Driver::start(Engine::new(Pool::serial()));
        driver.screen.editor.remember_work_in(home.path());
        driver.settle();
        driver
    };
    let mut driver = start();
    driver.click("New project…");
    driver.click("template/3d");
    driver.fill("path", folder.to_str().unwrap());
    let made = driver.text();
    assert!(made.contains("MeshRenderer") && driver.document().project().root() == folder);

    driver.press(&[Key::LeftControl, Key::LeftShift, Key::N]);
    driver.enter(folder.to_str().unwrap());
    assert!(driver.listed("message/")[0].contains("exists already"));
    drop(driver);
    let mut driver = start();
    driver.click(&format!("row/{}", folder.display()));
    assert_eq!(driver.text(), made);
}

#[test]
fn save_clears_the_mark_and_undo_brings_it_back() {
    let mut driver = edited();
    driver.ctrl(Key::S);
    assert!(holds_edit(&driver, "main.scene") && driver.document().is_saved());
    driver.ctrl(Key::Z);
    assert!(!driver.document().is_saved());
}

#[test]
fn closing_asks_about_unsaved_changes() {
    let mut driver = edited();
    driver.send([Event::Close]);
    driver.click("Cancel");
    assert!(!driver.screen.editor.has_quit() && !holds_edit(&driver, "main.scene"));
    driver.send([Event::Close]);
    driver.click("Save");
    assert!(driver.screen.editor.has_quit() && holds_edit(&driver, "main.scene"));
}

#[test]
fn opening_and_starting_anew_ask_too() {
    let mut driver = edited();
    driver.ctrl(Key::N);
    driver.press(&[Key::Escape]);
    assert!(driver.sees("entity/Crimson"));
    driver.double_click("file/other.scene");
    driver.click("Don't save");
    assert!(driver.sees("entity/Other") && !holds_edit(&driver, "main.scene"));
}

#[test]
fn save_as_adds_the_extension_and_asks_before_replacing() {
    let mut driver = edited();
    save_as(&mut driver, "level 1.5");
    assert!(holds_edit(&driver, "level 1.5.scene") && !holds_edit(&driver, "main.scene"));
    save_as(&mut driver, "other");
    assert!(!holds_edit(&driver, "other.scene"));
    driver.click("Replace");
    assert!(holds_edit(&driver, "other.scene"));
}

#[test]
fn a_failed_save_says_why_and_neither_quits_nor_clears_the_mark() {
    let mut driver = edited();
    fs::remove_file(driver.path("main.scene")).unwrap();
    write(&driver.path("main.scene/in the way"), "");
    driver.send([Event::Close]);
    driver.click("Save");
    driver.click("Keep mine");
    assert!(driver.listed("message/")[0].contains("main.scene"));
    driver.click("OK");
    assert!(!driver.screen.editor.has_quit() && !driver.document().is_saved());
}

#[test]
fn a_file_changed_by_another_program_is_not_overwritten_silently() {
    let mut driver = edited();
    write(&driver.path("main.scene"), "filbert scene 1\nentity 1 { Name: \"Theirs\" }\nend");
    let file = fs::File::options().write(true).open(driver.path("main.scene")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    driver.ctrl(Key::S);
    driver.click("Load theirs");
    assert_eq!(driver.listed("entity/"), ["Theirs"]);
}

#[test]
fn a_broken_scene_leaves_the_open_one_alone() {
    let mut driver = edited();
    write(&driver.path("other.scene"), "filbert scene 1\nentity 9 { Name: ");
    driver.double_click("file/other.scene");
    driver.click("Don't save");
    assert!(driver.listed("message/")[0].contains("other.scene:2"));
    driver.click("OK");
    assert!(driver.sees("entity/Crimson") && !driver.document().is_saved());
}

#[test]
fn a_foreign_scene_is_saved_elsewhere() {
    let mut driver = Driver::start(Engine::new(Pool::serial()));
    let original = "Scene: Untitled\nEntities:\n  - Entity: 5\n    TagComponent:\n      Tag: Old\n";
    write(&driver.path("old.hazel"), original);
    driver.open(&driver.path("old.hazel"));
    driver.click("entity/Old");
    driver.fill("name", "Crimson");
    driver.ctrl(Key::S);
    driver.enter(driver.path("new").to_str().unwrap());
    assert!(holds_edit(&driver, "new.scene") && !driver.document().is_read_only());
    assert_eq!(fs::read_to_string(driver.path("old.hazel")).unwrap(), original);
}
