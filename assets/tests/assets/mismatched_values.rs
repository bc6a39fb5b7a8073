//! Values that no longer fit their types, and parents that are missing, are kept.

use filbert::scene::{Keep, SceneWorld, Transform};
use filbert_assets::Scene;
use filbert_ecs::prelude::*;

use crate::prefabs::Game;
use crate::support::{empty_world, entity, scene, warnings};

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Team {
    #[default]
    Red,
    Navy,
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Wave {
    count: u8,
    team: Team,
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Unit {
    #[reflect(former_name = "side")]
    team: Team,
    hp: i32,
    rank: u32,
    waves: Vec<Wave>,
}

fn load(body: &str) -> (World, Vec<String>) {
    let mut world = empty_world();
    world.register::<Unit>();
    let logged = warnings(|| _ = scene(body).spawn(&mut world).unwrap());
    (world, logged)
}

fn text(world: &World) -> String {
    Scene::capture(world).to_text()
}

#[test]
fn a_misfit_is_reported_once_and_saved_as_written_until_its_field_is_set() {
    let unit = "Unit: { side: Blue, hp: 99.5, rank: 3 }";
    let (mut world, logged) =
        load(&format!("entity 1 {{ {unit} }}\nentity 2 {{ {unit}, Name: 5 }}"));
    assert_eq!(logged.len(), 3, "{logged:?}");
    assert!(logged[0].starts_with("line 2: Unit: team: expected one of Red, Navy, found `Blue`"));
    let first = entity(&world, 1);
    assert_eq!(world.get(first), Some(&Unit { rank: 3, ..Unit::default() }));
    assert_eq!(text(&world).matches("{ team: Blue, hp: 99.5, rank: 3, waves: [] }").count(), 2);
    assert!(text(&world).contains("Name: 5\n"));

    let unit = world.get_mut::<Unit>(first).unwrap();
    (unit.hp, unit.rank) = (7, 4);
    assert!(text(&world).contains("{ team: Blue, hp: 7, rank: 4,"), "{}", text(&world));

    let mut copy = empty_world();
    copy.register::<Unit>();
    assert!(warnings(|| _ = Scene::capture(&world).spawn(&mut copy).unwrap()).is_empty());
    assert_eq!(text(&copy), text(&world));
}

#[test]
fn what_is_kept_of_an_item_stays_with_it_when_the_list_changes() {
    let (mut world, _) = load(
        "entity 1 { Unit: { waves: [{ count: 1 }, { count: 2, team: Blue }, { count: 3, boss: true }] } }",
    );
    let waves = &mut world.get_mut::<Unit>(entity(&world, 1)).unwrap().waves;
    waves.remove(0);
    waves.swap(0, 1);
    let expected = "[{ count: 3, team: Red, boss: true }, { count: 2, team: Blue }]";
    assert!(text(&world).contains(expected), "{}", text(&world));
}

#[test]
fn a_list_of_a_thousand_misfits_is_kept_whole() {
    let waves = vec!["{ count: 300 }"; 1000].join(", ");
    let (world, logged) = load(&format!("entity 1 {{ Unit: {{ hp: 2, waves: [{waves}] }} }}"));
    assert_eq!((logged.len(), text(&world).matches("count: 300").count()), (1, 1000));
    assert_eq!(world.get::<Unit>(entity(&world, 1)).unwrap().hp, 2);
}

#[test]
fn a_misfit_in_a_prefab_is_no_override_and_leaves_the_rest_working() {
    let game =
        Game::new(r#"entity 10 from asset("a.prefab") {}, entity 20 from asset("a.prefab") {}"#);
    game.write("a.prefab", "entity 1 { Transform: { translation: [1, 2, 3], scale: true } }");
    let mut world = None;
    let logged = warnings(|| world = Some(game.open()));
    assert!(
        matches!(&logged[..], [only] if only.contains("a.prefab:2: Transform: scale")),
        "{logged:?}"
    );
    let mut world = world.unwrap();
    assert_eq!(world.get(entity(&world, 20)), Some(&Transform::from_xyz(1.0, 2.0, 3.0)));
    assert!(!game.round_trip(&world).contains("Transform"));
    game.edit(&mut world, "a.prefab", "entity 1 { Transform: { scale: [2, 2, 2] } }");
    assert_eq!(world.get::<Transform>(entity(&world, 10)).unwrap().scale.x, 2.0);
}

#[test]
fn an_entity_keeps_a_missing_parent_until_it_is_given_another() {
    let body = "entity 1 {}\nentity 2 parent 9 part 4 {}\nentity 3 parent 2 {}";
    let (mut world, logged) = load(body);
    assert!(
        matches!(&logged[..], [only] if only.starts_with("line 3: the parent, entity 9, is not"))
    );
    assert!(text(&world).contains("entity 2 parent 9 part 4 {"));
    assert_eq!(scene(body).check(&mut empty_world()).faults.len(), 1);
    world.set_parent(entity(&world, 2), Some(entity(&world, 1)), Keep::Local).unwrap();
    assert!(text(&world).contains("entity 2 parent 1 {"));
}
