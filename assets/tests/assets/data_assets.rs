//! The files of data assets.

use filbert::scene::{DataAsset, kind};
use filbert_assets::{Assets, import_into};
use filbert_ecs::reflect::Value;

use crate::support::{Folder, scene_text};

#[test]
fn a_list_of_structs_is_saved_an_item_a_line_and_read_back() {
    let folder = Folder::new();
    let (assets, path) = (Assets::new(folder.project("game")), folder.path("game/a.dataasset"));
    let wave = |count| Value::with_field("Count", Value::Int(count));
    let fields = Value::with_field("Waves", Value::List(vec![wave(1), wave(2)]));
    assets.save_data_asset(&DataAsset::new("Game.Level", fields.clone()), &path).unwrap();
    assert_eq!(
        folder.read("game/a.dataasset"),
        "filbert data 1\nclass: \"Game.Level\"\nWaves: [\n    { Count: 1 },\n    { Count: 2 },\n]\n"
    );
    let read = assets.get::<kind::DataAsset>(assets.id_of(&path).into());
    assert_eq!((&*read.class, &read.fields), ("Game.Level", &fields));
}

#[test]
fn a_broken_file_is_reported_and_never_overwritten() {
    let folder = Folder::new();
    let assets = Assets::new(folder.project("game"));
    for (body, fault) in [
        ("Damage: 1", ":1: it names no C# class; add a line such as `class: \"Weapon\"`"),
        ("class: 4", ":2: class: expected a C# class's name in quotes, found 4"),
        ("class: \"A\"\nX: 1\nX: 2", ":4: `X` is given twice"),
    ] {
        let text = format!("filbert data 1\n{body}");
        let path = folder.write("game/a.dataasset", &text);
        assert_eq!(assets.check(&path)[0].to_string(), format!("{}{fault}", path.display()));
        assert!(assets.save_data_asset(&DataAsset::new("A", Value::default()), &path).is_err());
        assert_eq!(folder.read("game/a.dataasset"), text);
    }
}

#[test]
fn an_imported_data_asset_refers_to_the_copies_of_its_files() {
    let folder = Folder::new();
    folder.write("old/project.filbert", "filbert project 1");
    folder.write("old/shot.prefab", scene_text("entity 1 {}"));
    folder.write("old/story.txt", "Theirs");
    folder.write("new/story.txt", "Ours");
    let links = r#"Links: [asset("story.txt"), asset("shot.prefab"), asset("data/a.dataasset")]"#;
    let file =
        folder.write("old/data/a.dataasset", format!("filbert data 1 class: \"A\", {links}"));

    let project = import_into(&file, folder.path("new")).unwrap().project;
    assert_eq!(project.start_scene(), None);
    let assets = Assets::new(project);
    let copy = assets.get::<kind::DataAsset>(assets.id_of("data/a.dataasset").into());
    let names = ["story 2.txt", "shot.prefab", "data/a.dataasset"];
    let expected = names.map(|name| Value::Asset(assets.id_of(name).to_u128()));
    assert_eq!(copy.fields.field("Links"), Some(&Value::List(expected.into())));
    assert_eq!(folder.read("new/story 2.txt"), "Theirs");
    assert!(import_into(&file, folder.path("new")).unwrap().written.is_empty());
}
