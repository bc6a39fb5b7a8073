//! Text files as assets, and tables in CSV.

use filbert::scene::kind;
use filbert_assets::{Assets, TextAsset};

use crate::support::Folder;

#[test]
fn a_table_is_read_as_spreadsheets_save_it() {
    for (text, expected) in [
        ("id,name\nbow,\"Short, \"\"old\"\"\nbow\"", "id|name/bow|Short, \"old\"\nbow"),
        ("id;wait\nbow;0,12\naxe;0,4\n", "id|wait/bow|0,12/axe|0,4"),
        ("bow;1;0,12\naxe;3;0,4", "bow|1|0,12/axe|3|0,4"),
        ("id\tname\nbow\tA, B", "id|name/bow|A, B"),
        ("id,tags\nbow,a;b;c\naxe,d;e;f", "id|tags/bow|a;b;c/axe|d;e;f"),
        ("sep=|\na|b,c", "a|b,c"),
        ("Weapons\n\nid;n\n;\nbow;1\n", "Weapons/id|n/bow|1"),
        ("Hello\nWell; goodbye\nAgain", "Hello/Well; goodbye/Again"),
        ("a,,\n,,\n,b", "a||/|b"),
        ("", ""),
    ] {
        let rows = TextAsset::new(text).csv_rows(None);
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.join("|"))).join("/"), expected);
    }
    assert_eq!(TextAsset::new("a,b;c").csv_rows(Some(b';')), [["a,b", "c"]]);
}

#[test]
fn text_has_no_sidecar_until_it_is_moved_and_then_keeps_its_id() {
    let folder = Folder::new();
    let assets = Assets::new(folder.project("game"));
    folder.write("game/words/fr.json", "\u{feff}{\r\n}\r");
    assert!(assets.write_sidecars().is_empty() && !folder.path("game/words/fr.json.meta").exists());
    let reference = assets.id_of("words/fr.json").into();
    assert_eq!(assets.get::<kind::TextAsset>(reference).text(), "{\n}\n");

    assets.move_file(&folder.path("game/words"), &folder.path("game/lang")).unwrap();
    let reopened = Assets::new(assets.project().clone());
    for assets in [assets, reopened] {
        assert_eq!(assets.get(reference).text(), "{\n}\n");
    }
}
