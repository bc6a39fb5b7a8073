//! The Windows editor in a real window, under Wine. `.ci/test-windows` builds it, and runs this.

use std::fs;
use std::rc::Rc;

use filbert::prelude::*;

use super::desktop::Desktop;
use super::driver::Driver;
use crate::run::exits_with;
use crate::run::wine::windows_filbert;
use crate::support::{Xvfb, wait_until, write};

const SCENE: &str = r#"filbert scene 2
entity 1 { Name: "Eye", Transform: {}, Camera: {} }
entity 2 {
    Name: "Red", Transform: { scale: [50, 50, 1] }, Sprite: { color: [1, 0, 0, 1] }
    Scripts: { slots: [{ class: "Paint" }] }
}
end"#;

fn script(color: &str) -> String {
    let paint = format!("GetComponent<Filbert.Sprite>().Color = new({color}, 1)");
    format!("class Paint : Filbert.Entity {{ void OnUpdate(float delta) => {paint}; }}")
}

#[test]
#[ignore = "needs Wine"]
fn a_project_is_created_played_reloaded_and_saved() {
    // An offscreen editor says where the widgets are.
    let (x, mut offscreen) = (Xvfb::start(), Driver::start(Engine::new(Pool::serial())));
    let (project, scene) =
        (offscreen.path("my game é"), offscreen.path("my game é/scenes/main.scene"));
    exits_with(0, windows_filbert().arg("new").arg(&project));
    assert!(scene.exists());
    write(&scene, SCENE);
    write(&project.join("Paint.cs"), script("0, 1, 0"));
    offscreen.open(&project);
    let spot = offscreen.place(2.0, -2.0);

    let (mut editor, settings) = (windows_filbert(), Rc::new(tempfile::tempdir().unwrap()));
    // Wine keeps `APPDATA` for itself, so an earlier run's layout and autosaves are removed instead.
    let prefix = std::env::var_os("WINEPREFIX").expect(".ci/test-windows sets WINEPREFIX");
    for user in fs::read_dir(std::path::Path::new(&prefix).join("drive_c/users")).unwrap() {
        _ = fs::remove_dir_all(user.unwrap().path().join("AppData/Roaming/filbert"));
    }
    editor.current_dir(&project);
    let desktop = Desktop::launch_with(editor, &x, Some(".".as_ref()), "main.scene", settings);
    desktop.wait_for_pixel("the scene is drawn", spot, [255, 0, 0, 255]);

    desktop.click(offscreen.find("Play").centre());
    desktop.wait_for_pixel("the script runs", spot, [0, 255, 0, 255]);
    write(&project.join("Paint.cs"), script("0, 0, 1"));
    desktop.wait_for_pixel("the script is reloaded", spot, [0, 0, 255, 255]);
    offscreen.click("Play");
    desktop.click(offscreen.find("Stop").centre());
    offscreen.click("Stop");
    desktop.wait_for_pixel("play has stopped", spot, [255, 0, 0, 255]);

    desktop.click(offscreen.find("entity/Red").centre());
    x.xdotool(&["key", "Delete"]);
    desktop.wait_for_title("main.scene* ");
    x.xdotool(&["key", "ctrl+s"]);
    wait_until("the scene is saved", || {
        fs::read_to_string(&scene).ok().filter(|text| text.contains("Eye") && !text.contains("Red"))
    });
    desktop.quit();
}
