//! Play runs a copy, and Stop leaves the scene exactly as it was.

use std::fs;

use filbert::prelude::*;
use filbert_editor::{Action, Event, Sample};

use super::driver::{Driver, key, set};
use crate::support::write;

const FALLING: &str = r#"
entity 1 { Name: "Eye", Transform: {}, Camera: { clear_color: [0, 0, 1, 1] } }
entity 2 { Name: "Box", Transform: {}, Sprite: {}, RigidBody: { kind: Dynamic }, BoxCollider: {} }
"#;

fn height(driver: &Driver) -> f32 {
    driver.get::<Transform>("Box").translation.y
}

#[test]
fn play_shows_the_games_camera_and_stop_restores_the_scene() {
    let mut driver = Driver::with(FALLING);
    let start = driver.text();
    driver.frames(30);
    assert_eq!((height(&driver), driver.patch([0, 0, 255])), (0.0, None));

    driver.click("Play");
    driver.frames(30);
    assert!(height(&driver) < -1.0 && driver.patch([0, 0, 255]).is_some());
    driver.click("Pause");
    let paused = height(&driver);
    driver.frames(5);
    assert_eq!(height(&driver), paused);
    driver.click("Step one frame");
    assert!(height(&driver) < paused);

    driver.click("entity/Box");
    driver.fill("name", "Live");
    driver.ctrl(Key::S);
    assert_eq!(driver.selected(), Some("Live"));
    assert_eq!(fs::read_to_string(driver.path("main.scene")).unwrap(), start);
    driver.click("Stop");
    assert_eq!((driver.selected(), height(&driver)), (Some("Box"), 0.0));
    assert_eq!(driver.text(), start);
}

#[test]
fn a_new_scene_during_play_stays_empty() {
    let mut driver = Driver::with(FALLING);
    driver.ctrl(Key::P);
    driver.click("menu/File");
    driver.click("menu/New scene");
    assert!(!driver.document().is_playing());
    driver.ctrl(Key::P);
    assert!(driver.document().is_playing());
    driver.ctrl(Key::P);
    assert!(driver.listed("entity/").is_empty());
}

#[test]
fn a_scripts_field_is_edited_and_keys_reach_it_while_the_viewport_has_focus() {
    let mut driver = Driver::start(Engine::new(Pool::new(2)));
    driver.open(&Sample::named("orbits").unwrap().unpack(&driver.path("orbits")).unwrap());
    driver.click("entity/Player");
    for component in ["Transform", "Sprite", "RigidBody", "BoxCollider", "CircleCollider"] {
        driver.click(&format!("component/{component}"));
    }
    driver.fill("Scripts.slots.0.Speed", "6");

    driver.ctrl(Key::P);
    let hold_w = |driver: &mut Driver| {
        let start = driver.get::<Transform>("Player").translation.y;
        driver.screen.editor.send(key(Key::W, true));
        driver.frames(30);
        driver.send([key(Key::W, false)]);
        driver.get::<Transform>("Player").translation.y - start
    };
    let moved = hold_w(&mut driver);
    assert!((moved - 3.0).abs() < 1e-3, "half a second at 6 units a second is not {moved}");
    driver.click("entity/Sun");
    assert_eq!(hold_w(&mut driver), 0.0);

    driver.click("Stop");
    write(&driver.path("orbits/scripts/Broken.cs"), "class Broken {");
    driver.click("Play");
    assert!(driver.listed("message/")[0].contains("Broken.cs") && !driver.document().is_playing());
}

#[test]
fn what_is_being_typed_in_play_does_not_outlive_it() {
    let mut driver = Driver::with(FALLING);
    driver.click("entity/Box");
    driver.click("Play");
    driver.click("name");
    driver.send([Event::Text("!".into())]);
    assert_eq!(driver.selected(), Some("Box!"));
    driver.ctrl(Key::P);
    assert_eq!(driver.selected(), Some("Box"));
    assert!(driver.document().is_saved());
}

#[test]
fn opening_another_scene_during_play_writes_nothing_of_the_game() {
    let mut driver = Driver::with(FALLING);
    driver.edit([set(1, "Name", "\"Lens\"")]);
    let edited = driver.text();
    driver.click("Play");
    driver.frames(30);
    driver.double_click("file/other.scene");
    driver.click("Save");
    assert_eq!(fs::read_to_string(driver.path("main.scene")).unwrap(), edited);
    driver.ctrl(Key::P);
    driver.ctrl(Key::P);
    assert_eq!(driver.listed("entity/"), ["Other"]);
}

#[test]
fn a_gamepad_reaches_the_game_whichever_panel_has_the_keyboard() {
    let mut driver = Driver::with(FALLING);
    driver.click("Play");
    driver.click("entity/Box");
    driver.send([Event::Gamepad(InputEvent::GamepadDown(GamepadButton::South)), key(Key::W, true)]);
    let input = driver.document().world().resource::<Input>().unwrap();
    assert!(input.is_down(GamepadButton::South) && !input.is_down(Key::W));
}

#[test]
fn sound_plays_and_is_silent_while_paused_rewound_and_stopped() {
    let speakers = filbert::Speakers::offline(8000);
    let driver = Driver::start(Engine::new(Pool::serial()).with_speakers(speakers.clone()));
    // Ten seconds of 16-bit samples: +0.5 for two seconds, and -0.5 for the rest.
    let mut file = b"RIFF".to_vec();
    file.extend(160_036_u32.to_le_bytes());
    file.extend(b"WAVEfmt ");
    file.extend([16, 0x1_0001, 8000, 16_000, 0x10_0002_u32].map(u32::to_le_bytes).concat());
    file.extend(b"data");
    file.extend(160_000_u32.to_le_bytes());
    file.extend(
        (0..80_000).flat_map(|at| if at < 16_000 { 16_384_i16 } else { -16_384 }.to_le_bytes()),
    );
    write(&driver.path("hum.wav"), file);
    let mut driver = driver.showing(
        r#"entity 1 { Transform: {}, Camera: {}, AudioSource: { sound: asset("hum.wav"), playing: true } }"#,
    );
    let heard = |driver: &mut Driver, frames: u32| {
        let mut samples = [[0.0; 2]; 133];
        for _ in 0..frames {
            driver.frames(1);
            speakers.mix(&mut samples);
        }
        (samples[132][0] * 10.0).round() as i32
    };
    assert_eq!(heard(&mut driver, 5), 0);
    driver.click("Play");
    assert_eq!([heard(&mut driver, 5), heard(&mut driver, 150)], [5, -5]);
    driver.ask(Action::Rewind(40));
    assert_eq!(heard(&mut driver, 5), 0);
    driver.ask(Action::Pause);
    assert_eq!(heard(&mut driver, 5), 5);
    driver.ask(Action::Stop);
    assert_eq!(heard(&mut driver, 5), 0);
}

#[derive(Clone, Default, Reflect)]
struct Aim {
    at: Entity,
}

#[test]
fn the_playing_copy_is_the_world_that_a_save_and_a_run_would_give() {
    use filbert::assets::Scene;
    let scene = r#"filbert scene 1
        entity 9 { Name: "gone" }
        entity 1 { Name: "a", Transform: {}, Sprite: {}, Aim: { at: entity(7) } }
        entity 2 parent 1 { Transform: {}, Circle: {}, Mystery: { x: 1 } }
        entity 3 parent 1 { Name: "off", Transform: {}, Inactive: {} }
        entity 4 parent 3 { Name: "b", Transform: {}, Aim: { at: entity(404) } }
        entity 5 parent 3 { Name: "c", Transform: {}, Aim: { at: entity(9) } }
        entity 6 parent 3 { Name: "d", Transform: {}, Aim: { at: entity(1) } }
        entity 7 { Name: "e", Transform: {}, RigidBody: { kind: Dynamic }, BoxCollider: {} }
        entity 8 { Name: "f", Transform: {}, RigidBody: { kind: Dynamic }, BoxCollider: {} }
        entity 10 { Name: "g" }
        end"#;
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| _ = world.register::<Aim>());
    let mut edited = App::preview(&engine);
    edited.load(&Scene::from_text(scene).unwrap()).unwrap();
    let first = edited.world.resource::<Hierarchy>().unwrap().roots().next().unwrap();
    edited.world.despawn(first).unwrap();

    let saved = Scene::capture(&edited.world).to_text();
    let (mut copy, mut run) = (edited.play_copy(&engine).unwrap(), App::new(&engine));
    run.load(&Scene::from_text(&saved).unwrap()).unwrap();
    assert_eq!(Scene::capture(&copy.world).to_text(), saved);
    for _ in 0..3 {
        let [ours, theirs] = [&mut copy, &mut run].map(|app| {
            app.frame(1.0 / 60.0).unwrap();
            let rows = app.world.iter_filtered::<(Entity, &StableId), IncludeDisabled>();
            (
                Vec::from_iter(rows.map(|(entity, id)| (entity, *id))),
                app.world.state_hash().unwrap(),
            )
        });
        assert_eq!(ours, theirs);
    }
}
