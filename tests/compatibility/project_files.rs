//! The files of a project, and those that running or exporting it leaves.

use std::fs;

use filbert::assets::{Alpha, Assets, Filter, Project, Solver, Wrap};
use filbert::ecs::reflect::{Reflect, Value};
use filbert::glam::{Vec2, Vec3};
use filbert::scene::{AssetRef, Color, Control, InputEvent, Key, kind};
use filbert::{Recording, Size};
use serde_json::{Value as Json, json};

use super::fixture::{self, Format, Header, blames_version};
use crate::run::{Desk, entity, exits_with, position};
use crate::support::filbert;

/// The entities of a desk's `main.scene`, as they are loaded.
fn loaded(desk: &Desk) -> Json {
    exits_with(0, &mut desk.run("main.scene --headless --frames 0 --dump dump.json"));
    desk.json("dump.json")
}

fn assets(desk: &Desk) -> Assets {
    Assets::new(Project::open(desk.path("project.filbert")).unwrap())
}

/// Prefabs are in the same format. From version 2 on, the cart is an instance of a prefab that holds
/// instances of another, and most of what is checked here is an override.
#[test]
fn scenes_and_prefabs() {
    let check = |desk: &Desk| {
        let dump = loaded(desk);
        let all = dump["entities"].as_array().unwrap().iter();
        let names: Vec<_> = all.map(|entity| entity["name"].as_str().unwrap()).collect();
        assert_eq!(names, ["Café cart", "Hat", "Front wheel", "Flag"]);
        let [cart, hat, wheel, flag] = [0, 1, 2, 3].map(|at| entity(&dump, names[at]));
        assert_eq!([&hat["parent"], &wheel["parent"]], [&cart["id"]; 2]);
        assert_eq!(flag["parent"], wheel["id"]);
        assert_eq!(position(&dump, "Front wheel"), Vec3::new(6.0, -0.5, 0.0));
        assert_eq!(cart["components"]["Sprite"], Json::Null);
        assert_eq!(wheel["components"]["Circle"]["color"], json!([1.0, 0.0, 0.0, 1.0]));
        assert_eq!(wheel["components"]["Circle"]["thickness"], 0.25);
        let slots = &wheel["components"]["Scripts"]["slots"];
        assert_eq!([&slots[0]["class"], &slots[1]["class"]], ["Squeak", "Roll"]);
        assert_eq!(slots[0]["fields"], json!({ "Speed": 1.5 }));
        assert_eq!(slots[1]["fields"], json!({ "Speed": 9.5, "Toward": hat["id"] }));
    };
    Format { name: "scene", file: "main.scene", header: Header::Text }
        .check(check, |desk| blames_version(desk, "run main.scene --headless"));
}

#[test]
fn projects() {
    let check = |desk: &Desk| {
        let project = Project::open(desk.path("project.filbert")).unwrap();
        let settings = project.settings();
        assert_eq!(project.name(), "Old game");
        assert_eq!(settings.start_scene.as_deref(), Some("scenes/first.scene"));
        assert_eq!(settings.physics.solver, Solver::Box2dV2);
        assert_eq!(settings.physics.gravity, Vec2::new(1.0, -4.0));
        assert_eq!(settings.lights.shadowed_lights, 3);
        assert_eq!(settings.actions[0].name, "jump");
        assert_eq!(settings.actions[0].controls, [Control::Key(Key::Space)]);
    };
    Format { name: "project", file: "project.filbert", header: Header::Text }
        .check(check, |desk| blames_version(desk, "run . --headless"));
}

/// The scene knows the image by its id, and by a path that it no longer has.
#[test]
fn sidecars() {
    let check = |desk: &Desk| {
        assert_eq!(entity(&loaded(desk), "Hero")["components"]["Sprite"]["texture"], "hero.png");
        let assets = assets(desk);
        let id = assets.id_of(desk.path("hero.png"));
        assert_eq!(id.to_string(), "0b7f6c1e-5d0a-4c58-9a53-0e1f6a3b7c21");
        let settings = &assets.texture(id.into()).settings;
        assert_eq!((settings.filter, settings.wrap), (Filter::Nearest, Wrap::Clamp));
        let sheet = assets.get(AssetRef::<kind::SpriteSheet>::from(id));
        assert_eq!((sheet.frames.len(), sheet.tags[0].name.as_str()), (2, "run"));
    };
    Format { name: "asset", file: "hero.png.meta", header: Header::Text }
        .check(check, |desk| blames_version(desk, "check hero.png"));
}

#[test]
fn materials() {
    let check = |desk: &Desk| {
        let assets = assets(desk);
        let reference = AssetRef::<kind::Material>::from(assets.id_of(desk.path("a.material")));
        let material = assets.get(reference);
        assert_eq!(material.color, Color::rgb(1.0, 0.5, 0.25));
        assert_eq!((material.alpha, material.double_sided), (Alpha::Mask { cutoff: 0.25 }, true));
        assert_eq!(assets.texture(material.texture).pixels()[..4], [200, 10, 20, 255]);
    };
    Format { name: "material", file: "a.material", header: Header::Text }
        .check(check, |desk| blames_version(desk, "check a.material"));
}

#[test]
fn data_assets() {
    let check = |desk: &Desk| {
        let assets = assets(desk);
        let bow = assets.get::<kind::DataAsset>(assets.id_of("bow.dataasset").into());
        assert_eq!(
            (&*bow.class, bow.fields.field("Damage")),
            ("Game.Weapon", Some(&Value::Int(5)))
        );
        let story = AssetRef::<kind::TextAsset>::from_value(bow.fields.field("Story").unwrap());
        assert_eq!(assets.get(story.unwrap()).text(), "A short bow.\n");
    };
    Format { name: "data", file: "bow.dataasset", header: Header::Text }
        .check(check, |desk| blames_version(desk, "check bow.dataasset"));
}

#[test]
fn recorded_input() {
    let check = |desk: &Desk| {
        let recording = Recording::load(&desk.path("play.input")).unwrap();
        assert_eq!(recording.events(2), [InputEvent::KeyDown(Key::W)]);
        assert_eq!(recording.events(7), [InputEvent::KeyUp(Key::W)]);
        assert_eq!([3, 4, 5].map(|frame| recording.events(frame).len()), [2, 1, 1]);
        assert_eq!((recording.seconds(6), recording.end()), (0.125, Some(9)));
        assert_eq!(recording.screen_size(8), "640x360".parse::<Size>().ok());
        let has_seed = fs::read(desk.path("play.input")).unwrap().starts_with(b"filbert input 3");
        assert_eq!(recording.seed(), if has_seed { 18_446_744_073_709_551_557 } else { 0 });
        if let [fact] = &recording.facts(8)[..] {
            let mut effects = filbert::scene::Effects::default();
            effects.begin_step(8, filbert::scene::StepKind::Recorded, vec![fact.clone()]);
            let saves = filbert::Saves::of_game("recorded").unwrap();
            assert_eq!(saves.in_step(&mut effects).read("best").unwrap().unwrap(), b"42");
        } else {
            assert!(fs::read(desk.path("play.input")).unwrap().starts_with(b"filbert input 1"));
        }
    };
    let is_refused = |desk: &Desk| {
        desk.write("main.scene", "filbert scene 1 end");
        blames_version(desk, "run main.scene --headless --input play.input")
    };
    Format { name: "input", file: "play.input", header: Header::Text }.check(check, is_refused);
}

/// A save holds the game's own bytes, so only the place where it is kept has versions.
#[test]
fn saved_games() {
    for version in 1..=fixture::versions("saves") {
        let desk = fixture::copy("saves", version);
        let mut run = desk.run("game --headless --frames 1");
        let said =
            exits_with(0, run.env(crate::support::DATA_HOME, desk.path("data")).envs(dotnet())).err;
        assert!(said.contains("the save holds [9000 points, café]"), "{said}");
    }
}

/// Where .NET is, for a command that is given another data folder.
fn dotnet() -> [(&'static str, std::path::PathBuf); 1] {
    let program = filbert::scripting::Dotnet::find().unwrap().program();
    [("FILBERT_DOTNET", program.parent().unwrap().to_owned())]
}

/// The earlier export had a file of notices, which this one lacks.
#[test]
fn export_lists() {
    let export = |desk: &Desk| {
        desk.write("game/project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n");
        desk.write("game/main.scene", "filbert scene 1 end");
        for name in ["game", "game.pack", "THIRD-PARTY-NOTICES.md", "mine.txt"] {
            desk.write(&format!("out/{name}"), "old");
        }
        let mut command = filbert();
        command.current_dir(desk.path("")).args(["export", "game", "--out", "out"]);
        command
    };
    let check = |desk: &Desk| {
        exits_with(0, &mut export(desk));
        let read = |name: &str| fs::read(desk.path("out").join(name)).unwrap_or_default();
        assert!(read("game.pack").starts_with(b"FILBPACK"));
        assert_ne!(read("THIRD-PARTY-NOTICES.md"), b"old");
        assert_eq!(read("mine.txt"), b"old");
    };
    Format { name: "export", file: "out/.filbert-export", header: Header::Text }
        .check(check, |desk| !export(desk).output().unwrap().status.success());
}
