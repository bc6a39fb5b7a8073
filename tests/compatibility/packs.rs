//! Packs: those that hold scenes as columns, and whole games.

use filbert::assets::{Assets, Pack, Project};
use filbert::prelude::*;
use filbert::scene::{AssetRef, kind};

use super::fixture::{Format, Header};
use crate::run::Desk;

fn world_with(assets: &Assets) -> World {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    filbert::assets::install(&mut world, &mut schedule, assets.clone());
    world
}

fn check_hero(world: &World, assets: &Assets) {
    let heroes: Vec<_> = world.iter::<(&Name, &Transform, &Sprite)>().collect();
    let [(name, transform, sprite)] = heroes[..] else { panic!("{} sprites", heroes.len()) };
    assert_eq!((name.0.as_str(), transform.translation), ("Hero", Vec3::new(1.0, 2.0, 3.0)));
    assert_eq!(assets.texture(sprite.texture).pixels()[..4], [200, 10, 20, 255]);
}

fn check_columns(desk: &Desk) {
    let pack = Pack::open(desk.path("columns.pack")).unwrap();
    let assets = Assets::with_pack(Project::bare(desk.path("")), pack.clone());
    let mut world = world_with(&assets);
    pack.spawn_scene("main.scene", &mut world).unwrap();
    check_hero(&world, &assets);
}

fn check_game(pack: Pack) {
    let (assets, opened) = pack.open_game(None).unwrap();
    assert_eq!(opened.project.name(), "Packed");
    assert_eq!(opened.project.settings().physics.gravity, Vec2::new(0.0, -2.0));
    let mut world = world_with(&assets);
    opened.scene.spawn(&mut world).unwrap();
    check_hero(&world, &assets);

    let id = |name| assets.id_of(opened.project.root().join(name));
    assert_eq!(assets.get(AssetRef::<kind::Model>::from(id("quad.obj"))).triangles(), 2);
    assert_eq!(assets.get(AssetRef::<kind::TileGrid>::from(id("room.grid"))).cells, [1, 0, 2, 3]);
    assert_eq!(assets.get(AssetRef::<kind::TileMap>::from(id("map.tmx"))).layers[0].name, "Ground");
    assert_eq!(assets.get(AssetRef::<kind::SpriteSheet>::from(id("hero.png"))).frames.len(), 2);
    assert_eq!(assets.get(AssetRef::<kind::Sound>::from(id("beep.wav"))).samples, [0.0, 0.5, -0.5]);
    let material = assets.get(AssetRef::<kind::Material>::from(id("a.material")));
    assert_eq!(material.color, Color::rgb(1.0, 0.5, 0.25));
    assert!(assets.get(material.shader).text.starts_with("fn paint"));
}

#[test]
fn packs() {
    let check = |desk: &Desk| {
        // Version 1 was never released, so it isn't read.
        if std::fs::read(desk.path("columns.pack")).unwrap()[8] == 1 {
            let refused = Pack::open(desk.path("columns.pack")).unwrap_err();
            assert!(refused.cause().ends_with("cook it again"), "{refused}");
            return;
        }
        check_columns(desk);
        check_game(Pack::open(desk.path("game.pack")).unwrap());
    };
    let is_refused = |desk: &Desk| {
        Pack::open(desk.path("columns.pack")).is_err_and(|it| it.cause().contains("format version"))
    };
    Format { name: "pack", file: "columns.pack", header: Header::Binary(8) }
        .check(check, is_refused);
}
