//! File > Export.

use std::process::Command;

use filbert::scene::Key;

use super::driver::{Driver, SQUARES};

#[test]
fn the_menu_exports_a_game_and_shows_why_a_folder_is_refused() {
    let mut driver = Driver::with(SQUARES);
    driver.screen.editor.set_player(env!("CARGO_BIN_EXE_filbert-player").into());
    driver.click("menu/File");
    driver.click("menu/Export…");
    driver.fill("path", "art");
    assert!(driver.listed("message/")[0].contains("not an earlier export"));

    driver.fill("path", "my game");
    assert!(driver.listed("message/")[0].starts_with("Exported "));
    driver.press(&[Key::Enter]);
    assert!(driver.listed("message/").is_empty());

    let mut game = Command::new(driver.path("my game/game"));
    let dump = driver.path("dump.json");
    assert!(game.args(["--headless", "--dump"]).arg(&dump).status().unwrap().success());
    assert!(std::fs::read_to_string(dump).unwrap().contains("\"Green\""));
}

#[test]
fn the_dialog_offers_each_platform_and_says_how_to_get_what_one_needs() {
    let mut driver = Driver::with(SQUARES);
    driver.click("menu/File");
    driver.click("menu/Export…");
    let other = if cfg!(windows) { "linux-x64" } else { "windows-x64" };
    driver.click(&format!("target/{other}"));
    driver.fill("path", "my game");
    // The result depends on whether this machine has the target.
    let message = &driver.listed("message/")[0];
    let game = driver.path(if cfg!(windows) { "my game/game" } else { "my game/game.exe" });
    assert!(game.exists() != message.contains(&format!("filbert target add {other}")), "{message}");
}
