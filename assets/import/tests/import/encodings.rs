//! Other programs' files that aren't UTF-8.

use filbert_import::Property;

use super::{asset, causes, load, refused};
use crate::support::{Folder, latin_1};

const ADVICE: &str = "save the file as UTF-8";

#[test]
fn a_model_with_latin_1_names_opens_and_keeps_them_apart() {
    let folder = Folder::new();
    let library = "# é\nnewmtl é\nKd 1 0 0\nnewmtl è # ê\nKd 0 0 1\nmap_Kd café.png\n";
    folder.write("a.mtl", latin_1(library));
    let text = "mtllib a.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0 # é\r\no Café\r\n\
                usemtl é\r\nf 1 2 3\r\nusemtl è\r\nf 3 2 1\r\n";
    let import = load(folder.write("a.obj", latin_1(text)));
    let model = asset!(Model, import);
    let colours: Vec<_> = model.materials.iter().map(|material| material.base_color).collect();
    assert_eq!(colours, [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
    assert_eq!(model.nodes[0].name, "Caf%E9");

    let places = import.warnings.iter().map(|it| (it.file().unwrap().to_owned(), it.line()));
    let expected = [(folder.path("a.obj"), Some(5)), (folder.path("a.mtl"), Some(6))];
    assert_eq!(Vec::from_iter(places), expected);
    assert!(causes(&import).iter().all(|cause| cause.ends_with(ADVICE)), "{:?}", import.warnings);
}

#[test]
fn a_gltf_with_a_latin_1_name_opens() {
    let text = "{\"asset\": {\"version\": \"2.0\"},\n\"nodes\": [{\"name\": \"é\"}], \
                \"scenes\": [{\"nodes\": [0]}]}";
    let import = load(Folder::new().write("a.gltf", latin_1(text)));
    assert_eq!(asset!(Model, import).nodes[0].name, "%E9");
    assert!(import.warnings[0].line() == Some(2) && causes(&import)[0].ends_with(ADVICE));
}

fn map(encoding: &str, sign: &str) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"{encoding}\"?>\r\n<!-- é -->\r\n\
         <map width=\"1\" height=\"1\" tilewidth=\"1\" tileheight=\"1\"><properties>\r\n\
         <property name=\"sign\">{sign}</property></properties></map>"
    )
}

#[test]
fn xml_follows_its_mark_and_then_its_declaration() {
    let utf_16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()
    };
    for (bytes, expected) in [
        (latin_1(&map("ISO-8859-1", "café")), "café"),
        (latin_1(&map("windows-1251", "é")), "й"),
        (latin_1(&map("UTF-8", "cafe")), "cafe"),
        (map("utf-16", "café").into_bytes(), "café"),
        (format!("\u{feff}{}", map("ISO-8859-1", "café")).into_bytes(), "café"),
        (utf_16(map("UTF-8", "café")), "café"),
    ] {
        let import = load(Folder::new().write("a.tmx", bytes));
        assert_eq!(asset!(TileMap, import).properties["sign"], Property::String(expected.into()));
        assert_eq!(causes(&import), [""; 0]);
    }
}

#[test]
fn text_that_a_game_would_show_or_look_up_is_refused_by_its_line() {
    refused("a.tmx", latin_1(&map("UTF-8", "café")), Some(4), ADVICE);
    refused("a.tmj", latin_1("{\"width\": 1,\n\"class\": \"é\"}"), Some(2), ADVICE);
    refused("a.json", latin_1("{\"frames\":\n{\"é\": {}}}"), Some(2), ADVICE);
    refused("a.mat", latin_1("<material\nshader=\"é\"/>"), Some(2), ADVICE);
}

#[test]
fn a_grid_may_have_them_in_its_title_and_comments() {
    let import = load(Folder::new().write("a.csv", latin_1("Forêt\n1,2 # é\n3,4\n")));
    assert_eq!((asset!(TileGrid, import).cells, causes(&import)), (vec![1, 2, 3, 4], vec![]));
    refused("a.csv", latin_1("1,2\n3,\u{a0}4\n"), Some(2), ADVICE);
    refused("a.grid", latin_1("1\u{a0}2\n"), None, ADVICE);
}
