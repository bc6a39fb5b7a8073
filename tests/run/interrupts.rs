//! Signals, and the loss of the display or the GPU, in the middle of a run.

use std::io::{BufRead, BufReader, read_to_string};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use filbert::prelude::*;
use filbert::render::Gpu;

use super::*;
use crate::support::{Running, Xvfb, wait_until};

const SIGINT: (&str, i32) = ("INT", 2);
const SIGTERM: (&str, i32) = ("TERM", 15);
const SIGHUP: (&str, i32) = ("HUP", 1);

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
                void OnDestroy() => System.IO.File.WriteAllText(\"destroyed\", \"\");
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

const OUTPUTS: &str = "--size 200x100 --record r.input --screenshot s.png --hash";

/// `OnDestroy` has run, and the recording replays to the hash that was printed.
fn assert_ended_in_order(desk: &Desk, printed: &str) {
    assert!(desk.path("destroyed").exists());
    let replay = exits_with(0, &mut desk.run(". --headless --input r.input --hash"));
    assert!(printed.contains(&format!("hash={}", replay.hash())), "{printed}");
}

fn assert_outputs_outlast(signals: &[(&str, i32)], flags: &str, display: Option<&str>) {
    let desk = game("");
    let mut run = desk.run(&format!(". --frames 1000000000 {OUTPUTS} {flags}"));
    let mut game = start(run.envs(display.map(|display| ("DISPLAY", display))));
    // As when its terminal has been closed.
    drop(game.0.stderr.take());
    signals.iter().for_each(|(name, _)| game.signal(name));
    assert_eq!(game.status().signal(), Some(signals[0].1));
    assert_colour(&desk.picture("s.png"), [118, 50], [1.0, 0.0, 0.0]);
    assert_ended_in_order(&desk, &read_to_string(game.0.stdout.take().unwrap()).unwrap());
}

#[test]
fn a_headless_run_still_writes_its_outputs() {
    assert_outputs_outlast(&[SIGINT], "--headless", None);
    assert_outputs_outlast(&[SIGTERM, SIGTERM], "--headless", None);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_run_in_a_window_still_writes_its_outputs() {
    let screen = Xvfb::start();
    assert_outputs_outlast(&[SIGINT], "", Some(screen.display()));
    assert_outputs_outlast(&[SIGHUP, SIGHUP], "", Some(screen.display()));
}

#[test]
fn a_second_one_ends_a_frame_that_hangs() {
    let desk = game("System.Threading.Thread.Sleep(-1);");
    for (name, number) in [SIGINT, SIGTERM] {
        let mut game = start(&mut desk.run(". --headless --frames 9 --dump d.json"));
        let status = wait_until("the game ends", || {
            game.signal(name);
            game.0.try_wait().unwrap()
        });
        assert_eq!(status.signal(), Some(number));
        assert!(!desk.path("d.json").exists());
    }
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let desk = game("");
    let mut run = Command::new("nohup");
    run.arg(filbert().get_program()).args(["run", ".", "--headless"]).current_dir(desk.path(""));
    let mut game = start(&mut run);
    game.signal(SIGHUP.0);
    game.signal(SIGTERM.0);
    assert_eq!(game.status().signal(), Some(SIGTERM.1));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_run_outlasts_its_display() {
    let screen = Xvfb::start();
    let desk = game("");
    let mut game = start(desk.run(&format!(". {OUTPUTS}")).env("DISPLAY", screen.display()));
    screen.quit();
    assert_eq!(game.status().code(), Some(1));
    let said = read_to_string(game.0.stderr.take().unwrap()).unwrap();
    assert!(said.contains("the connection to the display was lost"), "{said}");
    assert_ended_in_order(&desk, &read_to_string(game.0.stdout.take().unwrap()).unwrap());
}

/// It runs again as a child, which is the game: a process can open a display only once.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_lost_gpu_ends_the_run_with_a_message_and_its_outputs() {
    const FLAGS: &str = "FILBERT_TEST_RUN_FLAGS";
    #[derive(clap::Parser)]
    struct Flags {
        #[command(flatten)]
        run: filbert::run::RunArgs,
    }
    fn lose_gpu(gpu: Res<Gpu>, time: Res<Time>) {
        if time.frame() == 5 {
            gpu.device().destroy();
        }
    }
    if let Ok(flags) = std::env::var(FLAGS) {
        let Flags { run } = clap::Parser::parse_from(flags.split_whitespace());
        let plugin =
            |_: &mut World, schedule: &mut Schedule| _ = schedule.add(Stage::Update, lose_gpu);
        let ended = filbert::run::run(".".as_ref(), &run, |engine| engine.with_plugin(plugin));
        return eprintln!("{}", ended.unwrap_err());
    }

    let screen = Xvfb::start();
    for flags in ["", "--frames 5", "--headless --frames 5", "--headless --frames 50"] {
        let desk = game("");
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["a_lost_gpu_ends_the_run", "--nocapture"]).current_dir(desk.path(""));
        child.env(FLAGS, format!("game {OUTPUTS} {flags}")).env("DISPLAY", screen.display());
        let printed = exits_with(0, child.env_remove("WAYLAND_DISPLAY"));
        printed.says(&["the GPU was lost"]);
        assert!(!printed.err.contains("panicked"), "{}", printed.err);
        assert!(!desk.path("s.png").exists());
        assert_ended_in_order(&desk, &printed.out);
    }
}
