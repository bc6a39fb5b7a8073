//! Scrubbing the timeline changes nothing outside the game, and depends on nothing there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use filbert::prelude::*;
use filbert_editor::Action;

use super::driver::Driver;
use crate::support::write;

/// A script that counts up in a saved file. Its position shows what it read there.
const SAVER: &str = r#"using Filbert;
    public class Saver : Entity {
        void OnUpdate(float delta) {
            int count = int.Parse(Saves.Read("count") ?? "0");
            Saves.Write("count", $"{count + 1}");
            Translation = new Vector3(count, int.Parse(Saves.Read("count")!), 0);
            if (Time.Frame == 10) Saves.Delete("other");
            if (Time.Frame == 20) Saves.Write("other", "kept");
        }
        void OnDestroy() => Saves.Write("count", $"{Translation.Y}");
    }"#;

/// Runs the calling test again in a process whose saved games go to a temporary folder. Returns
/// whether this is that process.
fn has_own_data_folder() -> bool {
    const MARK: &str = "FILBERT_TEST_OWN_DATA";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let (data, dotnet) =
        (tempfile::tempdir().unwrap(), filbert::scripting::Dotnet::find().unwrap());
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["--exact", std::thread::current().name().unwrap()]).env(MARK, "1");
    let output = test
        .env(crate::support::DATA_HOME, data.path())
        .env("DOTNET_ROOT", dotnet.root())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("ok. 1 passed"), "{printed}");
    false
}

fn find_folder_of(name: &str, under: &Path) -> Option<PathBuf> {
    let mut inside = fs::read_dir(under).ok()?.map(|entry| entry.unwrap().path());
    under
        .join(name)
        .is_file()
        .then(|| under.into())
        .or_else(|| inside.find_map(|it| find_folder_of(name, &it)))
}

#[test]
fn scrubbing_neither_repeats_a_save_nor_reads_a_newer_one() {
    if !has_own_data_folder() {
        return;
    }
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("Saver.cs"), SAVER);
    let mut driver = driver.showing(
        r#"entity 1 { Name: "Saver", Transform: {}, Camera: {}, Scripts: { slots: [{ class: "Saver" }] } }"#,
    );
    driver.click("Play");
    driver.frames(40);
    driver.ask(Action::Pause);
    let frame = |driver: &Driver| driver.document().world().resource::<Time>().unwrap().frame();
    let (last, hash) = (frame(&driver), driver.document().world().state_hash().unwrap());
    let folder = find_folder_of("count", &filbert::data_folder().unwrap()).unwrap();
    let saved = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    assert_eq!(saved("count"), last.to_string());

    // As if another copy of the game had got further.
    fs::write(folder.join("count"), "5000").unwrap();
    for wanted in [5, 12, 33, 3, last] {
        driver.ask(Action::Rewind(wanted));
        let read = driver.get::<Transform>("Saver").translation;
        assert_eq!((read.x, read.y), (wanted as f32 - 1.0, wanted as f32));
        assert_eq!([saved("count"), saved("other")], ["5000", "kept"]);
    }
    driver.ask(Action::Rewind(4));
    driver.click("Replay");
    driver.frames(100);
    assert_eq!((frame(&driver), saved("count")), (last, "5000".into()));
    assert_eq!(driver.document().world().state_hash().unwrap(), hash);

    // Resuming runs new frames, which read and write the files as they are now.
    driver.ask(Action::Rewind(25));
    driver.ask(Action::Pause);
    driver.frames(3);
    driver.ask(Action::Pause);
    let newest = (5000 + frame(&driver) - 25).to_string();
    assert!(frame(&driver) > 25 && saved("count") == newest);
    driver.ask(Action::Rewind(7));
    driver.ask(Action::Stop);
    assert_eq!(saved("count"), newest);
}
