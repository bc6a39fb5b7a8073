//! Opening projects, and saving scenes in and out of them.

use std::fs;

use filbert::scene::StableId;
use filbert_assets::{Assets, Project, ProjectKind, Scene, SceneEntity, Solver, open};
use glam::Vec2;

use crate::support::{
    Folder, assets, entity, open_world, red, save, scene_text, warnings, world_of,
};

const SPRITE: &str = r#"entity 1 { Sprite: { texture: asset("art/a.png") } }"#;

/// A project written by hand, whose one texture has this red.
fn game(folder: &Folder, name: &str, red: u8) {
    let settings = r#"filbert project 1
        // Saved on Windows.
        name: "Nuts", start_scene: "Scenes\table.scene"
        physics: { solver: Box2dV3, gravity: [0, -3], }"#;
    folder.write(&format!("{name}/project.filbert"), settings);
    folder.write(&format!("{name}/scenes/table.scene"), scene_text(SPRITE));
    folder.png(&format!("{name}/art/a.png"), red);
}

#[test]
fn the_folder_the_file_and_the_scene_all_open_the_project() {
    let folder = Folder::new();
    game(&folder, "game", 9);
    for path in ["game", "game/art/..", "game/project.filbert", "game/scenes/table.scene"] {
        let opened = open(folder.path(path)).unwrap();
        let physics = opened.project.settings().physics;
        assert_eq!((opened.project.name(), opened.is_read_only()), ("Nuts", false));
        assert_eq!((physics.solver, physics.gravity), (Solver::Box2dV3, Vec2::new(0.0, -3.0)));
        assert_eq!(opened.scene_path, Some(folder.path("game/scenes/table.scene")));
        let world = open_world(folder.path(path));
        assert_eq!(red(&world, entity(&world, 1)), Some(9));
    }
}

#[test]
fn a_new_project_opens_empty_and_is_not_made_twice() {
    let folder = Folder::new();
    let project = Project::create(folder.path("new"), "A \"name\"\n").unwrap();
    let opened = open(folder.path("new")).unwrap();
    assert_eq!((opened.project.name(), opened.scene_path), ("A \"name\"\n", None));
    assert!(Project::create(project.root(), "Other").unwrap_err().cause().contains("already"));
}

#[test]
fn what_cannot_be_opened_is_named_with_its_cause() {
    let folder = Folder::new();
    let project = |name: &str, line: &str| {
        folder.write(&format!("{name}/project.filbert"), format!("filbert project 1\n{line}"));
    };
    project("lost", "start_scene: \"gone.scene\"");
    project("odd", "physics: { solver: Havok }");
    folder.write("plain/notes.txt", "");
    folder.write("latin.scene", b"filbert scene 1\nentity 1 { Name: \"caf\xe9\" }\nend");
    for (path, message) in [
        ("gone.scene", "gone.scene: no such file or folder"),
        ("plain", "plain: this folder is not a project"),
        ("plain/notes.txt", "notes.txt: only a project folder"),
        ("lost", "lost/project.filbert: its start scene is missing"),
        ("odd", "odd/project.filbert:2: physics.solver: expected one of Box2dV2, Box2dV3"),
        ("latin.scene", "latin.scene:2: this is not UTF-8"),
    ] {
        let error = open(folder.path(path)).unwrap_err().to_string().replace('\\', "/");
        assert!(error.contains(message), "{error}");
    }
    project("typo", "nmae: \"Nuts\"");
    let logged = warnings(|| _ = open(folder.path("typo")).unwrap());
    assert!(logged[0].ends_with(":2: ignoring the unknown setting { nmae: \"Nuts\" }"));
}

#[test]
fn scripts_are_listed_without_build_output() {
    let folder = Folder::new();
    let wanted = ["game/B.CS", "game/scripts/deep/A.cs", "game/scripts/objects/C.cs"];
    let others = ["game/obj/X.cs", "game/scripts/Bin/X.cs", "game/.git/X.cs", "game/X.csproj"];
    for file in wanted.iter().chain(&others) {
        folder.write(file, "");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("game"), folder.path("game/scripts/loop")).unwrap();
    assert_eq!(folder.project("game").script_files(), wanted.map(|file| folder.path(file)));

    // A lone scene doesn't claim every project beneath it.
    let beside = folder.write("Beside.cs", "");
    let lone = open(folder.write("lone.scene", scene_text(""))).unwrap().project;
    assert_eq!((lone.kind(), lone.script_files()), (ProjectKind::Bare, vec![beside]));
}

#[test]
fn a_scene_saved_elsewhere_remembers_its_project() {
    let folder = Folder::new();
    game(&folder, "both/game", 9);
    let world = open_world(folder.path("both/game"));
    save(&world, folder.path("both/game/scenes/copy.scene"));
    assert!(!folder.read("both/game/scenes/copy.scene").contains("project:"));
    save(&world, folder.path("both/out/a.scene"));
    let text = folder.read("both/out/a.scene");
    assert!(text.starts_with("filbert scene 1\nproject: \"../game/project.filbert\"\n"), "{text}");

    fs::rename(folder.path("both"), folder.path("moved")).unwrap();
    let reopened = open_world(folder.path("moved/out/a.scene"));
    assert_eq!(assets(&reopened).project().name(), "Nuts");
    assert_eq!(red(&reopened, entity(&reopened, 1)), Some(9));
    save(&reopened, folder.path("moved/out/a.scene"));
    assert_eq!(folder.read("moved/out/a.scene"), text);

    fs::remove_dir_all(folder.path("moved/game")).unwrap();
    let logged = warnings(|| {
        let orphan = Scene::capture(&open_world(folder.path("moved/out/a.scene")));
        assert!(orphan.to_text().contains(r#"asset("../game/art/a.png")"#));
    });
    assert!(logged[0].contains("its project is missing"), "{logged:?}");
}

#[test]
fn a_scene_from_another_project_keeps_its_own_textures() {
    let folder = Folder::new();
    game(&folder, "first", 1);
    game(&folder, "second", 2);
    save(&open_world(folder.path("first")), folder.path("second/guest.scene"));
    let second = Project::open(folder.path("second")).unwrap();
    assert_eq!(open(folder.path("second/guest.scene")).unwrap().project, second);
    for (path, expected) in [
        ("first/scenes/table.scene", 1),
        ("second/guest.scene", 1),
        ("second/scenes/table.scene", 2),
    ] {
        let mut world = world_of(&second);
        let roots = second.load_scene(folder.path(path)).unwrap().spawn(&mut world).unwrap();
        assert_eq!(red(&world, roots[0]), Some(expected), "{path}");
    }
}

#[test]
fn a_save_never_replaces_a_foreign_file_or_writes_what_would_not_load() {
    let folder = Folder::new();
    let project = folder.project("game");
    let mut broken = Scene::default();
    broken.entities = vec![SceneEntity::new(StableId(1)); 2];
    for (name, scene) in [("game/a.hazel", Scene::default()), ("game/a.scene", broken)] {
        let path = folder.write(name, "precious");
        assert_eq!(project.save_scene(&scene, &path).unwrap_err().file(), Some(path.as_path()));
        assert_eq!(folder.read(name), "precious");
    }
}

#[test]
fn a_renamed_start_scene_is_followed_with_or_without_its_sidecar() {
    let folder = Folder::new();
    folder.write("project.filbert", "filbert project 1\nstart_scene: \"a.scene\"");
    folder.write("a.scene", scene_text("entity 1 {}"));
    assert_eq!(Assets::new(Project::open(folder.path("")).unwrap()).write_sidecars(), []);
    for (from, to) in [("a.scene", "b.scene"), ("a.scene.meta", "b.scene.meta")] {
        fs::rename(folder.path(from), folder.path(to)).unwrap();
        assert_eq!(open(folder.path("")).unwrap().scene_path, Some(folder.path("b.scene")));
    }
    fs::remove_file(folder.path("b.scene")).unwrap();
    assert!(open(folder.path("")).unwrap_err().cause().contains("start scene is missing"));
}

#[test]
fn a_folder_named_obj_holds_assets_unless_dotnet_builds_there() {
    let folder = Folder::new();
    for file in ["models/OBJ/car.obj", "code/obj/copy.png", "code/Game.csproj"] {
        folder.write(file, "");
    }
    assert_eq!(folder.project("").asset_files(), [folder.path("models/OBJ/car.obj")]);
}
