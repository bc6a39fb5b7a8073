//! Ctrl+C in the middle of a run.

use std::io::{BufRead, BufReader, read_to_string};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use super::*;
use crate::support::{Running, Xvfb, wait_until};

const SIGINT: i32 = 2;

/// A game whose script says "playing" in its first frame, and then does `then`.
fn game(then: &str) -> Desk {
    let desk = Desk::new();
    let script = "Scripts: { slots: [{ class: \"Crier\", enabled: true }] }\n    Sprite:";
    desk.write("project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n");
    desk.write("main.scene", SQUARE.replace("Sprite:", script));
    desk.write(
        "Crier.cs",
        format!(
            "public class Crier : Filbert.Entity
            {{
                void OnStart() {{ System.Console.Error.WriteLine(\"playing\"); {then} }}
                void OnUpdate(float delta) => Translation += new Filbert.Vector3(0, 0, -1e-9f);
            }}"
        ),
    );
    desk
}

fn start(run: &mut Command) -> Running {
    let mut game = Running(run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(game.0.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("playing")), "the game never began");
    game
}

fn press_ctrl_c(game: &Running) {
    exits_with(0, Command::new("sh").arg("-c").arg(format!("kill -INT {}", game.0.id())));
}

fn assert_outputs_outlast_ctrl_c(flags: &str, display: Option<&str>) {
    let desk = game("");
    let outputs = "--size 200x100 --record r.input --screenshot s.png --hash";
    let mut run = desk.run(&format!(". --frames 1000000000 {outputs} {flags}"));
    let mut game = start(run.envs(display.map(|display| ("DISPLAY", display))));
    press_ctrl_c(&game);
    let status = wait_until("the game ends", || game.0.try_wait().unwrap());
    assert_eq!(status.signal(), Some(SIGINT));

    assert_colour(&desk.picture("s.png"), [118, 50], [1.0, 0.0, 0.0]);
    let live = read_to_string(game.0.stdout.take().unwrap()).unwrap();
    let replay = exits_with(0, &mut desk.run(". --headless --input r.input --hash"));
    assert_eq!(live.trim(), format!("hash={}", replay.hash()));
}

#[test]
fn a_headless_run_still_writes_its_outputs() {
    assert_outputs_outlast_ctrl_c("--headless", None);
}

#[test]
fn a_run_in_a_window_still_writes_its_outputs() {
    let Some(screen) = Xvfb::start() else { return };
    assert_outputs_outlast_ctrl_c("", Some(screen.display()));
}

#[test]
fn a_second_one_ends_a_frame_that_hangs() {
    let desk = game("System.Threading.Thread.Sleep(-1);");
    let mut game = start(&mut desk.run(". --headless --frames 9 --dump d.json"));
    let status = wait_until("the game ends", || {
        press_ctrl_c(&game);
        game.0.try_wait().unwrap()
    });
    assert_eq!(status.signal(), Some(SIGINT));
    assert!(!desk.path("d.json").exists());
}
