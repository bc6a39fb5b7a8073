//! Which file a sidecar belongs to, when the evidence is unique and when it is not.

use std::fs;
use std::time::Duration;

use filbert::scene::{AssetId, Name};
use filbert_assets::{Assets, Project, import_into, open};

use crate::support::{Folder, scene_text, warnings, world_of};

fn fresh(folder: &Folder) -> Assets {
    Assets::new(Project::open(folder.path("")).unwrap())
}

/// Gives the files sidecars, and returns their ids.
fn indexed<const N: usize>(folder: &Folder, names: [&str; N]) -> [AssetId; N] {
    let assets = fresh(folder);
    assert_eq!(assets.write_sidecars(), []);
    // A file system's clock must tick before it can tell a rename from the writing.
    std::thread::sleep(Duration::from_millis(25));
    names.map(|name| assets.id_of(name))
}

fn game() -> Folder {
    let folder = Folder::new();
    folder.project("");
    folder
}

fn rename(folder: &Folder, moves: &[(&str, &str)]) {
    moves.iter().for_each(|(from, to)| fs::rename(folder.path(from), folder.path(to)).unwrap());
}

/// As a player sees it, and then as an editor leaves it.
#[track_caller]
fn assert_ids<const N: usize>(folder: &Folder, names: [&str; N], ids: [AssetId; N]) {
    for _ in 0..2 {
        assert_eq!(names.map(|name| fresh(folder).id_of(name)), ids);
        assert_eq!((fresh(folder).ambiguities(), fresh(folder).write_sidecars()), (vec![], vec![]));
    }
}

fn level(rest: &str) -> String {
    scene_text(&format!("entity 1 {{\n Name: \"Camera\"\n}}\n{rest}"))
}

#[test]
fn scenes_that_begin_alike_keep_their_ids_when_all_are_renamed() {
    let folder = game();
    let tree =
        |x| format!("entity 2 {{\n Name: \"Tree\"\n Transform: {{ scale: [{x}, 1, 1] }}\n}}");
    // One differs from another only in a value, and the last holds all of the first.
    for (name, rest) in [("1", tree(1)), ("2", tree(2)), ("3", tree(1) + "\nentity 3 {}")] {
        folder.write(&format!("{name}.scene"), level(&rest));
    }
    let ids = indexed(&folder, ["1.scene", "2.scene", "3.scene"]);
    rename(&folder, &[("1.scene", "z.scene"), ("2.scene", "y.scene"), ("3.scene", "x.scene")]);
    assert_ids(&folder, ["z.scene", "y.scene", "x.scene"], ids);
}

#[test]
fn files_that_take_each_others_names_keep_their_ids_and_settings() {
    let folder = game();
    (1..=3).for_each(|red| folder.png(&format!("{red}.png"), red));
    folder.write("1.png.meta", "filbert asset 1\nfilter: Nearest");
    let ids = indexed(&folder, ["1.png", "2.png", "3.png"]);
    rename(&folder, &[("1.png", "spare"), ("2.png", "1.png"), ("spare", "2.png")]);
    assert_ids(&folder, ["2.png", "1.png", "3.png"], ids);
    assert!(folder.read("2.png.meta").contains("Nearest"));

    indexed(&folder, []);
    rename(&folder, &[("3.png", "4.png"), ("2.png", "3.png"), ("1.png", "2.png")]);
    assert_ids(&folder, ["3.png", "2.png", "4.png"], ids);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 7);
}

#[test]
fn a_file_that_is_replaced_or_backed_up_keeps_its_id() {
    let folder = game();
    folder.png("a.png", 1);
    folder.png("new.png", 2);
    let [id] = indexed(&folder, ["a.png"]);
    rename(&folder, &[("new.png", "a.png")]);
    assert_ids(&folder, ["a.png"], [id]);
    fs::copy(folder.path("a.png"), folder.path("backup.png")).unwrap();
    folder.png("a.png", 3);
    assert_ids(&folder, ["a.png"], [id]);
}

/// Levels that a scene has instances of, by their ids.
fn levels() -> (Folder, [AssetId; 3]) {
    let (folder, names) = (game(), ["1.prefab", "2.prefab", "3.prefab"]);
    for name in names {
        folder.write(name, level(&format!("entity 2 {{\n Name: \"Was {name}\"\n}}")));
    }
    let ids = indexed(&folder, names);
    let instance = |at: usize| {
        format!("entity {} from asset(\"{}\", \"{}\") root none {{}}\n", at + 1, names[at], ids[at])
    };
    folder.write("main.scene", scene_text(&[0, 1, 2].map(instance).concat()));
    (folder, ids)
}

const UPWARD: [(&str, &str); 3] =
    [("3.prefab", "4.prefab"), ("2.prefab", "3.prefab"), ("1.prefab", "2.prefab")];

#[test]
fn renumbered_files_keep_their_ids_when_a_new_file_takes_the_first_name() {
    let (folder, ids) = levels();
    rename(&folder, &UPWARD);
    folder.write("1.prefab", scene_text("entity 9 { Name: \"Tutorial\" }"));
    let project = Project::open(folder.path("")).unwrap();
    let mut world = world_of(&project);
    project.load_scene(folder.path("main.scene")).unwrap().spawn(&mut world).unwrap();
    let mut names: Vec<_> = world.iter::<&Name>().map(|name| name.0.as_str()).collect();
    names.retain(|name| *name != "Camera");
    names.sort();
    assert_eq!(names, ["Was 1.prefab", "Was 2.prefab", "Was 3.prefab"]);
    let new = fresh(&folder).id_of("1.prefab");
    let all = ["1.prefab", "2.prefab", "3.prefab", "4.prefab"];
    assert_ids(&folder, all, [new, ids[0], ids[1], ids[2]]);
    assert!(!ids.contains(&new) && folder.read("1.prefab.meta").contains(&new.to_string()));
}

#[test]
fn a_new_file_has_none_of_the_settings_of_the_file_whose_name_it_took() {
    let folder = game();
    (1..=2).for_each(|red| folder.png(&format!("{red}.png"), red));
    folder.write("1.png.meta", "filbert asset 1\nfilter: Nearest");
    let ids = indexed(&folder, ["1.png", "2.png"]);
    rename(&folder, &[("2.png", "3.png"), ("1.png", "2.png")]);
    folder.png("1.png", 9);
    for _ in 0..2 {
        let assets = fresh(&folder);
        let filter = |name| assets.texture(assets.id_of(name).into()).settings.filter;
        assert!(filter("1.png") == filter("3.png") && filter("1.png") != filter("2.png"));
        assert_ids(&folder, ["2.png", "3.png"], ids);
    }
}

#[test]
fn files_that_are_renumbered_over_a_deleted_one_keep_their_ids() {
    let (folder, [_, second, third]) = levels();
    rename(&folder, &[("2.prefab", "1.prefab"), ("3.prefab", "2.prefab")]);
    let said = warnings(|| _ = fresh(&folder).ambiguities());
    assert!(said.len() == 1 && said[0].contains("1.prefab.meta: its file is gone"), "{said:?}");
    assert_ids(&folder, ["1.prefab", "2.prefab"], [second, third]);
}

#[test]
fn what_may_be_a_backup_or_a_rename_is_reported_until_the_user_chooses() {
    for is_backup in [true, false] {
        let (folder, [id, ..]) = levels();
        rename(&folder, &[("1.prefab", "old.prefab")]);
        folder.write("1.prefab", scene_text("entity 9 {}"));
        assert_eq!(fresh(&folder).write_sidecars(), []);
        let said = fresh(&folder).ambiguities();
        assert!(said.len() == 1 && said[0].cause().contains("old.prefab holds"), "{said:?}");
        assert_eq!(fresh(&folder).id_of("1.prefab"), id);
        if is_backup {
            folder.write("1.prefab.meta", format!("filbert asset 1\nid: \"{id}\""));
        } else {
            rename(&folder, &[("1.prefab.meta", "old.prefab.meta")]);
        }
        assert_ids(&folder, [if is_backup { "1.prefab" } else { "old.prefab" }], [id]);
    }
}

#[test]
fn a_row_of_copies_may_be_rotated_backups_and_is_reported() {
    let (folder, [id, ..]) = levels();
    for (from, to) in UPWARD {
        fs::copy(folder.path(from), folder.path(to)).unwrap();
    }
    // Wine gives a file's modification time as its creation time, so set that for the new file.
    #[cfg(windows)]
    folder.write("4.prefab", folder.read("4.prefab"));
    folder.write("1.prefab", scene_text("entity 9 {}"));
    assert_eq!((fresh(&folder).id_of("1.prefab"), fresh(&folder).ambiguities().len()), (id, 3));
}

#[test]
fn a_renumbered_row_with_twins_in_it_is_reported() {
    let folder = game();
    let name = |number: usize| format!("{number}.png");
    [1, 2, 3, 2, 5].into_iter().zip(1..).for_each(|(red, number)| folder.png(&name(number), red));
    indexed(&folder, []);
    (1..=5).rev().for_each(|number| rename(&folder, &[(&name(number), &name(number + 1))]));
    let sidecars = || Vec::from_iter((1..=5).map(|it| folder.read(&format!("{it}.png.meta"))));
    let before = sidecars();
    assert_eq!(fresh(&folder).write_sidecars(), []);
    assert_eq!((fresh(&folder).ambiguities().len(), sidecars()), (4, before));
}

#[test]
fn a_match_by_name_alone_is_followed_with_one_warning() {
    let folder = game();
    folder.png("a/icon.png", 1);
    let [id] = indexed(&folder, ["a/icon.png"]);
    fs::remove_file(folder.path("a/icon.png")).unwrap();
    folder.png("vendor/icon.png", 2);
    let said = warnings(|| {
        let assets = fresh(&folder);
        assert_eq!(assets.id_of("vendor/icon.png"), id);
        assets.refresh();
        assert_eq!(assets.write_sidecars(), []);
        assert_ids(&folder, ["vendor/icon.png"], [id]);
    });
    assert!(
        said.len() == 1 && said[0].contains("vendor/icon.png is taken for it by its name alone"),
        "{said:?}"
    );
}

#[test]
fn bytes_and_a_name_that_point_at_different_files_are_reported() {
    let (folder, [id, ..]) = levels();
    rename(&folder, &[("1.prefab", "variant.prefab")]);
    folder.write("moved/1.prefab", level("entity 2 {\n Name: \"Edited\"\n}"));
    let assets = fresh(&folder);
    assert_eq!(assets.write_sidecars(), []);
    assert!(assets.id_of("variant.prefab") != id && assets.id_of("moved/1.prefab") != id);
    let said = assets.ambiguities();
    assert!(said[0].cause().contains("moved/1.prefab or variant.prefab"), "{said:?}");
}

#[test]
fn a_deleted_file_is_warned_of_only_once_it_is_asked_for() {
    let folder = game();
    folder.png("a.png", 1);
    let assets = fresh(&folder);
    let id = assets.id_of("a.png");
    let get = || _ = assets.texture(id.into());
    get();
    fs::remove_file(folder.path("a.png")).unwrap();
    assert_eq!(
        [warnings(|| assets.refresh()).len(), warnings(get).len(), warnings(get).len()],
        [0, 1, 0]
    );
}

#[test]
fn a_new_scene_that_begins_as_a_deleted_one_did_is_another() {
    let folder = game();
    folder.write("old.scene", level("entity 2 {\n Name: \"Boss\"\n}"));
    let [id] = indexed(&folder, ["old.scene"]);
    fs::remove_file(folder.path("old.scene")).unwrap();
    folder.write("new.scene", level("entity 2 {\n Name: \"Shop\"\n}"));
    assert_ne!(fresh(&folder).id_of("new.scene"), id);
}

#[test]
fn twins_that_are_renamed_are_reported_and_left_for_the_user_to_tell_apart() {
    let folder = game();
    ["a.png", "b.png"].iter().for_each(|name| folder.png(name, 1));
    let ids = indexed(&folder, ["a.png", "b.png"]);
    rename(&folder, &[("a.png", "y.png"), ("b.png", "x.png")]);
    let assets = fresh(&folder);
    assert_eq!(assets.write_sidecars(), []);
    assert!(["x.png", "y.png"].iter().all(|name| !ids.contains(&assets.id_of(name))));
    let said = assets.ambiguities();
    assert!(said.len() == 2 && said[0].cause().contains("x.png or y.png"), "{said:?}");

    rename(&folder, &[("a.png.meta", "y.png.meta")]);
    assert_ids(&folder, ["y.png", "x.png"], ids);
}

#[test]
fn copies_with_no_original_are_reported() {
    let folder = game();
    folder.png("a.png", 1);
    let [id] = indexed(&folder, ["a.png"]);
    for suffix in ["", ".meta"] {
        let path = |name| folder.path(&format!("{name}.png{suffix}"));
        fs::copy(path("a"), path("b")).unwrap();
        fs::rename(path("a"), path("c")).unwrap();
    }
    let assets = fresh(&folder);
    assert!(assets.id_of("b.png") != id && assets.id_of("c.png") != id);
    assert!(assets.ambiguities()[0].cause().contains("b.png or c.png"));
}

#[test]
fn a_released_sidecar_still_finds_its_scene_if_no_other_begins_so() {
    let folder = game();
    folder.write("a.scene", level(""));
    let [id] = indexed(&folder, ["a.scene"]);
    let start = xxhash_rust::xxh3::xxh3_64(b"entity 1 {Name: \"Camera\"");
    folder.write(
        "a.scene.meta",
        format!("filbert asset 1\nid: \"{id}\"\ncontent: \"start-{start:016x}\""),
    );
    rename(&folder, &[("a.scene", "b.scene")]);
    assert_ids(&folder, ["b.scene"], [id]);
}

#[test]
fn the_start_scene_is_followed_through_any_number_of_moves() {
    let folder = game();
    folder.write("a.scene", level(""));
    indexed(&folder, []);
    rename(&folder, &[("a.scene", "b.scene")]);
    indexed(&folder, []);
    folder.write("project.filbert", "filbert project 1\nstart_scene: \"b.scene\"");
    for (from, to) in [("b.scene", "c.scene"), ("c.scene", "d.scene")] {
        rename(&folder, &[(from, to)]);
        for _ in 0..2 {
            assert_eq!(open(folder.path("")).unwrap().scene_path, Some(folder.path(to)));
            indexed(&folder, []);
        }
    }
}

fn door(name: &str, to: &str) -> String {
    scene_text(&format!(r#"entity 1 {{ Name: "{name}", Door: {{ to: asset("{to}") }} }}"#))
}

#[test]
fn imported_scenes_lead_to_each_other_however_often_they_are_imported() {
    let folder = Folder::new();
    ["old", "new"].iter().for_each(|name| _ = folder.project(name));
    folder.write("old/a.scene", door("A", "b.scene"));
    folder.write("old/b.scene", door("B", "c.scene"));
    folder.write("old/c.scene", door("C", "a.scene"));
    folder.write("old/Go.cs", r#"class Go { const string First = "a.scene"; }"#);
    // One is unrelated, and one looks alike but leads elsewhere.
    folder.write("new/a.scene", scene_text("entity 9 {}"));
    folder.write("new/c.scene", door("C", "a.scene"));
    let import = || import_into(folder.path("old"), folder.path("new")).unwrap().written;
    let said = warnings(|| assert_eq!(import().len(), 4));
    assert!(said.len() == 1 && said[0].contains(r#"now "a 2.scene""#), "{said:?}");
    for (name, to) in [("a 2", "b"), ("b", "c 2"), ("c 2", "a 2")] {
        assert!(
            folder.read(&format!("new/{name}.scene")).contains(&format!("asset(\"{to}.scene\""))
        );
    }
    assert!(import().is_empty());
}

#[test]
fn an_import_never_links_to_a_file_that_only_has_the_name() {
    let folder = Folder::new();
    ["old", "new"].iter().for_each(|name| _ = folder.project(name));
    let body = r#"entity 1 { Look: { lost: asset("lost.png"), cut: asset("cut.png") } }"#;
    folder.write("old/a.scene", scene_text(body));
    ["old/cut.png", "new/cut.png", "new/lost.png"].iter().for_each(|name| folder.png(name, 1));
    folder.write("old/cut.png.meta", "filbert asset 1\nfilter: Nearest");
    import_into(folder.path("old/a.scene"), folder.path("new")).unwrap();
    let scene = folder.read("new/a.scene");
    assert!(scene.contains("lost 2.png") && scene.contains("cut 2.png"), "{scene}");
    assert!(folder.read("new/cut 2.png.meta").contains("Nearest"));
    assert!(
        import_into(folder.path("old/a.scene"), folder.path("new")).unwrap().written.is_empty()
    );
}
