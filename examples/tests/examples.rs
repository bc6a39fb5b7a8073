//! Runs each example with no window, and checks that it does what its comments say.
//!
//! Each test has Cargo build its example, so none is ever out of date. Run the tests as
//! `cargo test --test examples` from the repository's root. Both commands then build the engine
//! with the same features, and an example that is already built isn't linked again.
#![allow(clippy::disallowed_methods, reason = "expected values need not be exact")]

use std::fs;
use std::path::Path;
use std::process::Command;

use image::RgbImage;
use serde_json::Value as Json;

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// Builds an example if need be, and gives the command that runs it.
fn example(name: &str) -> Command {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--message-format=json-render-diagnostics", "--example", name])
        .current_dir(Path::new(FOLDER).parent().unwrap())
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Json>();
    let artifact = messages.flatten().find(|it| it["target"]["kind"][0] == "example").unwrap();
    let mut command = Command::new(artifact["executable"].as_str().unwrap());
    command.env_remove("FILBERT_LOG");
    command
}

/// Runs a command that must succeed with no warning, and returns its standard output.
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && messages.is_empty(), "{}: {messages}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

/// What an example left after its last frame.
struct Outcome {
    printed: String,
    dump: Json,
    picture: RgbImage,
}

/// Plays an example for `frames`, with `input` in the format of `--input`.
fn play(mut command: Command, frames: u32, input: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    fs::write(file("input"), input).unwrap();
    // The hash fails if the example has left a component unregistered.
    command.args(["--headless", "--hash", "--size", "640x360", "--frames", &frames.to_string()]);
    command.arg("--input").arg(file("input")).arg("--dump").arg(file("dump.json"));
    command.arg("--screenshot").arg(file("picture.png"));
    Outcome {
        printed: output_of(&mut command),
        dump: serde_json::from_slice(&fs::read(file("dump.json")).unwrap()).unwrap(),
        picture: image::open(file("picture.png")).unwrap().into_rgb8(),
    }
}

impl Outcome {
    fn all_named(&self, name: &str) -> Vec<&Json> {
        let entities = self.dump["entities"].as_array().unwrap();
        entities.iter().filter(|entity| entity["name"] == name).collect()
    }

    fn component(&self, name: &str, component: &str) -> &Json {
        &self.all_named(name)[0]["components"][component]
    }

    fn position(&self, name: &str) -> [f64; 2] {
        [0, 1].map(|axis| self.all_named(name)[0]["world_translation"][axis].as_f64().unwrap())
    }

    /// The colour at a point of the world, as the default camera shows it: 36 pixels to a unit.
    fn color_at(&self, x: f32, y: f32) -> [u8; 3] {
        self.picture.get_pixel((320.0 + 36.0 * x) as u32, (180.0 - 36.0 * y) as u32).0
    }

    fn is_drawn_at(&self, x: f32, y: f32) -> bool {
        self.color_at(x, y) != self.picture.get_pixel(0, 0).0
    }

    /// How many pixels have a channel (red 0, green 1, blue 2) well above both of the others.
    fn pixels_mostly(&self, channel: usize) -> usize {
        let leads = |color: [u8; 3], by| color[channel].saturating_sub(color[(channel + by) % 3]);
        self.picture.pixels().filter(|pixel| leads(pixel.0, 1).min(leads(pixel.0, 2)) > 30).count()
    }
}

#[track_caller]
fn assert_near(actual: [f64; 2], expected: [f64; 2]) {
    let is_near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.06);
    assert!(is_near, "{actual:?} is not near {expected:?}");
}

#[test]
fn every_example_is_built_listed_and_tested() {
    let read = |name| fs::read_to_string(Path::new(FOLDER).join(name)).unwrap();
    let (manifest, readme, tests) =
        (read("Cargo.toml"), read("README.md"), read("tests/examples.rs"));
    for entry in fs::read_dir(FOLDER).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if path.extension().is_some_and(|it| it == "rs") || path.join("main.rs").exists() {
            assert!(manifest.contains(&format!("name = \"{name}\"")), "Cargo.toml lacks {name}");
            assert!(readme.contains(&format!("[`{name}`]")), "README.md lacks {name}");
            assert!(tests.contains(&format!("example(\"{name}\")")), "no test runs {name}");
        }
    }
}

#[test]
fn sprites_are_drawn_and_the_nut_turns() {
    let end = play(example("sprites"), 60, "");
    // A turn of one radian about Z is the quaternion [0, 0, sin 0.5, cos 0.5].
    let rotation = &end.component("Nut", "Transform")["rotation"];
    assert_near([2, 3].map(|i| rotation[i].as_f64().unwrap()), [0.5_f64.sin(), 0.5_f64.cos()]);
    for (x, y) in [(-5.0, 2.0), (0.0, 2.0), (5.0, 2.0), (-6.3, -2.0), (-1.4, -2.0), (5.0, -0.5)] {
        assert!(end.is_drawn_at(x, y), "nothing is at {x}, {y}");
    }
}

#[test]
fn input_moves_the_ball_and_quits() {
    let click = "1 move 356 108\n1 press MouseLeft\n2 release MouseLeft\n";
    let keys = "10 press D\n40 release D\n49 press Escape\n";
    let end = play(example("input"), 100, &format!("{click}{keys}"));
    assert_near(end.position("Ball"), [1.0 + 6.0 * 0.5, 2.0]);
    assert_eq!(end.dump["frames"], 50);
}

#[test]
fn sprite_animation_jumps_and_then_runs_again() {
    for (frames, clip) in [(15, "jump"), (60, "run")] {
        let end = play(example("sprite_animation"), frames, "10 press Space");
        assert_eq!(end.component("Squirrel", "SpriteAnimation")["clip"], clip);
        assert!(end.pixels_mostly(0) > 1000, "the red squirrel is not drawn");
    }
}

#[test]
fn tweens_bring_each_ball_across_and_turn_it_green() {
    let end = play(example("tweens"), 180, "");
    for (name, y) in [("Linear", 3.0), ("CubicIn", 1.0), ("BackOut", -1.0), ("BounceOut", -3.0)] {
        assert_near(end.position(name), [6.0, y.into()]);
        assert_eq!(end.color_at(6.0, y)[..2], [0, 255]);
    }
}

#[test]
fn tiles_are_painted_and_erased() {
    let paint = "1 move 122 90\n1 press MouseLeft\n2 release MouseLeft\n";
    let erase = "3 move 338 270\n3 press MouseRight\n";
    let end = play(example("tiles"), 5, &format!("{paint}{erase}"));
    assert!(end.is_drawn_at(-5.5, 2.5) && !end.is_drawn_at(-4.5, 2.5));
    assert!(end.is_drawn_at(-0.5, -2.5) && !end.is_drawn_at(0.5, -2.5));
}

#[test]
fn particles_come_from_the_fountain_and_the_burst() {
    let end = play(example("particles"), 61, "30 press Space");
    let count: u32 = end.component("Count", "Text")["text"].as_str().unwrap().parse().unwrap();
    assert!(count.abs_diff(300 + 500) <= 5, "{count}");
    assert!(end.is_drawn_at(0.0, -3.8));
}

#[test]
fn ui_buttons_count_and_quit() {
    let tap = |(key, frame): (&str, u32)| format!("{frame} press {key}\n{frame} release {key}\n");
    let input = [("Enter", 5), ("Enter", 10), ("Down", 15), ("Enter", 20)].map(tap).concat();
    let end = play(example("ui"), 100, &input);
    assert_eq!(end.component("Title", "UiLabel")["text"], "Coins: 2");
    assert_eq!(end.dump["frames"], 21);
}

#[test]
fn audio_plays_its_source_until_it_is_paused() {
    let end = play(example("audio"), 60, "5 press Space\n15 press P");
    let source = end.component("Chime", "AudioSource");
    assert_eq!(source["playing"], false);
    assert!((source["time"].as_f64().unwrap() - 0.25).abs() < 0.02, "{source}");
    assert!(end.position("Chime")[0] > -6.0);
}

#[test]
fn physics_kicks_the_ball_through_the_coin() {
    let resting = play(example("physics"), 120, "");
    assert_near(resting.position("Ball"), [-7.0, -3.5]);
    assert_eq!(resting.all_named("Coin").len(), 1);

    let kicked = play(example("physics"), 120, "60 press Space");
    assert!(kicked.position("Ball")[0] > 1.0);
    assert!(kicked.all_named("Coin").is_empty());
}

#[test]
fn meshes_and_lights_shows_the_red_cube_and_the_blue_cylinder() {
    let end = play(example("meshes_and_lights"), 30, "");
    let ([red, _, no_blue], [no_red, _, blue]) =
        (end.color_at(-3.3, -0.2), end.color_at(3.3, -0.2));
    assert!(red > no_blue && blue > no_red);
    assert!(end.pixels_mostly(0) > 1000 && end.pixels_mostly(2) > 1000);
}

#[test]
fn model_is_described_and_drawn() {
    let end = play(example("model"), 2, "");
    assert!(end.printed.contains(" triangles\n"), "{}", end.printed);
    assert!(end.is_drawn_at(0.0, 0.0));
}

#[test]
fn text_is_drawn_and_follows_the_clock() {
    let end = play(example("text"), 90, "");
    assert_eq!(end.component("Clock", "Text")["text"], "1.5 s");
    assert!(end.pixels_mostly(0) > 1000, "the gold title is not drawn");
}

#[test]
fn scripts_burn_the_fuel_that_rust_adds() {
    let end = play(example("scripts"), 240, "10 press Space");
    assert_near(end.position("Rocket"), [0.0, -4.0 + 3.0 * 2.5]);
}

#[test]
fn scenes_gain_a_tree_print_it_and_restart() {
    let planted = play(example("scenes"), 10, "1 press Space\n3 press P");
    assert_eq!(planted.printed.matches("from asset(\"tree.prefab\"").count(), 3);
    assert_eq!(planted.color_at(-1.0, -1.2), planted.color_at(-7.0, -1.2));
    assert_ne!(planted.color_at(-4.0, -1.2), planted.color_at(-7.0, -1.2));

    let restarted = play(example("scenes"), 10, "1 press Space\n3 press R");
    assert_eq!(restarted.all_named("Crown").len(), 2);
}

#[test]
fn saved_games_outlast_the_process() {
    let data = tempfile::tempdir().unwrap();
    for (key, score) in [("Space", 1), ("Space", 2), ("Backspace", 0), ("Space", 1)] {
        let mut command = example("saved_games");
        command.env("XDG_DATA_HOME", data.path());
        let end = play(command, 3, &format!("1 press {key}"));
        assert_eq!(end.component("Score", "Text")["text"], format!("Score: {score}"));
    }
}

#[test]
fn snapshots_replay_to_the_same_state() {
    let printed = output_of(&mut example("snapshots"));
    let states: Vec<_> = printed.lines().map(|line| line.split_once(':').unwrap().1).collect();
    let [saved, played, restored, replayed] = states[..] else { panic!("{printed}") };
    assert_ne!(saved, played);
    assert_eq!((restored, replayed), (saved, played));
}

#[test]
fn system_param_counts_each_death_once() {
    let printed = output_of(&mut example("system_param"));
    assert_eq!(printed, "Rat dies\nGoblin dies\nTroll has 5 health left\ndeaths: 2\n");
}
