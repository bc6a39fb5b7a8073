//! Material files, and models as scenes.

use std::fs;

use filbert::scene::{AssetRef, Color, Mesh, MeshRenderer, Transform, kind};
use filbert_assets::{Alpha, Assets, Material, Pack, Project, Scene, Shading, import_into};
use glam::{Vec2, Vec3};

use crate::support::*;

const WATER: &str = r#"filbert material 1
// Deep water.
color: [0, 0.5, 1]
shading: BlinnPhong { shininess: 80 }
alpha: Mask
shader: asset("wave.wgsl")
values: { speed: 2, foam: asset("foam.png") }
sheen: 4
// The end.
"#;

fn pond() -> (Folder, Project) {
    let folder = Folder::new();
    let project = folder.project("game");
    folder.write("game/art/water.material", WATER);
    folder.write("game/wave.wgsl", "// waves");
    folder.png("game/foam.png", 7);
    (folder, project)
}

fn load(assets: &Assets, name: &str) -> Material {
    Material::clone(&assets.get::<kind::Material>(assets.id_of(name).into()))
}

#[track_caller]
fn assert_is_water(assets: &Assets) {
    let water = load(assets, "art/water.material");
    assert_eq!(
        (water.color, water.alpha),
        (Color::rgb(0.0, 0.5, 1.0), Alpha::Mask { cutoff: 0.5 })
    );
    assert_eq!(water.get("speed"), Some(2.0));
    assert_eq!(assets.get(water.shader).text, "// waves");
    assert_eq!(assets.texture(water.get("foam").unwrap()).pixels()[0], 7);
}

#[test]
fn every_field_is_saved_and_comments_and_unknown_lines_are_kept() {
    let (folder, project) = pond();
    let (assets, path) = (Assets::new(project.clone()), folder.path("game/art/water.material"));
    let said = warnings(|| assert_is_water(&assets));
    assert!(said.len() == 1 && said[0].contains("water.material:8: ignoring"), "{said:?}");

    let foam = assets.id_of("foam.png").into();
    let water = load(&assets, "art/water.material");
    let edited = Material {
        shading: Shading::MetallicRoughness { metallic: 0.3, roughness: 0.1, map: foam },
        color: Color::WHITE,
        texture: foam,
        normal_map: foam,
        normal_scale: 0.7,
        emissive: Color::rgb(0.1, 0.2, 0.3),
        emissive_strength: 9.0,
        emissive_map: foam,
        occlusion_map: foam,
        tiling: Vec2::new(2.0, 3.0),
        offset: Vec2::new(0.1, 0.2),
        alpha: Alpha::Blend,
        double_sided: true,
        shader: AssetRef::NONE,
        values: water.values,
    };
    edited.save(&assets, &path).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    assert!(
        ["// Deep water.\ncolor", "sheen: 4", "// The end."].iter().all(|it| text.contains(it)),
        "{text}"
    );
    let again = Assets::new(project);
    assert_eq!(load(&again, "art/water.material"), edited);
    load(&again, "art/water.material").save(&again, &path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn a_faulty_material_is_named_with_its_line_and_is_not_overwritten() {
    let (folder, project) = pond();
    for (text, fault) in [
        ("filbert material 1\n\ncolor: \"red\"", "a.material:3: "),
        ("filbert material 1\nshading: Toon", "a.material:2: "),
        ("filbert material 1\nvalues: 3", "a.material:2: values"),
        ("filbert material 1\ntexture: asset(\"gone.png\")", "a.material:2: it refers to gone.png"),
        ("filbert material 2\n", "a.material:1"),
    ] {
        folder.write("game/a.material", text);
        let faults = Assets::new(project.clone()).check("a.material");
        assert!(faults.len() == 1 && faults[0].to_string().contains(fault), "{faults:?}");
    }
    assert!(
        Material::default().save(&Assets::new(project), folder.path("game/a.material")).is_err()
    );
    assert_eq!(folder.read("game/a.material"), "filbert material 2\n");
}

const OBJ: &str = "v 0 0 0\nv 1 0 0\nv 0 2 0\no Hull\nf 1 2 3\no Mast\nf 3 2 1\n";
const HARBOUR: &str = r#"entity 1 from asset("boat.obj") {}
    entity 2 { MeshRenderer: { material: asset("art/water.material") } }"#;

#[test]
fn materials_shaders_and_placed_models_are_packed_and_gathered() {
    let (folder, project) = pond();
    folder.write("game/boat.obj", OBJ);
    let harbour = folder.write("game/harbour.scene", scene_text(HARBOUR));
    Pack::cook(&Assets::new(project.clone()), folder.path("a.pack"), || world_of(&project))
        .unwrap();
    let gathered = import_into(harbour, folder.path("copy")).unwrap().project;
    fs::remove_dir_all(folder.path("game")).unwrap();

    let packed = Assets::with_pack(
        Project::bare(folder.path("")),
        Pack::open(folder.path("a.pack")).unwrap(),
    );
    for assets in [packed, Assets::new(gathered)] {
        assert_is_water(&assets);
        let mut world = empty_world();
        world.insert_transient(assets.clone());
        scene(HARBOUR).spawn(&mut world).unwrap();
        let mesh = world.get::<MeshRenderer>(named(&world, "Mast")).unwrap().mesh;
        assert_eq!(assets.mesh_bounds(mesh), Some([Vec3::ZERO, Vec3::new(1.0, 2.0, 0.0)]));
    }
}

#[test]
fn a_model_opens_as_a_scene_and_overrides_outlast_a_new_export() {
    let (folder, project) = pond();
    let boat = folder.write("game/art/boat.obj", OBJ);
    assert!(filbert_assets::open(&boat).unwrap().is_read_only());
    let world = open_world(&boat);
    let model = assets(&world).id_of("art/boat.obj").into();
    assert_eq!(
        world.get::<MeshRenderer>(named(&world, "Mast")).unwrap().mesh,
        Mesh::Model { model, index: 1 }
    );

    let mut world = world_of(&project);
    scene(r#"entity 1 from asset("art/boat.obj") {}"#).spawn(&mut world).unwrap();
    let mast = named(&world, "Mast");
    world.get_mut::<Transform>(mast).unwrap().translation.y = 5.0;
    let text = Scene::capture(&world).to_text();
    assert!(!text.contains("MeshRenderer"), "{text}");

    folder.write("game/art/boat.obj", OBJ.replace("o Hull", "o Keel\nf 1 2 3\no Hull"));
    let mut world = world_of(&project);
    Scene::from_text(&text).unwrap().spawn(&mut world).unwrap();
    let heights = ["Keel", "Hull", "Mast"]
        .map(|it| world.get::<Transform>(named(&world, it)).unwrap().translation.y);
    assert_eq!(heights, [0.0, 0.0, 5.0]);
}
