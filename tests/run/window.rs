//! The player in a real window, with real keys.

use std::process::Stdio;

use super::*;
use crate::support::{Running, Xvfb, wait_until};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn it_draws_follows_a_resize_and_records_keys_that_replay_to_the_same_hash() {
    let screen = Xvfb::start();
    let desk = Desk::new();
    let script = "Scripts: { slots: [{ class: \"Walker\", enabled: true }] }\n    Sprite:";
    desk.write(
        "game/project.filbert",
        "filbert project 1\nname: \"Walk\"\nstart_scene: \"main.scene\"\n",
    );
    desk.write("game/main.scene", SQUARE.replace("Sprite:", script));
    desk.write(
        "game/Walker.cs",
        "using Filbert;
        public class Walker : Entity
        {
            void OnUpdate(float delta)
            {
                if (Input.IsKeyDown(KeyCode.D)) Translation += new Vector3(10 * delta, 0, 0);
            }
        }",
    );
    let mut run = desk.run("game --size 200x100 --record walk.input --hash");
    run.env("DISPLAY", screen.display()).stdout(Stdio::piped());
    let mut game = Running(run.spawn().unwrap());

    let window = wait_until("the window opens", || {
        Some(screen.xdotool(&["search", "--onlyvisible", "--name", "^Walk$"]))
            .filter(|id| !id.is_empty())
    });
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let shows = |size: (u32, u32), pixels: &[(u32, u32, [u8; 4])]| {
        let picture = screen.capture(&window).filter(|picture| picture.dimensions() == size)?;
        pixels.iter().all(|&(x, y, colour)| picture.get_pixel(x, y).0 == colour).then_some(())
    };
    // The square is 4 of the camera's 10 units high.
    wait_until("the square is drawn", || shows((200, 100), &[(118, 50, red), (122, 50, blue)]));
    screen.xdotool(&["windowsize", &window, "300", "300"]);
    wait_until("it is drawn larger", || shows((300, 300), &[(208, 150, red), (212, 150, blue)]));

    screen.xdotool(&["windowunmap", "--sync", &window]);
    screen.xdotool(&["windowmap", "--sync", &window]);
    wait_until("it is drawn again", || shows((300, 300), &[(150, 150, red)]));

    screen.xdotool(&["windowfocus", "--sync", &window]);
    screen.xdotool(&["keydown", "d"]);
    wait_until("the square walks away", || shows((300, 300), &[(150, 150, blue)]));
    screen.xdotool(&["keyup", "d"]);
    screen.xdotool(&["windowclose", &window]);

    let status = wait_until("the game ends", || game.0.try_wait().unwrap());
    assert_eq!(status.code(), Some(0));
    let live = std::io::read_to_string(game.0.stdout.take().unwrap()).unwrap();
    let replay =
        exits_with(0, &mut desk.run("game --headless --input walk.input --hash --dump d.json"));
    assert_eq!(live.trim(), format!("hash={}", replay.hash()));
    assert!(position(&desk.json("d.json"), "Square").x > 2.0);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn it_stops_after_its_frames_and_saves_the_last() {
    let screen = Xvfb::start();
    let desk = Desk::new();
    desk.write("square.scene", SQUARE);
    let mut run = desk.run(
        "square.scene --frames 3 --size 200x100 --screenshot s.png --dump d.json --stats c.json",
    );
    exits_with(0, run.env("DISPLAY", screen.display()));
    assert_colour(&desk.picture("s.png"), [118, 50], [1.0, 0.0, 0.0]);
    assert_colour(&desk.picture("s.png"), [122, 50], [0.0, 0.0, 1.0]);
    assert_eq!(desk.json("d.json")["frames"], 3);
    assert_eq!(desk.json("c.json")["sprites"], 1);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_script_that_is_saved_during_play_takes_over_with_its_fields() {
    let screen = Xvfb::start();
    let desk = Desk::new();
    let slot = "Scripts: { slots: [{ class: \"Mover\" }] }\n    Sprite:";
    let project = "filbert project 1\nname: \"Reload\"\nstart_scene: \"main.scene\"\n";
    desk.write("game/project.filbert", project);
    desk.write("game/main.scene", SQUARE.replace("Sprite:", slot));
    let save = |on_create: i32, x: &str| {
        let script = format!(
            "class Mover : Filbert.Entity {{ float _x; void OnCreate() => _x = {on_create};
                void OnUpdate(float delta) => Translation = new({x}, 0, 0); }}"
        );
        desk.write("game/Mover.cs", script);
    };
    save(5, "_x");
    let mut run = desk.run("game --size 200x100");
    let _game = Running(run.env("DISPLAY", screen.display()).spawn().unwrap());
    let window = wait_until("the window opens", || {
        Some(screen.xdotool(&["search", "--onlyvisible", "--name", "^Reload$"]))
            .filter(|id| !id.is_empty())
    });
    let is_red_at =
        |x| (screen.capture(&window)?.get_pixel(x, 50).0 == [255, 0, 0, 255]).then_some(());
    wait_until("the square is on the right", || is_red_at(150));
    save(0, "-_x");
    wait_until("the square is as far to the left", || is_red_at(50));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn it_starts_with_the_pointers_place_and_takes_no_keys_from_a_change_of_focus() {
    let screen = Xvfb::start();
    let desk = Desk::new();
    desk.write("square.scene", SQUARE);
    screen.xdotool(&["mousemove", "150", "60"]);
    let mut run = desk.run("square.scene --size 200x100 --record r.input");
    let mut game = Running(run.env("DISPLAY", screen.display()).spawn().unwrap());
    let window = wait_until("the square is drawn", || {
        let window = screen.xdotool(&["search", "--onlyvisible", "--name", "."]);
        let picture =
            Some(&window).filter(|id| !id.is_empty()).and_then(|id| screen.capture(id))?;
        (picture.get_pixel(100, 50).0 == [255, 0, 0, 255]).then_some(window)
    });
    let root = screen.xdotool(&["search", "--maxdepth", "0", "--name", ""]);
    // Tab is held for long enough to repeat.
    let script = format!(
        "mousemove 900 900 keydown Tab windowfocus --sync {window} sleep 1.5 keyup Tab \
         keydown Return sleep 0.5 windowfocus --sync {root} sleep 0.5 keyup Return"
    );
    screen.xdotool(&Vec::from_iter(script.split(' ')));
    // A key that is pressed just after the focus comes is the player's, however slow the game is.
    game.signal("STOP");
    screen.xdotool(&["windowfocus", "--sync", &window, "keydown", "d"]);
    game.signal("CONT");
    screen.xdotool(&["sleep", "1", "keyup", "d", "sleep", "1", "windowclose", &window]);
    assert!(game.status().success());

    let recording = fs::read_to_string(desk.path("r.input")).unwrap();
    assert!(recording.contains("\n0 move 150 60\n"), "{recording}");
    let events = recording.lines().filter_map(|line| Some(line.split_once(' ')?.1));
    let keys = events.filter(|it| it.contains("press") || it.ends_with("Enter"));
    assert_eq!(Vec::from_iter(keys), ["press Enter", "press D"]);
    let after_enter = recording.split_once("press Enter").unwrap().1;
    assert!(after_enter.split_once("press D").unwrap().0.contains("release-all"), "{recording}");
}
