//! The feature works everywhere, with nothing outside its folder but its line in the list.

#[macro_use]
#[path = "../../../runtime/src/scene/features.rs"]
mod features;

/// The engine's list of features, as it would be with this one alone in it.
#[allow(unused_imports, reason = "the list re-exports more than this test uses")]
mod scene {
    features! {
        filbert_example_weather + kind,
    }
}

use std::fs;
use std::path::Path;

use filbert::assets::{Assets, Pack, Project, Scene};
use filbert::prelude::*;
use scene::{Wind, kind};
use tempfile::TempDir;

const SCENE: &str = r#"filbert scene 3
entity 1 {
  Transform: {}
  Wind: { forecast: asset("gusty.forecast") }
  Scripts: { slots: [{ class: "Kite" }] }
}
end
"#;

const KITE: &str = "using Filbert;
public class Kite : Entity {
    void OnUpdate(float delta) => Translation = new Vector3(GetComponent<Wind>().ForceOn(2), 0, 0);
}";

fn project(forecast: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n"),
        ("main.scene", SCENE),
        ("gusty.forecast", forecast),
        ("Kite.cs", KITE),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn engine() -> Engine {
    Engine::new(Pool::serial()).with_plugin(filbert_example_weather::install)
}

fn wind_speed(world: &World) -> f32 {
    world.iter::<&Wind>().next().unwrap().speed
}

#[test]
fn its_line_in_the_list_installs_it_and_its_asset_is_packed() {
    let (folder, out) = (project("3\n10\n"), tempfile::tempdir().unwrap());
    let pack = out.path().join("game.pack");
    Pack::cook_game(&Assets::new(Project::open(folder.path()).unwrap()), &pack).unwrap();
    drop(folder);

    let (assets, opened) = Pack::open(pack).unwrap().open_game(None).unwrap();
    let forecast: AssetRef<kind::Forecast> = assets.id_of("gusty.forecast").into();
    assert_eq!(*assets.get(forecast), [3.0, 10.0]);
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    scene::install(&mut world, &mut schedule);
    filbert::assets::install(&mut world, &mut schedule, assets);
    opened.scene.spawn(&mut world).unwrap();
    schedule.run(&mut world).unwrap();
    assert_eq!(wind_speed(&world), 3.0);
    assert!(Scene::capture(&world).to_text().contains("speed: 3"));
}

#[test]
fn scripts_call_its_function_and_snapshots_hold_its_component() {
    let (folder, mut engine) = (project("3\n10\n"), engine());
    let opened = engine.open(folder.path()).unwrap();
    engine.compile_scripts().unwrap();
    let mut app = App::new(&engine);
    app.load(&opened.scene).unwrap();
    app.frame(0.25).unwrap();
    let start = app.world.snapshot().unwrap();

    (0..5).for_each(|_| app.frame(0.25).unwrap());
    let kite = app.world.iter::<&Transform>().next().unwrap();
    assert!((kite.translation.x - 120.0).abs() < 1e-3, "{kite:?}");
    app.world.restore(&start).unwrap();
    assert_eq!(wind_speed(&app.world), 3.0);
}

#[test]
fn checking_a_project_finds_a_fault_in_its_asset() {
    let check = |forecast| filbert::check(engine(), project(forecast).path()).unwrap().faults;
    assert_eq!(check("3\n10\n"), [""; 0]);
    let faults = check("3\nbreezy\n");
    assert!(faults.iter().any(|it| it.contains("gusty.forecast:2: invalid float")), "{faults:?}");
}

#[test]
fn the_architecture_page_shows_this_code() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/architecture.md");
    let (_, code) = include_str!("../src/lib.rs").split_once("\n\n").unwrap();
    assert!(fs::read_to_string(page).unwrap().contains(code), "copy src/lib.rs into the page");
}
