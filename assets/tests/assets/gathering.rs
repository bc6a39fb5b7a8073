//! Importing one project's scenes into another.

use std::fs;

use filbert_assets::{Project, import_into};
use filbert_import::{Facts, ImportSettings, inspect};

use crate::support::{Folder, scene_text};

/// A project whose scene names a model, which names a material library, which names an image.
fn old_game() -> Folder {
    let folder = Folder::new();
    folder.write("old/project.filbert", "filbert project 1\nstart_scene: \"a.scene\"");
    folder.write("old/a.scene", scene_text(r#"entity 1 { Car: { body: asset("cars/m.obj") } }"#));
    folder.write("old/cars/m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl x\nf 1 2 3");
    folder.write("old/cars/m.mtl", "newmtl x\nmap_Kd ../paint.png");
    folder.png("old/paint.png", 1);
    folder
}

#[test]
fn a_scene_brings_the_files_that_its_model_names() {
    let folder = old_game();
    let mut written = import_into(folder.path("old/a.scene"), folder.path("new")).unwrap().written;
    written.sort();
    let wanted = ["new/a.scene", "new/cars/m.mtl", "new/cars/m.obj", "new/paint.png"];
    assert_eq!(written, wanted.map(|name| folder.path(name)));
}

#[test]
fn a_model_keeps_its_own_image_when_the_name_is_taken() {
    let folder = old_game();
    folder.png("new/paint.png", 2);
    import_into(folder.path("old"), folder.path("new")).unwrap();
    assert!(folder.read("new/a.scene").contains("models/m/cars/m.obj"));
    let bytes = |name| fs::read(folder.path(name)).unwrap();
    assert_eq!(bytes("new/models/m/paint.png"), bytes("old/paint.png"));
    assert_ne!(bytes("new/paint.png"), bytes("old/paint.png"));
    assert!(import_into(folder.path("old"), folder.path("new")).unwrap().written.is_empty());
}

#[test]
fn a_new_project_takes_the_settings_but_not_the_name() {
    let folder = old_game();
    let settings = "name: \"Old\"\nactions: [{ name: \"jump\", controls: [Key(W)] }]";
    folder.write("old/project.filbert", format!("filbert project 1\n{settings}"));
    let new = import_into(folder.path("old"), folder.path("new")).unwrap().project;
    let old = Project::open(folder.path("old")).unwrap();
    assert_eq!((new.name(), &new.settings().actions), ("new", &old.settings().actions));
    assert_eq!(new.settings().actions.len(), 1);
}

#[test]
fn a_material_brings_its_shader_and_its_textures() {
    let folder = old_game();
    let fields = "texture: asset(\"paint.png\")\nshader: asset(\"glow.wgsl\")";
    folder.write("old/cars/red.material", format!("filbert material 1\n{fields}"));
    folder.write("old/glow.wgsl", "fn paint(in: Fragment) -> vec4f { return in.color; }");
    let bring = |file, into| import_into(folder.path(file), folder.path(into)).unwrap().written;
    let mut written = bring("old/cars/red.material", "new");
    written.sort();
    let wanted = ["new/glow.wgsl", "new/materials/red.material", "new/paint.png"];
    assert_eq!(written, wanted.map(|name| folder.path(name)));
    let facts = inspect(&written[1], &ImportSettings::default()).unwrap();
    assert_eq!(facts, Facts::Material { shader: "glow.wgsl".into(), textures: 1 });

    assert!(bring("old/cars/red.material", "new").is_empty());
    assert!(bring("old/cars/red.material", "old").is_empty());
    assert_eq!(bring("old/glow.wgsl", "third"), [folder.path("third/shaders/glow.wgsl")]);
}

#[test]
fn a_project_gains_no_copies_of_its_own_scenes() {
    let folder = old_game();
    for path in ["old", "old/a.scene"] {
        assert!(import_into(folder.path(path), folder.path("old")).unwrap().written.is_empty());
    }
}

#[test]
fn a_project_with_a_broken_scene_is_not_imported_by_half() {
    let folder = old_game();
    folder.write("old/z.scene", "filbert scene 1\nentity 1 {");
    let error = import_into(folder.path("old"), folder.path("new")).unwrap_err();
    assert!(error.to_string().contains("z.scene"));
    assert!(!folder.path("new").exists());
}
