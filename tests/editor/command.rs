//! `filbert edit`: its pictures, messages and exit codes.

use std::process::Command;

use crate::support::{filbert, write};

fn outcome(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn a_screenshot_needs_no_display() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, picture) = (folder.path().join("a.scene"), folder.path().join("a.png"));
    write(
        &scene,
        "filbert scene 1\nentity 1 { Transform: {}, Sprite: { color: [0.2, 0.4, 0.8, 1] } }\nend",
    );
    let mut command = filbert();
    command.arg(&scene).args(["--size", "900x600", "--threads", "2", "--screenshot"]).arg(&picture);
    let (status, message) = outcome(&mut command);
    assert_eq!(status, Some(0), "{message}");
    let picture = image::open(picture).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), (900, 600));
    assert!(picture.pixels().filter(|pixel| pixel.0 == [51, 102, 204, 255]).count() > 10_000);
}

#[test]
fn a_missing_script_class_is_one_warning_on_opening() {
    let folder = tempfile::tempdir().unwrap();
    let slots = r#"{ class: "Game.Lost" }, { class: "Game.Lost" }, {}"#;
    let scene = format!("filbert scene 1\nentity 1 {{ Scripts: {{ slots: [{slots}] }} }}\nend");
    write(&folder.path().join("a.scene"), scene);
    let mut command = filbert();
    command.current_dir(&folder).args(["a.scene", "--size", "90x70", "--screenshot", "a.png"]);
    let (status, message) = outcome(&mut command);
    assert_eq!(status, Some(0), "{message}");
    assert_eq!(message.matches("warning: script class").count(), 1, "{message}");
    assert!(message.contains("Game.Lost was not found"), "{message}");
}

#[test]
fn a_screenshot_shows_the_warnings_that_drawing_gave() {
    let folder = tempfile::tempdir().unwrap();
    let console = |sprite: &str| {
        let scene =
            format!("filbert scene 1\nentity 1 {{ Transform: {{}}, Sprite: {sprite} }}\nend");
        write(&folder.path().join("scenes/a.scene"), scene);
        let mut command = filbert();
        command.current_dir(&folder).args(["scenes/a.scene", "--screenshot", "a.png"]);
        assert_eq!(outcome(command.args(["--size", "1280x720"])).0, Some(0));
        image::open(folder.path().join("a.png")).unwrap().crop_imm(600, 600, 300, 100)
    };
    assert!(console("{}") != console(r#"{ texture: asset("lost.png") }"#));
}

#[test]
fn a_tiny_picture_is_no_crash() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("a.scene"), "filbert scene 1\nentity 1 { Name: \"a\" }\nend");
    for arguments in
        [&["--size", "1x1"][..], &["--size", "1x1", "a.scene"], &["--size", "90x70", "a.scene"]]
    {
        let mut command = filbert();
        command.current_dir(&folder).args(["edit", "--screenshot", "a.png"]).args(arguments);
        let (status, message) = outcome(&mut command);
        assert_eq!(status, Some(0), "{message}");
    }
}

#[test]
fn faults_are_named_and_have_their_exit_codes() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("broken.scene"), "filbert scene 1\nentity 1 { Name: ");
    let cases: [(&[&str], i32, &str); 8] = [
        (&["edit", "missing.scene"], 1, "missing.scene"),
        (&["edit", "broken.scene", "--screenshot", "a.png"], 1, "broken.scene:2"),
        (&["--screenshot", "broken.scene/a.png"], 1, "a.png"),
        (&["edit", "broken.scene"], 1, "broken.scene:2"),
        (&["rnu", "a.scene"], 2, "unrecognized subcommand 'rnu'"),
        (&[], 1, "no display"),
        (&["edit", "--size", "big"], 2, "1280x720"),
        (&["edit", "a.scene", "--sample", "orbits"], 2, "--sample"),
    ];
    for (arguments, code, words) in cases {
        // Windows always has a display, so these would open a window.
        if cfg!(windows) && matches!(arguments, [] | ["edit", "broken.scene"]) {
            continue;
        }
        let (status, message) = outcome(filbert().current_dir(&folder).args(arguments));
        assert!(
            status == Some(code) && message.contains(words),
            "{arguments:?}: {status:?} {message}"
        );
    }
}
