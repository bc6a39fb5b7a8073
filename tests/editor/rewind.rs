//! The timeline takes a game back to any frame, exactly as it was.

use std::collections::BTreeMap;
use std::sync::Arc;

use filbert::assets::Image;
use filbert::prelude::*;
use filbert_editor::{Action, Edit, Event};

use super::driver::{Driver, SQUARES, key, set};
use crate::support::{filbert, write};

const PILE: &str = r#"
entity 1 { Name: "Eye", Transform: {}, Camera: {} }
entity 2 { Name: "Floor", Transform: { translation: [0, -2, 0], scale: [30, 1, 1] }, Sprite: { texture: asset("art/blue.png") }, RigidBody: { kind: Static }, BoxCollider: {} }
entity 3 { Name: "Low", Transform: {}, Sprite: {}, RigidBody: { kind: Dynamic }, BoxCollider: {} }
entity 4 { Name: "High", Transform: { translation: [0.6, 2, 0] }, Sprite: {}, RigidBody: { kind: Dynamic }, BoxCollider: {} }
entity 5 { Name: "Hero", Transform: { translation: [-3, -1, 0] }, RigidBody: { kind: Kinematic }, BoxCollider: {}, Scripts: { slots: [{ class: "Hero" }] } }
"#;

/// A script whose Y shows a private frame counter, and whose Z shows a static one.
const HERO: &str = "using Filbert;
    public class Hero : Entity {
        static int _all;
        readonly System.Collections.Generic.List<float> _trail = new();
        void OnUpdate(float delta) {
            _trail.Add(Translation.X);
            float step = Input.IsKeyDown(KeyCode.D) ? 0.05f : 0;
            Translation = new Vector3(Translation.X + step, -1 + _trail.Count / 1024f, ++_all / 1024f);
            if (Input.IsKeyDown(KeyCode.R)) Scene.Restart();
        }
    }";

fn playing() -> Driver {
    let driver = Driver::start(Engine::new(Pool::new(2)));
    write(&driver.path("Hero.cs"), HERO);
    let mut driver = driver.showing(PILE);
    driver.click("Play");
    driver
}

fn frame(driver: &Driver) -> u64 {
    driver.document().world().resource::<Time>().unwrap().frame()
}

fn hash(driver: &Driver) -> u64 {
    driver.document().world().state_hash().unwrap()
}

/// The entities' transforms. Unlike the hash, they don't depend on pending events.
fn poses(driver: &Driver) -> [Transform; 3] {
    ["Low", "High", "Hero"].map(|name| *driver.get::<Transform>(name))
}

/// Plays to frame 150, with the hero pushing the pile from frame 60 to 120. Gives each frame's state.
fn push_the_pile(driver: &mut Driver) -> BTreeMap<u64, (u64, [Transform; 3])> {
    let mut states = BTreeMap::new();
    while frame(driver) < 150 {
        if let at @ (60 | 120) = frame(driver) {
            driver.screen.editor.send(key(Key::D, at == 60));
        }
        driver.frames(1);
        states.insert(frame(driver), (hash(driver), poses(driver)));
    }
    states
}

fn earliest(driver: &mut Driver) -> u64 {
    driver.ask(Action::Rewind(0));
    frame(driver)
}

#[test]
fn any_frame_comes_back_and_the_same_input_leads_to_the_same_hash() {
    let mut driver = playing();
    let first = push_the_pile(&mut driver);
    assert!(first[&150].1[0].translation.x > 0.8, "the hero has not pushed the pile");
    for wanted in [149, 40, 41, 100, 77, 150, 12] {
        driver.ask(Action::Rewind(wanted));
        driver.frames(2);
        assert_eq!((frame(&driver), poses(&driver)), (wanted, first[&wanted].1));
    }
    driver.ask(Action::Pause);
    let second = push_the_pile(&mut driver);
    assert!(second.len() > 130 && second.iter().all(|(at, state)| first[at] == *state));

    driver.ask(Action::Rewind(30));
    driver.click("Replay");
    driver.frames(200);
    assert_eq!((frame(&driver), poses(&driver)), (150, first[&150].1));
}

#[test]
fn the_track_is_dragged_and_play_goes_on_from_there_without_the_keys_that_were_held() {
    let mut driver = playing();
    let states = push_the_pile(&mut driver);
    driver.ask(Action::Pause);
    let track = driver.find("timeline");
    let along = |share: f32| track.centre() + Vec2::X * (share - 0.5) * track.size().x;
    driver.drag_along(MouseButton::Left, &[along(0.9), along(0.1), along(0.6)]);
    let at = frame(&driver);
    assert!((88..=92).contains(&at), "six tenths of 150 frames are not {at}");
    driver.click("Step back");
    driver.ctrl(Key::Comma);
    driver.click("Step forward");
    assert_eq!(poses(&driver), states[&(at - 1)].1);

    let hero = *driver.get::<Transform>("Hero");
    driver.click("entity/Low");
    driver.click("Resume");
    driver.frames(10);
    let (now, frames) = (driver.get::<Transform>("Hero").translation, frame(&driver));
    let counted = frames as f32 / 1024.0;
    assert_eq!(now, Vec3::new(hero.translation.x, counted - 1.0, counted));
    driver.send([key(Key::D, true)]);
    assert!(driver.get::<Transform>("Hero").translation.x > now.x, "the game has no keyboard");
    driver.ask(Action::Rewind(150));
    assert!(frame(&driver) < 120, "the old future is still there");
}

#[test]
fn edits_made_in_play_are_part_of_the_timeline() {
    let mut driver = playing();
    driver.frames(40);
    let before = frame(&driver);
    driver.edit([set(3, "Transform", "{ translation: [5, 3, 0] }")]);
    driver.frames(3);
    driver.edit([Edit::Delete(StableId(4))]);
    driver.ask(Action::Undo);
    driver.frames(4);
    let (after, state) = (frame(&driver), poses(&driver));
    driver.ask(Action::Rewind(before - 1));
    assert!(driver.get::<Transform>("Low").translation.x < 1.0);
    driver.ask(Action::Rewind(after));
    assert_eq!(poses(&driver), state);
    assert!(state[0].translation.x > 4.0);

    driver.ask(Action::Rewind(20));
    driver.edit([set(3, "Name", "\"Renamed\"")]);
    assert_eq!(earliest(&mut driver), 1);
    driver.entity("Low");
    driver.ask(Action::Rewind(after));
    assert_eq!(frame(&driver), 20);
    driver.entity("Renamed");
}

#[test]
fn reloads_and_switches_clear_the_timeline() {
    let mut driver = playing();
    driver.screen.picture().unwrap();
    driver.frames(20);
    driver.send([Event::FocusGained]);
    assert_eq!(earliest(&mut driver), 1, "nothing has changed, and yet the past is gone");

    let disturbances: [fn(&mut Driver); 3] = [
        |driver| {
            write(&driver.path("Hero.cs"), HERO.replace("0.05f", "0.125f"));
            driver.screen.editor.refresh_scripts();
        },
        |driver| {
            let red = Image { width: 1, height: 1, pixels: vec![255, 0, 0, 255] };
            red.save_png(driver.path("art/blue.png")).unwrap();
            driver.document().assets().refresh();
        },
        |driver| driver.press(&[Key::R, Key::Enter]),
    ];
    for disturb in disturbances {
        driver.ask(Action::Pause);
        driver.frames(20);
        let then = frame(&driver);
        disturb(&mut driver);
        driver.settle();
        driver.frames(20);
        let (end, state) = (frame(&driver), poses(&driver));
        assert!((then + 1..end).contains(&earliest(&mut driver)));
        driver.ask(Action::Rewind(end));
        assert_eq!(poses(&driver), state);
    }
}

#[test]
fn a_restart_gives_the_scene_as_it_was_at_play_and_not_its_file() {
    let mut driver = playing();
    driver.click("Stop");
    driver.edit([set(3, "Name", "\"Unsaved\"")]);
    driver.click("Play");
    driver.frames(60);
    driver.edit([set(4, "Name", "\"Live\"")]);
    driver.press(&[Key::R, Key::Enter]);
    assert!(driver.get::<Transform>("Unsaved").translation.y > -0.1);
    driver.entity("High");
    driver.ctrl(Key::K);
    assert_eq!(driver.listed("change/"), ["all", "Live/Name"]);
}

#[test]
fn the_command_replays_what_the_editor_recorded_through_a_rewind() {
    let mut driver = playing();
    push_the_pile(&mut driver);
    driver.ask(Action::Rewind(100));
    driver.ask(Action::Pause);
    driver.frames(30);
    let (frames, expected) = (frame(&driver), hash(&driver));
    driver.ask(Action::Stop);
    driver.click("menu/Game");
    driver.click("menu/Save recorded input…");
    driver.enter("take");

    let text = std::fs::read_to_string(driver.path("take.input")).unwrap();
    assert!(text.contains("60 press D\n") && text.ends_with(&format!("{frames} end\n")), "{text}");
    let mut command = filbert();
    command.current_dir(driver.path("")).args(["run", ".", "--headless", "--hash"]);
    let output = command.args(["--input", "take.input"]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), format!("hash={expected:016x}"));
}

#[test]
fn each_play_has_a_fresh_seed() {
    let mut driver = Driver::with("entity 1 { Transform: {}, Camera: {} }");
    let seeds = [(); 2].map(|()| {
        driver.click("Play");
        let seed = filbert::scene::PlaySeed::of(driver.document().world()).0;
        driver.ask(Action::Stop);
        seed
    });
    assert!(seeds[0] != seeds[1] && !seeds.contains(&0), "{seeds:?}");
}

#[test]
fn the_timeline_reaches_back_thirty_seconds() {
    let mut driver = Driver::with("entity 1 { Transform: {}, Camera: {} }");
    driver.ask(Action::Simulate);
    driver.frames(2000);
    let span = frame(&driver) - earliest(&mut driver);
    assert!((1800..=1820).contains(&span), "{span} frames");
}

/// State on the heap. Each copy holds the token, so the copies can be counted.
#[derive(Clone, Default, Reflect)]
struct Ballast {
    text: String,
    #[reflect(skip)]
    _token: Arc<()>,
}

#[test]
fn snapshots_stay_within_the_budget() {
    let token = Arc::new(());
    let ballast = Ballast { text: "x".repeat(40 << 20), _token: token.clone() };
    let engine = Engine::new(Pool::serial()).with_plugin(move |world, _| {
        world.register_state::<Ballast>();
        world.insert_resource(ballast.clone());
    });
    let mut driver = Driver::start(engine).showing("entity 1 { Transform: {}, Camera: {} }");
    // The playing world will hold one more.
    let others = Arc::strong_count(&token) + 1;
    driver.click("Play");
    driver.frames(900);
    assert_eq!(Arc::strong_count(&token) - others, 256 / 40);
    assert!(frame(&driver) - earliest(&mut driver) > 300);

    for name in ["menu/Game", "menu/Memory for rewind", "menu/64 MiB", "Resume"] {
        driver.click(name);
    }
    driver.frames(130);
    assert_eq!(Arc::strong_count(&token), others);
    assert!(driver.listed("timeline/")[0].contains("needs 81 MiB"));
}

#[test]
fn a_change_to_a_file_costs_no_frames_and_can_be_undone_after_a_seek_and_after_stop() {
    let (driver, files) = (Driver::start(Engine::new(Pool::serial())), ["a.txt", "b.txt"]);
    files.iter().for_each(|file| write(&driver.path(file), "notes"));
    let mut driver = driver.showing(SQUARES);
    driver.click("Play");
    driver.frames(40);
    let end = frame(&driver);
    driver.ask(Action::Rewind(10));
    for file in files {
        driver.choose(&format!("file/{file}"), "Move to the trash");
    }
    let there = |driver: &Driver| files.map(|file| driver.path(file).exists());
    driver.ask(Action::Rewind(end));
    assert_eq!((frame(&driver), there(&driver)), (end, [false, false]));
    driver.ask(Action::Undo);
    assert_eq!(there(&driver), [false, true]);
    driver.click("Stop");
    driver.ask(Action::Undo);
    assert_eq!(there(&driver), [true, true]);
    assert!(driver.document().is_saved());
}
