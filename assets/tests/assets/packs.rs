//! Cooking a project, and loading it from the pack alone.

use std::fs;
use std::path::Path;

use filbert::scene::{AssetKind, AssetRef, Hierarchy, Scripts, StableId, WorldTransform};
use filbert_assets::{Asset, Assets, Filter, Pack, Project, Scene, SceneEntity, Source};
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Value;

use crate::support::{Folder, assets, entity, named, open_world, red, scene_text, world_of};

const LEVEL: &str = r#"
    entity 1 { Name: "Hero", Transform: { translation: [1, 2, 3] }, Sprite: { texture: asset("a.png") } }
    entity 2 { Inactive: {} }
    entity 3 parent 2 { Scripts: { slots: [{ fields: { To: entity(1), Lost: entity(99) } }] } }
    entity 4 parent 2 from asset("coin.prefab") {}
    entity 5 { Name: "Last", Transform: {}, Sprite: {} }"#;

/// Leaves the project in `game`, and its pack in `game.pack`.
fn cooked() -> Folder {
    let folder = Folder::new();
    let project = folder.project("game");
    folder.png("game/a.png", 7);
    folder.write("game/a.png.meta", "filbert asset 1\nfilter: Nearest");
    folder.png("shared/coin.png", 8);
    let coin =
        r#"entity 1 {}, entity 2 parent 1 { Sprite: { texture: asset("../shared/coin.png") } }"#;
    folder.write("game/coin.prefab", scene_text(coin));
    folder.write("game/level.scene", scene_text(LEVEL));
    let assets = Assets::new(project.clone());
    Pack::cook(&assets, folder.path("game.pack"), || world_of(&project)).unwrap();
    folder
}

fn player(pack: &Pack, root: &Path) -> World {
    let mut world = world_of(&Project::bare(root));
    world.insert_transient(Assets::with_pack(Project::bare(root), pack.clone()));
    world
}

fn flat(world: &World) -> String {
    let roots: Vec<_> = world.resource::<Hierarchy>().unwrap().roots().collect();
    Scene::capture_trees(world, &roots).to_text()
}

#[test]
fn a_pack_gives_the_same_world_with_no_project_on_the_disk() {
    let folder = cooked();
    let from_text = flat(&open_world(folder.path("game/level.scene")));
    for gone in ["game", "shared"] {
        fs::remove_dir_all(folder.path(gone)).unwrap();
    }
    let pack = Pack::open(folder.path("game.pack")).unwrap();
    let mut world = player(&pack, &folder.path("game"));
    assert_eq!(pack.spawn_scene("level.scene", &mut world).unwrap().len(), 3);
    assert_eq!(flat(&world), from_text);
    assert!(from_text.contains("Lost: entity(99)") && world.has::<Disabled>(entity(&world, 3)));
    assert!(world.has::<WorldTransform>(entity(&world, 1)));
    assert_eq!(red(&world, named(&world, "Hero")), Some(7));
    let texture = assets(&world).texture(assets(&world).id_of("a.png").into());
    assert_eq!((texture.image.pixels.len(), texture.settings.filter), (0, Filter::Nearest));

    let mut coin = Scene::default();
    let prefab = assets(&world).id_of("coin.prefab").into();
    coin.entities.push(SceneEntity::instance(StableId(50), prefab, assets(&world)));
    let coin = coin.insert(&mut world, None, None).unwrap()[0];
    let face = world.resource::<Hierarchy>().unwrap().children(coin).next().unwrap();
    assert_eq!(red(&world, face), Some(8));

    let again = pack.spawn_scene("level.scene", &mut world).unwrap();
    let follower = world.resource::<Hierarchy>().unwrap().children(again[1]).next().unwrap();
    let target = world.get::<Scripts>(follower).unwrap().slots[0].field("To");
    assert_eq!(target, Some(&Value::Entity(again[0])));
    assert_ne!(world.get(again[0]), Some(&StableId(1)));
}

#[test]
fn a_missing_texture_stops_the_cooking_and_leaves_the_old_pack() {
    let folder = cooked();
    let before = fs::read(folder.path("game.pack")).unwrap();
    fs::remove_file(folder.path("shared/coin.png")).unwrap();
    let project = Project::open(folder.path("game")).unwrap();
    let assets = Assets::new(project.clone());
    let error = Pack::cook(&assets, folder.path("game.pack"), || world_of(&project)).unwrap_err();
    assert_eq!(error.file(), Some(folder.path("shared/coin.png").as_path()));
    assert_eq!(fs::read(folder.path("game.pack")).unwrap(), before);
}

#[test]
fn a_component_that_has_changed_since_the_cooking_is_named() {
    #[derive(Clone, Default, Reflect)]
    #[reflect(name = "Health")]
    struct Old(f32);
    #[derive(Clone, Default, Reflect)]
    #[reflect(name = "Health")]
    struct New(u32);

    let folder = Folder::new();
    let [mut old, mut new] = [(); 2].map(|()| world_of(&Project::bare(folder.path(""))));
    old.register::<Old>();
    new.register::<New>();
    let scene = crate::support::scene("entity 1 {}, entity 2 { Health: 1 }");
    Pack::write(folder.path("a.pack"), |pack| pack.add_scene("a", &scene, old)).unwrap();
    let error = Pack::open(folder.path("a.pack")).unwrap().spawn_scene("a", &mut new).unwrap_err();
    assert!(error.cause().starts_with("a: `Health` is not as it was"), "{error}");
    assert_eq!(new.len(), 0);
}

#[test]
fn a_cooked_scene_still_loads_after_a_component_gains_a_field() {
    #[derive(Clone, Default, Reflect)]
    #[reflect(name = "Health")]
    struct Old {
        points: u32,
    }
    #[derive(Clone, Debug, Default, PartialEq, Reflect)]
    #[reflect(name = "Health")]
    struct New {
        armour: u32,
        points: u32,
    }

    let folder = Folder::new();
    let project = folder.project("game");
    folder.write("game/a.scene", scene_text("entity 2 { Health: { points: 7 } }"));
    let old = || {
        let mut world = world_of(&project);
        world.register::<Old>();
        world
    };
    Pack::cook(&Assets::new(project.clone()), folder.path("a.pack"), old).unwrap();
    let mut new = world_of(&project);
    new.register::<New>();
    Pack::open(folder.path("a.pack")).unwrap().spawn_scene("a.scene", &mut new).unwrap();
    assert_eq!(new.get(entity(&new, 2)), Some(&New { armour: 0, points: 7 }));
}

#[test]
fn a_damaged_or_newer_pack_is_refused() {
    let folder = cooked();
    let whole = fs::read(folder.path("game.pack")).unwrap();
    let load = |bytes: &[u8]| {
        let pack = Pack::open(folder.write("damaged.pack", bytes))?;
        let mut world = player(&pack, &folder.path("game"));
        pack.spawn_scene("level.scene", &mut world).map(|_| flat(&world))
    };
    let good = load(&whole).unwrap();
    for at in (0..whole.len()).step_by(13) {
        assert!(load(&whole[..at]).is_err());
        let mut flipped = whole.clone();
        flipped[at] ^= 0x40;
        assert!(load(&flipped).ok().is_none_or(|text| text == good));
    }
    let newer = load(&[&whole[..8], &[4], &whole[9..]].concat()).unwrap_err();
    assert!(newer.cause().contains("format version 4"), "{newer}");
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Waves;

impl AssetKind for Waves {
    const NAME: &'static str = "Waves";
}

impl Asset for Waves {
    /// The numbers, or what was said of the file.
    type Data = Result<Vec<u32>, String>;

    fn import(source: &mut Source<'_>) -> filbert_assets::Result<Self::Data> {
        let text = source.read_text()?;
        let count = |(line, number): (&str, u32)| {
            line.parse().map_err(|_| source.error(Some(number), "no number").to_string())
        };
        Ok(text.lines().zip(1..).map(count).collect())
    }

    fn placeholder() -> Self::Data {
        Ok(Vec::new())
    }
}

#[test]
fn a_games_own_kind_of_asset_loads_from_the_disk_and_from_a_pack() {
    let folder = Folder::new();
    let project = folder.project("game");
    folder.write("game/good.waves", "\u{feff}3\r\n5\r\n");
    folder.write("game/bad.waves", "3\nmany");
    let level = r#"entity 1 { Spawner: { waves: [asset("good.waves"), asset("bad.waves")] } }"#;
    folder.write("game/level.scene", scene_text(level));
    let check = |assets: Assets| {
        let waves = |name| assets.get(AssetRef::<Waves>::new(assets.id_of(name)));
        assert_eq!(*waves("good.waves"), Ok(vec![3, 5]));
        let said = Result::clone(&waves("bad.waves")).unwrap_err();
        assert!(said.ends_with("bad.waves:2: no number"), "{said}");
    };
    check(Assets::new(project.clone()));

    let pack = folder.path("game.pack");
    Pack::cook(&Assets::new(project.clone()), &pack, || world_of(&project)).unwrap();
    fs::remove_dir_all(folder.path("game")).unwrap();
    check(Assets::with_pack(Project::bare(folder.path("game")), Pack::open(pack).unwrap()));
}
