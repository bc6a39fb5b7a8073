//! Bytes that aren't UTF-8, in Filbert's own files, shaders and Hazel's.

use filbert::scene::{AssetRef, Name, kind};
use filbert_assets::{Assets, Project, open};

use crate::support::{Folder, Random, entity, latin_1, open_world, save, warnings};

#[track_caller]
fn assert_refused(folder: &Folder, name: &str, text: &str, line: u32) {
    let error = open(folder.write(name, latin_1(text))).unwrap_err().to_string();
    let expected = format!("{name}:{line}: this is not UTF-8 text; save the file as UTF-8");
    assert!(error.ends_with(&expected), "{error}");
}

#[test]
fn a_comment_does_no_harm_and_a_save_keeps_its_bytes() {
    let folder = Folder::new();
    folder.write("project.filbert", latin_1("filbert project 1 # é\nname: \"Game\" /* \"è */"));
    let text = "filbert scene 1\n// café\nentity 1 { Name: \"a // b\" } # \"cafè\nend";
    let path = folder.write("a.scene", latin_1(text));
    let logged = warnings(|| {
        let world = open_world(&path);
        assert_eq!(world.get::<Name>(entity(&world, 1)).unwrap().0, "a // b");
        save(&world, &path);
    });
    let saved = folder.read("a.scene");
    assert!(saved.contains("// caf%E9\n") && saved.contains("\"caf%E8\n"), "{saved}");
    assert_eq!(logged, [""; 0]);
}

#[test]
fn text_that_would_be_garbled_is_refused_by_its_line() {
    let folder = Folder::new();
    for line_ending in ["\n", "\r\n", "\r"] {
        for body in [
            r#"Name: "café""#,
            r#"Name: "\" // é""#,
            r#"Name: "é\""#,
            r#"Sprite: { texture: asset("art\é.png") }"#,
            "Café: {}",
        ] {
            let text = format!("filbert scene 1\n// é\nentity 1 {{ {body} }}\nend");
            assert_refused(&folder, "a.scene", &text.replace('\n', line_ending), 3);
        }
    }
    assert_refused(&folder, "project.filbert", "filbert project 1\nname: \"é\"", 2);
}

#[test]
fn the_replacement_character_is_text_like_any_other() {
    let text = ["filbert scene 1 entity 1 { Name: \"\u{fffd}%E9\" } end // ".as_bytes(), b"\xe9"];
    let world = open_world(Folder::new().write("a.scene", text.concat()));
    assert_eq!(world.get::<Name>(entity(&world, 1)).unwrap().0, "\u{fffd}%E9");
}

#[test]
fn any_bytes_can_be_recovered_from_the_text() {
    let (folder, mut random) = (Folder::new(), Random(14));
    let pool = b"a\n\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80\xed\xa0\xef\xbb\xfe\xff\xd8\0";
    for round in 0..300 {
        let length = if round == 0 { 20_000 } else { random.below(8) };
        let bytes: Vec<_> = (0..length).map(|_| pool[random.below(pool.len())]).collect();
        let text = filbert_assets::read_text(folder.write("a.txt", &bytes)).unwrap();
        if !bytes.starts_with(b"\xff\xfe") && !bytes.starts_with(b"\xfe\xff") {
            assert_eq!(Vec::from_iter(percent_encoding::percent_decode_str(&text)), bytes);
        }
    }
    // Half of a surrogate pair, and then half of a code unit.
    let damaged = folder.write("a.txt", b"\xff\xfea\0\x00\xd8b\0c");
    assert_eq!(filbert_assets::read_text(damaged).unwrap(), "a%00%D8b%63");
}

#[test]
fn a_shader_may_have_them_only_in_comments() {
    let folder = Folder::new();
    let assets = Assets::new(Project::bare(folder.path("")));
    let load = |name, text| {
        let id = assets.id_of(folder.write(name, latin_1(text)));
        assets.get(AssetRef::<kind::Shader>::from(id))
    };
    let logged = warnings(|| {
        assert!(load("a.wgsl", "// é\n/* /* */ é */ fn f() {}").text.ends_with("fn f() {}"));
        assert!(load("b.wgsl", "// /* é\nfn café() {}").is_placeholder);
    });
    assert!(logged.len() == 1 && logged[0].contains("b.wgsl:2: this is not UTF-8"), "{logged:?}");
}

#[test]
fn a_hazel_scene_may_have_them_only_in_comments() {
    let folder = Folder::new();
    let scene = |tag| {
        format!(
            "Scene: A # é\n# è\nEntities:\n  - Entity: 1\n    TagComponent:\n      Tag: {tag}\n"
        )
    };
    let world = open_world(folder.write("a.hazel", latin_1(&scene("Floor # é"))));
    assert_eq!(world.get::<Name>(entity(&world, 1)).unwrap().0, "Floor");
    for tag in ["Café", "Été", "\"# é\""] {
        assert_refused(&folder, "a.hazel", &scene(tag), 6);
    }
}
