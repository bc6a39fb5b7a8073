//! Scenes to and from worlds.

use filbert::scene::{
    AssetId, AssetRef, Hierarchy, Keep, SceneWorld, Sprite, StableId, Transform, kind,
};
use filbert_assets::{Data, Scene, Unrecognized, open};
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Value;
use glam::{IVec2, Vec3};

use crate::support::{Folder, empty_world, entity, scene, scene_text, warnings};

/// A game's own component, with every kind of field.
#[derive(Clone, Debug, PartialEq, Reflect)]
struct Everything {
    #[reflect(former_name = "on")]
    flag: bool,
    least: i64,
    most: u64,
    precise: f64,
    text: String,
    cell: IVec2,
    art: AssetRef<kind::Texture>,
    cleared: Option<f32>,
    nested: Option<Option<u8>>,
    moves: Vec<Move>,
    anything: Value,
}

impl Default for Everything {
    fn default() -> Self {
        Self {
            flag: false,
            least: 0,
            most: 0,
            precise: 0.0,
            text: String::new(),
            cell: IVec2::ZERO,
            art: AssetRef::NONE,
            cleared: Some(1.0),
            nested: None,
            moves: Vec::new(),
            anything: Value::Bool(false),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Move {
    #[default]
    Wait,
    Walk {
        to: Vec3,
    },
    Say(String, u8),
}

#[derive(Clone, Debug, Default, Reflect)]
struct Follow {
    target: Option<Entity>,
}

fn game_world() -> World {
    let mut world = empty_world();
    world.register::<Everything>();
    world.register::<Follow>();
    world
}

fn spawned(body: &str) -> World {
    let mut world = game_world();
    scene(body).spawn(&mut world).unwrap();
    world
}

fn text_of(world: &World) -> String {
    Scene::capture(world).to_text()
}

fn target(world: &World, follower: Entity) -> Entity {
    world.get::<Follow>(follower).unwrap().target.unwrap()
}

fn children(world: &World, parent: Entity) -> Vec<Entity> {
    world.resource::<Hierarchy>().unwrap().children(parent).collect()
}

#[test]
fn every_kind_of_field_survives_a_copy_and_a_save() {
    let everything = Everything {
        flag: true,
        least: i64::MIN,
        most: u64::MAX,
        precise: 0.1 + 0.2,
        text: "end\r\n} // \"".to_owned(),
        cell: IVec2::new(-1, 2),
        art: AssetRef::new(AssetId::from_u128(77)),
        cleared: None,
        nested: Some(None),
        moves: vec![Move::Walk { to: Vec3::splat(0.1) }, Move::Wait, Move::Say("hi".into(), 2)],
        anything: Value::with_field("two words", Value::F64(3.0)),
    };
    let mut world = game_world();
    world.spawn((StableId(5), everything.clone()));
    let text = text_of(&world);
    for scene in [Scene::capture(&world), Scene::from_text(&text).unwrap()] {
        let mut copy = game_world();
        scene.spawn(&mut copy).unwrap();
        assert_eq!(copy.get(entity(&copy, 5)), Some(&everything));
        assert_eq!(text_of(&copy), text);
    }

    // A program without the component saves the same bytes.
    let mut stranger = empty_world();
    Scene::from_text(&text).unwrap().spawn(&mut stranger).unwrap();
    assert_eq!(text_of(&stranger), text);
    let kept = stranger.get::<Unrecognized>(entity(&stranger, 5)).unwrap();
    assert_eq!(kept.component_names().collect::<Vec<_>>(), ["Everything"]);
}

#[test]
fn unknown_fields_stay_in_place_while_known_ones_are_edited() {
    let mut world = spawned(
        "entity 1 { Everything: { on: true, mass: 3, moves: [Wait, Walk { pace: Slow }] } }",
    );
    let hero = entity(&world, 1);
    world.get_mut::<Everything>(hero).unwrap().moves[1] = Move::Walk { to: Vec3::X };
    let text = text_of(&world);
    assert!(text.contains("Everything: { flag: true, least: 0,"), "{text}");
    let end = "[Wait, Walk { to: [1.0, 0.0, 0.0], pace: Slow }], anything: false, mass: 3 }\n";
    assert!(text.contains(end), "{text}");

    world.remove_one::<Everything>(hero).unwrap();
    assert_eq!(text_of(&world), scene_text("\nentity 1 {\n}\n"));
}

#[test]
fn what_is_unknown_gets_one_warning_with_its_line() {
    let folder = Folder::new();
    let body = "entity 1 { Sprit: {} }\nentity 2 { Sprit: {} }\nentity 3 { Sprite: { colour: 1 } }";
    let path = folder.write("a.scene", scene_text(body));
    let logged = warnings(|| _ = open(&path).unwrap().scene.spawn(&mut empty_world()).unwrap());
    let expected = ["2: unknown component `Sprit`", "4: `Sprite` has no field for { colour: 1 }"];
    let whole = |what| format!("{}:{what}; it is kept, but does nothing", path.display());
    assert_eq!(logged, expected.map(whole));
}

#[test]
fn moving_one_entity_changes_one_line() {
    let mut world = spawned("entity 3 { Transform: {} }\nentity 1 { Transform: {}, Sprite: {} }");
    let before = text_of(&world);
    let moved = entity(&world, 1);
    world.get_mut::<Transform>(moved).unwrap().translation.x = 4.0;
    // Changing tables must not reorder anything.
    let sprite = world.remove_one::<Sprite>(moved).unwrap();
    world.insert_one(moved, sprite).unwrap();
    let after = text_of(&world);
    assert_eq!(before.lines().count(), after.lines().count());
    assert_eq!(before.lines().zip(after.lines()).filter(|(a, b)| a != b).count(), 1);
}

#[test]
fn references_stay_within_each_copy_and_a_dangling_one_stays_dead() {
    let mut world = spawned("entity 9 {}");
    let pair = scene(
        "entity 2 parent 1 { Follow: { target: entity(9) } }
         entity 1 { Follow: { target: entity(2) } }",
    );
    let roots = [pair.spawn(&mut world).unwrap()[0], pair.spawn(&mut world).unwrap()[0]];
    for root in roots {
        assert_eq!(children(&world, root), [target(&world, root)]);
        assert!(!world.contains(target(&world, target(&world, root))));
    }
    assert_eq!(entity(&world, 1), roots[0]);
    assert_eq!(Scene::from_text(&text_of(&world)).unwrap().entities.len(), 5);
    assert!(warnings(|| _ = Scene::from_text(&text_of(&world))).is_empty(), "an id repeats");
}

const FAMILY: &str = "entity 1 {}
    entity 2 parent 1 {}
    // The middle child.
    entity 3 parent 1 { Follow: { target: entity(4) }, Later: entity(4) }
    entity 4 parent 3 { Follow: { target: entity(2) } }
    entity 5 parent 1 {}";

#[test]
fn undoing_a_delete_gives_the_same_bytes() {
    let mut world = spawned(FAMILY);
    let before = text_of(&world);
    let (parent, middle) = (entity(&world, 1), entity(&world, 3));
    let deleted = Scene::capture_trees(&world, &[entity(&world, 4), middle]);
    world.despawn(middle).unwrap();
    assert_eq!(world.len(), 3);
    deleted.insert(&mut world, Some(parent), Some(1)).unwrap();
    assert_eq!(text_of(&world), before);
}

#[test]
fn a_paste_follows_its_own_entities_and_still_knows_the_others() {
    let mut world = spawned(FAMILY);
    let clipboard = Scene::capture_trees(&world, &[entity(&world, 3)]).to_text();
    let mut pasted = Scene::from_text(&clipboard).unwrap();
    let mut ids = 100..;
    pasted.renumber(|| StableId(ids.next().unwrap()));
    let roots = pasted.insert(&mut world, None, Some(0)).unwrap();

    assert_eq!(roots, [entity(&world, 100)]);
    assert_eq!(target(&world, roots[0]), entity(&world, 101));
    assert_eq!(target(&world, entity(&world, 101)), entity(&world, 2));
    let first = &Scene::capture(&world).entities[0];
    assert_eq!(first.component("Later"), Some(&Data::Entity(Some(StableId(101)))));
}

#[test]
fn a_check_names_the_line_of_a_bad_value() {
    let folder = Folder::new();
    let body = "entity 7 {}\nentity 8 parent 7 {\n Transform: { scale: [1, \"big\", 1] }\n}";
    let path = folder.write("bad.scene", scene_text(body));
    let error = open(&path).unwrap().scene.check(&mut game_world()).faults.remove(0);
    assert_eq!((error.file(), error.line()), (Some(path.as_path()), Some(4)));
    assert!(error.cause().starts_with("Transform: scale[1]: expected a number"), "{error}");
}

#[test]
fn disabled_entities_and_sibling_order_are_saved() {
    let mut world = spawned(FAMILY);
    let (parent, last) = (entity(&world, 1), entity(&world, 5));
    world.set_parent_at(last, Some(parent), 0, Keep::Local).unwrap();
    world.set_enabled(last, false).unwrap();
    let mut copy = game_world();
    Scene::from_text(&text_of(&world)).unwrap().spawn(&mut copy).unwrap();
    assert_eq!(children(&copy, entity(&copy, 1)), [5, 2, 3].map(|id| entity(&copy, id)));
    assert!(copy.has::<Disabled>(entity(&copy, 5)));
}

#[test]
fn a_very_deep_hierarchy_needs_no_deep_stack() {
    let links = (2..=20_000).map(|id| format!("entity {id} parent {} {{}}\n", id - 1));
    let world = spawned(&format!("entity 1 {{}}\n{}", links.collect::<String>()));
    let last = Scene::capture(&world).entities.pop().unwrap();
    assert_eq!((last.id, last.parent), (StableId(20_000), Some(StableId(19_999))));
}

#[test]
fn the_order_in_which_components_are_written_leaves_no_trace() {
    let hash = |components: &str| {
        let mut world = empty_world();
        scene(&format!("entity 1 {{ {components} }}")).spawn(&mut world).unwrap();
        world.state_hash().unwrap()
    };
    assert_eq!(
        hash("Sprite: {}, Camera: {}, Transform: {}"),
        hash("Transform: {}, Camera: {}, Sprite: {}")
    );
}
