//! The released commit's samples, templates and C# programs, taken from git and run on today's code.
//!
//! `.ci/test-released` runs these, and does the same for the programs in Rust.

use std::fs;
use std::process::Command;

use filbert::glam::Vec3;
use serde_json::Value as Json;

use crate::run::{Desk, entity, exits_with, files_under, position};
use crate::support::{filbert, repository};

const COMMIT: &str = include_str!("released-commit").trim_ascii();

/// A desk that holds a folder of the repository as it was released.
fn released(folder: &str) -> Desk {
    let (desk, mut archive) = (Desk::new(), Command::new("git"));
    archive.current_dir(repository()).args(["archive", &format!("{COMMIT}:{folder}"), "-o"]);
    assert!(
        archive.arg(desk.path("all.tar")).status().is_ok_and(|status| status.success()),
        "this clone lacks the released commit {COMMIT}; get it with `git fetch --unshallow`"
    );
    exits_with(0, Command::new("tar").args(["-xf", "all.tar"]).current_dir(desk.path("")));
    fs::remove_file(desk.path("all.tar")).unwrap();
    desk
}

/// The blocks of one language on a page of the released manual.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(released("docs").path(page)).unwrap();
    let fence = format!("```{language}\n");
    page.split(&fence).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

/// A project with a page's C#, and these entities in its start scene.
fn project_of_page(page: &str, settings: &str, entities: &str) -> Desk {
    let desk = Desk::new();
    let project = format!("filbert project 1\nstart_scene: \"main.scene\"\n{settings}");
    desk.write("project.filbert", project);
    desk.write("main.scene", format!("filbert scene 1\n{entities}\nend\n"));
    for (number, program) in blocks(page, "csharp").iter().enumerate() {
        desk.write(&format!("scripts/{number}.cs"), program);
    }
    desk
}

#[track_caller]
fn check(desk: &Desk) {
    assert_eq!(exits_with(0, filbert().arg("check").arg(desk.path(""))).err, "");
}

/// Plays the project with this input, which must give no message, and returns the last frame.
#[track_caller]
fn play(desk: &Desk, input: &str) -> Json {
    desk.write(".input", input);
    let mut run = desk.run(". --headless --input .input --dump .dump");
    assert_eq!(exits_with(0, &mut run).err, "");
    desk.json(".dump")
}

fn label<'a>(dump: &'a Json, name: &str) -> &'a str {
    entity(dump, name)["components"]["UiLabel"]["text"].as_str().unwrap()
}

fn count(dump: &Json, name: &str) -> usize {
    dump["entities"].as_array().unwrap().iter().filter(|entity| entity["name"] == name).count()
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 0.03), "{found} is not {expected:?}");
}

#[test]
#[ignore = "needs the git history"]
fn the_orbits_sample_plays_and_is_drawn() {
    let desk = released("samples/orbits");
    check(&desk);
    let (start, end) = (play(&desk, "0 end"), play(&desk, "0 press W\n30 release W\n300 end"));
    let speed = &entity(&start, "Player")["components"]["Scripts"]["slots"][0]["fields"]["Speed"];
    let moved = position(&end, "Player") - position(&start, "Player");
    assert_near(moved, [0.0, speed.as_f64().unwrap() as f32 / 2.0, 0.0]);
    // The deck is 0.4 thick and the crate 0.8.
    assert_near((position(&end, "Crate 1") - position(&end, "Deck")) * Vec3::Y, [0.0, 0.6, 0.0]);

    let mut draw = desk.run(". --headless --frames 1 --size 64x36 --stats .stats");
    assert_eq!(exits_with(0, &mut draw).err, "");
    assert!(desk.json(".stats")["meshes"].as_u64().unwrap() > 5);
}

#[test]
#[ignore = "needs the git history"]
fn the_platformer_sample_starts_from_its_menu_and_scores() {
    let desk = released("samples/platformer");
    check(&desk);
    // The recorded jumps depend on the solver's every bit, so only the start of the level is played.
    let input = fs::read_to_string(desk.path("playthrough.input")).unwrap();
    let events: Vec<_> = input.lines().filter(|line| !line.ends_with(" end")).collect();
    let end = play(&desk, &format!("{}\n300 end", events.join("\n")));
    assert!(position(&end, "Player").x > 15.0, "{}", position(&end, "Player"));
    assert!(label(&end, "Score").parse::<u32>().unwrap() >= 10);
}

#[test]
#[ignore = "needs the git history"]
fn the_bullet_storm_sample_draws_all_its_sprites() {
    let desk = released("samples/bullet-storm");
    let mut draw = desk.run(". --headless --frames 50 --size 64x36 --stats .stats");
    assert_eq!(exits_with(0, &mut draw).err, "");
    assert_eq!(desk.json(".stats")["sprites"], 100_000);
}

#[test]
#[ignore = "needs the git history"]
fn the_templates_scripts_move_their_entities() {
    let flat = play(&released("editor/templates/2d"), "0 press A\n30 release A\n180 end");
    assert_near(position(&flat, "Player"), [-5.0, -2.5, 0.0]);
    assert_near(position(&flat, "Crate") * Vec3::Y, [0.0, -2.5, 0.0]);

    let deep = play(&released("editor/templates/3d"), "60 end");
    let rotation = &entity(&deep, "Cube")["components"]["Transform"]["rotation"];
    assert!((rotation[1].as_f64().unwrap() - 0.5_f64.sin()).abs() < 1e-4, "{rotation}");
}

#[test]
#[ignore = "needs the git history"]
fn every_page_with_csharp_has_a_test_here() {
    let docs = released("docs");
    let mut pages = files_under(&docs.path(""));
    pages.retain(|page| fs::read_to_string(page).is_ok_and(|text| text.contains("```csharp")));
    let tested = ["first-game.md", "game-ui.md", "input.md", "scripting-api.md", "scripting.md"];
    assert_eq!(pages, tested.map(|page| docs.path(page)));
}

/// Its top is at height 0.
const GROUND: &str = "entity 100 { Transform: { translation: [0, -1, 0], scale: [100, 2, 1] }
    RigidBody: { kind: Static }, BoxCollider: {} }";

/// A coin, two units to the right of the origin.
const COIN: &str = r#"entity 101 { Name: "Coin", Transform: { translation: [2, 0.5, 0] }
    RigidBody: { kind: Static }, CircleCollider: {}, Sensor: {}, Scripts: { slots: [{ class: "Coin" }] } }"#;

#[test]
#[ignore = "needs the git history"]
fn the_first_games_player_takes_a_coin_and_jumps() {
    let entities = r#"
        entity 1 { Name: "Player", Transform: { translation: [0, 0.5, 0] }, CircleCollider: {}
            RigidBody: { kind: Dynamic }, Scripts: { slots: [{ class: "Player" }] } }
        entity 2 { Name: "Score", UiLabel: {}, Scripts: { slots: [{ class: "Score" }] } }"#;
    let desk = project_of_page("first-game.md", "", &format!("{entities}\n{GROUND}\n{COIN}"));
    let end = play(&desk, "0 press D\n60 press Space\n90 end");
    assert_eq!((label(&end, "Score"), count(&end, "Coin")), ("Coins: 1", 0));
    // Half a second at 7 units a second, less gravity's 1.2.
    assert!((position(&end, "Player").y - 2.75).abs() < 0.15, "{}", position(&end, "Player"));
}

#[test]
#[ignore = "needs the git history"]
fn the_pause_menu_resumes_and_quits() {
    let desk = project_of_page("game-ui.md", "", "");
    desk.write("main.scene", &blocks("game-ui.md", "text")[0]);
    assert_eq!(count(&play(&desk, "60 end"), "Pause menu"), 1);
    assert_eq!(count(&play(&desk, "2 press Enter\n3 release Enter\n60 end"), "Pause menu"), 0);
    assert_eq!(play(&desk, "2 press Down\n3 press Enter\n4 release Enter\n60 end")["frames"], 5);
}

#[test]
#[ignore = "needs the git history"]
fn the_hopper_walks_by_its_action() {
    let hopper =
        r#"entity 1 { Name: "Hopper", Transform: {}, Scripts: { slots: [{ class: "Hopper" }] } }"#;
    let desk = project_of_page("input.md", &blocks("input.md", "text")[0], hopper);
    assert_near(position(&play(&desk, "0 press A\n60 end"), "Hopper"), [-5.0, 0.0, 0.0]);
}

#[test]
#[ignore = "needs the git history"]
fn a_script_and_a_system_move_their_entities() {
    let entities = r#"
        entity 1 { Name: "Player", Transform: {}, Scripts: { slots: [{ class: "Game.Player" }] } }
        entity 2 { Name: "Mote", Transform: {}, Velocity: { Value: [2, 0, 0] } }"#;
    let end = play(&project_of_page("scripting.md", "", entities), "0 press W\n60 end");
    assert_near(position(&end, "Player"), [0.0, 4.0, 0.0]);
    assert_near(position(&end, "Mote"), [2.0, 0.0, 0.0]);
}

#[test]
#[ignore = "needs the git history"]
fn the_apis_player_runs_its_turret_fires_and_its_hopper_hops() {
    let entities = r#"
        entity 1 { Name: "Player", Transform: { translation: [0, 0.5, 0] }, CircleCollider: {}
            RigidBody: { kind: Dynamic }, Sprite: {}, SpriteAnimation: {}
            Scripts: { slots: [{ class: "Player", fields: { Dust: asset("dust.prefab") } }] } }
        entity 2 { Transform: { translation: [0, 20, 0] }, Camera: {}
            Scripts: { slots: [{ class: "Turret", fields: { Shot: asset("shot.prefab") } }] } }
        entity 3 { Name: "Hopper", Transform: { translation: [-20, 0.5, 0] }, BoxCollider: {}
            RigidBody: { kind: Dynamic }, Scripts: { slots: [{ class: "Sandbox.Hopper" }] } }"#;
    let desk = project_of_page("scripting-api.md", "", &format!("{entities}\n{GROUND}\n{COIN}"));
    let shot = r#"filbert scene 1 entity 1 { Name: "Shot", Transform: {}
        RigidBody: { kind: Kinematic }, Scripts: { slots: [{ class: "Bullet" }] } } end"#;
    desk.write("shot.prefab", shot);
    desk.write("dust.prefab", "filbert scene 1 entity 1 { Transform: {} } end");
    let end = play(&desk, "0 press D\n0 move 1279 360\n45 press Space\n75 end");
    assert_eq!((count(&end, "Coin"), count(&end, "Shot")), (0, 2));
    assert!(position(&end, "Shot").x > 10.0, "{}", position(&end, "Shot"));
    assert!(position(&end, "Player").cmpgt(Vec3::new(6.0, 4.0, -1.0)).all());
    assert!(position(&end, "Hopper").y > 1.5, "{}", position(&end, "Hopper"));
}

#[test]
#[ignore = "needs the git history"]
fn the_manuals_shader_compiles() {
    let desk = project_of_page("meshes.md", "", "");
    desk.write("waves.wgsl", &blocks("meshes.md", "wgsl")[0]);
    let material = "filbert material 1\nshader: asset(\"waves.wgsl\")\nvalues: { height: 0.1 }\n";
    desk.write("water.material", material);
    check(&desk);
}
