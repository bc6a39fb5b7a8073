//! A project behaves the same on every platform, however its paths are spelled.

use std::fs;

use filbert_assets::files::paths;
use filbert_assets::{Assets, Pack, Project, Scene, import_into};

use crate::support::{Folder, empty_world, entity, open_world, red, scene_text};

#[test]
fn every_spelling_of_a_path_gives_one_id() {
    let folder = Folder::new();
    let project = folder.project("My long game");
    folder.png("My long game/textures/crate.png", 1);
    let whole = folder.path("My long game/textures/crate.png").display().to_string();
    let relative = [
        r"textures\crate.png",
        "Textures/CRATE.png",
        "textures./crate.png",
        "./a/../textures/crate.png",
    ];
    let mut spellings = relative.map(String::from).to_vec();
    spellings.extend([whole.to_lowercase(), whole.to_uppercase(), whole.replace('\\', "/")]);
    #[cfg(windows)]
    spellings.extend([format!(r"\\?\{whole}"), short_path(&whole)]);
    for spelling in spellings {
        let assets = Assets::new(project.clone());
        let id = assets.id_of(&spelling);
        assert_eq!(assets.name_of(id).unwrap(), "textures/crate.png", "{spelling}");
        assert_eq!(id.to_string(), "b1757595-48e3-8ca1-8502-46b3eff1934a", "{spelling}");
    }
}

/// A path with 8.3 names, such as `MYLONG~1`, on a disk that has them.
#[cfg(windows)]
fn short_path(path: &str) -> String {
    use std::os::windows::process::CommandExt;
    let script = format!("/c for %f in (\"{path}\") do @echo %~sf");
    let output = std::process::Command::new("cmd").raw_arg(script).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[cfg(windows)]
#[test]
fn every_spelling_of_a_folder_opens_one_project() {
    let folder = Folder::new();
    let project = folder.project("My long game");
    let root = project.root().display().to_string();
    assert!(!root.contains('?'), "{root}");
    for spelling in [root.to_lowercase(), format!(r"\\?\{root}"), short_path(&root)] {
        assert_eq!(Project::open(&spelling).unwrap(), project, "{spelling}");
    }
}

#[test]
fn a_project_works_in_a_path_of_over_260_characters() {
    let folder = Folder::new();
    let (game, art) = (format!("{}/game", "a".repeat(150)), "b".repeat(150));
    let project = Project::create(folder.path(&game), "Deep").unwrap();
    folder.png(&format!("{game}/{art}/a.png"), 7);
    let body = format!("entity 1 {{ Sprite: {{ texture: asset(\"{art}/A.PNG\") }} }}");
    let file = folder.write(&format!("{game}/{art}/a.scene"), scene_text(&body));
    assert!(Assets::new(project.clone()).write_sidecars().is_empty());
    assert!(folder.path(&format!("{game}/{art}/a.png.meta")).is_file());
    let world = open_world(&file);
    assert_eq!(red(&world, entity(&world, 1)), Some(7));
    project.save_scene(&Scene::capture(&world), &file).unwrap();
    assert!(fs::read_to_string(file).unwrap().contains(&format!("\"{art}/a.png\"")));
}

#[test]
fn a_pack_is_cooked_again_while_it_is_mapped() {
    let folder = Folder::new();
    let (project, file) = (folder.project("game"), folder.path("out/game.pack"));
    let packs = [1, 2, 3].map(|red| {
        folder.png("game/a.png", red);
        Pack::cook(&Assets::new(project.clone()), &file, empty_world).unwrap();
        Assets::with_pack(project.clone(), Pack::open(&file).unwrap())
    });
    assert_eq!(packs.map(|it| it.texture(it.id_of("a.png").into()).pixels()[0]), [1, 2, 3]);
    Pack::cook(&Assets::new(project), &file, empty_world).unwrap();
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 1);
}

#[test]
fn names_that_windows_refuses_are_not_created() {
    let folder = Folder::new();
    let project = folder.project("game");
    folder.png("game/a.png", 1);
    let assets = Assets::new(project.clone());
    for name in ["aux.scene", "level:1.scene", "why?.scene", "levels./a.scene"] {
        let path = project.root().join(name);
        let errors = [
            project.save_scene(&Scene::default(), &path).unwrap_err(),
            assets
                .move_file(
                    &folder.path("game/a.png"),
                    &project.root().join(format!("./{name}.png")),
                )
                .unwrap_err(),
        ];
        for error in errors {
            assert!(error.cause().contains("cannot be a file's name"), "{name}: {error}");
        }
    }
    assert!(Project::create(folder.path("con"), "Con").is_err());
    assert_eq!(paths::list(&folder.path("")), [project.root()]);
}

#[test]
fn a_file_may_change_its_letter_case_but_not_take_anothers_name() {
    let folder = Folder::new();
    let assets = Assets::new(folder.project("game"));
    folder.png("game/hero.png", 1);
    folder.png("game/other.png", 2);
    let (id, new) = (assets.id_of("hero.png"), folder.path("game/Hero.png"));
    assets.move_file(&folder.path("game/hero.png"), &new).unwrap();
    assert!(
        assets.move_file(&folder.path("game/other.png"), &folder.path("game/HERO.png")).is_err()
    );
    let listed = paths::list(assets.project().root());
    assert_eq!(listed[..2], [new, folder.path("game/Hero.png.meta")]);
    assert_eq!(Assets::new(assets.project().clone()).id_of("hero.png"), id);
}

#[test]
fn imported_files_never_differ_only_in_letter_case() {
    let folder = Folder::new();
    folder.project("old");
    folder.png("one/Tile.png", 1);
    folder.png("two/tile.png", 2);
    let sprite =
        |id, path| format!("entity {id} {{ Sprite: {{ texture: asset(\"../{path}\") }} }}\n");
    let body = sprite(1, "one/Tile.png") + &sprite(2, "two/tile.png");
    let report =
        import_into(folder.write("old/a.scene", scene_text(&body)), folder.path("new")).unwrap();
    assert!(report.project.unportable_names().is_empty());
    let world = open_world(folder.path("new"));
    assert_eq!([1, 2].map(|id| red(&world, entity(&world, id))), [Some(1), Some(2)]);
}

// Other systems can't hold these files.
#[cfg(target_os = "linux")]
#[test]
fn files_that_windows_cannot_hold_are_reported() {
    let folder = Folder::new();
    let project = folder.project("game");
    for name in ["Art/a.png", "art/a.png", "aux.scene", "fine.png"] {
        folder.write(&format!("game/{name}"), "");
    }
    let causes = Vec::from_iter(project.unportable_names().iter().map(|it| it.cause().to_owned()));
    assert_eq!(
        causes,
        [
            "only letter case tells it from Art, and Windows takes the two for one",
            "\"aux.scene\" cannot be a file's name: Windows keeps it for a device"
        ]
    );
    project.save_scene(&Scene::default(), folder.path("game/aux.scene")).unwrap();
}
