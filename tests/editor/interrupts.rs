//! Whatever ends the editor, its work is autosaved first.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use filbert::prelude::*;
use filbert::render::Gpu;
use filbert_editor::{Edits, Session};

use super::desktop::Desktop;
use super::driver::{Driver, SQUARES, set};
use super::recovery::is_autosaved;
use crate::support::{Xvfb, write};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_signal_or_the_displays_end_autosaves_even_a_name_that_is_being_typed() {
    let twin = Driver::with(SQUARES);
    let (row, scene) = (twin.find("entity/Red").centre(), twin.path("main.scene"));
    for signal in [Some(("TERM", 15)), Some(("HUP", 1)), None] {
        let x = Xvfb::start();
        let mut desktop = Desktop::open(&x, &scene, "main.scene");
        desktop.click(row);
        x.xdotool(&["key", "ctrl+d"]);
        desktop.wait_for_title("main.scene* ");
        x.xdotool(&["key", "F2", "sleep", "1", "type", "Unfinished"]);
        x.xdotool(&["sleep", "1"]);
        match signal {
            Some((name, _)) => desktop.process.signal(name),
            None => x.quit(),
        }
        let status = desktop.process.status();
        assert_eq!(status.signal(), signal.map(|(_, number)| number));
        assert_eq!(status.code(), signal.is_none().then_some(1));
        let store = desktop.settings.path().join("filbert/autosave");
        assert!(is_autosaved(&store, "Unfinished"), "{signal:?}");
    }
}

/// The test runs itself again as a child process that is the editor, because a process can open a
/// display only once.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_lost_gpu_or_a_panic_ends_the_editor_with_an_autosave() {
    const FAULT: &str = "FILBERT_TEST_EDITOR_FAULT";
    fn edit_and_fail(session: NonSend<Session>, mut edits: ResMut<Edits>) {
        let document = session.document().unwrap();
        if document.is_saved() {
            edits.push(set(1, "Name", "\"Crimson\""));
        } else {
            assert!(std::env::var(FAULT).unwrap() == "gpu", "a bug in a panel");
            document.world().resource::<Gpu>().unwrap().device().destroy();
        }
    }
    if std::env::var_os(FAULT).is_some() {
        let ended = filbert_editor::run_in_window(Engine::new(Pool::new(2)), None, |editor| {
            editor.schedule.add(Stage::Update, edit_and_fail);
            editor.open("main.scene".as_ref())
        });
        return eprintln!("{}", ended.unwrap_err());
    }

    let x = Xvfb::start();
    for (fault, message) in [("gpu", "the GPU was lost"), ("panic", "a bug in a panel")] {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join("main.scene"), format!("filbert scene 1\n{SQUARES}\nend"));
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["a_lost_gpu_or_a_panic", "--nocapture"]).current_dir(&folder).env(FAULT, fault);
        child.env("DISPLAY", x.display()).env_remove("WAYLAND_DISPLAY");
        let output = child.env("XDG_CONFIG_HOME", folder.path()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            said.contains(message) && said.contains("panicked") == (fault == "panic"),
            "{said}"
        );
        assert!(is_autosaved(&folder.path().join("filbert/autosave"), "Crimson"), "{said}");
    }
}
