//! Unsaved work survives the editor, and other programs' changes are noticed.

use std::fs;
use std::path::Path;

use filbert::prelude::*;
use filbert_editor::{Action, Event};

use super::driver::{Driver, SQUARES, set};
use crate::support::{wait_until, write};

/// Whether any file in the folders of `store` holds the text.
pub fn is_autosaved(store: &Path, text: &str) -> bool {
    let folders = store.read_dir().into_iter().flatten().flatten();
    let mut files = folders.flat_map(|folder| fs::read_to_string(folder.path().join("work.scene")));
    files.any(|file| file.contains(text))
}

/// A project and an autosave folder that several editors use in turn.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        let settings = "filbert project 1\nstart_scene: \"main.scene\"\n";
        write(&home.path("100% game/project.filbert"), settings);
        write(&home.scene(), format!("filbert scene 1\n{SQUARES}\nend"));
        home
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn scene(&self) -> std::path::PathBuf {
        self.path("100% game/main.scene")
    }

    fn start(&self, scene: Option<&Path>) -> Driver {
        let mut driver = Driver::start(Engine::new(Pool::serial()));
        driver.screen.editor.remember_work_in(self.0.path());
        scene.into_iter().for_each(|scene| driver.screen.editor.open(scene).unwrap());
        driver.frames(1);
        driver.settle();
        driver
    }

    fn await_autosave(&self, driver: &mut Driver, text: &str) {
        wait_until("the work is autosaved", || {
            driver.frames(70);
            is_autosaved(&self.path("autosave"), text).then_some(())
        });
    }

    /// Edits the scene and drops the editor, as a crash would. Returns the scene's text at that
    /// moment.
    fn edit_and_vanish(&self) -> String {
        let mut driver = self.start(Some(&self.scene()));
        driver.edit([set(1, "Name", "\"Crimson\"")]);
        driver.ask(Action::Play);
        driver.settle();
        driver.edit([set(2, "Name", "\"Live\"")]);
        self.await_autosave(&mut driver, "Crimson");
        driver.text()
    }

    fn drafts(&self) -> usize {
        self.path("autosave").read_dir().unwrap().count()
    }
}

#[test]
fn work_is_offered_until_it_is_recovered_and_saved() {
    let home = Home::new();
    let work = home.edit_and_vanish();
    home.start(Some(&home.scene())).click("Later");
    write(&home.path("elsewhere/a.scene"), "filbert scene 1 end");
    assert!(!home.start(Some(&home.path("elsewhere/a.scene"))).sees("Recover"));
    // An editor that dies again straight away loses nothing either.
    home.start(Some(&home.scene())).click("Recover");

    let mut driver = home.start(None);
    driver.click("Recover");
    assert_eq!(driver.text(), work);
    assert!(!work.contains("Live") && !driver.document().is_saved());
    assert!(!fs::read_to_string(home.scene()).unwrap().contains("Crimson"));
    driver.ctrl(Key::S);
    assert_eq!((fs::read_to_string(home.scene()).unwrap(), home.drafts()), (work, 0));
}

#[test]
fn work_that_is_given_up_is_not_offered() {
    let home = Home::new();
    home.edit_and_vanish();
    let mut driver = home.start(Some(&home.scene()));
    driver.click("Discard");
    assert_eq!(home.drafts(), 0);

    driver.edit([set(1, "Name", "\"Undone\"")]);
    home.await_autosave(&mut driver, "Undone");
    driver.ctrl(Key::Z);
    assert_eq!(home.drafts(), 0);
    driver.ctrl(Key::Y);
    home.await_autosave(&mut driver, "Undone");
    driver.send([Event::Close]);
    driver.click("Don't save");
    driver.frames(70);
    assert_eq!(home.drafts(), 0);
}

#[test]
fn an_untitled_scene_comes_back_in_its_project() {
    let home = Home::new();
    let mut driver = home.start(Some(&home.scene()));
    driver.click("entity/Green");
    driver.ctrl(Key::C);
    driver.ctrl(Key::N);
    driver.click("viewport");
    driver.ctrl(Key::V);
    home.await_autosave(&mut driver, "Green");
    let (work, root) = (driver.text(), driver.document().project().root().to_owned());
    drop(driver);

    let mut driver = home.start(None);
    driver.click("Recover");
    let document = driver.document();
    assert_eq!((driver.text(), document.path(), document.project().root()), (work, None, &*root));
}

fn write_theirs(path: &Path, name: &str, seconds: u64) {
    write(path, format!("filbert scene 1\nentity 1 {{ Name: \"{name}\" }}\nend"));
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn recovered_work_does_not_silently_replace_a_newer_file() {
    let home = Home::new();
    home.edit_and_vanish();
    write_theirs(&home.scene(), "Theirs", 1);
    let mut driver = home.start(None);
    driver.click("Recover");
    driver.ctrl(Key::S);
    assert!(
        driver.sees("Keep mine") && fs::read_to_string(home.scene()).unwrap().contains("Theirs")
    );
}

#[test]
fn a_scene_changed_on_disk_is_offered_for_reload() {
    let mut driver = Driver::with(SQUARES);
    let path = driver.path("main.scene");
    driver.ctrl(Key::S);
    assert!(!driver.sees("Reload"), "the editor's own save counts as a change");
    write_theirs(&path, "First", 1);
    driver.settle();
    assert!(driver.sees("entity/Red"));
    driver.click("Reload");
    assert!(driver.sees("entity/First") && !driver.sees("Reload"));

    driver.edit([set(1, "Name", "\"Mine\"")]);
    write_theirs(&path, "Second", 2);
    driver.settle();
    driver.click("Ignore the change");
    assert!(!driver.sees("Reload"));
    write_theirs(&path, "Third", 3);
    driver.settle();
    driver.click("Reload");
    assert!(driver.sees("entity/Mine"), "unsaved work went without a question");
    driver.click("Load theirs");
    assert_eq!(driver.listed("entity/"), ["Third"]);
}
