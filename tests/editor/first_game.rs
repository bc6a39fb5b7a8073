//! `docs/first-game.md`, followed step by step with the page's own scripts.

use std::fs;
use std::process::Command;

use filbert::prelude::*;

use super::driver::Driver;
use crate::support::{filbert, repository, write};

/// Saves the page's sample of this class, as an IDE would.
fn type_script(driver: &mut Driver, class: &str) {
    let page = fs::read_to_string(repository().join("docs/first-game.md")).unwrap();
    let mut samples = page.split("```csharp").skip(1).filter_map(|rest| rest.split("```").next());
    let sample = samples.find(|sample| sample.contains(&format!("class {class} "))).unwrap();
    let file = driver.path(&format!("coin-hop/scripts/{class}.cs"));
    assert!(file.exists(), "the editor has made {file:?}");
    write(&file, sample);
    driver.screen.editor.refresh_scripts();
    driver.settle();
}

fn clicks(driver: &mut Driver, names: &[&str]) {
    names.iter().for_each(|name| driver.click(name));
}

fn add_component(driver: &mut Driver, name: &str) {
    driver.click("Add component");
    driver.enter(name);
}

fn move_to(driver: &mut Driver, x: &str, y: &str) {
    driver.fill("Transform.translation.0", x);
    driver.fill("Transform.translation.1", y);
}

#[test]
fn the_page_leads_from_an_empty_folder_to_an_exported_game() {
    let driver = &mut Driver::start(Engine::new(Pool::serial()));
    // A screen on which the inspector needs no scrolling.
    driver.screen.scale = 0.5;
    assert!(filbert().arg("new").arg(driver.path("coin-hop")).output().unwrap().status.success());
    driver.open(&driver.path("coin-hop"));

    clicks(driver, &["entity/Player", "RigidBody.kind", "row/Dynamic"]);
    driver.double_click("file/scripts");
    type_script(driver, "Player");

    for class in ["Score", "Coin"] {
        clicks(driver, &["New file or folder", "row/Script"]);
        driver.enter(class);
        type_script(driver, class);
    }
    clicks(driver, &["Create an entity", "row/Circle"]);
    driver.press(&[Key::F2]);
    driver.enter("Coin");
    move_to(driver, "-3", "0");
    driver.fill("Circle.color", "FFC933");
    for component in ["CircleCollider", "RigidBody", "Sensor", "Coin"] {
        add_component(driver, component);
    }

    driver.click("crumb/");
    driver.drag("entity/Coin", "file/prefabs");
    assert!(driver.path("coin-hop/prefabs/Coin.prefab").exists());
    driver.click("entity/Coin");
    driver.ctrl(Key::D);
    move_to(driver, "-5", "-2.5");

    clicks(driver, &["Create an entity", "row/UI label", "UiNode.anchor", "row/Top"]);
    add_component(driver, "Score");
    driver.ctrl(Key::S);

    driver.screen.editor.set_player(env!("CARGO_BIN_EXE_filbert-player").into());
    clicks(driver, &["menu/File", "menu/Export…"]);
    driver.fill("path", driver.path("dist").to_str().unwrap());

    let shown_after = |input: &str| {
        let (keys, dump) = (driver.path("keys"), driver.path("dump.json"));
        write(&keys, input);
        let mut game = Command::new(driver.path("dist/game"));
        game.args(["--headless", "--input"]).arg(keys).arg("--dump").arg(&dump);
        assert!(game.status().unwrap().success());
        let dump = fs::read_to_string(dump).unwrap();
        dump.split_once("Coins: ").unwrap().1[..1].to_owned()
    };
    assert_eq!(shown_after("200 end"), "0");
    assert_eq!(shown_after("10 press Space\n200 end"), "1");
    assert_eq!(shown_after("10 press Space\n120 press A\n200 end"), "2");
}
