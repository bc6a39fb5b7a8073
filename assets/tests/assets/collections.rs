//! Maps, tuples and their like in scene files.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use filbert::scene::SceneWorld;
use filbert_assets::{Pack, Scene};
use filbert_ecs::prelude::*;

use crate::support::{Folder, empty_world, entity, scene, warnings};

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Purse {
    coins: HashMap<String, u8>,
    owed: HashMap<Entity, Duration>,
    spot: (f32, char),
    seen: BTreeSet<u128>,
    dice: Option<std::ops::RangeInclusive<u8>>,
}

fn load(scene: &Scene) -> (World, Vec<String>) {
    let mut world = empty_world();
    world.register::<Purse>();
    let logged = warnings(|| _ = scene.spawn(&mut world).unwrap());
    (world, logged)
}

#[test]
fn they_are_read_saved_and_copied_with_their_entities() {
    let (world, logged) = load(&scene(
        r#"entity 1 { Purse: {
            coins: [{ key: "gold", value: 3 }, { key: "bone", value: 1 }],
            owed: [{ key: entity(1), value: 1.5 }, { key: entity(2), value: { secs: 4 } }],
            spot: { "0": 2, "1": "é" }, seen: ["340282366920938463463374607431768211455", 7],
            dice: { start: 1, end: 6 },
        } }
        entity 2 {}"#,
    ));
    let expected = |own, other| Purse {
        coins: [("gold".into(), 3), ("bone".into(), 1)].into(),
        owed: [(own, Duration::from_millis(1500)), (other, Duration::from_secs(4))].into(),
        spot: (2.0, 'é'),
        seen: [u128::MAX, 7].into(),
        dice: Some(1..=6),
    };
    let saved = Scene::capture(&world).to_text();
    let (again, logged_again) = load(&Scene::from_text(&saved).unwrap());
    assert!(logged.is_empty() && logged_again.is_empty(), "{logged:?} {logged_again:?}");
    assert_eq!(Scene::capture(&again).to_text(), saved);
    for mut world in [world, again] {
        let [first, second] = [1, 2].map(|id| entity(&world, id));
        assert_eq!(world.get(first), Some(&expected(first, second)));
        let copy = world.clone_tree(first).unwrap();
        assert_eq!(world.get(copy), Some(&expected(copy, second)));
    }
}

#[test]
fn a_map_with_a_key_twice_or_a_wrong_entry_is_reported_and_kept_as_written() {
    for (last, cause) in [
        (
            r#"{ key: "b", value: 3 }"#,
            r#"expected a key that no earlier entry has, found text "b""#,
        ),
        (r#"{ key: "c", value: 300 }"#, "value: expected a whole number from 0 to 255, found 300"),
    ] {
        let coins = format!(r#"[{{ key: "b", value: 1 }}, {{ key: "a", value: 2 }}, {last}]"#);
        let written =
            scene(&format!(r#"entity 1 {{ Purse: {{ coins: {coins}, spot: {{ "0": 5 }} }} }}"#));
        let (world, logged) = load(&written);
        assert!(
            logged.len() == 1 && logged[0].contains(&format!("coins[2]: {cause}")),
            "{logged:?}"
        );
        let purse = Purse { spot: (5.0, '\0'), ..Purse::default() };
        assert_eq!(world.get(entity(&world, 1)), Some(&purse));
        let bare = |text: &str| text.replace([' ', '\n', ','], "");
        let saved = Scene::capture(&world).to_text();
        assert!(bare(&saved).contains(&bare(&coins)), "{saved}");
    }
}

#[derive(Clone, Debug, Default, Reflect)]
struct Depot {
    spot: (f32, char),
    stock: BTreeMap<String, u8>,
    owed: HashMap<Entity, Duration>,
    seen: HashSet<Entity>,
    queue: VecDeque<i32>,
    urgent: BinaryHeap<u8>,
    hours: std::ops::Range<u8>,
    motto: Arc<String>,
}

#[test]
fn each_kind_comes_back_from_a_file_and_from_a_pack() {
    let written = scene(
        r#"entity 2 { Name: "Other" }
        entity 3 { Transform: {}, Depot: {
            spot: { "0": 2, "1": "é" }, stock: [{ key: "oats", value: 3 }],
            owed: [{ key: entity(4), value: 1.5 }], seen: [entity(4)], queue: [3, -1],
            urgent: [1, 9, 4], hours: { start: 8, end: 17 }, motto: "Soon",
        } }
        entity 4 { Name: "Debtor" }"#,
    );
    let [cooking, mut loaded, mut saved, mut packed] = [(); 4].map(|()| {
        let mut world = empty_world();
        world.register::<Depot>();
        world
    });
    written.spawn(&mut loaded).unwrap();
    Scene::from_text(&Scene::capture(&loaded).to_text()).unwrap().spawn(&mut saved).unwrap();
    let folder = Folder::new();
    Pack::write(folder.path("a.pack"), |pack| pack.add_scene("a", &written, cooking)).unwrap();
    Pack::open(folder.path("a.pack")).unwrap().spawn_scene("a", &mut packed).unwrap();
    for world in [loaded, saved, packed] {
        let (depot, debtor) = (world.get::<Depot>(entity(&world, 3)).unwrap(), entity(&world, 4));
        assert_eq!(
            (depot.spot, &depot.hours, depot.motto.as_str()),
            ((2.0, 'é'), &(8..17), "Soon")
        );
        assert_eq!(depot.stock, [("oats".into(), 3)].into());
        assert_eq!(depot.owed, [(debtor, Duration::from_millis(1500))].into());
        assert_eq!(depot.seen, [debtor].into());
        assert_eq!(depot.queue, [3, -1]);
        assert_eq!(depot.urgent.clone().into_sorted_vec(), [1, 4, 9]);
    }
}
