//! A game's own relationships and flags, in scenes, prefabs and packs.

use filbert::scene::{Name, SceneWorld, StableId};
use filbert_assets::{Assets, Pack, Project, Scene, SceneEntity};
use filbert_ecs::prelude::*;
use filbert_ecs::{OnTargetDespawn, Relation};

use crate::prefabs::{Game, flat, part};
use crate::support::{Folder, assets, empty_world, entity, scene, warnings, world_of};

#[derive(Clone, Default, Reflect)]
struct CarriedBy {
    slot: u8,
}

impl Relation for CarriedBy {
    const ACYCLIC: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

#[derive(Clone, Default, Reflect)]
struct Likes(f32);

impl Relation for Likes {
    const MANY_TARGETS: bool = true;
}

#[derive(Clone, Default, Reflect)]
struct Asleep;

fn registered(mut world: World) -> World {
    world.register_relation::<CarriedBy>();
    world.register_relation::<Likes>();
    world.register_flag::<Asleep>();
    world
}

fn load(scene: &Scene) -> World {
    let mut world = registered(empty_world());
    scene.spawn(&mut world).unwrap();
    world
}

fn ids(world: &World, entities: impl Iterator<Item = Entity>) -> Vec<u64> {
    entities.map(|entity| world.get::<StableId>(entity).unwrap().0).collect()
}

fn carrier(world: &World, source: Entity) -> Option<Entity> {
    world.relations::<CarriedBy>().unwrap().target(source)
}

/// The sources of entity 5 lie in several tables, and in one table with entities that have no link.
const CAMP: &str = r#"
    entity 1 { Name: "Sword", CarriedBy: { target: entity(5), slot: 2 } }
    entity 2 { Transform: {}, CarriedBy: { target: entity(5) }, Asleep: {} }
    entity 3 { Name: "Stone", Asleep: {} }
    entity 4 parent 3 { Name: "Bag", CarriedBy: { target: entity(5) } }
    entity 5 { Name: "Knight", Likes: { links: [
        { target: entity(4), data: 0.5 }, { target: entity(99), data: 7 }, { target: entity(1) },
    ] } }
    entity 6 { Name: "Lost", CarriedBy: { target: entity(98), slot: 9 } }"#;

#[track_caller]
fn assert_is_camp(world: &World) {
    let [sword, bag, knight, lost] = [1, 4, 5, 6].map(|id| entity(world, id));
    let carried = world.relations::<CarriedBy>().unwrap();
    assert_eq!((ids(world, carried.sources(knight)), carried.len()), (vec![1, 2, 4], 3));
    assert_eq!((carried.get(sword, knight).unwrap().slot, carried.target(lost)), (2, None));
    let likes = world.relations::<Likes>().unwrap();
    assert_eq!(ids(world, likes.targets(knight)), [4, 1]);
    assert_eq!(likes.get(knight, bag).unwrap().0, 0.5);
    let all = (1..=6).map(|id| entity(world, id));
    assert_eq!(ids(world, all.filter(|&it| world.flag::<Asleep>(it))), [2, 3]);
    assert_eq!(ids(world, world.iter_filtered::<Entity, With<Name>>()), [1, 3, 4, 5, 6]);

    let saved = Scene::capture(world).to_text();
    for kept in ["target: entity(99), data: 7", "target: entity(98), slot: 9", "4 parent 3"] {
        assert!(saved.contains(kept), "no `{kept}` in {saved}");
    }
    assert!(!saved.contains("ChildOf"), "{saved}");
}

#[test]
fn they_load_and_save_with_targets_that_come_later_or_are_missing() {
    let world = load(&scene(CAMP));
    assert_is_camp(&world);
    let saved = Scene::capture(&world).to_text();
    let again = load(&Scene::from_text(&saved).unwrap());
    assert_is_camp(&again);
    assert_eq!(Scene::capture(&again).to_text(), saved);
    assert_eq!(again.state_hash(), world.state_hash());
}

#[test]
fn a_copy_for_play_equals_a_load() {
    let mut edited = load(&scene(CAMP));
    // Linking again changes the order of the knight's sources, which a file doesn't hold.
    let [sword, knight] = [1, 5].map(|id| entity(&edited, id));
    edited.relate_at(sword, CarriedBy { slot: 2 }, knight, usize::MAX).unwrap();
    let mut copy = registered(empty_world());
    Scene::copy(&edited, &mut copy).unwrap();
    assert_is_camp(&copy);
    assert_eq!(copy.state_hash(), load(&Scene::capture(&edited)).state_hash());
}

#[test]
fn packed_columns_keep_the_order_of_sources_and_rows() {
    let folder = Folder::new();
    let (path, camp) = (folder.path("a.pack"), scene(CAMP));
    Pack::write(&path, |pack| pack.add_scene("a", &camp, registered(empty_world()))).unwrap();
    let (pack, mut world) = (Pack::open(path).unwrap(), registered(empty_world()));
    pack.spawn_scene("a", &mut world).unwrap();
    assert_is_camp(&world);

    // The packed handles are alive now, and must not be linked to.
    let second_knight = pack.spawn_scene("a", &mut world).unwrap()[3];
    let carried = world.relations::<CarriedBy>().unwrap();
    assert_eq!([entity(&world, 5), second_knight].map(|it| carried.sources(it).len()), [3, 3]);
}

#[test]
fn a_program_that_lacks_the_kinds_loses_nothing() {
    let mut other = empty_world();
    Scene::copy(&load(&scene(CAMP)), &mut other).unwrap();
    assert_is_camp(&load(&Scene::from_text(&Scene::capture(&other).to_text()).unwrap()));
    let mut copy = registered(empty_world());
    Scene::copy(&other, &mut copy).unwrap();
    assert_is_camp(&copy);
}

#[test]
fn a_link_that_closes_a_cycle_is_reported_and_kept() {
    let written = scene(
        "entity 1 { CarriedBy: { target: entity(2) } }
         entity 2 { CarriedBy: { target: entity(1), slot: 4 } }",
    );
    let mut world = registered(empty_world());
    let logged = warnings(|| _ = written.spawn(&mut world).unwrap());
    let cause = "CarriedBy: a link from entity 2 to entity 1 would make a cycle";
    assert!(matches!(&logged[..], [it] if it.contains(cause)), "{logged:?}");
    let [first, second] = [1, 2].map(|id| entity(&world, id));
    assert_eq!([first, second].map(|it| carrier(&world, it)), [Some(second), None]);
    assert!(Scene::capture(&world).to_text().contains("target: entity(1), slot: 4"));
}

const KNIGHT: &str = r#"
    entity 1 { Name: "Knight" }
    entity 2 parent 1 { Name: "Coin", CarriedBy: { target: entity(3), slot: 1 }, Asleep: {} }
    entity 3 parent 1 { Name: "Bag", CarriedBy: { target: entity(1) } }"#;

fn two_knights() -> Game {
    let from = r#"from asset("knight.prefab") {}"#;
    let game = Game::new(&format!(r#"entity 10 {from}, entity 20 {from}, entity 30 {{}}"#));
    game.write("knight.prefab", KNIGHT);
    game
}

fn open(game: &Game) -> World {
    let opened = filbert_assets::open(game.0.path("game/level.scene")).unwrap();
    let mut world = registered(world_of(&opened.project));
    opened.scene.spawn(&mut world).unwrap();
    world
}

#[test]
fn each_instance_has_its_own_links_and_overrides_them() {
    let game = two_knights();
    let mut world = open(&game);
    for knight in [10, 20] {
        let [coin, bag] = [2, 3].map(|id| part(&world, knight, &[id]));
        assert_eq!(carrier(&world, coin), Some(bag));
        assert_eq!(carrier(&world, bag), Some(entity(&world, knight)));
        assert!(world.flag::<Asleep>(coin));
    }
    assert!(!game.save(&world).contains("CarriedBy"));

    let ([coin, bag], other) = ([2, 3].map(|id| part(&world, 10, &[id])), entity(&world, 30));
    world.relate(coin, CarriedBy { slot: 1 }, other).unwrap();
    world.unrelate_all::<CarriedBy>(bag);
    world.set_flag::<Asleep>(coin, false).unwrap();
    world.relate(bag, Likes(2.0), coin).unwrap();
    let saved = game.save(&world);
    assert!(saved.contains("CarriedBy: { target: entity(30) }"), "{saved}");
    let again = open(&game);
    assert_eq!(flat(&again), flat(&world));
    let [coin, bag] = [2, 3].map(|id| part(&again, 10, &[id]));
    assert_eq!([coin, bag].map(|it| carrier(&again, it)), [Some(entity(&again, 30)), None]);
    assert!(!again.flag::<Asleep>(coin) && again.flag::<Asleep>(part(&again, 20, &[2])));
    assert!(again.relations::<Likes>().unwrap().contains(bag, coin));
}

#[test]
fn a_prefab_may_turn_a_link_round_or_drop_a_target_for_a_while() {
    let game = two_knights();
    let mut world = open(&game);
    let (outsider, coin) = (entity(&world, 30), part(&world, 10, &[2]));
    world.relate(outsider, CarriedBy { slot: 8 }, coin).unwrap();

    let turned = r#"entity 1 { CarriedBy: { target: entity(3) } }, entity 3 parent 1 {}"#;
    assert_eq!(warnings(|| game.edit(&mut world, "knight.prefab", turned)), [""; 0]);
    let (knight, bag) = (entity(&world, 10), part(&world, 10, &[3]));
    assert_eq!([knight, bag, outsider].map(|it| carrier(&world, it)), [Some(bag), None, None]);
    assert!(world.contains(outsider) && !world.contains(coin));

    game.edit(&mut world, "knight.prefab", KNIGHT);
    let link = world.relations::<CarriedBy>().unwrap().get(outsider, part(&world, 10, &[2]));
    assert_eq!(link.unwrap().slot, 8);
}

#[test]
fn a_cooked_prefab_and_a_clone_of_its_instance_link_within_themselves() {
    let game = two_knights();
    let (project, path) = (Project::open(game.0.path("game")).unwrap(), game.0.path("a.pack"));
    Pack::cook(&Assets::new(project.clone()), &path, || registered(world_of(&project))).unwrap();
    std::fs::remove_dir_all(game.0.path("game")).unwrap();
    let (pack, bare) = (Pack::open(path).unwrap(), Project::bare(game.0.path("game")));
    let mut world = registered(world_of(&bare));
    world.insert_transient(Assets::with_pack(bare, pack.clone()));
    pack.spawn_scene("level.scene", &mut world).unwrap();

    let (mut third, prefab) = (Scene::default(), assets(&world).id_of("knight.prefab").into());
    third.entities.push(SceneEntity::instance(StableId(50), prefab, assets(&world)));
    let third = third.insert(&mut world, None, None).unwrap()[0];
    let clone = world.clone_tree(third).unwrap();
    for knight in [entity(&world, 10), entity(&world, 20), third, clone] {
        let load = Vec::from_iter(world.relations::<CarriedBy>().unwrap().descendants(knight));
        let names = load.iter().map(|&it| world.get::<Name>(it).unwrap().0.as_str());
        assert_eq!(Vec::from_iter(names), ["Bag", "Coin"]);
        assert!(world.flag::<Asleep>(load[1]));
    }
}
