//! What the editor keeps for its user, outside any project.

use filbert::prelude::*;

use super::fixture::{Format, Header};
use crate::editor::driver::{Driver, SQUARES};
use crate::run::Desk;

/// The start page of an editor whose files are on this desk.
fn start(desk: &Desk) -> Driver {
    let mut driver = Driver::start(Engine::new(Pool::serial()));
    driver.screen.editor.remember_work_in(&desk.path(""));
    driver.frames(1);
    driver.settle();
    driver
}

#[test]
fn autosaves() {
    let check = |desk: &Desk| {
        let mut driver = start(desk);
        driver.click("Recover");
        assert_eq!(driver.get::<Transform>("Unsaved").translation, Vec3::X);
        assert!(driver.document().path().unwrap().ends_with("game/main.scene"));
    };
    Format { name: "autosave", file: "autosave/0123456789abcdef/origin.txt", header: Header::Text }
        .check(check, |desk| !start(desk).sees("Recover"));
}

#[test]
fn recent_projects() {
    let listed = |desk: &Desk| -> Vec<String> {
        let rows = start(desk).listed("row/");
        rows.iter().filter_map(|row| Some(row.rsplit_once('/')?.1.to_owned())).collect()
    };
    Format { name: "recent", file: "recent.txt", header: Header::Text }.check(
        |desk| assert_eq!(listed(desk), ["second", "first"]),
        |desk| listed(desk).is_empty(),
    );
}

/// In the fixture, the console is closed, and the panels on the left are 60 points wider.
#[test]
fn layouts() {
    let look = |desk: &Desk| {
        let mut driver = Driver::start(Engine::new(Pool::serial()));
        driver.screen.editor.keep_layout_in(desk.path("layout.txt"));
        let driver = driver.showing(SQUARES);
        (driver.find("viewport").min.x, driver.sees("Clear the console"))
    };
    let usual = look(&Desk::new());
    Format { name: "layout", file: "layout.txt", header: Header::Text }
        .check(|desk| assert_eq!(look(desk), (usual.0 + 60.0, false)), |desk| look(desk) == usual);
}
