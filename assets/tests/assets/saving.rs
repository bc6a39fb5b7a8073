//! What must outlast new versions, missing entities and crashes.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::{env, fs};

use filbert::scene::{Scripts, StableId};
use filbert_assets::{Assets, Data, Filter, Pack, PrefabLink, Project, Scene, Solver, Wrap};
use filbert_ecs::reflect::Reflect;

use crate::support::{Folder, ID, empty_world, entity, scene, world_of};

#[test]
fn every_version_of_every_format_still_reads() {
    for text in [include_str!("fixtures/version-1.scene"), include_str!("fixtures/version-2.scene")]
    {
        assert_eq!(Scene::from_text(text).unwrap().to_text(), text);
    }
    let folder = Folder::new();
    let file = folder.write("project.filbert", include_str!("fixtures/version-1.filbert"));
    let project = Project::open(file).unwrap();
    assert_eq!(project.start_scene(), Some(folder.path("scenes/main.scene")));
    assert_eq!(
        (project.name(), project.settings().physics.solver),
        ("Version one", Solver::Box2dV3)
    );

    folder.png("a.png", 1);
    folder.write("a.png.meta", include_str!("fixtures/version-1.meta"));
    let assets = Assets::new(project.clone());
    let id = assets.id_of("a.png");
    let settings = assets.texture(id.into()).settings.clone();
    assert_eq!(id.to_string(), ID);
    assert_eq!(
        (settings.filter, settings.wrap, settings.mipmaps),
        (Filter::Nearest, Wrap::Mirror, false)
    );

    // Version 1 of packs was never released. What it could hold is stored alike in version 2.
    let mut bytes = *include_bytes!("fixtures/version-1.pack");
    let refused = Pack::open(folder.write("old.pack", bytes)).unwrap_err();
    assert!(refused.cause().ends_with("cook it again"), "{refused}");
    bytes[8] = 2;
    let pack = Pack::open(folder.write("a.pack", bytes)).unwrap();
    let mut world = world_of(&project);
    assert_eq!(pack.spawn_scene("a.scene", &mut world).unwrap(), [entity(&world, 1)]);
    assert_eq!(world.len(), 2);
    let assets = Assets::with_pack(project, pack);
    assert_eq!(assets.texture(assets.id_of("packed.png").into()).pixels(), [1, 2, 3, 4]);
}

/// Files hold these, so a change would break users' projects.
#[test]
fn derived_ids_never_change() {
    assert_eq!(PrefabLink::part_id(StableId(10), StableId(2)), StableId(5196828935864484982));
    let id = Assets::default().id_of("textures/crate.png");
    assert_eq!(id.to_string(), "b1757595-48e3-8ca1-8502-46b3eff1934a");
}

#[test]
fn a_reference_to_an_entity_that_the_scene_lacks_is_kept() {
    let mut world = empty_world();
    let body = "entity 1 { Scripts: { slots: [{ fields: { A: entity(8), B: entity(9) } }] } }";
    scene(body).spawn(&mut world).unwrap();
    assert!(Scene::capture(&world).to_text().contains("{ A: entity(8), B: entity(9) }"));

    let value = world.get::<Scripts>(entity(&world, 1)).unwrap().to_value();
    value.clone().map_entities(&mut |target| {
        assert!(!world.contains(target));
        target
    });
    // As an undo stack holds it.
    assert_eq!(Data::from_value(&value, &world).to_value(&world), value);
}

/// Runs itself as a second process, which saves two scenes by turns until it is killed.
#[test]
fn a_process_killed_in_mid_save_leaves_a_whole_file() {
    const VARIABLE: &str = "FILBERT_TEST_SAVE_FOREVER";
    let scenes =
        ["a", "bb"].map(|it| scene(&format!("entity 1 {{ Name: {:?} }}", it.repeat(100_000))));
    if let Some(path) = env::var_os(VARIABLE) {
        // The bound only ends a process whose parent has failed.
        for scene in scenes.iter().cycle().take(10_000) {
            Project::bare(".").save_scene(scene, &path).unwrap();
            eprintln!("saved");
        }
        return;
    }
    let texts = scenes.map(|scene| scene.to_text());
    let mut caught_in_mid_save = 0;
    for _ in 0..200 {
        let folder = Folder::new();
        let mut saver = Command::new(env::current_exe().unwrap())
            .args([
                "--exact",
                "saving::a_process_killed_in_mid_save_leaves_a_whole_file",
                "--nocapture",
            ])
            .env(VARIABLE, folder.path("a.scene"))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(saver.stderr.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "saved");
        let has_draft = || fs::read_dir(folder.path("")).unwrap().count() > 1;
        while !has_draft() && saver.try_wait().unwrap().is_none() {}
        saver.kill().unwrap();
        saver.wait().unwrap();
        assert!(texts.contains(&folder.read("a.scene")));
        caught_in_mid_save += usize::from(has_draft());
        if caught_in_mid_save == 3 {
            return;
        }
    }
    panic!("no kill landed within a save");
}
