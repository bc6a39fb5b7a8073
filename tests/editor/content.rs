//! The content browser finds, makes, moves and deletes files, and all of that can be undone.

use std::fs;

use filbert::assets::Image;
use filbert::prelude::*;
use filbert::scene::Scripts;
use filbert_editor::{Action, ConsoleLogger, Edit, Event, FileEdit};

use super::driver::{Driver, SQUARES};
use crate::support::write;

const TEXTURED: &str =
    r#"entity 1 { Name: "Sea", Transform: {}, Sprite: { texture: asset("art/blue.png") } }"#;
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn create(driver: &mut Driver, kind: &str, name: &str) {
    driver.click("New file or folder");
    driver.click(&format!("row/{kind}"));
    driver.enter(name);
}

fn rename(driver: &mut Driver, old: &str, new: &str) {
    driver.click(&format!("file/{old}"));
    driver.press(&[Key::F2]);
    driver.enter(new);
}

fn delete(driver: &mut Driver, name: &str) {
    driver.click(&format!("file/{name}"));
    driver.press(&[Key::Delete]);
}

#[test]
fn folders_are_entered_left_and_searched() {
    let mut driver = Driver::with(SQUARES);
    write(&driver.path("art/deep/Blues ##1.txt"), "");
    driver.double_click("file/art");
    driver.double_click("file/deep");
    assert_eq!(driver.listed("crumb/"), ["", "art", "art/deep"]);
    driver.click("crumb/");
    assert!(driver.sees("file/main.scene"));
    driver.click("Back");
    assert_eq!(driver.listed("file/"), ["Blues ##1.txt"]);
    driver.fill("search files", "BLUE");
    assert_eq!(driver.listed("file/"), ["blue.png", "Blues ##1.txt"]);
}

#[test]
fn new_files_are_sound_and_leave_the_scene_saved() {
    let mut driver = Driver::with(SQUARES);
    create(&mut driver, "Folder", "关卡");
    driver.double_click("file/关卡");
    create(&mut driver, "Scene", "cave");
    create(&mut driver, "Material", "stone.material");
    assert_eq!(driver.listed("file/"), ["cave.scene", "stone.material"]);
    assert!(driver.document().is_saved());
    // Each was made, and then renamed.
    (0..6).for_each(|_| driver.ctrl(Key::Z));
    assert!(!driver.path("关卡").exists() && driver.sees("file/main.scene"));
    (0..6).for_each(|_| driver.ctrl(Key::Y));
    driver.double_click("file/关卡");
    driver.click("file/stone.material");
    assert!(driver.sees("Material.color"));
    driver.double_click("file/cave.scene");
    assert_eq!(driver.listed("entity/"), ["Camera"]);
}

#[test]
fn references_follow_a_rename_and_a_move() {
    let mut driver = Driver::with(TEXTURED);
    driver.double_click("file/art");
    rename(&mut driver, "blue.png", "sea");
    driver.drag("file/sea.png", "crumb/");
    assert!(driver.path("sea.png.meta").exists() && driver.text().contains("asset(\"sea.png\""));
    (0..2).for_each(|_| driver.ctrl(Key::Z));
    assert!(driver.text().contains("asset(\"art/blue.png\""));
    (0..2).for_each(|_| driver.ctrl(Key::Y));
    // The scene's file still names the old path.
    driver.open(&driver.path(""));
    assert!(driver.patch([0, 0, 255]).is_some());
}

/// The console's messages that hold `word`. Other tests write to it too.
fn messages(driver: &mut Driver, word: &str) -> Vec<String> {
    log::warn!("{word} ends here");
    driver.fill("search messages", word);
    driver.listed("console/")
}

#[test]
fn a_folder_that_is_dropped_on_another_moves_once() {
    ConsoleLogger::install();
    let mut driver = Driver::with(SQUARES);
    // The new folder sorts after `art`, so `art` stays under the pointer.
    write(&driver.path("quinces/a.txt"), "");
    driver.send([Event::FocusGained]);
    driver.drag("file/quinces", "file/art");
    assert!(driver.path("art/quinces/a.txt").exists());
    assert_eq!(messages(&mut driver, "quinces"), ["quinces ends here"]);
}

#[test]
fn undoing_the_making_of_a_prefab_warns_of_nothing() {
    ConsoleLogger::install();
    let mut driver = Driver::with(r#"entity 1 { Name: "Cashew", Transform: {}, Sprite: {} }"#);
    driver.drag("entity/Cashew", "file/art");
    assert!(driver.path("art/Cashew.prefab").exists());
    driver.ctrl(Key::Z);
    assert!(!driver.path("art/Cashew.prefab").exists());
    assert_eq!(messages(&mut driver, "Cashew"), ["Cashew ends here"]);
}

#[test]
fn a_search_reaches_every_file_of_a_large_project() {
    let mut driver = Driver::with("");
    write(&driver.path("art/deep/needle.txt"), "");
    for number in 0..50_000 {
        fs::File::create(driver.path("art").join(number.to_string())).unwrap();
    }
    driver.fill("search files", "needle");
    assert_eq!(driver.listed("file/"), ["needle.txt"]);
}

#[test]
fn the_open_start_scene_can_be_renamed_and_moved() {
    let mut driver = Driver::with(SQUARES);
    write(
        &driver.path("project.filbert"),
        "filbert project 1\n// Ours\nstart_scene: \"main.scene\"",
    );
    rename(&mut driver, "main.scene", "first");
    driver.drag("file/first.scene", "file/art");
    assert_eq!(driver.document().path(), Some(&*driver.path("art/first.scene")));
    let project = fs::read_to_string(driver.path("project.filbert")).unwrap();
    assert_eq!(project, "filbert project 1\n// Ours\nstart_scene: \"art/first.scene\"\n");
}

#[test]
fn nothing_is_replaced_or_leaves_its_folder_by_a_rename() {
    let mut driver = Driver::with(SQUARES);
    for name in ["main", "../escaped", ".hidden", " "] {
        rename(&mut driver, "other.scene", name);
        assert_eq!(driver.listed("file/"), ["art", "main.scene", "other.scene", "project.filbert"]);
    }
    assert!(fs::read_to_string(driver.path("main.scene")).unwrap().contains("Green"));
}

#[test]
fn deleted_files_come_back_by_undo_or_from_the_trash() {
    let mut driver = Driver::with(TEXTURED);
    delete(&mut driver, "art");
    assert!(!driver.path("art").exists() && driver.patch([0, 0, 255]).is_none());
    driver.ctrl(Key::Z);
    assert!(driver.patch([0, 0, 255]).is_some());

    delete(&mut driver, "art");
    driver.open(&driver.path("other.scene"));
    for needed in ["main.scene", "other.scene", "project.filbert"] {
        delete(&mut driver, needed);
        assert!(driver.path(needed).exists());
    }
    driver.click("Trash");
    assert_eq!(driver.listed("row/"), ["art"]);
    driver.click("row/art");
    assert!(driver.path("art/blue.png").exists());
}

#[test]
fn undo_keeps_what_another_program_has_written() {
    let mut driver = Driver::with(SQUARES);
    create(&mut driver, "Material", "stone");
    driver.click("file/stone.material");
    driver.click("Material.double_sided");
    let theirs = "filbert material 1\nnormal_scale: 7\n";
    write(&driver.path("stone.material"), theirs);
    driver.ctrl(Key::Z);
    assert_eq!(fs::read_to_string(driver.path("stone.material")).unwrap(), "filbert material 1\n");
    driver.click("Trash");
    driver.click("row/stone.material");
    assert_eq!(fs::read_to_string(driver.path("stone2.material")).unwrap(), theirs);
}

#[test]
fn a_new_script_goes_on_entities_and_opens_in_the_ide() {
    let mut driver = Driver::with(SQUARES);
    create(&mut driver, "Script", "space ship");
    driver.drag("file/space ship.cs", "entity/Child");
    let red = driver.place(-2.0, 0.0);
    driver.drag_along(MouseButton::Left, &[driver.find("file/space ship.cs").centre(), red]);
    driver.click("entity/Green");
    driver.drag("file/space ship.cs", "label/Sprite.color");
    for name in ["Child", "Red", "Green"] {
        assert_eq!(driver.get::<Scripts>(name).slots[0].class, "SpaceShip");
    }
    (0..3).for_each(|_| driver.ctrl(Key::Z));
    assert!(driver.document().is_saved());

    #[cfg(unix)]
    assert_a_double_click_opens_the_ide(&mut driver);
}

#[cfg(unix)]
fn assert_a_double_click_opens_the_ide(driver: &mut Driver) {
    use std::os::unix::fs::PermissionsExt;

    use filbert_editor::Ide;

    use crate::support::wait_until;

    // The fake IDE prints a listing of its folder, and then its arguments.
    let (ide, seen) = (driver.path(".ide/code"), driver.path(".ide/seen"));
    write(
        &ide,
        "#!/bin/sh\ncd \"$1\" && { ls; printf '%s\\n' \"$@\"; } >.ide/new && mv .ide/new .ide/seen",
    );
    fs::set_permissions(&ide, fs::Permissions::from_mode(0o755)).unwrap();
    driver.screen.editor.set_ide(Ide::new(ide));
    driver.double_click("file/space ship.cs");
    let seen = wait_until("the IDE starts", || fs::read_to_string(&seen).ok());
    let place = format!("\n--goto\n{}:1\n", driver.path("space ship.cs").display());
    assert!(seen.contains("Scripts.csproj\n") && seen.ends_with(&place), "{seen}");
}

#[test]
fn files_from_the_desktop_are_imported_and_a_model_is_dragged_into_the_scene() {
    let (mut driver, desktop) = (Driver::with(SQUARES), tempfile::tempdir().unwrap());
    let outside = |name: &str| desktop.path().join(name);
    Image { width: 1, height: 1, pixels: vec![9; 4] }.save_png(outside("blue.png")).unwrap();
    write(&outside("kit/notes/read me.txt"), "Hello");
    write(&outside("broken.png"), "no picture");
    write(&outside("sail.obj"), TRIANGLE);
    driver.double_click("file/art");
    driver.send(["blue.png", "kit"].map(|name| Event::FileDropped(outside(name))));
    assert_eq!(driver.listed("file/"), ["kit", "blue.png", "blue2.png"]);
    assert_eq!(Image::load(driver.path("art/blue.png")).unwrap().width, 4);
    assert!(driver.path("art/kit/notes/read me.txt").exists());
    (0..2).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(driver.listed("file/"), ["blue.png"]);

    driver.send([Event::FileDropped(outside("broken.png"))]);
    assert!(driver.listed("message/")[0].contains("broken.png"));
    driver.click("OK");
    assert_eq!(driver.listed("file/"), ["blue.png"]);

    driver.send([Event::FileDropped(outside("sail.obj"))]);
    driver.drag("file/sail.obj", "viewport");
    assert_eq!(driver.selected(), Some("sail"));
    assert_eq!(driver.document().world().iter::<&MeshRenderer>().count(), 1);
}

#[test]
fn materials_and_prefabs_are_drawn_on_their_tiles() {
    let mut driver = Driver::with("");
    write(&driver.path("a.material"), "filbert material 1\nshading: Unlit\ncolor: [1, 0, 1, 1]");
    let square = "entity 1 { Transform: {}, Sprite: { color: [0, 1, 1, 1] } }";
    write(&driver.path("b.prefab"), format!("filbert scene 1\n{square}\nend"));
    driver.send([Event::FocusGained]);
    let picture = driver.screen.picture().unwrap();
    for (name, color) in [("a.material", [255, 0, 255]), ("b.prefab", [0, 255, 255])] {
        // The thumbnail is above the name.
        let at = (driver.find(&format!("file/{name}")).centre() - Vec2::Y * 10.0).as_uvec2();
        assert_eq!(picture.pixel(at.x, at.y)[..3], color, "{name}");
    }
}

#[test]
fn a_games_own_panel_can_write_a_file_and_undo_it() {
    let mut driver = Driver::with(SQUARES);
    let path = driver.path("notes.txt");
    write(&path, "old");
    driver.edit([Edit::File(FileEdit::Write { path: path.clone(), bytes: b"new".into() })]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert!(driver.document().is_saved());
    driver.ask(Action::Undo);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}
