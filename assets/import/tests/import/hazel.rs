//! Hazel's projects and scenes.

use std::collections::HashSet;

use filbert::scene::{
    BodyKind, BoxCollider, Camera, Circle, CircleCollider, CollisionLayers, Color, Name,
    Projection, RigidBody, Scripts, Sprite, StableId, Surface, Transform,
};
use filbert_assets::{Image, Scene, Solver, Unrecognized, open};
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Value;
use glam::{Vec2, Vec3};

use crate::support::{
    Folder, assets, corpus, entity, named, open_world, red, samples, save, warnings,
};

const LEVEL: &str = include_str!("fixtures/level.hazel");

const PROJECT: &str = "Project:
  Name: Old game
  StartScene: scenes\\LEVEL.hazel
  AssetDirectory: Assets
  ScriptModulePath: Scripts/Binaries/Game.dll
";

fn level() -> (Folder, World) {
    let folder = Folder::new();
    folder.write("old/Game.HPROJ", PROJECT);
    folder
        .write("old/Assets/Scenes/Level.hazel", format!("\u{feff}{}", LEVEL.replace('\n', "\r\n")));
    folder.png("old/Assets/Art/wall.png", 42);
    let world = open_world(folder.path("old"));
    (folder, world)
}

fn count<T: Send + Sync + 'static>(world: &World) -> usize {
    world.iter::<&T>().count()
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_scenes_have_their_known_contents_before_and_after_a_save_elsewhere() {
    for sample in samples("hazel-scene") {
        let folder = Folder::new();
        let logged = warnings(|| {
            let imported = open_world(&sample.path);
            save(&imported, folder.path("first.scene"));
            let reopened = open_world(folder.path("first.scene"));
            save(&reopened, folder.path("second.scene"));
            assert_eq!(folder.read("first.scene"), folder.read("second.scene"));
            for world in [&imported, &reopened] {
                let ids: HashSet<_> = world.iter::<&StableId>().map(|id| id.0).collect();
                let textures =
                    world.iter::<&Sprite>().map(|sprite| assets(world).texture(sprite.texture));
                let slots = world.iter::<&Scripts>().flat_map(|scripts| &scripts.slots);
                for (key, found) in [
                    ("entities", ids.len()),
                    ("TagComponent", count::<Name>(world)),
                    ("TransformComponent", count::<Transform>(world)),
                    ("CameraComponent", count::<Camera>(world)),
                    ("SpriteRendererComponent", count::<Sprite>(world)),
                    ("CircleRendererComponent", count::<Circle>(world)),
                    ("Rigidbody2DComponent", count::<RigidBody>(world)),
                    ("BoxCollider2DComponent", count::<BoxCollider>(world)),
                    ("CircleCollider2DComponent", count::<CircleCollider>(world)),
                    ("ScriptComponent", count::<Scripts>(world)),
                    (
                        "textured_sprites",
                        textures.filter(|texture| texture.image.width > 1).count(),
                    ),
                    ("script_fields", slots.map(|slot| slot.fields.fields().len()).sum()),
                ] {
                    assert_eq!(
                        found,
                        sample.number(key).unwrap_or(0),
                        "{key} in {:?}",
                        sample.path
                    );
                }
                if sample.number("distinct_ids") == sample.number("entities") {
                    let large = ids.iter().filter(|&&id| id > i64::MAX as u64).count();
                    assert_eq!(Some(large), sample.number("ids_over_i64"));
                }
            }
        });
        // A missing texture or anything unrecognised would have been logged.
        assert_eq!(logged, [""; 0]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_project_opens_at_its_start_scene() {
    for sample in samples("hazel-project") {
        let opened = open(&sample.path).unwrap();
        let folder = opened.project.root().join(&sample.facts["asset_directory"]);
        assert_eq!(opened.project.name(), sample.facts["name"]);
        assert_eq!(opened.project.asset_folder(), folder);
        assert_eq!(opened.scene_path, Some(folder.join(&sample.facts["start_scene"])));
        assert_eq!(opened.project.settings().physics.solver, Solver::Box2dV2);
        assert!(opened.is_read_only() && opened.project.is_read_only());
    }
    let corpus = corpus();
    let folder = corpus.join("hazel/SandboxProject/Assets");
    let world = open_world(folder.join("Scenes/Example.hazel"));
    let sprite = world.get::<Sprite>(named(&world, "CheckerboardBG")).unwrap();
    let board = Image::load(folder.join("Textures/Checkerboard.png")).unwrap();
    assert_eq!(assets(&world).texture(sprite.texture).image, board);
}

#[test]
fn transforms_sprites_and_bodies_mean_what_they_do_in_hazel() {
    let (_folder, world) = level();
    let wall = entity(&world, 18_446_744_073_709_551_000);
    assert_eq!(world.get::<Name>(wall).unwrap().0, "1.10");

    let transform = world.get::<Transform>(wall).unwrap();
    assert_eq!(transform.translation, Vec3::new(1.0, 2.0, 3.0));
    // A quarter turn about X takes Y to Z, and then one about Y takes Z to X.
    assert!((transform.rotation * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));

    let sprite = world.get::<Sprite>(wall).unwrap();
    assert_eq!((sprite.color, sprite.tiling), (Color::rgb(1.0, 0.5, 0.25), Vec2::splat(3.0)));
    assert_eq!(red(&world, wall), Some(42));

    let body = world.get::<RigidBody>(wall).unwrap();
    assert_eq!((body.kind, body.fixed_rotation), (BodyKind::Kinematic, true));
    let (square, disc) = (world.get::<BoxCollider>(wall), world.get::<CircleCollider>(wall));
    let (square, disc, scale) = (square.unwrap(), disc.unwrap(), transform.scale.truncate());
    assert_eq!((square.offset * scale, square.half_extents), (Vec2::ONE, Vec2::new(0.25, 0.75)));
    assert_eq!((disc.offset * scale, disc.radius), (Vec2::new(-2.0, 4.0), 1.5));
    let surface =
        Surface { density: 2.0, friction: 0.125, restitution: 0.75, restitution_threshold: 3.0 };
    assert_eq!(square.material, surface);
}

#[test]
fn a_collider_with_no_body_meets_nothing_as_in_hazel() {
    let body = "    Rigidbody2DComponent:\n      BodyType: Kinematic\n      FixedRotation: true\n";
    let layers = |text: &str| {
        let world = open_world(Folder::new().write("level.hazel", text));
        world.iter::<&CollisionLayers>().copied().collect::<Vec<_>>()
    };
    assert_eq!(layers(LEVEL), []);
    assert_eq!(layers(&LEVEL.replace(body, "")), [CollisionLayers { layers: 0, mask: 0 }]);
}

#[test]
fn the_first_primary_camera_is_the_active_one() {
    let (_folder, world) = level();
    let [first, second] = [2, 3].map(|id| world.get::<Camera>(entity(&world, id)).unwrap());
    assert_eq!(first.projection, Projection::Perspective { fov_y: 1.0, near: 0.5, far: 50.0 });
    assert_eq!(second.projection, Projection::Orthographic { height: 6.0, near: -1.0, far: 1.0 });
    assert_eq!([first.active, second.active], [true, false]);
    let circle = world.get::<Circle>(entity(&world, 3)).unwrap();
    assert_eq!((circle.thickness, circle.fade), (0.25, 0.5));
    for id in [2, 3] {
        assert_eq!(world.get::<Name>(entity(&world, id)).unwrap().0, "Entity");
        assert_eq!(world.get::<Transform>(entity(&world, id)).unwrap().scale, Vec3::ONE);
    }
}

#[test]
fn text_keeps_its_words_and_spacing() {
    let (_folder, world) = level();
    let text = world.get::<filbert::scene::Text>(named(&world, "1.10")).unwrap();
    assert_eq!((text.text.as_str(), text.letter_spacing, text.line_spacing), ("007", 0.5, 0.0));
}

#[test]
fn script_fields_keep_their_values() {
    let (_folder, world) = level();
    let slot = &world.get::<Scripts>(entity(&world, 2)).unwrap().slots[0];
    assert_eq!((slot.class.as_str(), slot.enabled), ("Game.Follow", true));
    let expected = [
        ("Target", Value::Entity(named(&world, "1.10"))),
        ("Speed", Value::F64(1.5)),
        ("Level", Value::Int(200)),
        ("Initial", Value::Int(b'5'.into())),
        ("Reach", Value::List(vec![Value::F64(1.0), Value::F64(2.0)])),
        ("Score", Value::Int(-9_007_199_254_740_993)),
        ("Awake", Value::Bool(true)),
    ];
    assert_eq!(slot.fields.fields(), expected.map(|(name, value)| (name.into(), value)));
}

#[test]
fn saved_elsewhere_it_keeps_its_textures_scripts_and_unknown_components() {
    let (folder, world) = level();
    let script = folder.write("old/Assets/Scripts/Source/Follow.cs", "");
    folder.write("old/Assets/Scripts/obj/Generated.cs", "");
    save(&world, folder.path("new/level.scene"));
    assert!(
        folder.read("new/level.scene").contains(r#"NoteComponent: { Words: "007", Weight: 0.5 }"#)
    );

    let reopened = open_world(folder.path("new/level.scene"));
    let wall = named(&reopened, "1.10");
    assert_eq!(red(&reopened, wall), Some(42));
    assert_eq!(assets(&reopened).project().script_files(), [script]);
    assert_eq!(reopened.get::<Unrecognized>(wall).unwrap().component_names().count(), 1);
    assert_eq!(Scene::capture(&reopened).to_text(), Scene::capture(&world).to_text());
    assert!(!open(folder.path("new/level.scene")).unwrap().is_read_only());
}

#[test]
fn a_scene_with_no_project_finds_its_textures_however_their_paths_begin() {
    let folder = Folder::new();
    folder.png("Hazelnut/assets/art/wall.png", 42);
    for path in [r"assets\art\wall.png", r"art\wall.png", r"C:\dev\Hazelnut\assets\art\wall.png"] {
        let text = LEVEL.replace(r"art\WALL.png", path);
        let world = open_world(folder.write("Hazelnut/assets/scenes/a.hazel", text));
        assert_eq!(red(&world, named(&world, "1.10")), Some(42), "{path}");
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let folder = Folder::new();
    let deep = format!("Tag: {}", "[".repeat(100) + &"]".repeat(100));
    for (good, bad, message) in [
        ("[1, 2, 3]", "[1, 2]", ":7: Translation: expected a list of 3 numbers, found a list of 2"),
        ("Density: 2", "Density: heavy", ":20: Density: expected a number, found `heavy`"),
        ("Kinematic", "Floppy", ":15: BodyType: expected Static, Dynamic or Kinematic"),
        ("Entity: 2", "Entity: -2", ":33: expected a whole number in range, found `-2`"),
        ("Entity: 2", "Entiti: 2", ":33: `Entity` is missing"),
        ("Scene: Untitled", "Project: 1", ":1: this is not a Hazel scene"),
        ("[4, -2, 1]", "[4, -2", "this is not valid YAML"),
        ("Tag: 1.10", &deep, "limit"),
        (LEVEL, "", ": the file is empty"),
    ] {
        let path = folder.write("bad.hazel", LEVEL.replace(good, bad));
        let error = open(&path).unwrap_err();
        assert_eq!(error.file(), Some(path.as_path()));
        assert!(error.to_string().contains(message), "{error}");
    }
}

/// As Hazel writes it: every key, and no line break at the end.
const WHOLE: &str = "Scene: Untitled
Entities:
  - Entity: 1
    TagComponent:
      Tag: Floor
    TransformComponent:
      Translation: [0, -3, 0]
      Rotation: [0, 0, 0]
      Scale: [1, 1, 1]
    SpriteRendererComponent:
      Color: [1, 1, 1, 1]
      TilingFactor: 2
  - Entity: 2
    TagComponent:
      Tag: Ball
    TransformComponent:
      Translation: [0, 0, 0]
      Rotation: [0, 0, 0]
      Scale: [1, 1, 1]
    CameraComponent:
      Camera:
        ProjectionType: 1
      Primary: true
      FixedAspectRatio: false
    SpriteRendererComponent:
      Color: [1, 1, 1, 1]
      TilingFactor: 3
    CircleRendererComponent:
      Color: [1, 1, 1, 1]
      Thickness: 1
      Fade: 1.005
    Rigidbody2DComponent:
      BodyType: Dynamic
      FixedRotation: false";

#[test]
fn a_cut_scene_is_silent_only_if_hazel_could_have_written_it() {
    let folder = Folder::new();
    let mut silent = Vec::new();
    for length in 0..=WHOLE.len() {
        let path = folder.write("cut.hazel", &WHOLE[..length]);
        let mut is_open = false;
        let logged = warnings(|| is_open = open(&path).is_ok());
        assert!(logged.iter().all(|it| it.contains("cut.hazel:") && it.contains("cut short")));
        if is_open && logged.is_empty() {
            silent.push(WHOLE[..length].lines().last().unwrap().trim());
        }
    }
    silent.dedup();
    let whole_components = [
        "Scale: [1, 1, 1]",
        // The first sprite may be an older version's.
        "Color: [1, 1, 1, 1]",
        "TilingFactor: 2",
        "Scale: [1, 1, 1]",
        "FixedAspectRatio: false",
        "TilingFactor: 3",
        "Fade: 1",
        "Fade: 1.005",
        "FixedRotation: false",
    ];
    assert_eq!(silent, whole_components);
}
