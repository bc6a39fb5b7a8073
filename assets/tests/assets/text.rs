//! The text of scenes.

use filbert::scene::StableId;
use filbert_assets::{Data, Scene, SceneComponent, SceneEntity, open};

use crate::support::{Folder, Random, empty_world, scene, scene_text, warnings};

pub const VERSION_1: &str = include_str!("fixtures/version-1.scene");

#[test]
fn version_1_passes_through_a_world_unchanged() {
    let scene = Scene::from_text(VERSION_1).unwrap();
    assert_eq!(scene.to_text(), VERSION_1);
    let name = Data::String("Sun \"太阳\"\n\\ \u{7}".to_owned());
    assert_eq!(scene.entities[0].component("Name"), Some(&name));

    let mut world = empty_world();
    scene.spawn(&mut world).unwrap();
    assert_eq!(Scene::capture(&world).to_text(), VERSION_1);
}

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{VERSION_1}").encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    let folder = Folder::new();
    for bytes in [
        format!("\u{feff}{VERSION_1}").into_bytes(),
        VERSION_1.replace('\n', "\r\n").into_bytes(),
        VERSION_1.replace('\n', "\r").into_bytes(),
        VERSION_1.replace('\n', " \t\n\n").replace("    ", "\u{a0}").into_bytes(),
        VERSION_1.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(
            open(folder.write("Ünter wegs.SCENE", bytes)).unwrap().scene.to_text(),
            VERSION_1
        );
    }
}

#[test]
fn loose_hand_written_text_is_tidied_and_keeps_its_comments() {
    let loose = r#"entity 1 { # one
        A: { /* two */
            x: [+1, .5, 2.,],
            "y": asset("art\tree.png",) // three
            z: Up
        },
        B: 1, // four
        // five
    },"#;
    let tidy = r#"
// one
// five
entity 1 {
    // two
    // three
    A: { x: [1, 0.5, 2.0], y: asset("art/tree.png"), z: Up }
    // four
    B: 1
}
"#;
    assert_eq!(scene(loose).to_text(), scene_text(tidy));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let deep = format!("entity 1 {{ A: {} }}", "[".repeat(100_000));
    for (body, message) in [
        ("entity 1 {\n  A: [1 2]\n}", "line 3, column 9: expected `,` or `]`, found `2`"),
        ("entity 1 { A: 1.2.3 }", "line 2, column 15: `1.2.3` is not a number"),
        (
            "entity 1 { 名: \"open }",
            "line 2, column 22: expected a closing `\"`, but the line ends",
        ),
        ("entity 1 { A: \"\\q\" }", "unknown escape"),
        ("entity 1 { A 1 }", "expected `:` after `A`, found `1`"),
        ("entity 1 {\n A: 1\n A: 2\n}", "line 4: entity 1 has `A` twice"),
        ("entity 1 { A: { x: 1, x: 2 } }", "line 2: `x` is given twice"),
        ("entity 1 { A: asset(\"a\", \"7\") }", "\"7\" is no UUID"),
        ("entity 1 {\nentity 2 {}", "line 2: this entity has no closing `}`"),
        ("entity 18446744073709551616 {}", "a whole number of up to 64 bits"),
        ("entity 1 parent 1 {}", "line 2: entity 1 is its own ancestor"),
        ("entity 1 parent 3 {}\nentity 2 parent 1 {}\nentity 3 parent 2 {}", "its own ancestor"),
        ("entity 1 {\n<<<<<<< HEAD\n}", "line 3, column 1: a merge conflict is still unresolved"),
        ("/* open", "this comment has no closing `*/`"),
        ("end\nentity 1 {}", "expected nothing after `end`"),
        (&deep, "values nest deeper than the limit of 64"),
    ] {
        let error = Scene::from_text(&scene_text(body)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_newer_version_and_another_format_are_refused_by_name() {
    let cause = |text| Scene::from_text(text).unwrap_err().cause().to_owned();
    assert!(cause("filbert scene 4\n???").contains("format version 4, from a newer Filbert"));
    assert!(cause("filbert project 1").contains("not a Filbert scene file"));
    assert!(cause("").contains("not a Filbert scene file"));
}

#[test]
fn a_file_cut_short_anywhere_is_an_error() {
    let whole = VERSION_1.trim_end();
    for (length, _) in whole.char_indices() {
        assert!(Scene::from_text(&whole[..length]).is_err(), "{}", &whole[..length]);
    }
}

#[test]
fn a_repeated_id_gets_a_new_one_and_a_warning() {
    let body = "entity 1 {}\nentity 1 {}\nentity 2 parent 1 {}";
    let logged = warnings(|| _ = scene(body));
    assert_eq!(logged, ["line 3: id 1 is used again; each repeat gets a new id"]);
    let ids = || scene(body).entities.iter().map(|entity| entity.id.0).collect::<Vec<_>>();
    assert!(matches!(ids()[..], [1, (3..), 2]));
    assert_eq!(ids(), ids());
}

#[test]
fn every_float_reads_back_with_the_same_bits() {
    let mut random = Random(1);
    // The first one's shortest digits, read as an `f64` and narrowed, give its neighbour.
    let floats = [7.038531e-26, f32::MAX, f32::MIN_POSITIVE, 1e-45, -0.0].into_iter();
    let floats = floats.chain((0..20_000).map(|_| f32::from_bits(random.bits() as u32)));
    let floats: Vec<_> = floats.filter(|float| !float.is_nan()).collect();
    let mut entity = SceneEntity::new(StableId(1));
    let list = Data::List(floats.iter().copied().map(Data::F32).collect());
    entity.components.push(SceneComponent::new("A", list));
    let mut written = Scene::default();
    written.entities.push(entity);

    let read = Scene::from_text(&written.to_text()).unwrap();
    let Some(Data::List(items)) = read.entities[0].component("A") else { panic!() };
    assert_eq!(items.len(), floats.len());
    for (item, float) in items.iter().zip(floats) {
        assert!(matches!(item, Data::F64(read) if (*read as f32).to_bits() == float.to_bits()));
    }
    assert_eq!(read.to_text(), written.to_text());
}
